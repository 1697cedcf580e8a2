"""Source tasks as matrices with the same columns, whatever form they came in."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.base import clone

from kinsvm.common.arrays import Ints, Matrix, take_columns
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.rows import count_rows, join_rows, take_rows
from kinsvm.common.task import Task
from kinsvm.features.text import embedding_columns
from kinsvm.linear.alignment import Names, names_out
from kinsvm.linear.validation import as_input_error, check_labels, check_matrix


@dataclass(frozen=True)
class Source:
    """One task. Classes are numbered as they first occur, so their names change no result.

    Sentence embeddings are slow to compute and only a rehearsal needs them, so X leaves their
    columns empty; `embedding` then holds the featuriser and the raw rows.
    """

    name: str
    X: Matrix
    codes: Ints
    labels: list[Any]
    groups: Any
    embedding: tuple[Any, Any] | None = None

    def complete_rows(self, rows: Ints) -> Matrix:
        if self.embedding is None:
            return self.X[rows]
        features, raw = self.embedding
        return check_matrix(features.transform(take_rows(raw, rows)))


def prepare_sources(
    tasks: dict[str, Task], features: Any
) -> tuple[list[Source], Any, Names | None]:
    """The tasks that have two or more classes, the fitted featuriser, and the columns' names."""
    labelled = {name: _number_classes(name, task) for name, task in tasks.items()}
    lone = [name for name, (_, labels) in labelled.items() if len(labels) < 2]
    if len(lone) == len(tasks):
        raise InputError(f"No source has rows of two classes: {listing(lone)}.")
    if lone:
        warn(f"These sources have only one class, and are left out: {listing(lone, 20)}.")
    tasks = {name: task for name, task in tasks.items() if name not in lone}

    if features is None:
        matrices, names = _same_columns(tasks)
    else:
        features, joined = _featurise(features, join_rows([task.X for task in tasks.values()]))
        ends = np.cumsum([0, *(count_rows(task.X) for task in tasks.values())])
        matrices, names = [joined[start:end] for start, end in pairwise(ends)], names_out(features)
    embeds = len(embedding_columns(features)) > 0
    sources = [
        Source(name, X, *labelled[name], task.groups, (features, task.X) if embeds else None)
        for (name, task), X in zip(tasks.items(), matrices, strict=True)
    ]
    return sources, features, names


def _featurise(features: Any, raw: Any) -> tuple[Any, Matrix]:
    fitted = clone(features)
    if getattr(features, "embeddings", None) is None:
        return fitted, check_matrix(fitted.fit_transform(raw))
    embedded = embedding_columns(fitted.fit(raw))
    words = check_matrix(clone(features).set_params(embeddings=None).fit_transform(raw))
    positions = np.insert(np.arange(words.shape[1]), embedded - np.arange(len(embedded)), -1)
    return fitted, take_columns(words, positions)


def _number_classes(name: str, task: Task) -> tuple[Ints, list[Any]]:
    if not count_rows(task.X):
        raise InputError(f"Source {name!r} has no rows.")
    with as_input_error(f"Source {name!r}: "):
        classes, codes = check_labels(task.y, count_rows(task.X))
    by_first_row = np.argsort(np.unique(codes, return_index=True)[1])
    return np.argsort(by_first_row)[codes], classes[by_first_row].tolist()


def _same_columns(tasks: dict[str, Task]) -> tuple[list[Matrix], Names | None]:
    """Frames are matched with the first of them by name, and anything else by position."""
    headers = {name: list(getattr(task.X, "columns", ())) for name, task in tasks.items()}
    named = {name: h for name, h in headers.items() if h and all(isinstance(c, str) for c in h)}
    first, names = next(iter(named.items()), (next(iter(tasks)), []))
    matrices: list[Matrix] = []
    for name, task in tasks.items():
        different = set(named.get(name, names)) ^ set(names)
        if different:
            shown = listing(sorted(different))
            raise InputError(f"Sources {first!r} and {name!r} differ in the columns {shown}.")
        with as_input_error(f"Source {name!r}: "):
            matrices.append(check_matrix(task.X[names] if name in named else task.X))
        if matrices[-1].shape[1] != matrices[0].shape[1]:
            raise InputError(
                f"Source {name!r} has {matrices[-1].shape[1]} features, but "
                f"{next(iter(tasks))!r} has {matrices[0].shape[1]}."
            )
    return matrices, np.array(names, dtype=object) if names else None
