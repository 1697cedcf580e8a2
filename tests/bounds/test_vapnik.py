import itertools
import math

import numpy as np
import pytest
from scipy.stats import binom

from kinsvm import InputError
from kinsvm.bounds import sparse_vc_bound, srm_score, support_cost, vc_bound, vc_dimension


@pytest.mark.parametrize(
    ("error", "h", "n", "expected"),
    [(0, 6, 100, 1.257), (0.05, 17, 100, 2.626), (0.05, 17, 1000, 0.505), (0.05, 17, 10**4, 0.139)],
)
def test_the_risk_bound_is_where_vapniks_tail_probability_equals_delta(error, h, n, expected):
    risk = vc_bound(error, h, n)
    growth = (2 * math.e * n / h) ** h
    assert 4 * growth * math.exp(-n * (risk - error) ** 2 / (4 * risk)) == pytest.approx(0.05)
    assert risk == pytest.approx(expected, rel=3e-3)


def test_the_risk_bound_grows_with_h_until_every_labelling_is_possible():
    values = [vc_bound(0.1, h, 20) for h in range(1, 100)]
    assert values == sorted(values)
    assert values[-1] == values[39]


def printed_risk_bound(error, h, n):
    G = h * (1 - math.log(h / (2 * n)))
    return error + G / n * (1 + math.sqrt(1 + 4 * error / G))


def test_the_better_of_two_constant_classifiers_on_coin_flips():
    n = 10**4
    heads = np.arange(4700, 5301)

    def failure_rate(bound):
        holds = np.array([bound(min(k, n - k) / n, 1, n) >= 0.5 for k in heads])
        return 1 - binom.pmf(heads[holds], n, 0.5).sum()

    assert failure_rate(printed_risk_bound) > 0.6
    assert failure_rate(vc_bound) < 0.05


def test_a_triangle_is_shattered_so_the_dimension_must_round_up():
    angles = 2 * np.pi * np.arange(3) / 3
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    for k, point in enumerate(points):
        w, y = point * 4 / 3, np.where(np.arange(3) == k, 1, -1)
        assert y * (points @ w - 1 / 3) == pytest.approx(1)
    assert vc_dimension(16 / 9, 2) == 3
    assert vc_dimension(4 / 9, 50, radius=2) == 3
    assert vc_dimension(100, 5) == 6


def test_fitting_random_labels_with_tiny_margins_earns_no_good_score():
    n, m = 1000, 20000
    y = np.random.default_rng(0).choice([-1, 1], n)
    w = y / math.sqrt(n)  # on rows that are distinct unit vectors, with w'w = 1
    margins = y * w
    assert vc_bound(np.mean(margins <= 0), vc_dimension(1, m), n) < 0.1
    assert srm_score(np.mean(margins < 1), 1, n, m) > 0.5
    assert vc_bound(np.mean(margins <= 0), m + 1, n) > 0.5


def test_choosing_one_feature_can_fit_any_labels_so_it_must_be_paid_for():
    X = np.array(list(itertools.product([-1, 1], repeat=10))).T
    y = np.random.default_rng(0).choice([-1, 1], 10)
    assert (y == X.T).all(axis=1).any()
    assert vc_dimension(1, 1024) == 2
    assert sparse_vc_bound(0, 1, 1024, 10) > 0.5
    # The same construction on 200 rows, where ignoring the choice claims better than chance.
    assert srm_score(0, 1, 200, 2**200) < 0.5 < sparse_vc_bound(0, 1, 2**200, 200)


def test_the_prices_of_all_supports_are_a_probability():
    total = sum(math.comb(30, k) * math.exp(-support_cost(k, 30)) for k in range(1, 31))
    assert total == pytest.approx(30 / 31)


@pytest.mark.parametrize(
    "call",
    [
        lambda: vc_bound(1.2, 3, 100),
        lambda: vc_bound(math.nan, 3, 100),
        lambda: vc_bound(0.1, 0, 100),
        lambda: vc_bound(0.1, 3, 99.5),
        lambda: vc_bound(0.1, 3, 100, delta=1),
        lambda: vc_dimension(0, 5),
        lambda: srm_score(-0.1, 1, 100, 5),
        lambda: support_cost(0, 5),
        lambda: support_cost(6, 5),
    ],
)
def test_arguments_outside_the_theorems_are_refused(call):
    with pytest.raises(InputError):
        call()
