"""SMILES files: on each line a molecule, and after a space or a tab its name."""

from collections.abc import Iterator
from itertools import chain

from kinsvm.features.columns import fold
from kinsvm.readers.delimited import read_delimited
from kinsvm.readers.grid import tables_from_rows
from kinsvm.readers.lines import preview, read_lines
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream
from kinsvm.readers.table import Table


def read_smi(stream: Stream, request: Request) -> Iterator[Table]:
    """A file with one cell a line, or with commas or several tabs, is a table like any other."""
    options = request.options
    first = preview(stream, options.encoding).lstrip().partition("\n")[0].strip()
    words = first.split()
    is_table = len(words) < 2 or first.count("\t") > 1 or "," in words[0] or ";" in words[0]
    if is_table or options.header or options.separator or options.skip:
        return read_delimited(stream, request)
    rows = enumerate((line.strip() for line in read_lines(stream, options.encoding)), start=1)
    if request.known_names.intersection(map(fold, words)):
        separator = "\t" if "\t" in first else None
        cells = ((place, line.split(separator, len(words) - 1)) for place, line in rows)
        return tables_from_rows(cells, stream.name, request)
    named = ((place, [*line.split(maxsplit=1), "", ""][:2]) for place, line in rows)
    return tables_from_rows(chain([(0, ["smiles", "id"])], named), stream.name, request)
