import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from kinsvm import InputError, TextFeatures
from tests.families import reviews

TEXTS, _ = reviews(0, 30, "book")


def test_is_binary_tf_idf():
    ours, theirs = TextFeatures(), TfidfVectorizer(binary=True)
    np.testing.assert_allclose(
        ours.fit_transform(TEXTS).toarray(), theirs.fit_transform(TEXTS).toarray()
    )
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Good, GOOD book!", {"good", "book"}),
        ("Cafe\u0301 CAFÉ Straße ＡＢＣ", {"café", "strasse", "abc"}),
        ("Отличная книга", {"отличная", "книга"}),
        ("अच्छी किताब", {"अच्छी", "किताब"}),
        ("好书。iPhone很好", {"好", "书", "好书", "iphone", "很", "很好"}),
        ("コーヒー", {"コ", "ー", "ヒ", "コー", "ーヒ", "ヒー"}),
        ("ok👍", {"ok", "👍"}),
    ],
)
def test_words_in_any_script(text, words):
    assert set(TextFeatures().fit([text]).get_feature_names_out()) == words


def test_extending_adds_columns_and_changes_no_value():
    fitted, new = TextFeatures().fit(TEXTS), ["great unheard novelty"]
    extended = fitted.extend(new)
    before, after = fitted.transform(new).toarray(), extended.transform(new).toarray()
    np.testing.assert_allclose(after[:, :-2], before)
    assert extended.get_feature_names_out()[-2:].tolist() == ["novelty", "unheard"]
    assert np.linalg.norm(after) == pytest.approx(1)
    assert extended.weights_[-1] == fitted.weights_.max()


@pytest.mark.parametrize(
    "container",
    [tuple, np.array, pd.Series, pl.Series, pd.DataFrame, lambda t: pl.DataFrame({"t": t})],
)
def test_any_column_of_strings_with_gaps(container):
    features = TextFeatures().fit(TEXTS)
    got = features.transform(container([TEXTS[0], None]))
    np.testing.assert_array_equal(got.toarray(), features.transform([TEXTS[0], ""]).toarray())


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", "but got a str"),
        (["a", 3], "Row 1 should be a text"),
        (np.ones((2, 3)), "one column"),
    ],
)
def test_what_is_not_text_is_refused(X, message):
    with pytest.raises(InputError, match=message):
        TextFeatures().fit(X)
