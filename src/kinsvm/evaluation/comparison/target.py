"""One task as the target: its rows featurised once, and a prior from the other tasks."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kinsvm.common.arrays import Ints, Matrix
from kinsvm.common.errors import InputError, listing
from kinsvm.common.rows import count_rows, join_rows
from kinsvm.common.task import Task
from kinsvm.features.molecules import scaffolds
from kinsvm.features.text import embedding_columns
from kinsvm.features.tokens import TokenFeatures
from kinsvm.linear.alignment import Names, fingerprints
from kinsvm.linear.validation import as_input_error, check_labels, check_matrix
from kinsvm.transfer.prior import Prior


@dataclass(frozen=True, eq=False)
class Target:
    """`settings` keeps what a method has tuned on the sources, for the next draw."""

    X: Matrix
    classes: NDArray[Any]
    codes: Ints
    groups: Any
    prior: Prior
    features: Any
    raw_sources: dict[str, Task]
    class_weight: Any
    settings: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def prepare(
        cls, task: Task, sources: dict[str, Task], features: Any, class_weight: Any, rehearse: bool
    ) -> Self:
        prior = Prior.from_tasks(sources, features=features, rehearse=rehearse)._extended(task.X)
        features, X = prior.features, task.X
        if features is not None:
            X = features.transform(X)
        elif prior.feature_names is not None and hasattr(X, "columns"):
            X = _in_order(X, prior.feature_names.tolist())
        if features is not None and not isinstance(features, TokenFeatures):
            applied = _AlreadyApplied(prior.feature_names, getattr(features, "embeddings", None))
            prior = replace(prior, features=applied)
        X = check_matrix(X)
        classes, codes = check_labels(task.y, X.shape[0])
        groups = None if task.groups is None else np.asarray(task.groups).astype(str)
        return cls(X, classes, codes, groups, prior, features, sources, class_weight)

    @cached_property
    def y(self) -> NDArray[Any]:
        return self.classes[self.codes]

    @cached_property
    def embedded(self) -> Ints:
        return embedding_columns(self.features)

    @property
    def has_only_tokens(self) -> bool:
        return isinstance(self.features, TokenFeatures) and not len(self.embedded)

    @property
    def n_in_sources(self) -> int:
        hashes = fingerprints(self.X, self.features)
        return int(np.isin(hashes[hashes != 0], self.prior.fingerprints).sum())

    @cached_property
    def sources(self) -> dict[str, Task]:
        """The sources' rows in the target's columns, which few methods need."""
        tasks = self.raw_sources
        rows = join_rows([task.X for task in tasks.values()])
        X = check_matrix(rows if self.features is None else self.features.transform(rows))
        spans = pairwise(np.cumsum([0, *(count_rows(task.X) for task in tasks.values())]))
        return {
            name: Task(X[start:stop], task.y)
            for (name, task), (start, stop) in zip(tasks.items(), spans, strict=True)
        }

    def groups_of(self, rows: Ints) -> Any:
        return None if self.groups is None else self.groups[rows]


@dataclass(frozen=True, eq=False)
class _AlreadyApplied:
    """Stands in for a featuriser that would take the rows of `Target.X` for raw input."""

    names: Names | None
    embeddings: str | None

    def transform(self, X: Matrix) -> Matrix:
        return X

    def get_feature_names_out(self) -> Names | None:
        return self.names


def _in_order(frame: Any, columns: list[str]) -> Any:
    if different := sorted(set(frame.columns) ^ set(columns), key=str):
        raise InputError(f"A target and its sources differ in the columns {listing(different)}.")
    return frame[columns]


def by_scaffold(name: str, task: Task) -> Task:
    """The task with its molecules grouped by scaffold."""
    if task.groups is not None:
        raise InputError("Split either by scaffold or by a column of groups, not by both.")
    named = [column for column in getattr(task.X, "columns", ()) if str(column).lower() == "smiles"]
    with as_input_error(f"Splitting task {name!r} by scaffold needs a column named smiles. "):
        found = scaffolds(task.X[named[0]] if named else task.X)
    if not any(found):
        raise InputError(f"Task {name!r} has no molecule with a ring, so it has no scaffolds.")
    return replace(task, groups=found)
