"""The SVM primal by an interior-point method, for few columns in any units:

    minimise  ½‖w‖² + c·ξ    subject to  A(w, b) + ξ − 1 = s,  s ≥ 0 [α],  ξ ≥ 0 [η = c − α],

where A has the rows y_i (x_i, 1). Each of Mehrotra's predictor-corrector steps solves one system
with a row for each column, which rescaling a column does not make harder. So this reaches the
optimum where the dual methods stall, at a cost of rows × columns² a step.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from kinsvm.common.arrays import Floats, Matrix, scale_rows, stack_columns, to_dense
from kinsvm.solvers.solution import Settings, balanced

MAX_STEPS = 100


class Point(NamedTuple):
    model: Floats  # w, then b
    alpha: Floats
    eta: Floats
    surplus: Floats  # s
    slack: Floats  # ξ

    def moved(self, step: "Point", length: float) -> "Point":
        return Point(*(value + length * change for value, change in zip(self, step, strict=True)))

    def room(self, step: "Point") -> float:
        """The length, at most 1, at which the step leaves the positive orthant."""
        pairs = zip(self[1:], step[1:], strict=True)
        return 1 / max(1.0, *(float(np.max(-change / value)) for value, change in pairs))

    def complementarity(self) -> float:
        return float(self.alpha @ self.surplus + self.eta @ self.slack) / (2 * len(self.alpha))


def solve_interior(
    X: Matrix, y: Floats, costs: Floats, settings: Settings
) -> tuple[Floats, float, Floats, int]:
    """Return w, b, a feasible α∘y and the number of steps. Rows of zero cost are left out."""
    rows, fit_intercept = np.flatnonzero(costs), settings.fit_intercept
    width, signs, c = X.shape[1], y[rows], costs[rows]
    columns = stack_columns([X[rows], np.ones((len(rows), 1))]) if fit_intercept else X[rows]
    A = scale_rows(columns, signs)
    penalised = (np.arange(A.shape[1]) < width).astype(float)

    model, dual_coef = np.zeros(A.shape[1]), np.zeros(len(y))
    primal, dual, steps = float(c.sum()), 0.0, 0
    with np.errstate(all="ignore"):
        for point in islice(_central_path(A, penalised, c), min(settings.max_iter, MAX_STEPS)):
            steps += 1
            alpha = np.minimum(point.alpha, c)
            alpha = balanced(alpha, signs) if fit_intercept else alpha
            upper = penalised @ point.model**2 / 2 + c @ np.maximum(1 - A @ point.model, 0)
            lower = alpha.sum() - penalised @ (A.T @ alpha) ** 2 / 2
            if upper < primal:
                primal, model = upper, point.model
            if lower > dual:
                dual, dual_coef[rows] = lower, alpha * signs
            if primal - dual <= settings.tol / 2 * primal:
                break
    return model[:width], float(model[width:].sum()), dual_coef, steps


def _central_path(A: Matrix, penalised: Floats, c: Floats) -> Iterator[Point]:
    """Points ever nearer to the optimum, until rounding ends the progress."""
    point = Point(np.zeros(A.shape[1]), c / 2, c / 2, np.ones(len(c)), np.full(len(c), 2.0))
    while True:
        try:
            system = _NewtonSystem(A, penalised, point)
            predictor = system.step(0.0, 0.0)
            now = point.complementarity()
            ahead = point.moved(predictor, point.room(predictor)).complementarity()
            target = now * (ahead / now) ** 3
            corrector = system.step(
                target - predictor.alpha * predictor.surplus,
                target - predictor.eta * predictor.slack,
            )
        except (LinAlgError, ValueError, ZeroDivisionError):
            return
        point = point.moved(corrector, 0.995 * point.room(corrector))
        yield point


class _NewtonSystem:
    """The optimality conditions, linearised at a point and reduced to the step in (w, b)."""

    def __init__(self, A: Matrix, penalised: Floats, point: Point) -> None:
        self.A, self.point = A, point
        self.stiffness = 1 / (point.slack / point.eta + point.surplus / point.alpha)
        self.dual_residual = penalised * point.model - A.T @ point.alpha
        self.primal_residual = A @ point.model + point.slack - 1 - point.surplus
        normal = to_dense(A.T @ scale_rows(A, self.stiffness))
        np.fill_diagonal(normal, normal.diagonal() * (1 + 1e-14) + penalised)
        self.factor = cho_factor(normal)

    def step(self, alpha_surplus: Floats | float, eta_slack: Floats | float) -> Point:
        """The step after which the products α∘s and η∘ξ would have these values."""
        _, alpha, eta, surplus, slack = self.point
        surplus_pull = alpha_surplus / alpha - surplus
        slack_pull = eta_slack / eta - slack
        pull = surplus_pull - slack_pull - self.primal_residual
        model = cho_solve(self.factor, self.A.T @ (self.stiffness * pull) - self.dual_residual)
        change = self.stiffness * (pull - self.A @ model)
        return Point(
            model,
            change,
            -change,
            surplus_pull - surplus / alpha * change,
            slack_pull + slack / eta * change,
        )
