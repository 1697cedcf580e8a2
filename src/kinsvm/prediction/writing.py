"""Frames to a file, one after the other, in the format that the file's name asks for."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import polars as pl

from kinsvm.common.errors import InputError
from kinsvm.common.files import write_atomically
from kinsvm.common.spreadsheet import to_csv
from kinsvm.prediction.columns import PAIRS
from kinsvm.readers.streams import unpacked

_DIGITS_SHOWN = 4  # on a terminal; files and pipes get them all
_PACKERS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}


def write_frames(frames: Iterable[pl.DataFrame], path: Path, *, as_json: bool) -> None:
    suffix = unpacked(path).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".parquet"):
        raise InputError(f"Predictions cannot be written as {suffix}. Use .csv, .tsv or .jsonl.")
    pack = _PACKERS.get(path.suffix.lower(), nullcontext)
    with write_atomically(path) as raw, pack(raw) as file:
        for number, frame in enumerate(frames):
            if raw.isatty():
                frame = frame.with_columns(pl.col(pl.Float64).round_sig_figs(_DIGITS_SHOWN))
            if as_json or suffix in (".jsonl", ".ndjson"):
                file.write(frame.write_ndjson().encode())
            elif PAIRS in frame:
                file.write(_to_libsvm(frame))
            else:
                separator = "\t" if suffix == ".tsv" else ","
                file.write(to_csv(frame, header=number == 0, separator=separator))
            raw.flush()


def _to_libsvm(frame: pl.DataFrame) -> bytes:
    """`?` reads as no label, and the other columns go into a comment."""
    lines = []
    for row in frame.iter_rows(named=True):
        pairs = row.pop(PAIRS)
        notes = " ".join(f"{name}={cell}" for name, cell in row.items() if cell is not None)
        lines.append(f"? {pairs} # {' '.join(notes.split())}\n")
    return "".join(lines).encode()
