"""CSV and its relatives: cells parted by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from kinsvm.common.errors import InputError
from kinsvm.common.limits import LINE_LENGTH
from kinsvm.features.columns import fold
from kinsvm.readers.grid import tables_from_rows
from kinsvm.readers.lines import CODE_FENCE, read_lines
from kinsvm.readers.numbers import is_number
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream
from kinsvm.readers.table import BATCH_CHARACTERS, Row, Table

# In a tie the earlier one wins: a comma may be a decimal mark or punctuation, but a tab is not.
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES = 500
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def read_delimited(stream: Stream, request: Request) -> Iterator[Table]:
    options = request.options
    csv.field_size_limit(max(csv.field_size_limit(), min(LINE_LENGTH.value, 2**31 - 1)))
    skipped = options.skip or 0
    lines: Iterator[str] = islice(read_lines(stream, options.encoding), skipped, None)
    sample = _take_sample(lines)
    separator = options.separator
    if sample and (hint := _EXCEL_HINT.fullmatch(sample[0])):
        separator, sample, skipped = separator or hint[1], sample[1:], skipped + 1
    separator = separator or _find_separator(sample, request)
    quotes = _has_quotes(sample, separator) if options.quotes is None else options.quotes
    rows = _rows(chain(sample, lines), separator, quotes, skipped, stream.name)
    for table in tables_from_rows(rows, stream.name, request):
        yield replace(table, has_semicolons=separator == ";")


def _take_sample(lines: Iterator[str]) -> list[str]:
    sample, size = [], 0
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        size += len(line)
        if size > BATCH_CHARACTERS and len(sample) >= 10:
            break
    return sample


def _find_separator(sample: list[str], request: Request) -> str:
    """The one that cuts the most lines into equally many cells."""
    filled = [line for line in sample if line.strip()]
    if not filled:
        return ","
    fits = {separator: _evenness(filled, separator) for separator in _SEPARATORS}
    best = max(fits, key=lambda separator: fits[separator][0])
    share, first_line_fits = fits[best]
    # The header of a lone column of text has no separator, however many commas its cells have.
    known = request.known_names
    if fold(filled[0].strip('" ')) in known and not first_line_fits:
        is_title = any(_names(line, best, known) for line in filled[1:2])
        return best if is_title else _NO_SEPARATOR
    named = [one for one in _SEPARATORS if any(_names(line, one, known) for line in filled[:10])]
    may_be_texts = request.expectation is not None and request.expectation.form == "column"
    if share >= (0.9 if may_be_texts and not named else 0.5):
        return best
    if named:  # ragged rows, under a header that shows what was meant
        return named[0]
    words = filled[-1].split()
    if _evenness(filled, " ")[0] > 0.9 and 2 * sum(map(is_number, words)) >= len(words):
        return " "
    return _NO_SEPARATOR


def _names(line: str, separator: str, known: frozenset[str]) -> bool:
    return separator in line and any(
        fold(cell.strip('" ')) in known for cell in line.split(separator)
    )


def _evenness(lines: list[str], separator: str) -> tuple[float, bool]:
    """The share of rows that have the usual number of cells, and whether the first is one."""
    if not any(separator in line for line in lines):
        return 0, False
    try:
        rows = _reader(lines, separator, _has_quotes(lines, separator), strict=False)
        widths = [len(row) for row in rows]
    except csv.Error:
        return 0, False
    counts = Counter(width for width in widths if width > 1)
    usual, count = counts.most_common(1)[0] if counts else (0, 0)
    return count / len(widths), widths[0] == usual


def _has_quotes(sample: list[str], separator: str) -> bool:
    """Files with tabs, and lists of texts, are often written without regard to quotation marks."""
    if separator not in ("\t", _NO_SEPARATOR):
        return True
    reader = _reader(sample, separator, quotes=True)
    try:
        return not any(_swallows_rows(row, separator) for row in reader)
    except csv.Error:
        return len(sample) == _SAMPLE_LINES == reader.line_num  # the sample ends within a cell


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether a cell seems to be whole rows that fell between two stray quotation marks."""
    return separator == "\t" and any(
        cell.count("\t") >= max(len(row) - 1, 1) * cell.count("\n") > 0 for cell in row
    )


def _reader(lines: Iterable[str], separator: str, quotes: bool, strict: bool = True) -> Any:
    return csv.reader(
        (line.strip(" ") + "\n" for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )


def _rows(lines: Iterable[str], separator: str, quotes: bool, end: int, name: str) -> Iterator[Row]:
    """Each row with the line on which it starts. `end` lines came before."""
    reader, skipped = _reader(lines, separator, quotes), end
    try:
        for row in reader:
            start, end = end + 1, skipped + reader.line_num
            if end > start and _swallows_rows(row, separator):
                raise csv.Error
            if not (len(row) == 1 and CODE_FENCE.fullmatch(row[0])):
                yield start, row
    except csv.Error as error:
        if "field limit" in str(error):
            LINE_LENGTH.check(
                csv.field_size_limit() + 1, f"{name}, line {end + 1} starts a cell of"
            )
        raise InputError(
            f"{name}, line {end + 1} has a quotation mark that is not closed at the end of its "
            "cell. If quotation marks are ordinary characters in this file, give --no-quotes."
        ) from None
