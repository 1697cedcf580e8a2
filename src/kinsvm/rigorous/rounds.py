"""Selection for one two-class problem at one setting: solve, absorb S, renormalise, repeat."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kinsvm.common.arrays import Floats, Ints, reciprocal, scale_columns
from kinsvm.rigorous.stages import Stage, evened, with_best_intercept
from kinsvm.rigorous.views import View
from kinsvm.solvers.ball import BallSolver
from kinsvm.solvers.joint import Terms
from kinsvm.solvers.scales import best_scales
from kinsvm.solvers.solution import Settings

# The most rounds, and the relative change of the objective below which they end.
_STOPPING = {"iterated": (8, 1e-2), "convex": (1, 0.0), "alternating": (20, 1e-3)}
METHODS = tuple(_STOPPING)
_MOST_TIGHTENINGS = 10


class Round(NamedTuple):
    """A round's model, and the view's columns that it keeps, with their s and their importance."""

    stage: Stage
    kept: Ints
    scales: Floats
    importance: Floats


@dataclass(frozen=True)
class Procedure:
    """A method at one setting. `gains` has an entry for each column of the training matrix."""

    method: str
    H: float
    gamma: float
    gains: Floats
    settings: Settings

    @property
    def uses_prior(self) -> bool:
        return bool((self.gains != 1).any())

    def run(self, view: View, y: Floats) -> list[Stage]:
        """Rounds until hardly a feature drops and the objective settles."""
        most_rounds, settled = _STOPPING[self.method]
        stages, whole = list[Stage](), view
        for _ in range(most_rounds):
            terms = self._terms(view)
            found = self._round(view, y, terms)
            if not len(found.kept) and self.method == "iterated":
                found = self._round(view, y, evened(terms, y))
            if len(found.stage.columns) or not stages:
                stages.append(found.stage)
            if not len(found.kept):
                stages[-1] = replace(stages[-1], collapsed=len(stages[-1].columns) > 0)
                break
            if _has_settled(stages, len(found.kept), settled):
                break
            view = view.narrowed(found.kept, found.scales)
        if self.method == "iterated":
            stages[-1] = with_best_intercept(stages[-1], whole, y)
        return stages

    def rank(self, view: View, y: Floats, size: int) -> tuple[list[Stage], Ints]:
        """The stages that narrow the view to `size` columns, and those columns, best first."""
        stages, columns = [], view.columns
        for goal in [size] if self.method == "convex" else [2 * size, size]:
            if goal > size and goal >= len(view.columns):
                continue
            found = self._spread_round(view, y, goal)
            best = np.argsort(-found.importance, kind="stable")[:goal]
            stages.append(found.stage)
            columns, in_order = view.columns[found.kept[best]], np.sort(best)
            view = view.narrowed(found.kept[in_order], found.scales[in_order])
        return stages, columns

    def fit_all(self, view: View, y: Floats) -> Stage:
        """A model that uses every column of the view."""
        if self._alternates(view, y):
            stage, _ = self._weights_step(view, y, self._terms(view))
        else:
            stage = self._spread_round(view, y, len(view.columns)).stage
        return with_best_intercept(stage, view, y)

    def _terms(self, view: View) -> Terms:
        width, gamma = len(view.columns), self.gamma
        if self.method == "iterated":
            gamma *= wide_discount(view.weights.sum(), width)
        return replace(
            Terms.uniform(self.H, gamma, view.weights, width), gains=self.gains[view.columns]
        )

    def _spread_round(self, view: View, y: Floats, size: int) -> Round:
        """A round that keeps at least `size` features, where the data allows.

        A feature is at full scale when it takes 1 / `size` of the mean squared radius, or all of
        some row's. None may exceed that, and together they may amount to `size` full ones: the
        convex relaxation of picking `size` features. If fewer suffice, the caps are lowered.
        """
        full = reciprocal(np.maximum(view.shares * size, view.problem.peaks**2))
        terms = replace(self._terms(view), caps=full, loads=reciprocal(full * size))
        for _ in range(_MOST_TIGHTENINGS):
            found = self._round(view, y, terms)
            if len(found.kept) >= min(size, len(view.columns)) or np.ptp(y) == 0:
                break
            terms = replace(terms, caps=terms.caps * 0.6, costs=terms.costs / 4)
            terms = terms if len(found.kept) else evened(terms, y)
        return found

    def _round(self, view: View, y: Floats, terms: Terms) -> Round:
        if self._alternates(view, y):
            return self._alternate(view, y, terms)
        return self._solve_jointly(view, y, terms)

    def _alternates(self, view: View, y: Floats) -> bool:
        """Without columns, or with one class, the joint solver has the answer for every method."""
        return self.method == "alternating" and len(view.columns) > 0 and bool(np.ptp(y))

    def _solve_jointly(self, view: View, y: Floats, terms: Terms) -> Round:
        # Most of what one round has kept, the next will keep too.
        key, usual = y.tobytes(), None if view.is_first else np.arange(len(view.columns))
        found = view.problem.solve(y, terms, self.settings, view.working_sets.get(key, usual))
        view.working_sets[key], kept = found.working_set, found.support
        stage = Stage(
            view.columns[kept],
            *view.linearise(kept, found.coef, found.intercept),
            capacity=float((found.coef / terms.gains[kept]) ** 2 @ (1 / found.scales)),
            objective=found.primal,
            gap=found.gap,
            iterations=found.iterations,
        )
        return Round(stage, kept, found.scales, np.abs(found.coef) * np.sqrt(view.shares[kept]))

    def _alternate(self, view: View, y: Floats, terms: Terms) -> Round:
        stage, w = self._weights_step(view, y, terms)
        scales = best_scales(view.Z, y, w, terms)
        kept = np.flatnonzero(scales)
        importance = np.abs(w * terms.gains * scales) * np.sqrt(view.shares)
        return Round(stage, kept, scales[kept], importance[kept])

    def _weights_step(self, view: View, y: Floats, terms: Terms) -> tuple[Stage, Floats]:
        """The best w for S = I."""
        solver = BallSolver(scale_columns(view.Z, terms.gains), self.settings)
        (found,) = solver.solve(y, terms.weights, [self.H])
        stage = Stage(
            view.columns,
            *view.linearise(
                np.arange(len(view.columns)), found.coef * terms.gains, found.intercept
            ),
            capacity=float(found.coef @ found.coef),
            objective=found.primal + float(terms.costs.sum()),
            gap=found.gap,
            iterations=found.iterations,
        )
        return stage, found.coef


def wide_discount(n_rows: float, width: int) -> float:
    """What keeps γΣs, which grows with the width, in proportion to a loss of at most n_rows."""
    return min(1.0, n_rows / max(width, 1))


def _has_settled(stages: list[Stage], n_kept: int, tolerance: float) -> bool:
    if len(stages) < 2 or n_kept < 0.98 * len(stages[-2].columns):
        return False
    return abs(stages[-1].objective - stages[-2].objective) <= tolerance * stages[-2].objective
