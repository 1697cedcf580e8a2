"""Parquet, whose columns keep their types."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kinsvm.common.limits import UNPACKED_BYTES
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream, decoding
from kinsvm.readers.table import Table, distinct_names


def read_parquet(stream: Stream, request: Request) -> Iterator[Table]:
    content = stream.whole().getvalue()
    with decoding(stream.name, "Parquet"):
        scan = pl.scan_parquet(content)
        n_rows, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        UNPACKED_BYTES.check(8 * n_rows * width, f"{stream.name} unpacks to")
        frame = scan.collect()
        cells = pl.DataFrame([plain for column in frame for plain in _plain_columns(column)])
    cells.columns = distinct_names(cells.columns, stream.name)
    yield Table(stream.name, cells, np.arange(1, n_rows + 1), "row")


def _plain_columns(column: pl.Series) -> Iterator[pl.Series]:
    """Numbers or text. A record, or a list of numbers such as an embedding, is several columns."""
    dtype = column.dtype
    if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric():
        lists = column.cast(pl.List(pl.Float64))
        for position in range(int(lists.list.len().to_numpy().max(initial=0) or 0)):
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
