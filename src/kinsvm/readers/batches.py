"""Rows to predict, a batch at a time, so that memory does not grow with the file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from kinsvm.common.arrays import Bools, Ints
from kinsvm.common.errors import InputError, warn
from kinsvm.common.rows import take_rows
from kinsvm.features.columns import fold
from kinsvm.readers.expected import as_expected, find_columns
from kinsvm.readers.hints import is_id_name
from kinsvm.readers.inputs import count_gaps, unreadable_molecules, warn_of_gaps
from kinsvm.readers.numbers import NumberReader
from kinsvm.readers.options import Options
from kinsvm.readers.request import Request
from kinsvm.readers.roles import Roles, assign_roles
from kinsvm.readers.samples import read_samples
from kinsvm.readers.table import Table
from kinsvm.readers.tasks import chosen_tasks, is_chosen


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of the input.

    Attributes
    ----------
    table, roles : the cells as they were read
    columns : dict from each column that the model takes to the table's
    numbers : each row's number in the whole input, from 1
    usable : the rows that can be predicted; the others hold a molecule that does not parse
    X : the usable rows, as the model takes them
    """

    table: Table
    roles: Roles
    columns: dict[str, str]
    numbers: Ints
    usable: Bools
    X: Any


def read_batches(path: Path, model: Any, options: Options) -> Iterator[Batch]:
    """At least one batch. The first settles what each column means."""
    request = Request.of(options, model, streaming=True)
    expected = request.expectation
    assert expected is not None
    tables = read_samples(path, request)
    first = next(tables)
    roles = assign_roles(first, options, need_labels=False)
    columns = find_columns(first, roles, expected)
    roles = replace(roles, ids=roles.ids or _spare_ids(first, roles, columns))
    reader = NumberReader(options, first)
    kinds = {name: kind for name, kind in expected.kinds.items() if name in columns}
    gaps: Counter[str] = Counter()
    for table, numbers in _of_chosen_tasks(chain([first], tables), roles, options):
        X = as_expected(table, columns, expected, reader)
        gaps.update(count_gaps(X))
        usable = ~unreadable_molecules(X, kinds, len(table))
        if not usable.all():
            places = table.list_places(np.flatnonzero(~usable), limit=200)
            warn(f"{table.source}, {places}: no molecule that parses, and so no prediction.")
            X = take_rows(X, np.flatnonzero(usable))
        yield Batch(table, roles, columns, numbers, usable, X)
    warn_of_gaps(gaps, first.source)


def _spare_ids(table: Table, roles: Roles, columns: dict[str, str]) -> list[str]:
    """Unused columns with an id's name; or else the first, if unused, distinct and no fractions."""
    used = set(columns.values())
    spare = [name for name in roles.features if name not in used]
    if table.matrix is not None or not table.has_header or not spare:
        return []
    if named := list(filter(is_id_name, spare)):
        return named
    cells = table.strings(spare[0])
    names_rows = cells.is_unique().all() and not cells.str.contains(r"^-?\d*[.,]\d+$").any()
    return spare[:1] if spare[0] == table.cells.columns[0] and names_rows else []


def _of_chosen_tasks(
    tables: Iterator[Table], roles: Roles, options: Options
) -> Iterator[tuple[Table, Ints]]:
    """Each table without the rows that `only` and `exclude` leave out, and the rows' numbers."""
    is_choosing = bool(options.only or options.exclude)
    names: dict[str, str] = {}
    n_read = 0
    for table in tables:
        keep = np.ones(len(table), dtype=bool)
        if is_choosing:
            if roles.task is None:
                raise InputError(f"{table.source} has no task column for --only or --exclude.")
            tasks = table.strings(roles.task)
            present = {fold(task): task for task in tasks.unique(maintain_order=True)}
            kept = [task for task in tasks.unique() if is_chosen(fold(task), options)]
            keep = tasks.is_in(kept).to_numpy()
            names |= present
        yield table.filter(keep), n_read + 1 + np.flatnonzero(keep)
        n_read += len(table)
    if is_choosing:
        chosen_tasks(names, options)
