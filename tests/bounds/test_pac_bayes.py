import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, entropy, norm

from kinsvm import InputError
from kinsvm.bounds import gaussian_margin_bound, gibbs_bound, kl_inverse


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(0, 0.9), st.floats(1e-4, 1))
def test_the_inverse_spends_the_whole_budget(rate, budget):
    p = kl_inverse(rate, budget)
    assert p > rate
    assert entropy([rate, 1 - rate], [p, 1 - p]) == pytest.approx(budget, rel=1e-5)


def test_the_inverse_at_the_edges():
    assert kl_inverse(0, 0.3) == pytest.approx(1 - math.exp(-0.3))
    assert kl_inverse(1, 0.3) == kl_inverse(0.5, 1e6) == 1
    assert kl_inverse(0.2, 0) == pytest.approx(0.2, abs=1e-6)


@pytest.mark.parametrize("n", [8, 9, 100, 5000])
def test_the_confidence_term_covers_the_exact_exponential_moment(n):
    k = np.arange(n + 1)
    moment = binom.pmf(k, n, k / n).sum()
    assert gibbs_bound(0.1, 3, n) >= kl_inverse(0.1, (3 + math.log(moment / 0.05)) / n)


def test_a_threshold_of_zero_doubles_the_gibbs_bound():
    margins = np.random.default_rng(0).normal(2, 1, 300)
    expected = 2 * kl_inverse(norm.sf(margins).mean(), (8 + math.log(2 * 300**0.5 / 0.05)) / 300)
    assert gaussian_margin_bound(margins, 8) == pytest.approx(expected)


def test_a_threshold_saves_the_factor_of_two_when_margins_are_wide():
    margins = np.where(np.arange(400) < 60, -20.0, 20.0)
    assert gaussian_margin_bound(margins, 5, threshold=3) == pytest.approx(
        gaussian_margin_bound(margins, 5) / 2, rel=0.01
    )


@pytest.mark.parametrize("threshold", [0, 0.5, 2])
def test_errors_on_the_boundary_are_counted_in_full(threshold):
    margins = np.where(np.arange(10**5) < 30000, -1e-9, np.inf)
    assert 0.3 < gaussian_margin_bound(margins, 0, threshold=threshold) < 0.32


@pytest.mark.parametrize(
    "call",
    [
        lambda: gibbs_bound(0.1, 1, 7),
        lambda: gibbs_bound(0.1, -1, 100),
        lambda: kl_inverse(1.1, 1),
        lambda: gaussian_margin_bound([], 1),
        lambda: gaussian_margin_bound([math.nan] * 10, 1),
        lambda: gaussian_margin_bound([1] * 10, 1, threshold=-1),
    ],
)
def test_arguments_outside_the_theorem_are_refused(call):
    with pytest.raises(InputError):
        call()
