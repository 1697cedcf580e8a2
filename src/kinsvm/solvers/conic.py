"""The joint problem on a working set, and where the interior-point method starts on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinsvm.common.arrays import Floats, Matrix, reciprocal
from kinsvm.solvers._conic import InteriorPoint

_WARM_SHARE = 0.9


class Point(NamedTuple):
    """Primal and dual values, in the notation of `_conic.pyx`."""

    u: Floats
    s: Floats
    intercept: float
    alpha: Floats
    beta: Floats
    lam: float


class _Iterate(NamedTuple):
    slack: Floats  # of the margins, ξ, the radii, the caps and H, end to end
    dual: Floats
    P: Floats  # a row (s, u, t) for each feature
    D: Floats
    intercept: float


@dataclass(frozen=True)
class Restricted:
    """A has the rows y_i (x_i, 1) and Q the rows x_i² and the loads, over the working set."""

    A: Matrix
    Q: Matrix
    weights: Floats
    costs: Floats
    caps: Floats
    H: float

    def start(self, near: Point | None = None) -> InteriorPoint:
        """Start from the centre, or between it and the solution of a similar problem.

        That solution is on the boundary, where steps are short; the mixture is strictly inside.
        """
        first = self._centre()
        if near is not None:
            pairs = zip(self._at(near), first, strict=True)
            first = _Iterate(*(_WARM_SHARE * a + (1 - _WARM_SHARE) * b for a, b in pairs))  # type: ignore[arg-type, operator]
        return InteriorPoint(self.A, self.Q, self.weights, self.costs, *first)

    def _centre(self) -> _Iterate:
        """Halfway inside every constraint, with all products slack × multiplier equal."""
        n, k = len(self.weights), len(self.costs)
        s = self.caps / (2 * max(1.0, (self.Q @ self.caps).max()))
        t = np.full(k, self.H / (2 * k))
        slack = self._slacks(np.zeros(n), np.full(n, 2.0), s, t)
        mu = self.weights.mean() + self.costs @ s / k
        P, D = np.column_stack([s, 0 * s, t]), np.column_stack([mu / s, 0 * s, mu / t])
        return _Iterate(slack, mu / slack, P, D, 0.0)

    def _at(self, point: Point) -> _Iterate:
        u, s, intercept, alpha, beta, lam = point
        margins, t = self.A @ np.append(u, intercept), u**2 * reciprocal(s)
        slack = self._slacks(margins, np.maximum(1 - margins, 0), s, t)
        g, price = (alpha @ self.A)[:-1], self.costs + beta @ self.Q
        excess = np.maximum(g**2 / (4 * lam) - price, 0)
        unused = np.maximum(self.weights - alpha, 0)
        dual = np.concatenate([alpha, unused, beta, excess * s / self.caps, [lam]])
        D = np.column_stack([price + excess, -g / 2, np.full(len(s), lam)])
        return _Iterate(slack, dual, np.column_stack([s, u, t]), D, intercept)

    def _slacks(self, margins: Floats, xi: Floats, s: Floats, t: Floats) -> Floats:
        parts = [margins + xi - 1, xi, 1 - self.Q @ s, self.caps - s, [self.H - t.sum()]]
        return np.concatenate(parts)
