"""The shares of all files, gathered into tasks."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.rows import join_rows, take_rows
from kinsvm.common.task import Task
from kinsvm.features.columns import fold
from kinsvm.readers.assembly import Inputs
from kinsvm.readers.inputs import count_gaps, unreadable_molecules, warn_of_gaps
from kinsvm.readers.labelled import LabelledFile
from kinsvm.readers.labels import unify_labels
from kinsvm.readers.options import Options


def select_tasks(files: list[LabelledFile], options: Options) -> list[LabelledFile]:
    names: dict[str, str] = {}
    for share in (share for file in files for share in file.shares):
        names.setdefault(fold(share.task), share.task)
    if not names:
        raise InputError(f"No row of {listing(file.table.source for file in files)} has a label.")
    kept = chosen_tasks(names, options)
    return [narrow for file in files if (narrow := file.keeping(kept)).shares]


def chosen_tasks(names: dict[str, str], options: Options) -> set[str]:
    """Of the tasks' folded names, those that `only` and `exclude` leave."""
    for wanted in (*options.only, *options.exclude):
        if not any(_is_named(name, wanted) for name in names):
            raise InputError(f"There is no task {wanted!r} among {listing(names.values(), 30)}.")
    if kept := {name for name in names if is_chosen(name, options)}:
        return kept
    raise InputError("--exclude leaves no task.")


def is_chosen(name: str, options: Options) -> bool:
    is_wanted = not options.only or any(_is_named(name, wanted) for wanted in options.only)
    return is_wanted and not any(_is_named(name, unwanted) for unwanted in options.exclude)


def _is_named(name: str, wanted: str) -> bool:
    """By itself, by a pattern, or in a list with commas."""
    patterns = (fold(wanted), *map(fold, wanted.split(",")))
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def gather_tasks(
    files: list[LabelledFile], inputs: Inputs, known_labels: Sequence[Any]
) -> dict[str, Task]:
    labels = iter(unify_labels([s.labels for file in files for s in file.shares], known_labels))
    spellings: dict[str, str] = {}
    parts: dict[str, list[Task]] = defaultdict(list)
    for file, X in zip(files, inputs.parts, strict=True):
        table, group = file.table, file.roles.group
        warn_of_gaps(count_gaps(X), table.source)
        unreadable = unreadable_molecules(X, inputs.kinds, len(table))
        if unreadable.all():
            raise InputError(f"No molecule in {table.source} can be read. Is --smiles right?")
        if len(lost := np.flatnonzero(unreadable)):
            warn(
                f"{table.source}: left out {len(lost)} of {len(table)} molecules, which are "
                f"missing or do not parse ({table.list_places(lost)})."
            )
        groups = None if group is None else _groups(file, group)
        for share in file.shares:
            y = next(labels)[~unreadable[share.rows]]
            rows = share.rows[~unreadable[share.rows]]
            own = X if len(rows) == len(table) else take_rows(X, rows)
            name = spellings.setdefault(fold(share.task), share.task)
            parts[name].append(Task(own, y, None if groups is None else groups[rows]))
    return {name: join_tasks(tasks) for name, tasks in parts.items()}


def _groups(file: LabelledFile, column: str) -> np.ndarray:
    groups = file.table.strings(column)
    if (empty := (groups == "").to_numpy()).any():
        raise InputError(f"{file.table.place(int(empty.argmax()))} has no group in {column!r}.")
    return np.array(groups.to_list())


def join_tasks(tasks: list[Task]) -> Task:
    if len(tasks) == 1:
        return tasks[0]
    groups = None if tasks[0].groups is None else np.concatenate([task.groups for task in tasks])
    return Task(join_rows([task.X for task in tasks]), np.concatenate([t.y for t in tasks]), groups)
