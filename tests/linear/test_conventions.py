"""What the shared base promises, for each estimator that tunes or transfers."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.estimator_checks import parametrize_with_checks

from kinsvm import InputError, InputWarning, LinearSVM, LinearSVMCV, MomentSVM, Prior, TransferSVM
from tests.families import related_family

SOURCES, draw = related_family(width=30, n=60)
PRIOR = Prior.from_tasks(SOURCES)
X, Y = draw(24)
X = (X * (np.abs(X) > 0.6)).astype(np.float32).astype(float)
NAMES = [f"gene {j}" for j in range(30)]


@parametrize_with_checks(
    [cls(tol=1e-10) for cls in (LinearSVM, LinearSVMCV, MomentSVM, TransferSVM)]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture(params=[LinearSVM(), LinearSVMCV(), MomentSVM(PRIOR), TransferSVM(PRIOR)], ids=repr)
def model(request):
    return clone(request.param).set_params(tol=1e-9)


def with_64_bit_indices(matrix):
    matrix = sparse.csr_array(matrix)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


def with_duplicate_entries(matrix):
    halves = sparse.csr_array(matrix / 2)
    entries = (np.repeat(halves.data, 2), np.repeat(halves.indices, 2), 2 * halves.indptr)
    return sparse.csr_matrix(entries, shape=matrix.shape)


def with_unsorted_indices(matrix):
    flipped = sparse.csr_array(matrix[:, ::-1])
    entries = (flipped.data, matrix.shape[1] - 1 - flipped.indices, flipped.indptr)
    return sparse.csr_array(entries, shape=matrix.shape)


def test_unsorted_sources_are_left_as_they_were():
    gappy = np.column_stack([X, np.zeros(len(X))])
    given = with_unsorted_indices(gappy)
    prior = Prior.from_tasks({"a": (given, Y)})
    np.testing.assert_array_equal(given.data, with_unsorted_indices(gappy).data)
    expected = Prior.from_tasks({"a": (sparse.csr_array(gappy), Y)})
    np.testing.assert_array_equal(prior.directions.toarray(), expected.directions.toarray())


CONTAINERS = [
    *(
        getattr(sparse, f"{name}_array")
        for name in ("csr", "csc", "coo", "lil", "dok", "bsr", "dia")
    ),
    sparse.csr_matrix,
    with_64_bit_indices,
    with_duplicate_entries,
    with_unsorted_indices,
    np.asfortranarray,
    np.ndarray.tolist,
    lambda matrix: matrix.astype(np.float32),
    lambda matrix: pd.DataFrame(matrix, columns=NAMES),
    lambda matrix: pl.DataFrame(matrix, schema=NAMES),
]


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_container_changes_nothing_and_is_not_changed(model, container):
    expected = clone(model).fit(X, Y)
    given = container(X)
    stored = np.array(given.data) if getattr(given, "format", "") == "csr" else None
    scores = model.fit(given, Y).decision_function(given)
    np.testing.assert_allclose(scores, expected.decision_function(X), atol=1e-4)
    np.testing.assert_array_equal(model.fingerprints_, expected.fingerprints_)
    np.testing.assert_array_equal(given.toarray() if sparse.issparse(given) else given, X)
    if stored is not None:
        np.testing.assert_array_equal(given.data, stored)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["no", "yes"])[Y],
        Y.astype(bool),
        Y + 0.5,
        Y.astype(object),
        pd.Series(Y).astype("category"),
        pd.Series(Y.astype(str), dtype="string"),
        pl.Series(Y.astype(str)),
        np.array(["2020-01-01", "2021-01-01"], dtype="datetime64[D]")[Y],
    ],
)
def test_any_label_type(model, labels):
    expected = clone(model).fit(X, Y).predict(X)
    assert list(model.fit(X, labels).predict(X)) == list(np.asarray(labels)[expected])


@pytest.mark.parametrize("rows", [[0, 1], [0, 2, 4, 6, 8, 1]])
def test_a_single_row_in_a_class_fits(model, rows):
    assert model.fit(X[rows], Y[rows]).score(X[rows], Y[rows]) == 1


def test_shifting_the_features_moves_only_the_intercept(model):
    expected = clone(model).fit(X, Y).decision_function(X)
    scores = model.fit(X + 1000, Y).decision_function(X + 1000)
    np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_weights_equal_repeated_rows(model):
    counts = np.arange(24) % 3 + 1
    origin = np.repeat(np.arange(24), counts)

    def fitted(rows, **weights):
        if "cv" in model.get_params():
            model.set_params(cv=[(rows % 3 != fold, rows % 3 == fold) for fold in range(3)])
        return clone(model).fit(X[rows], Y[rows], **weights).decision_function(X)

    np.testing.assert_allclose(
        fitted(np.arange(24), sample_weight=counts), fitted(origin), atol=1e-4
    )


def test_works_in_model_selection(model):
    assert cross_val_score(make_pipeline(Normalizer(), model), X, Y, cv=3).mean() > 0.7
    search = GridSearchCV(model, {"class_weight": [None, "balanced"]}, cv=2, error_score="raise")
    copy = pickle.loads(pickle.dumps(search.fit(X, Y).best_estimator_))
    np.testing.assert_array_equal(copy.decision_function(X), search.decision_function(X))


@pytest.mark.parametrize("estimator", [MomentSVM, TransferSVM])
def test_wide_sparse_input_stays_sparse(estimator):
    def widened(matrix):
        narrow = sparse.csr_array(matrix)
        return sparse.csr_array(
            (narrow.data, narrow.indices * 1000, narrow.indptr), shape=(len(matrix), 500_000)
        )

    tracemalloc.start()
    prior = Prior.from_tasks({name: (widened(A), y) for name, (A, y) in SOURCES.items()})
    estimator(prior).fit(widened(X), Y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * 500_000 * len(X) / 4


@pytest.mark.parametrize("estimator", [MomentSVM, TransferSVM])
def test_columns_are_matched_with_the_prior_by_name(estimator):
    frames = {name: (pd.DataFrame(A, columns=NAMES), y) for name, (A, y) in SOURCES.items()}
    frames["task 1"] = (frames["task 1"][0][NAMES[::-1]], frames["task 1"][1])
    model, frame = estimator(Prior.from_tasks(frames), tol=1e-9), pd.DataFrame(X, columns=NAMES)
    expected = estimator(PRIOR, tol=1e-9).fit(X, Y).coef_
    np.testing.assert_allclose(model.fit(frame[NAMES[::-1]], Y).coef_[:, ::-1], expected, atol=1e-5)

    with pytest.warns(InputWarning, match="lacks 1 of the prior's 30 features: 'gene 0'"):
        model.fit(frame[NAMES[1:]], Y)
    with pytest.warns(InputWarning, match="knows nothing of these columns of X: 'age'"):
        model.fit(frame.assign(age=1.0), Y)
    with pytest.raises(InputError, match="No feature of X"):
        model.fit(frame.add_prefix("other "), Y)
    with pytest.raises(InputError, match="29 features, but the prior has 30"):
        model.fit(X[:, 1:], Y)


def changed(array, index, value):
    array = np.array(array, dtype=object if value is None else float)
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("estimator", "arguments", "message"),
    [
        (LinearSVM(), (changed(X, (3, 5), np.nan), Y), "NaN at row 3, column 5"),
        (LinearSVM(), (changed(X, (3, 5), 1e200), Y), "row 3, column 5, which is too large"),
        (LinearSVM(), (X, changed(Y, 7, None)), "Row 7 has no label"),
        (LinearSVM(), (X, Y[1:]), "24 rows, but y has 23"),
        (LinearSVM(), (X, 0 * Y), "only one class: '0'"),
        (LinearSVM(), (X, Y, changed(Y, 2, -1)), "-1.0 at row 2"),
        (LinearSVM(), (["some", "text"], [0, 1]), "features=TextFeatures"),
        (LinearSVM(C=0), (X, Y), "C must be a finite number, above 0"),
        (LinearSVM(class_weight={"a": 2}), (X, Y), "class_weight names 'a'"),
        (LinearSVM(feature_scale=[1, 2]), (X, Y), "there are 30 features"),
        (LinearSVMCV(Cs=[]), (X, Y), "Cs must be a sequence"),
        (LinearSVMCV(cv=1), (X, Y), "cv must be a whole number of at least 2"),
        (TransferSVM("reviews.prior"), (X, Y), "kinsvm.load"),
    ],
)
def test_bad_input_names_its_cause(estimator, arguments, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*arguments)


def test_a_polars_frame_is_held_to_the_columns_of_fit():
    frame = pl.DataFrame(np.eye(4, 2), schema=["a", "b"])
    model = LinearSVM().fit(frame, [0, 1, 0, 1])
    with pytest.raises(InputError, match="missing: 'b'"):
        model.predict(frame.rename({"b": "c"}))
    with pytest.raises(InputError, match="in order: 'a', 'b'"):
        model.predict(frame.select("b", "a"))
