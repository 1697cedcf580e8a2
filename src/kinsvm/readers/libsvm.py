"""LIBSVM and SVMlight: `label [qid:n] index:value ... [# comment]`.

An index is the column's number as it is written. Nothing is shifted, so files that count from 0
and from 1 need not be told apart, and no file's indices change the meaning of another's.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Matrix
from kinsvm.common.errors import InputError
from kinsvm.readers.lines import read_lines
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream
from kinsvm.readers.table import Row, Table, as_frame, in_batches

_LARGEST_INDEX = 2**63 - 2
_START = re.compile(r"([^\s:]+\s+)?(qid:\S+\s+)?[0-9]+:[-+.0-9eE]+(\s|$)")
_WHOLE_LINE = re.compile(r"([^\s:,;]+\s+)?(qid:\S+\s+)?([0-9]+:[-+.0-9eE]+(\s+|$))+")


def looks_like_libsvm(text: str, *, strictly: bool) -> bool:
    """Whether the first rows with features have its form; `strictly`, from start to end."""
    lines = [line.partition("#")[0].strip() for line in text[:100_000].splitlines()[:200]]
    filled = [line for line in lines if ":" in line or len(line.split()) > 1][:3]
    if strictly:
        return bool(filled) and all(map(_WHOLE_LINE.fullmatch, filled))
    first = next(filter(None, lines), "")
    starts_well = bool(_START.match(first)) or not first.strip("+-.0123456789?")
    return starts_well and any(map(_START.match, filled))


def read_libsvm(stream: Stream, request: Request) -> Iterator[Table]:
    batches = in_batches(_rows(read_lines(stream, request.options.encoding)))
    if (first := next(batches, None)) is None:
        raise InputError(f"{stream.name} is empty.")
    for batch in chain([first], batches):
        if place := next((place for place, cells in batch if "," in cells[0]), None):
            raise InputError(f"{stream.name}, line {place}: a row can have only one label.")
        places = np.array([place for place, _ in batch])
        cells = as_frame([cells[:2] for _, cells in batch], ["label", "qid"])
        yield Table(stream.name, cells, places, matrix=_matrix(batch, stream.name), features=[])


def written_pairs(matrix: Matrix) -> list[str]:
    """The `index:value` pairs of each row, as a file has them."""
    pairs = list(map("{}:{!r}".format, matrix.indices.tolist(), matrix.data.tolist()))
    return [" ".join(pairs[start:end]) for start, end in pairwise(matrix.indptr)]


def _rows(lines: Iterable[str]) -> Iterator[Row]:
    """The cells of a row are its label, its qid and its pairs."""
    for place, line in enumerate(lines, start=1):
        if words := line.partition("#")[0].split():
            label = "" if ":" in words[0] else words.pop(0)
            qid = words.pop(0)[4:] if words and words[0].startswith("qid:") else ""
            yield place, ["" if label == "?" else label, qid, *words]


def _matrix(batch: list[Row], source: str) -> Matrix:
    starts = np.cumsum([0, *(len(cells) - 2 for _, cells in batch)])
    pairs = pl.Series([pair for _, cells in batch for pair in cells[2:]], dtype=pl.String)
    halves = pairs.str.splitn(":", 2).struct.unnest()
    indices = halves[:, 0].cast(pl.Int64, strict=False).fill_null(-1).to_numpy(writable=True)
    values = halves[:, 1].cast(pl.Float64, strict=False).to_numpy(writable=True)

    def fault(position: int, problem: str) -> InputError:
        line = batch[np.searchsorted(starts, position, side="right") - 1][0]
        return InputError(f"{source}, line {line}: {problem}.")

    unusable = (indices < 0) | (indices > _LARGEST_INDEX) | ~np.isfinite(values)
    if unusable.any():
        position = int(unusable.argmax())
        raise fault(position, _what_is_wrong(pairs[position]))
    shape = (len(batch), int(indices.max(initial=0)) + 1)
    matrix = sparse.csr_array((values, indices, starts), shape=shape)
    matrix.sort_indices()
    repeats = np.setdiff1d(np.flatnonzero(np.diff(matrix.indices) == 0) + 1, starts)
    if len(repeats):
        raise fault(repeats[0], f"index {matrix.indices[repeats[0]]} occurs twice")
    return matrix


def _what_is_wrong(pair: str) -> str:
    index, colon, _ = pair.partition(":")
    shown = repr(pair[:40])
    if not colon:
        return f"{shown} is not of the form index:value"
    if not (index.isascii() and index.isdigit() and int(index[:30]) <= _LARGEST_INDEX):
        return f"the index in {shown} is not a whole number from 0 to {_LARGEST_INDEX}"
    return f"the value in {shown} is not a finite number"
