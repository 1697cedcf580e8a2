"""Rows of cells, from a CSV file or a sheet, to a table: where the header is, and what it names."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from kinsvm.common.errors import InputError, warn
from kinsvm.features.columns import fold
from kinsvm.readers.numbers import is_gap, is_number
from kinsvm.readers.request import Request
from kinsvm.readers.table import Row, Table, as_frame, distinct_names, in_batches, numbered_name

_SAMPLE_ROWS = 60
_TITLE_ROWS = 40


def tables_from_rows(
    rows: Iterator[Row], source: str, request: Request, unit: str = "line"
) -> Iterator[Table]:
    """At least one batch, which is empty if there is only a header."""
    sample = list(islice((row for row in rows if _is_filled(row[1])), 1))
    if not sample:
        raise InputError(f"{source} is empty.")
    for row in rows:
        sample.append(row)
        if len(sample) >= _SAMPLE_ROWS and _is_filled(row[1]):
            break
    filled = [row for row in sample if _is_filled(row[1])]
    start = 0 if request.options.skip is not None else _title_length(filled, request)
    (place, first), below = filled[start], [cells for _, cells in filled[start + 1 :]]
    has_header = request.options.header
    if has_header is None:
        has_header = _is_header(first, below, request)
    if start and not (has_header and _knows(first, request)):
        warn(f"{source}: what stands above {unit} {place} was taken for a title (see --skip).")

    names = _names(first, below, source) if has_header else [*map(numbered_name, range(len(first)))]
    body = chain((row for row in sample if row[0] >= place + has_header), rows)
    even = _even_rows(body, len(names), first if has_header else None, f"{source}, {unit}")
    batches = in_batches(even)
    for batch in chain([next(batches, [])], batches):
        places = np.array([place for place, _ in batch], dtype=np.int64)
        cells = as_frame([cells for _, cells in batch], names)
        yield Table(source, cells, places, unit, has_header=has_header)


def _is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _count_filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _knows(cells: list[str], request: Request) -> bool:
    return not request.known_names.isdisjoint(map(fold, cells))


def _title_length(rows: list[Row], request: Request) -> int:
    """How many rows precede the table. They are narrower than it, or a gap sets them apart."""
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    fullest = sorted(_count_filled(cells) for _, cells in rows)[len(rows) * 3 // 4]
    top = [cells for _, cells in rows[:_TITLE_ROWS]]
    known = [len(request.known_names.intersection(map(fold, cells))) for cells in top]
    wide = [
        number
        for number, cells in enumerate(top)
        if (known[number] or len(cells) >= width - (width > 2))
        and (_count_filled(cells) > fullest / 2 or known[number] > 1)
        and not (cells[0].startswith("#") and len(cells) != width)
    ]
    if not wide:
        return 0
    for number in wide:
        follows_gap = number > 0 and rows[number][0] > rows[number - 1][0] + 1
        is_named = known[number] > (0 if number == wide[0] or follows_gap else 1)
        if is_named and (number == wide[0] or not any(map(is_number, top[number]))):
            return number
    for number in wide[1:]:  # a block of notes, a gap, and then names above numbers
        if rows[number][0] > rows[number - 1][0] + 1:
            below = [cells for _, cells in rows[number + 1 :]]
            return number if _heads_numbers(top[number], below) else wide[0]
    return wide[0]


def _is_header(first: list[str], below: list[list[str]], request: Request) -> bool:
    """Whether the first row is unlike those below it."""
    if _knows(first, request) or _heads_numbers(first, below) or _counts_up(first):
        return True
    if any(map(is_number, first)):
        return False
    columns = _columns(first, below)
    recurs = any(cell.strip() and fold(cell) in map(fold, rest) for cell, rest in columns)
    return not (recurs or any(len(cell.split()) > 8 for cell in first))


def _heads_numbers(first: list[str], below: list[list[str]]) -> bool:
    """Whether a word stands above a column of numbers."""
    for cell, rest in _columns(first, below):
        if not (is_number(cell) or is_gap(cell)):
            values = [value for value in rest if not is_gap(value)]
            if values and sum(map(is_number, values)) >= 0.9 * len(values):
                return True
    return False


def _counts_up(cells: list[str]) -> bool:
    """The header that pandas gives a bare matrix, or numbered samples after a blank corner."""
    numbers = [cell.strip() for cell in cells[not cells[0].strip() :]]
    first = int(numbers[0] == "1" and len(numbers) < len(cells))
    return len(numbers) > 3 and numbers == [str(first + n) for n in range(len(numbers))]


def _columns(first: list[str], below: list[list[str]]) -> Iterator[tuple[str, list[str]]]:
    for position, cell in enumerate(first):
        yield cell, [cells[position] for cells in below if position < len(cells)]


def _names(header: list[str], below: list[list[str]], source: str) -> list[str]:
    """R leaves the column of row names out of the header."""
    if len(below) > 1 and all(len(cells) == len(header) + 1 for cells in below):
        has_names = len({cells[0] for cells in below}) == len(below)
        if has_names and any(cells[-1].strip() for cells in below):
            warn(f"{source}: the header is one name short, so the first column is taken as ids.")
            header = ["", *header]
    return distinct_names(header, source)


def _even_rows(
    rows: Iterable[Row], width: int, header: list[str] | None, where: str
) -> Iterator[Row]:
    """Rows of the table's width, without empty rows and repeats of the header.

    In a table of one column, an empty row between others is a row with an empty cell.
    """
    empty: list[int] = []
    short = first_short = 0
    for place, cells in rows:
        if not (cells and cells[0].strip()) and not _is_filled(cells):
            if width == 1:
                empty.append(place)
            continue
        if cells == header and width > 1 and not is_number(cells[-1]):
            continue
        if empty:
            yield from ((blank, [""]) for blank in empty)
            empty.clear()
        if len(cells) > width:
            if _is_filled(cells[width:]):
                raise InputError(
                    f"{where} {place} has {len(cells)} cells, but the table has {width} columns. "
                    "Put quotation marks around a cell that holds the separator, or see "
                    "--separator and --skip."
                )
            cells = cells[:width]
        elif len(cells) < width:
            if cells[0].startswith("#") and len(cells) == 1 and width > 2:
                continue
            short, first_short = short + 1, first_short or place
            cells = cells + [""] * (width - len(cells))
        yield place, cells
    if short:
        others = f" and {short - 1} more rows" if short > 1 else ""
        warn(f"{where} {first_short}{others}: fewer than {width} cells; the rest count as empty.")
