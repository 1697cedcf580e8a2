import clarabel
import numpy as np
import pytest
from scipy import sparse

from kinsvm.solvers.ball import BallSolver, enclosing_radius
from kinsvm.solvers.solution import Settings


def solve_cone(q, linear, limits, cone, cone_limits, n_equalities=0):
    """The least q·x with linear·x ≤ limits (the first few equal) and one second-order cone."""
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    cones = [
        clarabel.ZeroConeT(n_equalities),
        clarabel.NonnegativeConeT(len(linear) - n_equalities),
        clarabel.SecondOrderConeT(len(cone)),
    ]
    P, A = sparse.csc_array((len(q), len(q))), sparse.csc_array(np.vstack([linear, cone]))
    return clarabel.DefaultSolver(P, q, A, np.r_[limits, cone_limits], cones, settings).solve()


def primal_optimum(X, y, weights, H, fit_intercept=True):
    n, d = X.shape
    margins = np.c_[-y[:, None] * X, -y * fit_intercept, -np.eye(n)]
    linear = np.r_[margins, np.c_[np.zeros((n, d + 1)), -np.eye(n)]]
    cone = np.r_[np.zeros((1, d + 1 + n)), -np.eye(d, d + 1 + n)]
    q, limits = np.r_[np.zeros(d + 1), weights], np.r_[-np.ones(n), np.zeros(n)]
    return solve_cone(q, linear, limits, cone, np.r_[np.sqrt(H), np.zeros(d)]).obj_val


def slides_dual_optimum(X, y, H):
    """The least √H ‖Σ α y x‖ − Σα, over (α, the norm)."""
    n, d = X.shape
    linear = np.c_[np.r_[[y], np.eye(n), -np.eye(n)], np.zeros(2 * n + 1)]
    cone = -np.r_[np.eye(1, n + 1, n), np.c_[X.T * y, np.zeros(d)]]
    q, limits = np.r_[-np.ones(n), np.sqrt(H)], np.r_[0, np.ones(n), np.zeros(n)]
    return solve_cone(q, linear, limits, cone, np.zeros(d + 1), n_equalities=1).obj_val


def problem(n, d, noise, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) / np.sqrt(d) + 0.3
    y = np.where(X[:, 0] - X[:, 1] + noise * rng.normal(size=n) > 0.05, 1.0, -1.0)
    return X, y, rng.uniform(0.2, 3, n)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("n", "d", "noise"), [(60, 3, 1.0), (60, 3, 0.0), (30, 80, 0.1)])
def test_the_loss_is_clarabels_from_tight_to_slack(n, d, noise, fit_intercept, container):
    X, y, weights = problem(n, d, noise)
    Hs = [1e-3, 1, 9, 100, 1e4, 1e6]
    found = BallSolver(container(X), Settings(fit_intercept, tol=1e-6)).solve(y, weights, Hs)
    for H, solution in zip(Hs, found, strict=True):
        loss = weights @ np.maximum(1 - y * (X @ solution.coef + solution.intercept), 0)
        assert solution.coef @ solution.coef <= H * (1 + 1e-12)
        assert solution.gap <= 1e-6
        assert loss == pytest.approx(primal_optimum(X, y, weights, H, fit_intercept), 1e-5, 1e-5)


@pytest.mark.parametrize("H", [0.5, 9, 60])
def test_the_slides_dual_gives_the_same_value_and_weights(H):
    X, y, _ = problem(50, 20, 0.2)
    (found,) = BallSolver(X, Settings(tol=1e-8)).solve(y, np.ones(50), [H])
    assert found.primal == pytest.approx(-slides_dual_optimum(X, y, H), rel=1e-6)
    assert found.alpha.min() >= -1e-12
    assert found.alpha.max() <= 1 + 1e-12
    assert found.alpha @ y == pytest.approx(0, abs=1e-8)
    g = (found.alpha * y) @ X
    np.testing.assert_allclose(found.coef, np.sqrt(H) * g / np.linalg.norm(g), atol=1e-5)


@pytest.mark.parametrize("noise", [0.0, 1.0])
def test_a_slack_constraint_leaves_the_norm_alone(noise):
    X, y, weights = problem(60, 3, noise)
    near, far = BallSolver(X, Settings()).solve(y, weights, [1e6, 1e14])
    assert far.gap <= 1e-4
    assert far.coef @ far.coef < 1e5
    np.testing.assert_allclose(far.coef, near.coef, rtol=0.02, atol=0.02)


def test_the_radius_ignores_offsets_and_rows_without_weight():
    X = np.array([[0.0, 0], [6, 8], [100, 0]]) + 1e6
    assert enclosing_radius(X, np.array([1.0, 1, 0]), centred=True) == pytest.approx(5)
    assert enclosing_radius(X - 1e6, np.array([1.0, 1, 0]), centred=False) == pytest.approx(10)
