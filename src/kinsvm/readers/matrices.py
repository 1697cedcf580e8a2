"""NumPy's .npz and MATLAB's .mat, holding a matrix X and labels y."""

import math
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Matrix
from kinsvm.common.errors import InputError, listing
from kinsvm.common.limits import UNPACKED_BYTES
from kinsvm.common.npy import read_array
from kinsvm.features.columns import fold, match_names
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream, check_archive, decoding
from kinsvm.readers.table import Table

_MATRIX_NAMES = ("X", "data", "features", "fea")
_LABEL_NAMES = ("y", "label", "labels", "target", "gnd")
_MAT_COMPRESSED = 15


def read_npz(stream: Stream, request: Request) -> Iterator[Table]:
    content = stream.whole()
    members = [name for name in check_archive(content, stream.name) if name.endswith(".npy")]
    with decoding(stream.name, ".npz"), zipfile.ZipFile(content) as archive:
        arrays = {member.removesuffix(".npy"): read_array(archive, member) for member in members}
        if {"data", "indices", "indptr", "shape"} <= arrays.keys():
            arrays["X"] = _saved_sparse(arrays)
    yield _table(arrays, stream.name, request)


def read_mat(stream: Stream, request: Request) -> Iterator[Table]:
    from scipy.io import loadmat, whosmat

    if stream.head.startswith(b"MATLAB 7.3"):
        raise InputError(f"{stream.name} is in MATLAB's HDF5 format. Save it with '-v7'.")
    content = stream.whole()
    with decoding(stream.name, ".mat"):
        _check_packed_size(content.getvalue(), stream.name)
        listed = [
            variable for variable in whosmat(content) if variable[2] not in ("struct", "object")
        ]
        cells = sum(math.prod(shape) for _, shape, kind in listed if kind != "sparse")
        UNPACKED_BYTES.check(8 * cells, f"{stream.name} unpacks to")
        names = [name for name, _, _ in listed]
        arrays = loadmat(content, variable_names=names, spmatrix=False)
    yield _table({name: arrays[name] for name in names if name in arrays}, stream.name, request)


def _saved_sparse(arrays: dict[str, Any]) -> Matrix:
    """The parts that `scipy.sparse.save_npz` writes."""
    parts = tuple(arrays.pop(name) for name in ("data", "indices", "indptr"))
    is_csc = "csc" in str(arrays.pop("format", ""))
    return (sparse.csc_array if is_csc else sparse.csr_array)(parts, tuple(arrays.pop("shape")))


def _check_packed_size(content: bytes, name: str) -> None:
    """Each compressed variable starts with its own size."""
    order = ">" if content[126:128] == b"MI" else "<"
    position, total = 128, 0
    while content.startswith(b"MATLAB") and position + 8 <= len(content):
        kind, size = struct.unpack_from(order + "II", content, position)
        position += 8
        if kind == _MAT_COMPRESSED:
            start = zlib.decompressobj().decompress(content[position : position + 1024], 8)
            total += struct.unpack(order + "II", start)[1]
        position += size
    UNPACKED_BYTES.check(total, f"{name} unpacks to")


def _table(arrays: dict[str, Any], source: str, request: Request) -> Table:
    """Each array with one entry a row is a column, and y is the column `label`."""
    name = _matrix_name(arrays, source, request)
    with decoding(source, "matrix"):
        matrix = _as_matrix(arrays.pop(name), f"{source}: {name}")
        vectors = {key: cells for key, array in arrays.items() if (cells := _vector(array))}
    wanted = request.options.label or _LABEL_NAMES
    label = next(iter(match_names(wanted, list(arrays)).values()), None)
    if label is not None and label not in vectors:
        raise InputError(f"{source}: {label} must be a vector, with one label for each row.")
    n_labels = len(vectors[label]) if label else matrix.shape[0]
    transpose = request.options.transpose
    if transpose or (transpose is None and matrix.shape[0] != n_labels == matrix.shape[1]):
        matrix = matrix.T
    if label and n_labels != matrix.shape[0]:
        raise InputError(f"{source}: {name} has {matrix.shape[0]} rows and {label} has {n_labels}.")
    n_rows = matrix.shape[0]
    UNPACKED_BYTES.check(8 * n_rows, f"{source} unpacks to")
    columns = {key: cells for key, cells in vectors.items() if len(cells) == n_rows}
    if label and not request.options.label:
        columns["label"] = columns.pop(label)
    matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.ascontiguousarray(matrix)
    cells = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
    return Table(source, cells, np.arange(1, n_rows + 1), "row", matrix, features=[])


def _matrix_name(arrays: dict[str, Any], source: str, request: Request) -> str:
    matrices = [name for name, array in arrays.items() if array.ndim == 2]
    named = match_names(request.options.columns or _MATRIX_NAMES, matrices)
    proper = [n for n in matrices if min(arrays[n].shape) > 1 and fold(n) not in _LABEL_NAMES]
    if named or (len(proper) == 1 and not request.options.columns):
        return next(iter(named.values())) if named else proper[0]
    raise InputError(
        f"{source} should hold a matrix X and labels y, but it holds "
        f"{listing(arrays) or 'nothing'}. Name the matrix with --columns, and labels with --label."
    )


def _as_matrix(array: Any, what: str) -> Matrix:
    if array.dtype.kind not in "biuf" or 0 in array.shape:
        raise InputError(f"{what} must be a matrix of real numbers.")
    if sparse.issparse(array):
        if array.format != "coo":
            array.check_format(full_check=True)
        unusable = ~np.isfinite(array.data)
    else:
        UNPACKED_BYTES.check(8 * array.size, f"{what} unpacks to")
        unusable = np.isinf(array)
    if unusable.any():
        raise InputError(f"{what} holds numbers that are not finite.")
    return array.astype(float)


def _vector(array: Any) -> list[str]:
    """The entries as text; none if the array is no vector."""
    if array.ndim == 0 or math.prod(array.shape) != max(array.shape):
        return []
    entries = (array.toarray() if sparse.issparse(array) else array).ravel().tolist()
    return [_as_text(entry) for entry in entries]


def _as_text(entry: Any) -> str:
    if isinstance(entry, np.ndarray):  # an entry of a MATLAB cell array
        return " ".join(map(_as_text, entry.ravel().tolist()))
    if isinstance(entry, float):
        return "" if math.isnan(entry) else repr(entry).removesuffix(".0")
    return (entry if isinstance(entry, bytes) else str(entry).encode(errors="replace")).decode(
        errors="replace"
    )
