"""One file's labelled rows, and the task that each belongs to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kinsvm.common.arrays import Bools, Ints
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.spreadsheet import restore
from kinsvm.features.columns import fold
from kinsvm.readers.advice import no_label_column
from kinsvm.readers.labels import Labels, check_classes, label_key, read_labels
from kinsvm.readers.options import Options
from kinsvm.readers.request import Request
from kinsvm.readers.roles import Roles, assign_roles, require_label
from kinsvm.readers.samples import read_samples
from kinsvm.readers.table import Table, concatenate


@dataclass(frozen=True)
class Share:
    """The rows of a table that belong to one task. `is_stated` is False if the file is the task."""

    task: str
    is_stated: bool
    rows: Ints
    labels: list[str]


@dataclass(frozen=True)
class LabelledFile:
    table: Table
    roles: Roles
    shares: list[Share]

    def keeping(self, tasks: set[str]) -> "LabelledFile":
        """Without the rows that have no label in any of these tasks."""
        shares = [share for share in self.shares if fold(share.task) in tasks]
        kept = _covered(shares, len(self.table))
        positions = np.cumsum(kept) - 1
        narrow = [replace(share, rows=positions[share.rows]) for share in shares]
        return LabelledFile(self.table.filter(kept), self.roles, narrow)


def read_labelled(path: Path, name: str, request: Request) -> LabelledFile:
    """`name` is the task's, unless the file states its tasks."""
    options = request.options
    table = concatenate(list(read_samples(path, request)))
    if not len(table):
        raise InputError(f"{table.source} has no rows below its header.")
    roles = assign_roles(table, options, need_labels=True)
    if not roles.labels:
        require_label([table], options)
        raise InputError(no_label_column(table))
    labels = {column: read_labels(table, column, options) for column in roles.labels}
    shares = list(_shares(table, roles, labels, name))
    if len(rows := np.flatnonzero(~_covered(shares, len(table)))):
        warn(
            f"{table.source}: left out {len(rows)} of {len(table)} rows, which have no label "
            f"({table.list_places(rows, 5)})."
        )
    if request.expectation is None:
        roles = _without_other_outcomes(table, roles, labels, options)
    return LabelledFile(table, roles, shares)


def _shares(table: Table, roles: Roles, labels: dict[str, Labels], name: str) -> Iterator[Share]:
    tasks = [] if roles.task is None else restore(table.strings(roles.task)).to_list()
    has_tasks, has_several = any(tasks), len(labels) > 1
    for column, cells in labels.items():
        rows: dict[str, list[int]] = defaultdict(list)
        for row in (row for row, cell in enumerate(cells) if cell is not None):
            if has_tasks and not tasks[row]:
                raise InputError(f"{table.place(row)} has a label, but no task in {roles.task!r}.")
            rows[tasks[row] if has_tasks else ""].append(row)
        for task, positions in rows.items():
            own = [str(cells[row]) for row in positions]
            check_classes(own, f"Column {column!r} of {table.source}")
            stated = ": ".join(filter(None, (task, column if has_several else "")))
            yield Share(stated or name, bool(stated), np.array(positions), own)


def _covered(shares: list[Share], n_rows: int) -> Bools:
    covered = np.zeros(n_rows, dtype=bool)
    for share in shares:
        covered[share.rows] = True
    return covered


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
