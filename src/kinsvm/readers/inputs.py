"""The feature columns of a table, as the input that a featuriser takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Bools, Floats
from kinsvm.common.errors import listing, warn
from kinsvm.common.spreadsheet import restore
from kinsvm.features.columns import Kind, fold, kind_of_strings, position_names
from kinsvm.features.molecules import unparsed_rows
from kinsvm.readers.numbers import NumberReader, require_numbers
from kinsvm.readers.options import Options
from kinsvm.readers.table import Table

_NOT_A_NUMBER = "Correct it, or give --missing {cell} to read it as a gap"
_OR_CATEGORIES = ", or --categories {column} if the column holds categories."


def infer_kinds(tables: Sequence[Table], names: Sequence[str], options: Options) -> dict[str, Kind]:
    """Each column's kind, judged on all the tables that have it. An empty column has none."""
    numeric, other = dict.fromkeys(names, 0), dict.fromkeys(names, 0)
    for table in tables:
        present = [name for name in table.cells.columns if name in numeric]
        plain = [name for name in present if fold(name) not in ("text", "smiles")]
        read = NumberReader(options, table).read([table.cells[name] for name in plain], len(table))
        counts = zip((~np.isnan(read.values)).sum(axis=0), read.others.sum(axis=0), strict=True)
        for name, (numbers, words) in zip(plain, counts, strict=True):
            numeric[name] += numbers
            other[name] += words
        for name in set(present).difference(plain):
            other[name] += int((table.strings(name) != "").sum())
    kinds: dict[str, Kind] = {}
    for name in names:
        if numeric[name] > other[name]:
            kinds[name] = "number"
        elif other[name]:
            cells = [table.strings(name) for table in tables if name in table.cells]
            kinds[name] = kind_of_strings(pl.concat(cells))
    return kinds


def as_input(
    table: Table, columns: dict[str, str], kinds: dict[str, Kind], reader: NumberReader
) -> pl.DataFrame:
    """A frame with a column for each of `kinds`, taken from the table's column `columns[name]`."""
    numeric = [name for name in columns if kinds[name] == "number"]
    values = read_numbers(table, [columns[name] for name in numeric], reader)
    typed = {
        name: pl.Series(name, values[:, i], nan_to_null=True) for i, name in enumerate(numeric)
    }
    for name, kind in kinds.items():
        if name not in columns:
            dtype = pl.Float64 if kind == "number" else pl.String
            typed[name] = pl.Series(name, dtype=dtype).extend_constant(None, len(table))
        elif kind != "number":
            typed[name] = restore(table.strings(columns[name])).alias(name)
    return pl.DataFrame([typed[name] for name in kinds])


def unreadable_molecules(X: Any, kinds: dict[str, Kind], n_rows: int) -> Bools:
    unreadable = np.zeros(n_rows, dtype=bool)
    for name, kind in kinds.items():
        if kind == "smiles":
            unreadable[unparsed_rows(X[name])] = True
    return unreadable


def count_gaps(X: Any) -> dict[str, int]:
    """The number of missing numbers in each column that has any."""
    if sparse.issparse(X):
        return {}
    if isinstance(X, np.ndarray):
        counts = np.isnan(X).sum(axis=0)
        return {f"x{column}": int(counts[column]) for column in np.flatnonzero(counts)}
    return {c.name: c.null_count() for c in X if c.has_nulls() and c.dtype == pl.Float64}


def warn_of_gaps(gaps: dict[str, int], source: str) -> None:
    if total := sum(gaps.values()):
        warn(
            f"{source}: {total} missing number{'s are' if total > 1 else ' is'} filled with the "
            f"mean of the training data (in {listing(gaps)})."
        )


def matrix_as_cells(table: Table) -> pl.DataFrame:
    """A dense matrix as the columns x0, x1, ..."""
    matrix = np.asarray(table.matrix)
    return pl.DataFrame(matrix, schema=position_names(matrix.shape[1]), orient="row")


def read_numbers(table: Table, names: list[str], reader: NumberReader) -> Floats:
    numbers = reader.read([table.cells[name] for name in names], len(table))
    return require_numbers(numbers, table, names, _NOT_A_NUMBER + _OR_CATEGORIES)
