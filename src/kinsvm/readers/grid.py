"""Rows of cells, from a CSV file or a sheet, to tables of equally long rows."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from kinsvm.common.errors import InputError, warn
from kinsvm.readers.header import find_start, is_header
from kinsvm.readers.numbers import is_number
from kinsvm.readers.request import Request
from kinsvm.readers.table import Row, Table, as_frame, distinct_names, in_batches, numbered_name

_SAMPLE_ROWS = 60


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
    known = frozenset() if request.options.transpose else request.known_names
    start, is_certain = find_start(filled, known) if request.options.skip is None else (0, True)
    (place, first), below = filled[start], [cells for _, cells in filled[start + 1 :]]
    has_header = request.options.header
    if has_header is None:
        has_header = is_header(first, below, known)
    if not is_certain:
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
