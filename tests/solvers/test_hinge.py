import _thread
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from kinsvm.solvers.gram import centre, scaled_grams
from kinsvm.solvers.hinge import Solver
from kinsvm.solvers.solution import Settings, Status
from tests.oracle import hinge_objective, optimal_objective

CS = np.array([1e-4, 0.03, 1.0, 100.0])


def noisy_problem(n, d, seed=0, density=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) * (rng.random((n, d)) < density)
    y = np.where(X[:, :5].sum(axis=1) + rng.normal(size=n) > 0.5, 1.0, -1.0)
    return X, y, rng.uniform(0.5, 2, n)


def awkward_problem(kind, n, d):
    X, y, weights = noisy_problem(n, d, density=0.3)
    half = n // 2
    if kind in ("duplicates", "contradictions"):
        X[half:], y[half:] = X[:half], y[:half]
        y[-10:] *= -1 if kind == "contradictions" else 1
    elif kind == "zero rows":
        X[::4] = 0
    elif kind == "all zero":
        X[:] = 0
    elif kind == "shifted":
        X += 1000
    elif kind == "scaled":
        X *= np.logspace(-6, 6, d)
    elif kind == "zero weights":
        weights[::3] = 0
    return X, y, weights


def assert_optimal(solution, X, y, weights, Cs, settings):
    assert (solution.status == Status.SOLVED).all(), solution.gap
    for k, C in enumerate(Cs):
        best = optimal_objective(X, y, C * weights, settings.fit_intercept)
        ours = hinge_objective(X, y, C * weights, solution.coef[k], solution.intercept[k])
        assert ours == pytest.approx(solution.primal[k], rel=1e-6)
        assert ours * (1 - settings.tol) <= best * (1 + 1e-7)
        assert solution.dual[k] <= best * (1 + 1e-7)


KINDS = ["plain", "duplicates", "contradictions", "zero rows", "all zero", "zero weights"]


@pytest.mark.parametrize("kind", [*KINDS, "shifted", "scaled"])
@pytest.mark.parametrize("shape", [(40, 100), (80, 8), (520, 12)])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_objective_is_clarabels(kind, shape, fit_intercept, container):
    X, y, weights = awkward_problem(kind, *shape)
    settings = Settings(fit_intercept=fit_intercept)
    solution = Solver(container(X), settings).path(y, weights, CS)
    assert_optimal(solution, X, y, weights, CS, settings)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["_by_gram", "_by_coordinates", "_by_interior_point"])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_each_method_needs_no_fallback(kind, method, fit_intercept, container):
    X, y, weights = awkward_problem(kind, 60, 40)
    settings = Settings(fit_intercept=fit_intercept, tol=1e-6, max_iter=20_000)
    solve = getattr(Solver(container(X), replace(settings, fit_intercept=False)), method)
    assert_optimal(solve(y, weights[None], CS, settings, True)[0], X, y, weights, CS, settings)


@pytest.mark.parametrize("n", [90, 2100])
def test_portable_kernels_give_the_same_bits(n):
    X, y, weights = noisy_problem(n, 21)
    fast, portable = (
        Solver(X, Settings(portable=flag)).path(y, weights, CS[:3]) for flag in (False, True)
    )
    np.testing.assert_array_equal(fast.dual_coef, portable.dual_coef)


@pytest.mark.parametrize("n", [50, 600])
def test_a_fold_is_a_fit_without_its_rows(n):
    X, y, weights = noisy_problem(n, 80, density=0.2)
    X, train, settings = sparse.csr_array(X), np.arange(n) % 3 > 0, Settings(tol=1e-10)
    folds = Solver(X, settings).cross_fit(y, np.array([weights, weights * train]), [0.1, 0.01])
    alone = Solver(X[train], settings).path(y[train], weights[train], [0.1])[0]
    np.testing.assert_allclose(folds.scores[1, 0], X @ alone.coef + alone.intercept, atol=1e-4)


def test_path_costs_nothing_once_no_row_is_bound():
    X, y, weights = noisy_problem(30, 200)
    solution = Solver(X, Settings()).path(y, weights, [1.0, 10.0, 1e4])
    assert solution.iterations[0] > 0
    assert not solution.iterations[1:].any()


@pytest.mark.parametrize("n", [300, 4100])
def test_unfinished_fit_reports_its_true_gap(n):
    X, y, weights = noisy_problem(n, 10)
    solution = Solver(X, Settings(max_iter=1)).path(y, weights, [10.0])[0]
    ours = hinge_objective(X, y, 10 * weights, solution.coef, solution.intercept)
    assert solution.status == Status.OUT_OF_ITERATIONS
    assert 1e-4 < 1 - optimal_objective(X, y, 10 * weights) / ours <= solution.gap + 1e-9


@pytest.mark.parametrize(("method", "n"), [("_by_gram", 2000), ("_by_coordinates", 5000)])
def test_ctrl_c_ends_a_fit_that_would_not_end(method, n, request):
    # A job that a shell starts in the background inherits "ignore" as its handler.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    X, y, weights = noisy_problem(n, 30)
    settings = Settings(tol=0, max_iter=10**9)
    solver = Solver(X * np.logspace(-3, 5, 30), settings)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(solver, method)(y, np.tile(weights, (500, 1)), CS, settings, False)


def test_sparse_grams_match_dense_products():
    X, _, _ = noisy_problem(25, 40, density=0.2)
    scales = np.random.default_rng(0).random((3, 40))
    for gram, scale in zip(scaled_grams(sparse.csr_array(X), scales), scales, strict=True):
        np.testing.assert_allclose(gram, (X * scale) @ (X * scale).T, atol=1e-12)


def test_centring_leaves_sparse_columns_sparse():
    X, _, _ = noisy_problem(200, 40, density=0.1)
    X[:, 3] += 1000
    centred, offsets = centre(sparse.csr_array(X))
    assert np.flatnonzero(offsets).tolist() == [3]
    np.testing.assert_allclose(centred.toarray() + offsets, X)


@pytest.mark.parametrize("intercept", [True, False])
def test_near_duplicates_with_opposite_labels_do_not_stall_coordinate_descent(intercept):
    X, y, weights = noisy_problem(600, 3000, density=0.01)
    X[:5], y[:5] = X[5:10], -y[5:10]
    X[:5, -5:] += 0.01 * np.eye(5)
    settings, Cs = Settings(fit_intercept=intercept, tol=1e-3), np.array([1.0, 1e4])
    found = Solver(sparse.csr_array(X), settings)._by_coordinates(
        y, weights[None], Cs, settings, True
    )
    exact = Solver(X, Settings(fit_intercept=intercept, tol=1e-8)).path(y, weights, Cs)
    np.testing.assert_allclose(found.primal[0], exact.primal, rtol=1e-3)
    # The gap is a certificate only while w is the sum of rows that β says.
    np.testing.assert_allclose(found.coef[0], found.dual_coef[0] @ X, atol=1e-9)
