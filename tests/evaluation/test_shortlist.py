from functools import partial
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from kinsvm import (
    InputError,
    LinearSVM,
    LinearSVMCV,
    Prior,
    predict_confident,
    top_rows,
    uncertain_rows,
)
from kinsvm.evaluation.shortlist import Shortlist

FITTED, COLD = SimpleNamespace(fingerprints_=[1]), SimpleNamespace(fingerprints_=[])


def blobs(n_classes=2):
    X, y = make_blobs(200, centers=n_classes, cluster_std=3, random_state=0)
    return X, np.array(["a", "b", "c"])[y]


def test_the_top_rows_have_the_most_extreme_scores():
    X, y = blobs()
    model = LinearSVM().fit(X, y)
    order = np.argsort(model.decision_function(X))
    assert top_rows(model, X, 5).tolist() == order[::-1][:5].tolist()
    assert top_rows(model, X, 5, label="a").tolist() == order[:5].tolist()
    assert len(top_rows(model, X, 1000)) == 200


def test_with_many_classes_rows_predicted_as_the_class_come_first():
    X, y = blobs(3)
    model = LogisticRegression().fit(X, y)
    flagged = np.flatnonzero(model.predict(X) == "b")
    assert sorted(top_rows(model, X, len(flagged), label="b")) == flagged.tolist()
    with pytest.raises(InputError, match="Name the class"):
        top_rows(model, X, 5)
    with pytest.raises(InputError, match="no class 'z'"):
        top_rows(model, X, 5, label="z")


def test_uncertain_rows_lie_nearest_the_boundary_and_are_new():
    X, y = blobs()
    model = LinearSVM().fit(X[:100], y[:100])
    nearest = 100 + np.argsort(np.abs(model.decision_function(X[100:])))
    assert uncertain_rows(model, X, 10).tolist() == nearest[:10].tolist()
    assert uncertain_rows(model, np.vstack([X, X]), 10).tolist() == nearest[:10].tolist()


def test_a_bare_prior_offers_typical_rows_of_each_class_in_turn():
    X, y = make_blobs(1200, centers=[[-2, 0], [2, 0]], random_state=0)
    prior = Prior.from_tasks({"old": (X[:200], y[:200])}, rehearse=False)
    pool = X[200:][(y[200:] == 0) | (np.arange(1000) < 100)]
    scores = prior.classifier().decision_function(pool)
    chosen = scores[uncertain_rows(prior, pool, 30)]
    assert (chosen > 0).tolist() == [False, True] * 15
    assert np.abs(chosen).mean() == pytest.approx(np.abs(scores).mean(), rel=0.3)


def test_uncertainty_among_many_classes_is_between_the_best_two():
    shortlist = Shortlist.to_label(FITTED, 1)
    shortlist.add(np.array([[0.5, 0.0, 0.0], [-9.0, 3.0, 3.1]]))
    assert shortlist.rows.tolist() == [1]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.integers(-4, 4), min_size=1, max_size=30),
    st.integers(1, 8),
    st.integers(1, 7),
    st.sampled_from(
        [
            partial(Shortlist.top, "ab"),
            partial(Shortlist.to_label, FITTED),
            partial(Shortlist.to_label, COLD),
        ]
    ),
)
def test_chunks_give_the_same_list_as_one_pass(values, k, size, make):
    scores = np.array(values, dtype=float)
    frame, skip = pl.DataFrame({"row": range(len(scores))}), scores == 3
    whole, streamed = make(k), make(k)
    whole.add(scores, skip=skip)
    for start in range(0, len(scores), size):
        chunk = slice(start, start + size)
        streamed.add(scores[chunk], frame[chunk], skip[chunk])
    assert streamed.rows.tolist() == whole.rows.tolist() == streamed.frame["row"].to_list()


def test_doubtful_rows_are_left_undecided():
    X, y = blobs()
    model = LinearSVMCV().fit(X[:100], y[:100])
    predictions = predict_confident(model, X, 0.7)
    decided = np.array([label is not None for label in predictions])
    assert 0 < decided.sum() < 200
    assert decided.tolist() == (model.predict_proba(X).max(axis=1) >= 0.7).tolist()
    assert predictions[decided].tolist() == model.predict(X[decided]).tolist()
    with pytest.raises(InputError, match="from 0 to 1"):
        predict_confident(model, X, 70)
    with pytest.raises(InputError, match="no probabilities"):
        predict_confident(LinearSVM().fit(X, y), X, 0.7)
