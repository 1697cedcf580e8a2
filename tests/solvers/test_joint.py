from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks.selection_speed import clarabel_joint
from kinsvm.solvers.joint import JointProblem, Terms
from kinsvm.solvers.scales import best_scales
from kinsvm.solvers.solution import Settings

SETTINGS = Settings(tol=1e-6)


def problem(n, width, density=1.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, width)) * (rng.random((n, width)) < density) / np.sqrt(width * density)
    y = np.where(X[:, :3].sum(axis=1) + 0.1 * rng.normal(size=n) > 0, 1.0, -1.0)
    return (X if density == 1 else sparse.csr_array(X)), y, rng.uniform(0.5, 2, n)


def assert_optimal(X, y, terms, found):
    used, s = found.support, found.scales
    columns = sparse.csr_array(X)[:, used].toarray()
    assert (found.coef / terms.gains[used]) ** 2 @ (1 / s) <= terms.H * (1 + 1e-7)
    assert (columns**2 @ s).max() <= 1 + 1e-7
    assert terms.loads[used] @ s <= 1 + 1e-7
    assert (s <= terms.caps[used] * (1 + 1e-7)).all()
    loss = terms.weights @ np.maximum(1 - y * (columns @ found.coef + found.intercept), 0)
    assert found.primal == pytest.approx(loss + terms.costs[used] @ s)
    assert found.primal == pytest.approx(clarabel_joint(X, y, terms).obj_val, 1e-6, 1e-6)
    assert 0 <= found.gap + 1e-12 < 1e-6


@pytest.mark.parametrize(("H", "gamma"), [(0.5, 0.02), (9, 0), (9, 0.02), (9, 3), (200, 1e-3)])
@pytest.mark.parametrize("shape", [(50, 4, 1.0), (40, 200, 1.0), (60, 300, 0.1)])
def test_the_optimum_is_clarabels(shape, H, gamma):
    X, y, weights = problem(*shape)
    terms = Terms.uniform(H, gamma, weights, X.shape[1])
    assert_optimal(X, y, terms, JointProblem(X).solve(y, terms, SETTINGS))


@pytest.mark.parametrize("density", [1.0, 0.1])
def test_costs_caps_loads_and_gains_count(density):
    X, y, weights = problem(50, 150, density)
    costs, caps, loads, gains = np.random.default_rng(1).uniform(0.2, 2, (4, 150))
    terms = Terms(5.0, weights, costs / 50, caps * 3, loads / 20, gains)
    assert_optimal(X, y, terms, JointProblem(X).solve(y, terms, SETTINGS))


def test_a_large_working_set_with_steps_in_single_precision():
    X, y, weights = problem(200, 500, 0.03)
    terms = Terms.uniform(40, 0.01, weights, 500)
    found = JointProblem(X).solve(y, terms, SETTINGS)
    assert len(found.support) > 100
    assert_optimal(X, y, terms, found)


def test_with_slack_radii_it_is_the_squared_l1_svm():
    X, y, weights = problem(60, 30)
    found = JointProblem(X).solve(y, Terms.uniform(1000, 100, weights, 30), SETTINGS)
    loss = weights @ np.maximum(1 - y * (X[:, found.support] @ found.coef + found.intercept), 0)
    assert found.primal == pytest.approx(loss + 0.1 * np.abs(found.coef).sum() ** 2, rel=1e-6)


def test_neither_the_start_nor_the_units_change_the_solution():
    X, y, weights = problem(40, 200)
    terms = Terms.uniform(9, 0.02, weights, 200)
    usual = JointProblem(X).solve(y, terms, SETTINGS)
    units = 10.0 ** np.random.default_rng(0).uniform(-6, 6, 200)
    terms = replace(terms, costs=terms.costs * units**2)
    other = JointProblem(X * units).solve(y, terms, SETTINGS, start=np.array([199]))
    np.testing.assert_array_equal(other.support, usual.support)
    np.testing.assert_allclose(other.coef * units[other.support], usual.coef, rtol=1e-3, atol=1e-4)


def test_the_bound_holds_when_the_steps_run_out():
    X, y, weights = problem(40, 200)
    terms, joint = Terms.uniform(9, 0.02, weights, 200), JointProblem(X)
    early = joint.solve(y, terms, Settings(max_iter=6))
    assert early.gap > 1e-3
    assert early.dual < joint.solve(y, terms, SETTINGS).primal < early.primal


def test_an_optimum_at_zero_is_certified():
    X = np.tile(np.linspace(-1, 1, 30)[:, None], 100) / 10
    y = np.where(np.arange(30) % 5 == 2, 1.0, -1.0)
    found = JointProblem(X).solve(y, Terms.uniform(2, 0.04, np.ones(30), 100), SETTINGS)
    assert (len(found.support), found.primal) == (0, pytest.approx(12))
    assert found.gap < 1e-6


def test_heavy_rows_leave_no_trace_of_the_dropped_features():
    X, y, weights = problem(30, 80)
    found = JointProblem(X).solve(y, Terms.uniform(500, 1e-3, 1e4 * weights, 80), Settings())
    assert found.gap < 1e-4


def test_without_features_the_heavier_class_wins():
    y = np.array([1.0, -1, -1])
    found = JointProblem(np.zeros((3, 2))).solve(y, Terms.uniform(9, 1, np.ones(3), 2), SETTINGS)
    assert (len(found.support), found.intercept, found.primal, found.gap) == (0, -1, 2, 0)


@pytest.mark.parametrize("density", [1.0, 0.2])
def test_the_linear_programme_keeps_the_joint_optimum(density):
    X, y, weights = problem(40, 60, density)
    terms = Terms.uniform(9, 0.02, weights, 60)
    joint = JointProblem(X).solve(y, terms, SETTINGS)
    w = np.zeros(60)
    w[joint.support] = joint.coef / joint.scales
    scales = best_scales(X, y, w, terms)
    np.testing.assert_array_equal(np.flatnonzero(scales), joint.support)
    np.testing.assert_allclose(scales[joint.support], joint.scales, atol=1e-3)
