"""compare and explain on features with an embedding block, from a stand-in for the encoder."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import kinsvm


@pytest.fixture(autouse=True)
def _encoder(monkeypatch):
    """It knows what the words cannot: that "cat1" is like "cat2"."""

    def embed(texts):
        return np.array([[0.6, 0.8 if "cat" in text else -0.8] for text in texts])

    encoder = SimpleNamespace(width=2, digest="0", embed=embed)
    monkeypatch.setattr("kinsvm.features.text.open_encoder", lambda location: encoder)


def pets(first):
    y = np.array(["cat", "dog"] * 15)
    return pl.DataFrame({"text": [f"{pet}{first + row} and" for row, pet in enumerate(y)]}), y


@pytest.mark.filterwarnings("ignore::kinsvm.InputWarning")
@pytest.mark.parametrize("featuriser", [kinsvm.TextFeatures, kinsvm.TableFeatures])
def test_compare_adds_logistic_regression_on_the_embeddings(featuriser):
    tasks = {"a": pets(0), "b": pets(26)}
    found = kinsvm.compare(tasks, features=featuriser(embeddings="x"), labels=6, repeats=1)
    errors = dict(found.summary.select("method", "mean").rows())
    assert errors["embeddings"] == errors["transfer"] == 0
    assert list(found.overlap["in_sources"]) == [4, 4]
    with pytest.raises(kinsvm.InputError, match="--embeddings"):
        kinsvm.compare(tasks, features=featuriser(), methods=["embeddings"])


def test_an_explanation_keeps_the_embedding_apart_from_the_words():
    model = kinsvm.LinearSVM(features=kinsvm.TextFeatures(embeddings="x")).fit(*pets(0))
    found = kinsvm.explain(model)
    assert (found.n_embedded, set(found.features["kind"])) == (2, {"word"})
    assert list(found.weights["feature"][1:-1]) == list(model.features_.get_feature_names_out())
    ((_, feature, contribution),) = kinsvm.explain_rows(model, ["dog99"]).rows()
    assert feature == "[embedding]"
    assert contribution == pytest.approx(model.coef_[0, :2] @ [0.6, -0.8])
