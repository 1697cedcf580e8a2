import numpy as np
import pytest
from scipy.stats import binom, binomtest

from kinsvm import InputError
from kinsvm.bounds import clopper_pearson, labels_needed


@pytest.mark.parametrize(
    ("k", "n", "candidates", "expected"),
    [(0, 25, 1, 0.1129), (9, 200, 1, 0.0772), (219, 1000, 1, 0.2416), (2, 50, 165, 0.2275)],
)
def test_the_bound_is_scipys_exact_interval(k, n, candidates, expected):
    interval = binomtest(k, n, alternative="less").proportion_ci(1 - 0.05 / candidates)
    bound = clopper_pearson(k, n, n_candidates=candidates)
    assert bound == pytest.approx(interval.high)
    assert bound == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("n", [1, 7, 60])
def test_the_exact_failure_rate_reaches_delta_and_never_passes_it(n):
    bounds = np.array([clopper_pearson(k, n) for k in range(n + 1)])
    errors = [*np.linspace(0, 1, 101), *(bounds[:-1] + 1e-9)]
    rates = [binom.pmf(np.flatnonzero(bounds < error), n, error).sum() for error in errors]
    assert 0.0499 < max(rates) <= 0.05


@pytest.mark.parametrize(("target", "error"), [(0.1, 0), (0.01, 0), (0.2, 0.1), (0.5, 0.3)])
def test_the_planner_finds_the_first_size_with_enough_power(target, error):
    def power(n):
        passing = [k for k in range(int(n * target) + 1) if clopper_pearson(k, n) <= target]
        return binom.pmf(passing, n, error).sum()

    needed = labels_needed(target, expected_error=error)
    assert power(needed) >= 0.8
    assert all(power(n) < 0.8 for n in range(1, needed))


@pytest.mark.parametrize(
    "call",
    [
        lambda: clopper_pearson(5, 4),
        lambda: clopper_pearson(0, 0),
        lambda: clopper_pearson(0.5, 10),
        lambda: clopper_pearson(1, 10, n_candidates=0),
        lambda: labels_needed(10),
        lambda: labels_needed(0.1, expected_error=0.1),
    ],
)
def test_impossible_arguments_are_refused(call):
    with pytest.raises(InputError):
        call()
