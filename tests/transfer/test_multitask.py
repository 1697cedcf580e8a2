import math

import clarabel
import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from kinsvm import InputError, InputWarning, LinearSVM, MultiTaskSVM, TextFeatures
from kinsvm.transfer.multitask import JointProblem

WIDTH = 6


def task(seed, n_rows, labels=("no", "yes")):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, WIDTH)) * (rng.random((n_rows, WIDTH)) < 0.7)
    score = X @ (1 + 0.5 * rng.normal(size=WIDTH)) + rng.normal(size=n_rows)
    return X, np.array(labels)[(score > 0.3).astype(int)]


def solve_with_clarabel(tasks, C, coupling):
    """The first task's weights and the intercept, over the variables (w₀, v_t…, b, slacks)."""
    X, y = np.vstack([X for X, _ in tasks]), np.concatenate([y for _, y in tasks])
    n, n_own = len(y), WIDTH * len(tasks)
    signs = np.where(y == "yes", 1.0, -1.0)[:, None]
    scores = np.hstack([X, sparse.block_diag([X for X, _ in tasks]).toarray(), np.ones((n, 1))])
    A = -np.block([[signs * scores, np.eye(n)], [np.zeros_like(scores), np.eye(n)]])
    P = np.diag(np.r_[np.full(WIDTH, 1 / coupling), np.ones(n_own), np.zeros(n + 1)])
    q = np.r_[np.zeros(WIDTH + n_own + 1), np.full(n, C)]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    bounds, cones = np.r_[-np.ones(n), np.zeros(n)], [clarabel.NonnegativeConeT(2 * n)]
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix(P), q, sparse.csc_matrix(A), bounds, cones, settings
    )
    x = np.array(solver.solve().x)
    return x[:WIDTH] + x[WIDTH : 2 * WIDTH], x[WIDTH + n_own]


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
@pytest.mark.parametrize(("C", "coupling", "n_rows"), [(0.3, 0.05, 40), (2, 10, 40), (0.1, 1, 260)])
def test_the_model_is_clarabels(form, C, coupling, n_rows):
    tasks = [task(0, 15), task(1, n_rows), task(2, n_rows)]
    (X, y), *sources = [(form(X), y) for X, y in tasks]
    model = MultiTaskSVM(dict(zip("ab", sources, strict=True)), C=C, coupling=coupling, tol=1e-9)
    model.fit(X, y)
    coef, intercept = solve_with_clarabel(tasks, C, coupling)
    np.testing.assert_allclose(model.coef_[0], coef, atol=1e-3)
    np.testing.assert_allclose(model.intercept_, intercept, atol=1e-3)


def test_infinite_coupling_pools_the_rows():
    (X, y), (Z, z) = task(0, 15), task(1, 50)
    model = MultiTaskSVM({"a": (Z, z)}, coupling=math.inf, tol=1e-9).fit(X, y)
    pooled = SVC(kernel="linear", tol=1e-8).fit(np.vstack([X, Z]), np.r_[y, z])
    np.testing.assert_allclose(model.coef_, pooled.coef_, atol=1e-3)


@pytest.mark.parametrize(
    ("labels", "how"),
    [
        (("p", "q"), "direction"),
        (("q", "p"), "direction"),
        (("no", "a"), "name"),
        (("z", "yes"), "name"),
    ],
)
def test_labels_with_other_names_are_matched(labels, how):
    named = MultiTaskSVM({"a": task(1, 50)}).fit(*task(0, 30))
    model = MultiTaskSVM({"a": task(1, 50, labels)}).fit(*task(0, 30))
    assert model.matching_ == {"a": how}
    np.testing.assert_array_equal(model.coef_, named.coef_)


def test_a_source_that_cannot_be_matched_is_named_and_left_out():
    X, _ = task(1, 30)
    with pytest.warns(InputWarning, match="left out: 'three'"):
        model = MultiTaskSVM({"three": (X, np.arange(30) % 3)}, tol=1e-9).fit(*task(0, 30))
    np.testing.assert_allclose(
        model.coef_, LinearSVM(2, tol=1e-9).fit(*task(0, 30)).coef_, atol=1e-3
    )


def test_words_of_the_sources_classify_a_target_with_three_classes():
    source = (
        ["apple pear", "plum pear", "car bus", "van bus", "oak elm", "ash elm"],
        list("ffvvtt"),
    )
    model = MultiTaskSVM({"a": source}, C=10, features=TextFeatures())
    model.fit(["apple", "car", "oak"], list("fvt"))
    assert list(model.predict(["plum pear", "van bus", "ash elm"])) == list("fvt")


def test_the_joint_matrix_has_twice_the_non_zeros_and_no_unused_columns():
    blocks = [
        sparse.random_array((20, 5000), density=0.001, rng=seed, format="csr") for seed in range(30)
    ]
    X, _ = JointProblem(blocks, np.ones(600), np.ones(600)).matrix(1.0)
    assert X.nnz == 2 * sum(block.nnz for block in blocks)
    assert X.shape[1] <= 5000 + X.nnz // 2


def test_sources_of_another_width_are_refused():
    with pytest.raises(InputError, match="do not fit together"):
        MultiTaskSVM({"a": (np.eye(4), [0, 1, 0, 1])}).fit(*task(0, 10))


def test_estimator_checks():
    check_estimator(MultiTaskSVM(tol=1e-12), on_skip=None)
