import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from kinsvm import InputError, LinearSVM, LinearSVMCV, predict_confident, top_rows, uncertain_rows
from kinsvm.evaluation.shortlist import Shortlist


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


def test_uncertainty_among_many_classes_is_between_the_best_two():
    shortlist = Shortlist.uncertain("abc", 1)
    shortlist.add(np.array([[0.5, 0.0, 0.0], [-9.0, 3.0, 3.1]]))
    assert shortlist.rows.tolist() == [1]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.integers(-4, 4), min_size=1, max_size=30),
    st.integers(1, 8),
    st.integers(1, 7),
    st.sampled_from([Shortlist.top, Shortlist.uncertain]),
)
def test_chunks_give_the_same_list_as_one_pass(values, k, size, make):
    scores = np.array(values, dtype=float)
    frame, skip = pl.DataFrame({"row": range(len(scores))}), scores == 3
    whole, streamed = make("ab", k), make("ab", k)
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
