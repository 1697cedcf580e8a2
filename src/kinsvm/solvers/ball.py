"""The SVM in constrained form:

    minimise  Σ weight_i · hinge(y_i (w·x_i + b))    subject to  w·w ≤ H.

The penalised SVM solves it at the C where ‖w(C)‖² reaches H, and ‖w(C)‖ never falls as C grows.
So the search brackets that C, and joins the solutions on either side at the point where the norm is
exactly H; w(C) is piecewise linear, so a narrow bracket gives the optimum. Where the constraint is
slack there is no such C, and C grows until the loss stops falling. In both cases the search ends on
the gap to the dual,

    Σα − √H ‖Σ α_i y_i x_i‖    for 0 ≤ α ≤ weight and y·α = 0,

for which each penalised solution supplies an α.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinsvm.common.arrays import Floats, Matrix, squared
from kinsvm.solvers.gram import centre
from kinsvm.solvers.hinge import Solver
from kinsvm.solvers.solution import Settings

_GROWTH = 3.0 ** np.arange(1, 4)
_MOST_REFINEMENTS = 25


@dataclass(frozen=True)
class BallSolution:
    """`scores` are for all rows, and `gap` is relative to the loss, or to one row's if larger."""

    coef: Floats
    intercept: float
    scores: Floats
    alpha: Floats
    primal: float
    gap: float
    iterations: float


class _Knot(NamedTuple):
    """A penalised solution. `signed_alpha` is α∘y in the penalised problem's scale."""

    C: float
    coef: Floats
    intercept: float
    scores: Floats
    signed_alpha: Floats


def enclosing_radius(X: Matrix, weights: Floats, centred: bool) -> float:
    """The greatest distance of a row with weight from the mean row, or else from the origin."""
    X = centre(X)[0] if centred else X  # spares the expansion below a large offset
    mean = weights @ X / weights.sum() * centred
    distances = squared(X) @ np.ones(X.shape[1]) - 2 * (X @ mean) + mean @ mean
    return float(np.sqrt(max(distances[weights > 0].max(), 0)))


class BallSolver:
    """One matrix, prepared once for any labels, weights and values of H."""

    def __init__(self, X: Matrix, settings: Settings) -> None:
        self.settings = settings
        self._X = X
        # The penalised objective can be many times the loss, on which the gap is measured.
        self._solver = Solver(X, replace(settings, tol=max(settings.tol / 100, 1e-13)))

    def solve(self, y: Floats, weights: Floats, Hs: ArrayLike) -> list[BallSolution]:
        """One solution for each H. They share the penalised fits."""
        Hs = np.asarray(Hs, dtype=float)
        radius = enclosing_radius(self._X, weights, self.settings.fit_intercept) or 1.0
        # ‖w(C)‖ ≤ C · radius · Σ weight, so the first C is on the feasible side.
        first = min(np.sqrt(Hs.min()), 1 / radius) / (radius * weights.sum())
        Cs, knots, iterations = np.append(1.0, _GROWTH) * first, list[_Knot](), 0.0
        for _ in range(_MOST_REFINEMENTS):
            path = self._solver.path(y, weights, Cs)
            iterations = max(iterations, path.iterations.max())
            knots += map(_Knot, Cs, path.coef, path.intercept, path.scores, path.dual_coef)
            knots.sort(key=lambda knot: knot.C)
            trials = [_best_within(H, knots, y, weights, iterations) for H in Hs]
            wanted = [more for solution, more in trials if solution.gap > self.settings.tol]
            if not wanted:
                break
            Cs = np.unique(np.concatenate(wanted))
        return [solution for solution, _ in trials]


def _best_within(
    H: float, knots: list[_Knot], y: Floats, weights: Floats, iterations: float
) -> tuple[BallSolution, Floats]:
    """The best solution that these knots give, and the values of C that would improve on it."""
    outside = next((i for i, knot in enumerate(knots) if i and knot.coef @ knot.coef > H), None)
    if outside is None:
        candidates, more = knots, knots[-1].C * _GROWTH
    else:
        low, high = knots[outside - 1], knots[outside]
        between = _on_sphere(H, low, high)
        candidates, more = [low, between], np.array([between.C, np.sqrt(low.C * high.C)])

    losses = [float(weights @ np.maximum(1 - y * knot.scores, 0)) for knot in candidates]
    bounds = [
        float(knot.signed_alpha @ y - np.sqrt(H * (knot.coef @ knot.coef))) / knot.C
        for knot in candidates
    ]
    best, witness = candidates[np.argmin(losses)], candidates[np.argmax(bounds)]
    loss, one_row = min(losses), weights[weights > 0].min()
    gap = abs(loss - max([*bounds, 0.0])) / max(loss, one_row)
    alpha = witness.signed_alpha * y / witness.C
    return BallSolution(best.coef, best.intercept, best.scores, alpha, loss, gap, iterations), more


def _on_sphere(H: float, low: _Knot, high: _Knot) -> _Knot:
    """The point between two solutions where w·w = H."""
    step = high.coef - low.coef
    room, slope = max(H - float(low.coef @ low.coef), 0.0), float(low.coef @ step)
    share = room / (slope + np.sqrt(slope**2 + (step @ step) * room)) if room else 0.0
    return _Knot(*(a + share * (b - a) for a, b in zip(low, high, strict=True)))  # type: ignore[operator]
