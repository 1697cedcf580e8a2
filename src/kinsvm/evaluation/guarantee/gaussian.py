"""Minimising `bounds.gaussian_margin_bound` over linear classifiers on one fixed feature map.

With z = (mapped row, c) of dimension d, the posterior is N(v, I) and the prior N(0, ρ·I), so that

    margin = y·v·z/‖z‖        KL = ‖v‖²/2ρ + (d/2)(1/ρ − 1 + ln ρ)

The best ρ is 1 + ‖v‖²/d, which makes the KL (d/2)·ln(1 + ‖v‖²/d): wide margins are cheap in few
dimensions. The KL pays for v. The rows also choose c, ρ and the threshold θ, which therefore end
on fixed grids and pay −ln of a fixed distribution over those. The problem is not convex, but the
bound holds wherever the search stops.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from kinsvm.bounds import gaussian_margin_bound, gibbs_bound
from kinsvm.common.arrays import Floats, Matrix, row_norms, scale_rows, stack_columns

_THRESHOLDS = 0.4 * np.arange(8)
_SEARCH = {"maxiter": 50, "ftol": 1e-3}


@dataclass(frozen=True)
class Bounded:
    """A linear classifier and the bound on its error."""

    coef: Floats
    intercept: float
    bound: float


def fit_gaussian(
    Z: Matrix, y: Floats, *, dimension: int, price: float, delta: float, useful_below: float
) -> Bounded:
    """The classifier on Z with the least bound that the search finds; y is ±1.

    `dimension` is the width of the map, counting columns that these rows leave empty. `price` is
    what choosing this map cost, in nats.

    At a high threshold a constant classifier can have the least bound. So unless the bound is
    under `useful_below`, the classifier is the one for a threshold of 0, which is more accurate.
    """
    norms = row_norms(Z)
    c = _power_of_two(math.sqrt(np.mean(norms**2)) / 4)
    rows = scale_rows(stack_columns([Z, np.full((len(y), 1), c)]), y / np.hypot(norms, c))
    price += _exponent_price(c) + math.log(len(_THRESHOLDS))
    problem = _Problem(rows, dimension + 1, price, delta)

    mean = rows.T @ np.ones(len(y))
    v = problem.descend(3 * mean / (np.linalg.norm(mean) or 1), threshold=None)
    wider = problem.descend(1.5 * v, threshold=0.8)
    bound, wider_bound = problem.bound(v), problem.bound(wider)
    if wider_bound < min(bound, useful_below):
        v, bound = wider, wider_bound
    return Bounded(v[:-1], float(c * v[-1]), bound)


@dataclass(frozen=True)
class _Problem:
    rows: Matrix  # y·z/‖z‖, so that rows @ v are the margins
    dimension: int
    price: float
    delta: float

    def bound(self, v: Floats) -> float:
        margins = self.rows @ v
        divergence = gaussian_divergence(float(v @ v), self.dimension) + self.price
        return min(
            gaussian_margin_bound(margins, divergence, threshold=threshold, delta=self.delta)
            for threshold in _THRESHOLDS
        )

    def descend(self, v: Floats, threshold: float | None) -> Floats:
        """L-BFGS over v and the threshold, which None holds at 0."""
        columns = self.rows.T

        def objective(x: Floats) -> tuple[float, Floats]:
            # The threshold is a square, so it stays non-negative, and at 0 it has no gradient.
            v, root = x[:-1], x[-1]
            point = self.rows @ v, float(v @ v), root**2
            value, by_margins, by_norm, by_threshold = self._smooth(*point)
            by_v = columns @ by_margins + 2 * by_norm * v
            return value, np.append(by_v, 2 * root * by_threshold)

        start = np.append(v, math.sqrt(threshold or 0))
        found = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=_SEARCH)
        return found.x[:-1]

    def _smooth(
        self, margins: Floats, squared_norm: float, threshold: float
    ) -> tuple[float, Floats, float, float]:
        """n·ln(bound) at the best ρ, and its derivatives by the three arguments."""
        n, d = len(margins), self.dimension
        shortfall = threshold - margins
        loss = min(max(special.ndtr(shortfall).mean(), 1e-12), 1 - 1e-9)
        divergence = d / 2 * math.log1p(squared_norm / d) + self.price
        risk = min(gibbs_bound(loss, divergence, n, delta=self.delta), 1 - 1e-12)
        # Differentiate kl(loss ‖ risk) = (divergence + constant)/n implicitly.
        by_divergence = (1 - risk) / (risk - loss)
        by_shortfall = by_divergence * (special.logit(risk) - special.logit(loss))
        by_shortfall *= _density(shortfall)
        passed = special.ndtr(threshold)
        return (
            n * math.log(risk / passed),
            -by_shortfall,
            by_divergence / (2 + 2 * squared_norm / d),
            float(by_shortfall.sum() - n * _density(threshold) / passed),
        )


def gaussian_divergence(squared_norm: float, dimension: int) -> float:
    """KL(N(v, I) ‖ N(0, ρ·I)) plus the price of ρ, for a good power of two."""
    rho = _power_of_two(1 + squared_norm / dimension)
    return min(
        squared_norm / (2 * r) + dimension / 2 * (1 / r - 1 + math.log(r)) + _exponent_price(r)
        for r in (1.0, rho)
    )


def _exponent_price(power: float) -> float:
    """Nats for 2^k, from probabilities that sum to 1 over all whole numbers k."""
    k = abs(math.log2(power))
    return math.log(1.5 * (k + 1) * (k + 2))


def _power_of_two(value: float) -> float:
    return 2.0 ** round(math.log2(value)) if value > 0 else 1.0


def _density(x: Floats | float) -> Floats:
    return np.exp(-np.square(x) / 2) / math.sqrt(2 * math.pi)
