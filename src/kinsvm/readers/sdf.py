"""SD files: a molecule a record, and a column for each data field."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from kinsvm.common.errors import InputError
from kinsvm.common.limits import LINE_LENGTH
from kinsvm.features.columns import fold
from kinsvm.features.molecules import rdkit
from kinsvm.readers.lines import read_lines
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream
from kinsvm.readers.table import Table, as_frame, in_batches, plain_name

_FIELD = re.compile(r">[^<]*<([^>]+)>")


def read_sdf(stream: Stream, request: Request) -> Iterator[Table]:
    """The structure is the column `smiles` and the only feature; the title is the column `id`."""
    records = _records(read_lines(stream, request.options.encoding), stream.name)
    positions = {"id": 0, "smiles": 1}
    batches = in_batches(enumerate((_row(record, positions) for record in records), start=1))
    if (first := next(batches, None)) is None:
        raise InputError(f"{stream.name} holds no molecules.")
    for batch in chain([first], batches):
        even = [cells + [""] * (len(positions) - len(cells)) for _, cells in batch]
        places = np.array([place for place, _ in batch])
        cells = as_frame(even, list(positions))
        yield Table(stream.name, cells, places, "record", features=["smiles"])


def _records(lines: Iterable[str], source: str) -> Iterator[list[str]]:
    record: list[str] = []
    size = 0
    for line in chain(lines, ["$$$$"]):
        if line.startswith("$$$$"):
            if any(map(str.strip, record)):
                yield record
            record, size = [], 0
        else:
            record.append(line)
            size += len(line) + 1
            if len(record) % 1000 == 0:
                LINE_LENGTH.check(size, f"{source} has a record of")


def _row(record: list[str], positions: dict[str, int]) -> list[str]:
    end = next((n + 1 for n, line in enumerate(record) if line.startswith("M  END")), 0)
    fields = {"id": record[0].strip()} | dict(_fields(record[end:]))
    fields["smiles"] = _smiles("\n".join(record[:end]))
    for name in fields:
        positions.setdefault(name, len(positions))
    return [fields.get(name, "") for name in positions]


def _fields(lines: list[str]) -> Iterator[tuple[str, str]]:
    """A value runs to the next empty line, even if it starts with `>`, as `>100` does."""
    rest = iter(lines)
    for line in rest:
        if header := _FIELD.match(line):
            name = plain_name(header[1]) or "_"
            value = "\n".join(iter(lambda: next(rest, "").strip(), ""))
            yield fold(name) if fold(name) in ("id", "smiles") else name, value


def _smiles(block: str) -> str:
    """Empty if RDKit rejects the structure."""
    with rdkit("rdBase").BlockLogs():
        try:
            molecule = rdkit().MolFromMolBlock(block.encode("ascii", "replace").decode())
            return "" if molecule is None else rdkit().MolToSmiles(molecule)
        except (RuntimeError, ValueError, IndexError):
            return ""
