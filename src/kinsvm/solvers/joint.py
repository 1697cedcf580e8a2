"""Weights and feature scales together: Bi and Vapnik's problem, made convex by u = S w.

    minimise    Σ weight_i · hinge(y_i (u·x_i + b)) + Σ cost_j s_j
    subject to  Σ_j u_j² / (gain_j² s_j) ≤ H,    Σ_j x_ij² s_j ≤ 1 for each row i,
                Σ_j load_j s_j ≤ 1,    0 ≤ s_j ≤ cap_j

Their problem has gains of 1, and neither loads nor caps. The loads are one more row like x_i².

For any α with y·α = 0 and 0 ≤ α ≤ weight, any β ≥ 0 and λ > 0, the optimum is at least

    Σα − λH − Σβ − Σ_j cap_j (value_j − price_j)₊
    value_j = (gain_j Σ_i α_i y_i x_ij)² / 4λ,    price_j = cost_j + Σ_i β_i x_ij² + β_load load_j

Few s_j are positive at the optimum, so the problem is solved on a working set. The multipliers of
that solution price every other feature by two products, and those worth more than their price
join the set (column generation). Cost follows the working set, not the width of X.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from kinsvm.common.arrays import (
    Bools,
    Floats,
    Ints,
    Matrix,
    reciprocal,
    scale_columns,
    scale_rows,
    squared,
    stack_columns,
    stack_rows,
)
from kinsvm.solvers.conic import Point, Restricted
from kinsvm.solvers.solution import Settings, balanced

# Each working set is solved only as far as it takes to find a feature that it lacks.
_PRICING_TOLERANCES = (3e-2, 1e-3, 1e-5)
_STEPS_PER_PASS = 100
_FIRST_SIZE = 30
# A feature worth this share of its price may well be needed once the others have moved.
_NEARLY = 0.92
# Features leave the working set only in the first passes, so that the passes end.
_PRUNING_PASSES = 20


@dataclass(frozen=True)
class JointSolution:
    """The features with s_j > 0 and their u and s, with the objective and a lower bound on it."""

    support: Ints
    coef: Floats
    scales: Floats
    intercept: float
    primal: float
    dual: float
    working_set: Ints
    iterations: int

    @property
    def gap(self) -> float:
        """The duality gap, relative to the objective where that is above 1."""
        return (self.primal - self.dual) / max(self.primal, 1.0)


@dataclass(frozen=True)
class Terms:
    """H, each row's weight (above 0), and each feature's cost, cap (or ∞), load and gain."""

    H: float
    weights: Floats
    costs: Floats
    caps: Floats
    loads: Floats
    gains: Floats

    @classmethod
    def uniform(cls, H: float, gamma: float, weights: Floats, width: int) -> Self:
        """The problem as Bi and Vapnik state it."""
        ones = np.ones(width)
        return cls(H, weights, costs=gamma * ones, caps=np.inf * ones, loads=0 * ones, gains=ones)


class _Prices(NamedTuple):
    worth: Floats  # value_j / price_j: at the optimum, below 1 only where s_j = 0
    bound: float


class JointProblem:
    """The rows, prepared once for any labels and terms."""

    def __init__(self, X: Matrix) -> None:
        self.X, self.squares, self.peaks = X, squared(X), column_peaks(X)

    def solve(
        self, y: Floats, terms: Terms, settings: Settings, start: Ints | None = None
    ) -> JointSolution:
        """Solve to the global optimum. `start` is a first working set, as of a similar problem."""
        # The radius constraints alone keep s_j below 1 / peak_j².
        terms = replace(terms, caps=np.minimum(terms.caps, 2 * reciprocal(self.peaks**2)))
        working = self._promising(y, terms) if start is None or not len(start) else start
        if not len(working) or (y == y[0]).all():
            return self._constant(y, terms)
        # Zeros show only well beyond the accuracy that the objective needs.
        tolerances = (*_PRICING_TOLERANCES, min(settings.tol / 1000, 1e-7))
        steps, near = 0, None
        for number in count():
            method = self._restrict(y, terms, working).start(near)
            for tol in tolerances:
                method.run(tol, min(settings.max_iter - steps, _STEPS_PER_PASS))
                point = Point(*method.point())
                prices = self._price(y, terms, point)
                if len(entering := _entering(prices.worth, working, tol)):
                    break
            steps += method.steps
            if not len(entering) or steps >= settings.max_iter:
                break
            staying = _staying(point.s, prices.worth[working]) | (number >= _PRUNING_PASSES)
            working = np.concatenate([working[staying], entering])
            u, s = (np.pad(part[staying], (0, len(entering))) for part in (point.u, point.s))
            near = point._replace(u=u, s=s)
        found = self._solution(y, terms, working, point, prices, steps)
        if found.gap <= settings.tol or not len(found.support) or steps >= settings.max_iter:
            return found
        # Under heavy row weights even the zeros' traces count, so fit once more without them.
        method = self._restrict(y, terms, found.support).start()
        method.run(tolerances[-1], _STEPS_PER_PASS)
        return self._solution(y, terms, found.support, Point(*method.point()), prices, steps)

    @cached_property
    def _columns(self) -> Matrix:
        return self.X.tocsc() if sparse.issparse(self.X) else self.X

    def _take(self, features: Ints) -> Matrix:
        columns = self._columns[:, features]
        return columns.tocsr() if sparse.issparse(columns) else columns

    def _promising(self, y: Floats, terms: Terms) -> Ints:
        """The features worth most when every row is inside the margin."""
        usable = np.flatnonzero(terms.caps)
        if len(usable) <= 2 * _FIRST_SIZE:
            return usable
        value = ((balanced(terms.weights, y) * y) @ self.X * terms.gains) ** 2
        price = terms.costs + terms.loads + terms.weights @ self.squares / terms.weights.sum()
        return usable[_largest(value[usable] / price[usable], _FIRST_SIZE)]

    def _restrict(self, y: Floats, terms: Terms, working: Ints) -> Restricted:
        """The problem on a working set, with each column divided by its peak."""
        peaks = self.peaks[working]
        X = scale_columns(self._take(working), 1 / peaks)
        rows = stack_columns([scale_columns(X, terms.gains[working]), np.ones((len(y), 1))])
        costs, caps = terms.costs[working] / peaks**2, terms.caps[working] * peaks**2
        Q = stack_rows([squared(X), terms.loads[None, working] / peaks**2])
        return Restricted(scale_rows(rows, y), Q, terms.weights, costs, caps, terms.H)

    def _price(self, y: Floats, terms: Terms, point: Point) -> _Prices:
        alpha, beta, lam = (
            balanced(np.minimum(point.alpha, terms.weights), y),
            point.beta,
            point.lam,
        )
        value = ((alpha * y) @ self.X * terms.gains) ** 2 / (4 * lam)
        price = terms.costs + beta[:-1] @ self.squares + beta[-1] * terms.loads
        bound = alpha.sum() - lam * terms.H - beta.sum() - terms.caps @ np.maximum(value - price, 0)
        return _Prices(value * reciprocal(price) * (terms.caps > 0), max(float(bound), 0.0))

    def _solution(
        self, y: Floats, terms: Terms, working: Ints, point: Point, prices: _Prices, steps: int
    ) -> JointSolution:
        """The point with exact zeros, and the objective of just that."""
        used = np.flatnonzero(_in_use(point.u, point.s, prices.worth[working]))
        used = used[np.argsort(working[used])]
        support, peaks = working[used], self.peaks[working[used]]
        coef, scales = point.u[used] * terms.gains[support] / peaks, point.s[used] / peaks**2
        margins = y * (self._take(support) @ coef + point.intercept)
        primal = float(terms.weights @ np.maximum(1 - margins, 0) + terms.costs[support] @ scales)
        near = np.union1d(support, working[prices.worth[working] > _NEARLY])
        return JointSolution(
            support, coef, scales, point.intercept, primal, prices.bound, near, steps
        )

    def _constant(self, y: Floats, terms: Terms) -> JointSolution:
        """With no usable feature, or one class, the best model names the heavier class."""
        loss = float(balanced(terms.weights, y).sum())
        none, intercept = np.empty(0, np.intp), float(np.sign(terms.weights @ y))
        return JointSolution(none, np.empty(0), np.empty(0), intercept, loss, loss, none, 0)


def column_peaks(X: Matrix) -> Floats:
    """The largest magnitude in each column."""
    if not sparse.issparse(X):
        return np.abs(X).max(axis=0)
    peaks = np.zeros(X.shape[1])
    np.maximum.at(peaks, X.indices, np.abs(X.data))
    return peaks


def _entering(worth: Floats, working: Ints, tol: float) -> Ints:
    """If some feature outside the working set is worth its price, those that are or nearly are."""
    outside = worth.copy()
    outside[working] = 0
    if outside.max() <= 1 + max(tol, 1e-8):
        return np.empty(0, np.intp)
    candidates = np.flatnonzero(outside > _NEARLY)
    return candidates[_largest(outside[candidates], max(_FIRST_SIZE, len(working) // 2))]


def _staying(s: Floats, worth: Floats) -> Bools:
    return (worth > _NEARLY) | (s > 0.1 * s.max())


def _in_use(u: Floats, s: Floats, worth: Floats) -> Bools:
    """An interior point has no exact zeros, but of s_j and 1 − worth_j the smaller one vanishes."""
    return (s > s.max() * np.clip(1 - worth, 1e-6, 1e-3)) & (np.abs(u) > 1e-7)


def _largest(values: Floats, size: int) -> Ints:
    if size >= len(values):
        return np.arange(len(values))
    return np.argpartition(-values, size)[:size]
