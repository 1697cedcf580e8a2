"""One file's labelled rows, and the task that each belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kinsvm.common.arrays import Bools
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.spreadsheet import restore
from kinsvm.features.columns import fold
from kinsvm.readers.labels import Labels, check_classes, label_key, read_labels
from kinsvm.readers.options import Options
from kinsvm.readers.request import Request
from kinsvm.readers.roles import Roles, assign_roles, describe_columns
from kinsvm.readers.samples import read_samples
from kinsvm.readers.table import Table, concatenate


@dataclass(frozen=True)
class Share:
    """The rows of a table that belong to one task. `is_stated` is False if the file is the task."""

    task: str
    is_stated: bool
    rows: Bools
    labels: Labels


@dataclass(frozen=True)
class LabelledFile:
    table: Table
    roles: Roles
    shares: list[Share]

    def keeping(self, tasks: set[str]) -> "LabelledFile":
        """Without the rows that have no label in any of these tasks."""
        shares = [share for share in self.shares if fold(share.task) in tasks]
        rows = np.zeros(len(self.table), dtype=bool)
        for share in shares:
            rows |= share.rows
        narrow = [replace(share, rows=share.rows[rows]) for share in shares]
        return LabelledFile(self.table.filter(rows), self.roles, narrow)


def read_labelled(path: Path, name: str, request: Request) -> LabelledFile:
    """`name` is the task's, unless the file states its tasks."""
    options = request.options
    table = concatenate(list(read_samples(path, request)))
    if not len(table):
        raise InputError(f"{table.source} has no rows below its header.")
    roles = assign_roles(table, options, need_labels=True)
    if not roles.labels:
        raise InputError(_no_label_column(table))
    labels = {column: read_labels(table, column, options) for column in roles.labels}
    shares = list(_shares(table, roles, labels, name))
    unlabelled = ~np.any([np.not_equal(np.array(c, object), None) for c in labels.values()], axis=0)
    if len(rows := np.flatnonzero(unlabelled)):
        warn(
            f"{table.source}: left out {len(rows)} of {len(table)} rows, which have no label "
            f"({table.list_places(rows, 5)})."
        )
    if request.expectation is None:
        roles = _without_other_outcomes(table, roles, labels, options)
    return LabelledFile(table, roles, shares)


def _shares(table: Table, roles: Roles, labels: dict[str, Labels], name: str) -> Iterator[Share]:
    tasks = None if roles.task is None else restore(table.strings(roles.task))
    for column, cells in labels.items():
        all_labels = np.array(cells, dtype=object)
        labelled = np.not_equal(all_labels, None)
        own_name = column if len(labels) > 1 else name
        parts = {own_name: labelled}
        if tasks is not None and (tasks != "").any():
            if (nameless := labelled & (tasks == "").to_numpy()).any():
                place = table.place(int(nameless.argmax()))
                raise InputError(f"{place} has a label, but no task in column {roles.task!r}.")
            suffix = f": {column}" if len(labels) > 1 else ""
            names = tasks.unique(maintain_order=True)
            parts = {task + suffix: labelled & (tasks == task).to_numpy() for task in names}
        for task, rows in parts.items():
            if rows.any():
                own = all_labels[rows].tolist()
                check_classes(own, f"Column {column!r} of {table.source}")
                yield Share(task, len(labels) > 1 or own_name not in parts, rows, own)


def _no_label_column(table: Table) -> str:
    if table.matrix is not None:
        return f"{table.source} holds no labels named y. Name another array with --label."
    few = [c.name for c in table.cells if 2 <= c.n_unique() <= max(2, min(20, len(c) // 3))]
    example = "last" if not table.has_header else repr(few[-1]) if few else "COLUMN"
    several = " Several label columns, or a pattern such as 'assay*', are a task each."
    return (
        f"{table.source} has no column named 'label'. {describe_columns(table)} Name the labels "
        f"with --label, as in --label {example}.{several * (len(few) > 2 and table.has_header)}"
    )


def _without_other_outcomes(
    table: Table, roles: Roles, labels: dict[str, Labels], options: Options
) -> Roles:
    """Beside texts or molecules, columns with the label's two classes are other tasks' labels."""
    rest = [
        n for n in roles.features if n not in roles.declared and fold(n) not in ("text", "smiles")
    ]
    classes = {label_key(cell) for cells in labels.values() for cell in set(cells) - {None}}
    if options.columns or len(classes) != 2 or len(rest) == len(roles.features):
        return roles
    if not rest or any(fold(name) == "label" for name in labels):
        return roles
    for name in rest:
        if not set(map(label_key, table.strings(name).unique())) <= classes | {""}:
            return roles
    warn(
        f"{table.source}: {listing(rest, 3)} look like the labels of other tasks, and are not "
        "used as features. To use them, name all features with --columns."
    )
    return replace(roles, features=[name for name in roles.features if name not in rest])
