"""Workbooks: Excel's .xlsx, .xlsb and .xls, and OpenDocument's .ods."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any

import polars as pl

from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.limits import UNPACKED_BYTES
from kinsvm.features.columns import fold, match_names
from kinsvm.readers.grid import tables_from_rows
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream, check_archive, decoding
from kinsvm.readers.table import Table

_BYTES_A_CELL = 32
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,7})([0-9]{1,10})"[^>/]*>')


def read_excel(stream: Stream, request: Request) -> Iterator[Table]:
    import fastexcel

    content = stream.whole()
    if stream.head.startswith(b"PK"):
        _check_workbook(content, stream.name)
    with decoding(stream.name, "Excel"):
        book = fastexcel.read_excel(content.getvalue())
        names = _sheets_to_try(book.sheet_names, request.options.sheet, stream.name)
        sheets = {name: _cells(book, name) for name in names}
    name = _choose(sheets, request, stream.name)
    rows = enumerate(map(list, sheets[name].iter_rows()), start=1)
    below = islice(rows, request.options.skip, None)
    return tables_from_rows(below, stream.name, request, unit="row")


def _check_workbook(content: BytesIO, name: str) -> None:
    """A sheet is unpacked as a rectangle, so one stray cell far away could take all memory."""
    members = check_archive(content, name)
    if not any(member.startswith("xl/") or member == "content.xml" for member in members):
        raise InputError(f"{name} is a zip archive, but no workbook. Unpack it first.")
    with decoding(name, "Excel"), zipfile.ZipFile(content) as archive:
        for sheet in (member for member in members if member.startswith("xl/worksheets/")):
            height, width = 0, 0
            for cell in _CELL.finditer(archive.read(sheet)):
                height = max(height, int(cell[2]))
                width = max(width, _column_number(cell[1]))
            UNPACKED_BYTES.check(height * width * _BYTES_A_CELL, f"A sheet of {name} unpacks to")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _sheets_to_try(names: list[str], wanted: str | None, source: str) -> list[str]:
    if wanted is None:
        return names
    if found := match_names([str(wanted)], names):
        return list(found.values())
    raise InputError(f"{source} has no sheet {wanted!r}. Its sheets are {listing(names, 20)}.")


def _cells(book: Any, name: str) -> pl.DataFrame:
    """Each cell as text. The library rounds a number that it writes, so those are read apart."""
    texts, numbers = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        for dtype in ("string", "float")
    )
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        rounded = text.cast(pl.Float64, strict=False)
        was_rounded = ((rounded != number) & ((rounded - number).abs() < 1e-8)).fill_null(False)
        columns.append(number.cast(pl.String).zip_with(was_rounded, text).fill_null(""))
    return pl.DataFrame(columns)


def _choose(sheets: dict[str, pl.DataFrame], request: Request, source: str) -> str:
    """The only sheet with rows, or else the only one whose header has a column that is wanted."""
    filled = [name for name, cells in sheets.items() if cells.height > 1] or list(sheets)[:1]
    if len(filled) == 1:
        return filled[0]
    fitting = [
        name
        for name in filled
        if any(request.known_names & set(map(fold, row)) for row in sheets[name].head(20).rows())
    ]
    if len(fitting) != 1:
        raise InputError(f"{source} has the sheets {listing(filled, 20)}. Name one with --sheet.")
    warn(f"{source} has several sheets; only {fitting[0]!r} was read (see --sheet).")
    return fitting[0]
