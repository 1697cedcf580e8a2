"""Named arrays, among them a matrix X and labels y, as in NumPy's .npz."""

import math
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Matrix
from kinsvm.common.errors import InputError, listing
from kinsvm.common.limits import UNPACKED_BYTES
from kinsvm.common.npy import check_sparse, read_array
from kinsvm.features.columns import fold, match_names
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream, check_archive, decoding
from kinsvm.readers.table import Table, plain_name

_MATRIX_NAMES = ("X", "data", "features", "fea")
_LABEL_NAMES = ("y", "label", "labels", "target", "gnd")


def read_npz(stream: Stream, request: Request) -> Iterator[Table]:
    content = stream.whole()
    members = [name for name in check_archive(content, stream.name) if name.endswith(".npy")]
    with decoding(stream.name, ".npz"), zipfile.ZipFile(content) as archive:
        arrays = {member.removesuffix(".npy"): read_array(archive, member) for member in members}
        if {"data", "indices", "indptr", "shape"} <= arrays.keys():
            arrays["X"] = _saved_sparse(arrays)
    yield table_from_arrays(arrays, stream.name, request)


def _saved_sparse(arrays: dict[str, Any]) -> Matrix:
    """The parts that `scipy.sparse.save_npz` writes."""
    parts = tuple(arrays.pop(name) for name in ("data", "indices", "indptr"))
    is_csc = "csc" in str(arrays.pop("format", ""))
    return (sparse.csc_array if is_csc else sparse.csr_array)(parts, tuple(arrays.pop("shape")))


def table_from_arrays(arrays: dict[str, Any], source: str, request: Request) -> Table:
    """Each array with one entry a row is a column, and y is the column `label`."""
    name = _matrix_name(arrays, source, request)
    with decoding(source, "matrix"):
        matrix = _as_matrix(arrays.pop(name), f"{source}: {name}")
        vectors = {
            plain_name(key): cells for key, array in arrays.items() if (cells := _vector(array))
        }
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
    frame = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
    return Table(source, frame, np.arange(1, n_rows + 1), "row", matrix, features=[])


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
            check_sparse(array)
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
