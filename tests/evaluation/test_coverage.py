"""A quick run of benchmarks/coverage.py, with room for the noise of few trials."""

import pytest
from scipy.stats import binom

from benchmarks import coverage


@pytest.mark.parametrize("case", ["related sources", "random labels"])
@pytest.mark.parametrize(
    ("check", "n_trials"),
    [(coverage.held_out, 100), (coverage.no_held_out, 20), (coverage.uniform, 30)],
)
def test_guarantees_hold_and_the_controls_do_not(case, check, n_trials):
    allowed = binom.isf(0.01, n_trials, coverage.DELTA) / n_trials
    for name, claims in coverage.simulate(case, n_trials, (check,)).items():
        if not name.startswith("control"):
            assert coverage.failure_rate(claims) <= allowed, name
        elif case == "random labels":
            assert coverage.failure_rate(claims) > allowed, name
