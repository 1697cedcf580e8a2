"""Each counterexample breaks the formula as printed, and not the one implemented."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from kinsvm import InputError, bounds


def kappa(q):
    return q**q / (q + 1) ** (q + 1)


def ramp(margins):
    return np.clip(1 - margins, 0, 1)


@pytest.fixture(scope="module")
def flat():
    """Random signs as rows, times their random labels, under flat source weights at q = 0.1."""
    n, m, q = 1000, 10**4, 0.1
    rows = np.random.default_rng(0).integers(2, size=(n, m), dtype=np.int8) * 2 - 1
    return rows.astype(np.float32), np.full(m, m ** (-q / 2)), bounds.moment_norm_bound(q, m)


@pytest.mark.parametrize("q", [0, 0.1, 0.5, 1, 3])
def test_no_sources_have_a_longer_moment_vector(q):
    weights = np.random.default_rng(0).normal(size=(5, 200))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    limit = bounds.moment_norm_bound(q, 200)
    assert np.linalg.norm(np.mean(np.abs(weights) ** q, axis=0)) <= limit * (1 + 1e-12)
    extreme = np.full(200, 200**-0.5) if q <= 1 else np.eye(200)[0]
    assert np.linalg.norm(extreme**q) == pytest.approx(limit)


def test_proposition_1_needs_the_moment_norm(flat):
    rows, moments, moment_norm = flat
    n = len(rows)
    signs = np.random.default_rng(1).choice(np.float32([-1, 1]), (40, n))
    measured = np.linalg.norm(signs @ rows * moments, axis=1).mean() / n
    assert measured > 60 / math.sqrt(n)
    assert bounds.rademacher_bound(1, n, moment_norm=moment_norm) == pytest.approx(measured, 0.01)
    row_norms = np.full(n, np.linalg.norm(moments))
    assert bounds.empirical_rademacher_bound(1, row_norms) == pytest.approx(measured, 0.01)


def test_theorem_1_survives_overfitting_random_labels(flat):
    rows, moments, moment_norm = flat
    n = len(rows)
    direction = rows.mean(axis=0) * moments
    w = (moments * direction / np.linalg.norm(direction)).astype(np.float32)
    fresh = np.random.default_rng(2).normal(0, np.linalg.norm(w), 10**5)
    gap = ramp(fresh).mean() - ramp(rows @ w).mean()
    printed = 2 / math.sqrt(n) + 2 * math.sqrt(2 * math.log(2 / 0.05) / n)
    assert printed < gap < bounds.estimation_bound(1, n, moment_norm=moment_norm)


def test_theorem_5_for_one_function_is_hoeffdings_inequality():
    deviation = bounds.uniform_deviation(0, 100)
    assert 2 * math.exp(-2 * 100 * deviation**2) == pytest.approx(0.05)
    on_sample = bounds.uniform_deviation(0.1, 100, lipschitz=2, empirical=True)
    assert 4 * math.exp(-2 * 100 * ((on_sample - 0.4) / 3) ** 2) == pytest.approx(0.05)


class TestOneHotTasks:
    """A task draws j from m and has x = y·e_j, so its best loss in the class is 1 − b·μ̂_j."""

    m, p, b, epsilon = 1000, 10**5, 100, 0.1
    a = math.sqrt(math.log(m / 0.05) / (2 * p))
    moments = np.random.default_rng(0).multinomial(p, np.full(m, 1 / m)) / p
    losses = 1 - b * moments

    def test_theorem_2_below_q_1(self):
        m, b, q = self.m, self.b, 0.1
        printed = m * ((kappa(q) / b + self.a) / self.epsilon) ** (1 / q)
        corrected = bounds.approximation_bound(b, q, m, self.p, epsilon=self.epsilon)
        assert printed < 1e-5 < self.losses.min() < self.losses.max() < corrected

    def test_theorem_3(self):
        m, b = self.m, self.b
        printed = ((m - 1) / m + 1 / 4 + b * self.a) / (b * self.epsilon)
        corrected = bounds.approximation_bound(
            b, 1, m, self.p, n_uninformative=m - 1, c=1 / m, epsilon=self.epsilon
        )
        assert printed < 0.2 < self.losses.min() < self.losses.max() < corrected

    def test_corollary_1(self):
        m, b, n = self.m, self.b, 10**8
        estimation = 4 * math.sqrt(2 * math.log(4 / 0.05) / n) + 4 * b / math.sqrt(n)
        printed = estimation + ((m - 1) / m + 1 / 4 + self.a) / (b * self.epsilon)
        corrected = bounds.excess_loss_bound(
            b, n, m, self.p, n_uninformative=m - 1, c=1 / m, epsilon=self.epsilon
        )
        assert printed < 0.17 < self.losses.min() < self.losses.max() < corrected

    def test_theorem_4(self):
        m, p = 100, 10**5
        variance, nats = (1 - 1 / m) / m, math.log(m / 0.05)
        printed = nats / (3 * p) + math.sqrt(4 / 9 * nats**2 + 8 * p * variance) / (2 * p)
        corrected = bounds.moment_deviation(m, p, variance=variance)
        counts = np.random.default_rng(0).multinomial(p, np.full(m, 1 / m), size=2000)
        shortfall = 1 / m - counts.min(axis=1) / p
        assert np.mean(shortfall > printed) > 0.99
        assert np.mean(shortfall > corrected) < 0.05
        assert corrected < bounds.moment_deviation(m, p) / 4


@pytest.mark.parametrize("q", [1, 2, 10])
def test_theorem_2_from_q_1_is_as_printed(q):
    m, p, b = 50, 400, 7
    a = math.sqrt(math.log(m / 0.05) / (2 * p))
    printed = 3 * m / b ** (1 / q) * ((kappa(q) + b * a) / 0.05) ** (1 / q)
    assert bounds.approximation_bound(b, q, m, p, lipschitz=3) == pytest.approx(printed)
    x = np.linspace(0, 1, 10**4)
    assert np.max(x * np.maximum(1 - b * np.maximum(x - a, 0), 0) ** q) <= kappa(q) / b + a


def test_hoeffdings_deviation_covers_coin_flips():
    shortfall = bounds.moment_deviation(10, 200)
    assert 0.001 < 10 * binom.cdf(200 * (0.5 - shortfall), 200, 0.5) < 0.05


def test_the_corollary_splits_delta_between_rows_and_sources():
    b, n, m, p = 20, 10**6, 30, 10**5
    estimation = 2 * b / n**0.5 + math.sqrt(math.log(4 / 0.05) / (2 * n))
    approximation = 25 * 1e-4 + 5 * (1 / (4 * b) + math.sqrt(math.log(2 * m / 0.05) / (2 * p)))
    bound = bounds.excess_loss_bound(b, n, m, p, n_uninformative=25, c=1e-4)
    assert bound == pytest.approx(2 * estimation + approximation / 0.05)


@pytest.mark.parametrize(
    "call",
    [
        lambda: bounds.moment_norm_bound(-1, 10),
        lambda: bounds.rademacher_bound(0, 10, moment_norm=1),
        lambda: bounds.empirical_rademacher_bound(1, [1, -1]),
        lambda: bounds.estimation_bound(1, 10, moment_norm=1, lipschitz=math.inf),
        lambda: bounds.moment_deviation(10, 5, variance=0.3),
        lambda: bounds.approximation_bound(1, 0, 10, 5),
        lambda: bounds.approximation_bound(1, 1, 10, 5, n_uninformative=11),
        lambda: bounds.excess_loss_bound(1, 10, 10, 5, delta=0.6, epsilon=0.6),
    ],
)
def test_arguments_outside_the_theorems_are_refused(call):
    with pytest.raises(InputError):
        call()
