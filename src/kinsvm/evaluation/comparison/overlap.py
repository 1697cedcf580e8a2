"""Giving each row that a target shares with its sources to one side only."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from kinsvm.common.arrays import Bools
from kinsvm.common.rows import count_rows, join_rows, take_rows
from kinsvm.common.task import Task
from kinsvm.linear.alignment import fingerprints
from kinsvm.linear.validation import as_input_error, check_matrix

Hashes = dict[str, NDArray[np.uint64]]


@dataclass(frozen=True)
class Separation:
    """One bit of a shared row's hash picks its side, so each side keeps about half of them."""

    of_targets: Hashes
    of_sources: Hashes

    @classmethod
    def of(cls, targets: dict[str, Task], sources: dict[str, Task], features: Any) -> Self:
        tasks = [*targets.values(), *sources.values()]
        with as_input_error():
            rows = join_rows([task.X for task in tasks])
        if features is not None:
            features = clone(features)
            rows = features.fit_transform(rows)
        ends = np.cumsum([count_rows(task.X) for task in tasks])
        hashes = iter(np.split(fingerprints(check_matrix(rows), features), ends))
        return cls(*({name: next(hashes) for name in side} for side in (targets, sources)))

    def target(self, name: str, task: Task) -> Task:
        return _without(task, np.isin(self.of_targets[name], self._shared(name, side=0)))

    def sources(self, target: str, sources: dict[str, Task]) -> dict[str, Task]:
        taken = self._shared(target, side=1)
        kept = {
            name: _without(task, np.isin(self.of_sources[name], taken))
            for name, task in sources.items()
        }
        return {name: task for name, task in kept.items() if count_rows(task.X)}

    def _shared(self, target: str, side: int) -> NDArray[np.uint64]:
        others = np.concatenate([h for name, h in self.of_sources.items() if name != target])
        shared = np.intersect1d(self.of_targets[target], others)
        return shared[(shared >> 32) % 2 == side]


def _without(task: Task, dropped: Bools) -> Task:
    rows = np.flatnonzero(~dropped)
    return Task(
        *(part if part is None else take_rows(part, rows) for part in (task.X, task.y, task.groups))
    )
