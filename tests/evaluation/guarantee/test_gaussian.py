import math

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import check_grad
from scipy.stats import multivariate_normal

from kinsvm.bounds import gaussian_margin_bound
from kinsvm.evaluation.guarantee.gaussian import (
    _exponent_price,
    _Problem,
    fit_gaussian,
    gaussian_divergence,
)


def draw(n=300):
    rng = np.random.default_rng(0)
    y = rng.choice([-1.0, 1.0], n)
    return rng.normal(size=(n, 3)) + np.outer(y, [1.5, 0.5, 0]) + 0.5, y


def fit(Z, y, **changes):
    options = {"dimension": 3, "price": 0.0, "delta": 0.05, "useful_below": 0.5} | changes
    return fit_gaussian(Z, y, **options)


def test_the_prices_of_all_powers_of_two_are_a_probability():
    total = sum(math.exp(-_exponent_price(2.0**k)) for k in range(-1000, 1001))
    assert 0.998 < total <= 1


def test_the_divergence_is_that_of_two_gaussians():
    v, rho = np.array([6.0, -3.0, 0.0]), 16
    draws = np.random.default_rng(0).normal(v, size=(50000, 3))
    ratios = multivariate_normal(v).logpdf(draws) - multivariate_normal(0 * v, rho).logpdf(draws)
    assert gaussian_divergence(v @ v, 3) == pytest.approx(
        ratios.mean() + _exponent_price(rho), 0.01
    )


def test_the_search_follows_the_true_gradient():
    problem = _Problem(None, 4, 5.0, 0.05)
    x = np.append(np.random.default_rng(0).normal(2, 1, 40), [9.0, 0.7])

    def smooth(x):
        return problem._smooth(x[:-2], x[-2], x[-1])

    error = check_grad(lambda x: smooth(x)[0], lambda x: np.hstack(smooth(x)[1:]), x, epsilon=1e-6)
    assert error < 1e-3


def test_the_bound_is_that_of_the_returned_classifier_with_every_choice_paid():
    Z, y = draw()
    found = fit(Z, y, price=2.0)
    c = 0.5  # a quarter of the rows' typical norm, as a power of two
    margins = y * (Z @ found.coef + found.intercept) / np.sqrt(np.sum(Z**2, axis=1) + c**2)
    squared_norm = found.coef @ found.coef + (found.intercept / c) ** 2
    nats = gaussian_divergence(squared_norm, 4) + 2 + _exponent_price(c) + math.log(8)
    expected = min(gaussian_margin_bound(margins, nats, threshold=0.4 * k) for k in range(8))
    assert found.bound == pytest.approx(expected)
    assert found.bound < 0.3


def test_sparse_rows_give_the_same_classifier():
    Z, y = draw()
    assert fit(sparse.csr_array(Z), y).coef == pytest.approx(fit(Z, y).coef, rel=1e-4)


def test_other_units_cost_only_the_price_of_the_scale():
    Z, y = draw()
    extra = _exponent_price(512) - _exponent_price(0.5)
    assert fit(Z * 1024, y).bound == pytest.approx(fit(Z, y, price=extra).bound)
