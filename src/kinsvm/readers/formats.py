"""Telling a file's format from its content and name, and handing it to that format's reader."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from kinsvm.common.errors import InputError
from kinsvm.readers.delimited import read_delimited
from kinsvm.readers.excel import read_excel
from kinsvm.readers.folders import read_class_folders
from kinsvm.readers.json_lines import read_json_lines
from kinsvm.readers.libsvm import looks_like_libsvm, read_libsvm
from kinsvm.readers.lines import preview
from kinsvm.readers.mat import read_mat
from kinsvm.readers.matrices import read_npz
from kinsvm.readers.parquet import read_parquet
from kinsvm.readers.request import Request
from kinsvm.readers.sdf import read_sdf
from kinsvm.readers.smi import read_smi
from kinsvm.readers.streams import Stream, open_stream, unpacked
from kinsvm.readers.table import Table
from kinsvm.readers.techtc import is_techtc, read_techtc

_READERS: dict[str, Callable[[Stream, Request], Iterator[Table]]] = {
    "csv": read_delimited,
    "excel": read_excel,
    "parquet": read_parquet,
    "jsonl": read_json_lines,
    "libsvm": read_libsvm,
    "sdf": read_sdf,
    "smi": read_smi,
    "npz": read_npz,
    "mat": read_mat,
}
_ALIASES = {
    "csv": ("tsv", "tab"),
    "excel": ("xlsx", "xlsm", "xlsb", "xls", "ods"),
    "jsonl": ("json", "ndjson"),
    "libsvm": ("svm", "svmlight"),
    "sdf": ("sd",),
}
_FORMAT_NAMED = {alias: name for name in _READERS for alias in (name, *_ALIASES.get(name, ()))}
_SIGNATURES = {b"PAR1": "parquet", b"MATLAB 5": "mat", b"MATLAB 7": "mat", b"\xd0\xcf\x11": "excel"}
_MOLECULE_COUNTS = re.compile(r"^[ 0-9]{6}.{20,30}V[23]000\s*$", re.MULTILINE)


def read_tables(path: Path, request: Request) -> Iterator[Table]:
    """The rows of a file or a folder, in at least one batch."""
    if path.is_dir():
        yield (read_techtc if is_techtc(path) else read_class_folders)(path, request)
        return
    with open_stream(path, limited=not request.streaming) as stream:
        if not stream.head:
            raise InputError(f"{stream.name} is empty.")
        yield from _READERS[_format_of(stream, path, request)](stream, request)


def _format_of(stream: Stream, path: Path, request: Request) -> str:
    if (given := request.options.format) is not None:
        if given.lower() not in _FORMAT_NAMED:
            raise InputError(f"--format must be one of {', '.join(_READERS)}, not {given!r}.")
        return _FORMAT_NAMED[given.lower()]
    by_suffix = _FORMAT_NAMED.get(unpacked(path).suffix[1:].lower())
    if stream.head.startswith(b"PK\x03\x04"):
        return _zipped_format(stream, by_suffix)
    for signature, name in _SIGNATURES.items():
        if stream.head.startswith(signature) and (by_suffix != "csv" or b"\0" in stream.head):
            return name
    if by_suffix in ("npz", "mat", "parquet"):
        return by_suffix
    text = preview(stream, request.options.encoding)
    if by_suffix in ("jsonl", "libsvm", "sdf", "smi"):
        return by_suffix
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return "jsonl"
    if by_suffix is None and _MOLECULE_COUNTS.search(text.replace("\r", "\n"), 0, 2000):
        return "sdf"
    return "libsvm" if looks_like_libsvm(text, strictly=by_suffix is not None) else "csv"


def _zipped_format(stream: Stream, by_suffix: str | None) -> str:
    first_member = stream.head[30 : 30 + int.from_bytes(stream.head[26:28], "little")]
    if first_member == b"kinsvm.json":
        raise InputError(f"{stream.name} is a prior or a model, but data belongs in this place.")
    if first_member.endswith(b".npy"):
        return "npz"
    return "npz" if by_suffix == "npz" else "excel"
