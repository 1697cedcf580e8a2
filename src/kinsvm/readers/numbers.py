"""Cells to numbers, as they are written around the world, and never by a silent guess."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kinsvm.common.arrays import Bools, Floats
from kinsvm.common.errors import InputError
from kinsvm.readers.options import Options
from kinsvm.readers.table import Table

# What stands for a missing number, in lower case.
GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none", "missing", "nd", "n.d.", "?"}
    | {".", "-", "--", "–", "—", "\\n", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!"}
)

_ROUGH_NUMBER = re.compile(r"[<>≤≥]?=?\s*[-+−]?[$€£]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+|[€%])?")
# 1,234 is a thousand in one country and about one in the next.
_EITHER = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_CURRENCY = r"\p{Sc}"
_AMOUNT = rf"^[-(]?{_CURRENCY} ?[-(]?[0-9][0-9.,' ]*\)?$|^-?[0-9][0-9.,' ]*{_CURRENCY}$"
_OTHER_MARK = {".": ",", ",": "."}
_WRITTEN_WITH = {
    mark: rf"^[-+]?([0-9]*|[1-9][0-9]{{0,2}}([{other} '][0-9]{{2,3}})*[{other} '][0-9]{{3}})"
    rf"([{mark}][0-9]*)?([eE][-+]?[0-9]+)?$"
    for mark, other in _OTHER_MARK.items()
}


def is_number(cell: str) -> bool:
    """A quick look at one cell, for telling a header from data."""
    return _ROUGH_NUMBER.fullmatch(cell.strip()) is not None


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in GAPS


@dataclass(frozen=True)
class Numbers:
    """Columns read as numbers. Each array has shape (n_rows, n_columns).

    Attributes
    ----------
    values : NaN where the cell is a gap or no number
    others : the cells that hold something else
    unsure : the cells whose value depends on a decimal mark that the file does not show
    """

    values: Floats
    others: Bools
    unsure: Bools


class NumberReader:
    """Reads the numbers of one file, and remembers which decimal mark it has shown."""

    def __init__(self, options: Options, table: Table) -> None:
        self._doubts_points = table.has_semicolons
        self._mark = options.decimal
        self._missing = [spelling.strip().lower() for spelling in options.missing]
        spelled = pl.Series(self._missing, dtype=pl.String).cast(pl.Float64, strict=False)
        self._missing_values = spelled.drop_nulls().to_numpy()

    def read(self, columns: Sequence[pl.Series], n_rows: int) -> Numbers:
        shape = (len(columns), n_rows)
        values, others, unsure = np.empty(shape), np.zeros(shape, bool), np.zeros(shape, bool)
        written = [i for i, column in enumerate(columns) if column.dtype == pl.String]
        for i in set(range(len(columns))).difference(written):
            values[i] = columns[i].cast(pl.Float64).to_numpy()
        if written:
            cells = pl.concat([columns[i] for i in written], rechunk=True).fill_null("")
            for whole, part in zip((values, others, unsure), self._parse(cells), strict=True):
                whole[written] = part.reshape(len(written), n_rows)
        values[np.isin(values, self._missing_values)] = np.nan
        return Numbers(values.T, others.T, unsure.T)

    def _parse(self, cells: pl.Series) -> tuple[Floats, Bools, Bools]:
        values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
        others, unsure = np.zeros(len(cells), bool), np.zeros(len(cells), bool)
        rest = np.flatnonzero(np.isnan(values))
        tidy = _tidy(cells.gather(rest))
        self._mark = self._mark or _evident_mark(cells, tidy)
        if self._mark == ",":  # then a point groups thousands
            has_point = cells.str.contains(".", literal=True).to_numpy()
            rest = np.flatnonzero(np.isnan(values) | has_point)
            tidy = _tidy(cells.gather(rest))
        values[rest] = _values(tidy, self._mark or ".")
        is_gap = tidy.str.to_lowercase().is_in([*GAPS, *self._missing]).to_numpy()
        others[rest] = np.isnan(values[rest]) & ~is_gap
        if self._mark is None:
            unsure[rest] = tidy.str.contains(_EITHER).to_numpy() & tidy.str.contains(",").to_numpy()
            if self._doubts_points:
                unsure |= cells.str.contains(_EITHER).to_numpy()
        return values, others, unsure


def require_numbers(numbers: Numbers, table: Table, names: Sequence[str], advice: str) -> Floats:
    """The values, if each cell is a finite number or a gap."""
    faults = (
        (numbers.others, f"is not a number. {advice}"),
        (np.isinf(numbers.values), "is infinite. To read it as a gap, give --missing={cell}."),
        (numbers.unsure, "can be read in two ways. Give --decimal point or --decimal comma."),
    )
    for cells, problem in faults:
        if cells.any():
            row, column = map(int, np.argwhere(cells)[0])
            cell = table.strings(names[column])[row][:40]
            problem = problem.replace("{cell}", repr(cell)).replace("{column}", repr(names[column]))
            raise InputError(f"{table.place(row)}: {cell!r} in column {names[column]!r} {problem}")
    return numbers.values


def _values(tidy: pl.Series, mark: str) -> Floats:
    """Numbers with this decimal mark, percentages, and true and false; NaN for the rest."""
    bare = tidy.str.replace(r"([0-9]) ?%$", "${1}")
    plain = bare.str.replace_all(f"[{_OTHER_MARK[mark]} ']", "").str.replace(",", ".")
    numbers = plain.cast(pl.Float64, strict=False).to_numpy() / np.where(bare == tidy, 1, 100)
    values = np.where(bare.str.contains(_WRITTEN_WITH[mark]).to_numpy(), numbers, np.nan)
    for value, word in enumerate(("false", "true")):
        values[(tidy.str.to_lowercase() == word).to_numpy()] = value
    return values


def _tidy(cells: pl.Series) -> pl.Series:
    """With plain digits and spaces, no currency, and an accountant's (5) and 5- as -5."""
    cells = cells.str.slice(0, 400).str.normalize("NFKC").str.strip_chars()
    cells = cells.str.replace_many(["−", "’"], ["-", "'"]).str.strip_prefix("'")
    is_amount = cells.str.contains(_AMOUNT)
    currencies = cells.filter(is_amount).str.extract(f"({_CURRENCY})")
    if currencies.n_unique() == 1:  # amounts in two currencies do not compare
        cells = cells.str.replace(_CURRENCY, "").str.strip_chars().zip_with(is_amount, cells)
    return cells.str.replace(r"^\(([0-9][0-9.,' ]*)\)$|^([0-9][0-9.,' ]*)-$", "-${1}${2}")


def _evident_mark(cells: pl.Series, unparsed: pl.Series) -> str | None:
    """The decimal mark of most of the cells that can be read in one way only."""
    with_point = cells.filter(cells.str.contains(".", literal=True))
    parsed = with_point.filter(with_point.cast(pl.Float64, strict=False).is_not_null())
    votes = dict.fromkeys(_WRITTEN_WITH, 0)
    votes["."] = int((~parsed.str.contains(_EITHER)).sum())
    unparsed = unparsed.str.strip_chars_end("% ")
    marked = unparsed.filter(unparsed.str.contains("[0-9]") & unparsed.str.contains("[.,]"))
    fits = {mark: marked.str.contains(pattern) for mark, pattern in _WRITTEN_WITH.items()}
    for mark, other in _OTHER_MARK.items():
        votes[mark] += int((fits[mark] & ~fits[other]).sum())
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None
