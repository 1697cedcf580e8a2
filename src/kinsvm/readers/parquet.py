"""Parquet, whose columns keep their types."""

import subprocess
import sys
from collections.abc import Iterator

import numpy as np
import polars as pl

from kinsvm.common.limits import UNPACKED_BYTES
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream, decoding
from kinsvm.readers.table import Table, distinct_names

_TOO_LARGE = 3
# On a damaged page Polars' decoder may panic, or end its process. So it gets one of its own.
_DECODE = f"""
import sys, polars as pl
scan = pl.scan_parquet(sys.stdin.buffer.read())
if 8 * scan.select(pl.len()).collect().item() * len(scan.collect_schema()) > int(sys.argv[1]):
    sys.exit({_TOO_LARGE})
sys.stdout.buffer.write(scan.collect().write_ipc_stream(None).getbuffer())
"""


def read_parquet(stream: Stream, request: Request) -> Iterator[Table]:
    content = stream.whole().getvalue()
    with decoding(stream.name, "Parquet"):
        frame = _decode(content, stream.name)
        cells = pl.DataFrame([plain for column in frame for plain in _plain_columns(column)])
    cells.columns = distinct_names(cells.columns, stream.name)
    yield Table(stream.name, cells, np.arange(1, cells.height + 1), "row")


def _decode(content: bytes, name: str) -> pl.DataFrame:
    if not content.endswith(b"PAR1"):
        raise ValueError("its end is missing")
    command = [sys.executable, "-P", "-c", _DECODE, str(UNPACKED_BYTES.value)]
    result = subprocess.run(command, input=content, capture_output=True)
    size = UNPACKED_BYTES.value + 1 if result.returncode == _TOO_LARGE else len(result.stdout)
    UNPACKED_BYTES.check(size, f"{name} unpacks to")
    if result.returncode:
        raise ValueError(result.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return pl.read_ipc_stream(result.stdout)


def _plain_columns(column: pl.Series) -> Iterator[pl.Series]:
    """Numbers or text. A record, or a list of numbers such as an embedding, is several columns."""
    dtype = column.dtype
    if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric():
        lists = column.cast(pl.List(pl.Float64))
        for position in range(lists.list.len().fill_null(0).to_numpy().max(initial=0)):
            yield lists.list.get(position, null_on_oob=True).alias(f"{column.name}.{position}")
    elif isinstance(dtype, pl.List | pl.Array):
        yield column.cast(pl.List(pl.String)).list.join(" ")
    elif isinstance(dtype, pl.Struct):
        for part in column.struct.unnest():
            yield from _plain_columns(part.alias(f"{column.name}.{part.name}"))
    elif dtype == pl.Duration:
        yield column.dt.total_microseconds() / 1e6
    else:
        yield column if dtype.is_numeric() else column.cast(pl.String)
