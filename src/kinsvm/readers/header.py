"""Where a table starts among the first rows of a file, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

import polars as pl

from kinsvm.features.columns import SMILES, fold, kind_of_strings
from kinsvm.readers.numbers import is_gap, is_number
from kinsvm.readers.table import Row

Cells = list[str]

_LONGEST_TITLE = 40
_LONGEST_NAME = 8  # in words


def find_start(rows: list[Row], known: frozenset[str]) -> tuple[int, bool]:
    """How many of these filled rows precede the table, and whether that is beyond doubt.

    A title is narrower than the table, or stands above names that are `known`, or above a gap and
    a row of names that head numbers.
    """
    cells = [row for _, row in rows]
    wide = _wide_rows(cells, known)
    if not wide:
        return 0, True
    for number in wide:
        is_first = number == wide[0]
        could_head = is_first or not any(map(is_number, cells[number]))
        if could_head and _has_known_name(cells[number], cells, known):
            return number, is_first
    for number in wide[1:]:
        if rows[number][0] > rows[number - 1][0] + 1:
            if _heads_numbers(cells[number], cells[number + 1 :]):
                return number, False
            break
    return wide[0], wide[0] == 0


def is_header(first: Cells, below: list[Cells], known: frozenset[str]) -> bool:
    """Whether the first row is unlike those below it."""
    if _has_known_name(first, below, known) or _heads_numbers(first, below) or _counts_up(first):
        return True
    if any(map(is_number, first)) or _is_among_molecules(first, below):
        return False
    if len(first) == 1:  # one word above sentences
        lengths = [len(cells[0].split()) for cells in below] or [0]
        return first[0].strip().isidentifier() and median(lengths) > 2
    recurs = any(_recurs(cell, rest) for cell, rest in _columns(first, below))
    return not (recurs or any(len(cell.split()) > _LONGEST_NAME for cell in first))


def _wide_rows(rows: list[Cells], known: frozenset[str]) -> list[int]:
    """The first rows that could belong to the table."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    counts = [sum(map(bool, map(str.strip, cells))) for cells in rows]
    usual = sorted(counts)[len(rows) * 3 // 4]
    wide = []
    for number, cells in enumerate(rows[:_LONGEST_TITLE]):
        n_known = len(known.intersection(map(fold, cells[:100] + cells[-100:])))
        is_long = n_known or len(cells) >= width - (width > 2)
        is_full = counts[number] > usual / 2 or n_known > 1
        is_full = is_full or (len(cells) == width and all(is_number(c) or is_gap(c) for c in cells))
        if is_long and is_full and not (cells[0].startswith("#") and len(cells) != width):
            wide.append(number)
    return wide


def _has_known_name(first: Cells, rows: list[Cells], known: frozenset[str]) -> bool:
    """A class may be called "task", but then it recurs in its column."""
    others = [cells for cells in rows if cells != first]
    return any(
        fold(cell) in known
        and not _recurs(cell, [cells[position] for cells in others if position < len(cells)], 2)
        for position, cell in enumerate(first)
    )


def _heads_numbers(first: Cells, below: list[Cells]) -> bool:
    """Whether a word stands above a column of numbers."""
    for cell, rest in _columns(first, below):
        if not (is_number(cell) or is_gap(cell)):
            values = [value for value in rest if not is_gap(value)]
            if values and sum(map(is_number, values)) >= 0.9 * len(values):
                return True
    return False


def _is_among_molecules(first: Cells, below: list[Cells]) -> bool:
    """Whether one of the row's first cells is a molecule, as are those under it."""
    return any(
        re.match(SMILES, cell) and kind_of_strings(pl.Series([cell, *rest])) == "smiles"
        for cell, rest in _columns(first[:3], below)
    )


def _counts_up(cells: Cells) -> bool:
    """The header that pandas gives a bare matrix, or numbered samples after a blank corner."""
    numbers = [cell.strip() for cell in cells[not cells[0].strip() :]]
    first = int(numbers[0] == "1" and len(numbers) < len(cells))
    return len(numbers) > 3 and numbers == [str(first + n) for n in range(len(numbers))]


def _recurs(cell: str, column: Cells, times: int = 1) -> bool:
    return bool(cell.strip()) and list(map(fold, column)).count(fold(cell)) >= times


def _columns(first: Cells, below: list[Cells]) -> Iterator[tuple[str, Cells]]:
    for position, cell in enumerate(first):
        yield cell, [cells[position] for cells in below if position < len(cells)]
