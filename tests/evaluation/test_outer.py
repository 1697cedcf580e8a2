import numpy as np
import pytest
from scipy import stats

from kinsvm import InputError, LinearSVM, LinearSVMCV, Prior, TransferSVM, assess

WIDTH = 200
PRIOR = Prior.from_weights([np.ones(WIDTH)])


def rows(n_rows, signal, seed=0):
    y = np.arange(n_rows) >= n_rows // 2
    noise = np.random.default_rng(seed).normal(size=(n_rows, WIDTH))
    return noise + signal * (2 * y[:, None] - 1), y


def test_a_real_gain_is_found_and_the_interval_covers_the_true_error():
    X, y = rows(120, signal=0.1)
    found = assess(TransferSVM(PRIOR), X, y)
    true_error = 1 - TransferSVM(PRIOR).fit(X, y).score(*rows(4000, signal=0.1, seed=1))
    assert found.error.low < true_error < found.error.high
    assert found.gain.value == pytest.approx(found.plain_error.value - found.error.value)
    assert found.verdict == "The prior helps."


def test_noise_seldom_shows_a_gain():
    """Intervals that hold 95% of the time miss 3 times in 10 with probability 0.012."""
    found = [assess(TransferSVM(PRIOR), *rows(12, signal=0, seed=seed)) for seed in range(10)]
    assert sum(each.verdict.startswith("No gain is shown") for each in found) >= 9
    assert sum(each.gain.low < 0 < each.gain.high for each in found) >= 8
    assert sum(each.error.low < 0.5 < each.error.high for each in found) >= 8


def test_the_interval_is_wider_than_that_of_independent_rows():
    found = assess(LinearSVM(), *rows(60, signal=0.12))
    exact = stats.binomtest(round(60 * found.error.value), 60).proportion_ci()
    assert found.error.low < exact.low < exact.high < found.error.high
    assert found.gain is None


def test_twins_in_one_group_neither_flatter_the_error_nor_narrow_its_interval():
    X, y = rows(20, signal=0)
    twins = np.repeat(np.arange(20), 5)
    assert assess(LinearSVMCV(), X[twins], y[twins]).error.value == 0
    error = assess(LinearSVMCV(), X[twins], y[twins], groups=twins).error
    assert error.high - error.low > 0.45
    assert error.low < 0.5 < error.high


def test_balanced_weights_give_the_balanced_error():
    X, y = np.zeros((40, 1)), np.arange(40) < 4
    assert assess(LinearSVM(), X, y).error.value == pytest.approx(0.1)
    found = assess(LinearSVM(class_weight="balanced"), X, y)
    assert (found.metric, found.chance) == ("balanced error", pytest.approx(0.5))
    assert found.error.high > 0.75


def test_a_lone_row_cannot_be_assessed():
    with pytest.raises(InputError, match="at least two rows each"):
        assess(LinearSVM(), np.eye(5), [0, 0, 0, 0, 1])
