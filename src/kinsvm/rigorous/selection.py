"""Selection for any number of classes, each against the rest, with one set of features."""

from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from kinsvm.common.arrays import Floats, Ints, Matrix
from kinsvm.rigorous.rounds import Procedure
from kinsvm.rigorous.stages import Stage
from kinsvm.rigorous.views import View


@dataclass(frozen=True)
class Model:
    """Every target's stage at one iteration."""

    stages: tuple[Stage, ...]

    @property
    def columns(self) -> Ints:
        return np.unique(np.concatenate([stage.columns for stage in self.stages]))

    @property
    def intercept(self) -> Floats:
        return np.array([stage.intercept for stage in self.stages])

    def coef(self, width: int) -> Floats:
        coef = np.zeros((len(self.stages), width))
        for row, stage in zip(coef, self.stages, strict=True):
            row[stage.columns] = stage.coef
        return coef

    def scores(self, X: Matrix) -> Floats:
        """Scores of shape (k, n_rows)."""
        return np.array([X[:, each.columns] @ each.coef + each.intercept for each in self.stages])


def select(procedure: Procedure, view: View, targets: Floats, size: int | None) -> list[Model]:
    """The model after each iteration; the last is the result, and has at most `size` features."""
    if size is None:
        return _side_by_side([procedure.run(view, y) for y in targets])
    models = []
    if size < len(view.columns):
        stages, rankings = zip(*(procedure.rank(view, y, size) for y in targets), strict=True)
        models = _side_by_side(list(stages))
        view = view.narrowed(np.flatnonzero(np.isin(view.columns, _take_turns(rankings, size))))
    return [*models, Model(tuple(procedure.fit_all(view, y) for y in targets))]


def _side_by_side(stages: list[list[Stage]]) -> list[Model]:
    """A target that has finished stays at its last stage."""
    return [
        Model(tuple(own[min(iteration, len(own) - 1)] for own in stages))
        for iteration in range(max(map(len, stages)))
    ]


def _take_turns(rankings: tuple[Ints, ...], size: int) -> list[int]:
    """Each target's best column, then each one's second best, and so on."""
    turns = (column for column in chain(*zip_longest(*rankings)) if column is not None)
    return list(dict.fromkeys(turns))[:size]
