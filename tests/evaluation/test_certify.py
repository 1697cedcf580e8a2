import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import binomtest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from kinsvm import InputError, InputWarning, LinearSVM, TextFeatures, certify
from kinsvm.evaluation.certificate import percent_above


def draw(n, seed, n_classes=2):
    rng = np.random.default_rng(seed)
    codes = rng.integers(n_classes, size=n)
    return rng.normal(size=(n, 4)) + 2 * np.eye(4)[codes], np.array(list("abcd"))[codes]


def upper(n_errors, n_rows, confidence=0.95):
    return binomtest(int(n_errors), int(n_rows), alternative="less").proportion_ci(confidence).high


@pytest.fixture(scope="module")
def model():
    return LinearSVM().fit(*draw(40, 0))


def test_any_classifier_gets_exact_bounds_overall_and_by_class():
    tree = DecisionTreeClassifier(random_state=0).fit(*draw(90, 0, 3))
    X, y = draw(300, 1, 3)
    wrong = tree.predict(X) != y
    certificate = certify(tree, X, y, confidence=0.9)
    assert (certificate.n_errors, certificate.n_rows) == (wrong.sum(), 300)
    assert certificate.bound == pytest.approx(upper(wrong.sum(), 300, 0.9))
    counts = [(wrong[y == label].sum(), np.sum(y == label)) for label in "abc"]
    assert [c.bound for c in certificate.classes] == pytest.approx([upper(*c, 0.9) for c in counts])
    shared = np.mean([upper(*c, 1 - 0.1 / 3) for c in counts])
    assert certificate.balanced_bound == pytest.approx(shared)
    assert not certificate.vacuous


def test_the_sentence_rounds_up():
    always = DummyClassifier().fit([[0]] * 3, [0, 0, 1])
    certificate = certify(always, [[0]] * 1000, [0] * 781 + [1] * 219)
    assert str(certificate).startswith("With 95% confidence the true error is at most 24.2%.")
    assert certificate.vacuous
    assert "vacuous" in str(certificate)
    assert percent_above(0.21301) == "21.4%"


def test_choosing_among_models_costs_confidence(model):
    certificate = certify(model, *draw(100, 1), n_candidates=10)
    assert certificate.bound == pytest.approx(upper(certificate.n_errors, 100, 0.995))


def test_the_order_within_groups_hides_no_errors(model):
    X, _ = draw(400, 1)
    y = model.predict(X)
    y[1::2] = np.where(y[1::2] == model.classes_[0], *model.classes_[::-1])
    found = certify(model, X, y, groups=np.arange(400) // 2)
    assert 80 < found.n_errors < 120  # of 200 groups, in each of which the second row is wrong


def test_a_group_counts_once(model):
    X, y = draw(50, 1)
    copies = np.tile(np.arange(50), 4)
    grouped = certify(model, X[copies], y[copies], groups=copies)
    assert (grouped.n_rows, grouped.bound) == (50, certify(model, X, y).bound)
    with pytest.warns(InputWarning, match="150 of the 200 rows repeat"):
        certify(model, X[copies], y[copies])


@pytest.mark.parametrize(
    "wrap",
    [
        lambda svm: svm,
        lambda svm: make_pipeline(StandardScaler(), svm),
        lambda svm: GridSearchCV(svm, {"C": [1]}, cv=2),
        lambda svm: TunedThresholdClassifierCV(svm, cv=2, thresholds=3),
    ],
)
def test_training_rows_are_refused_or_skipped(wrap):
    (X, y), fresh = draw(40, 0), draw(60, 1)
    model = wrap(LinearSVM()).fit(X, y)
    mixed = np.vstack([X[:7], fresh[0]]), np.append(y[:7], fresh[1])
    with pytest.raises(InputError, match="Of the 67 rows, 7 were among the model's training rows"):
        certify(model, *mixed)
    assert certify(model, *mixed, seen="skip").bound == certify(model, *fresh).bound
    assert certify(model, *mixed, seen="keep").n_rows == 67
    with pytest.raises(InputError, match="none is left"):
        certify(model, X, y, seen="skip")


def test_training_rows_are_recognised_in_another_form(model):
    X, y = draw(40, 0)
    with pytest.raises(InputError, match="40 were among"):
        certify(model, sparse.csr_array(X.astype(np.float32)), y)
    texts = LinearSVM(features=TextFeatures()).fit(["good film", "bad film"], [1, 0])
    with pytest.raises(InputError, match="1 were among"):
        certify(texts, ["Good film!", "good new film", "bad"], [1, 1, 0])


def test_a_class_unknown_to_the_model_counts_against_it(model):
    X, y = draw(90, 1, 3)
    with pytest.warns(InputWarning, match="no class 'c'"):
        certificate = certify(model, X, y)
    assert certificate.n_errors == np.sum(model.predict(X) != y)
    assert (certificate.classes[2].label, certificate.classes[2].bound) == ("c", 1)


def test_a_class_without_rows_has_no_bound(model):
    X, y = draw(90, 1)
    assert certify(model, X[y == "a"], y[y == "a"]).classes[1].bound == 1


def test_labels_match_across_types():
    X, y = draw(40, 0)
    model = LinearSVM().fit(X, (y == "b").astype(int))
    X, y = draw(40, 1)
    numbers = (y == "b").astype(int)
    expected = certify(model, X, numbers)
    for labels in (numbers.astype(str), numbers.astype(float), pd.Series(numbers), y == "b"):
        assert certify(model, X, labels) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": ["x", "y"] * 5}, "model's classes are 'a', 'b'"),
        ({"y": ["a"] * 9}, "one entry for each of 10 rows"),
        ({"y": ["a"] * 9 + [None]}, "Row 9 has no label"),
        ({"X": np.empty((0, 4)), "y": []}, "no rows"),
        ({"model": LinearSVM()}, "fitted"),
        ({"confidence": 95}, "such as 0.95"),
        ({"seen": "ignore"}, "seen must be one of"),
    ],
)
def test_bad_input_is_named(model, change, message):
    X, y = draw(10, 1)
    with pytest.raises(InputError, match=message):
        certify(**{"model": model, "X": X, "y": y} | change)
