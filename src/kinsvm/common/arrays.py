"""Array types, and the operations that dense and sparse matrices spell differently."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kinsvm.common._scan import used_columns

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A C-ordered float64 array, or a float64 `csr_array` with sorted indices and no duplicates.
Matrix: TypeAlias = Any


def scale_columns(X: Matrix, factors: Floats) -> Matrix:
    if sparse.issparse(X):
        return sparse.csr_array((X.data * factors[X.indices], X.indices, X.indptr), shape=X.shape)
    return X * factors


def scale_rows(X: Matrix, factors: Floats) -> Matrix:
    if sparse.issparse(X):
        data = X.data * np.repeat(factors, np.diff(X.indptr))
        return sparse.csr_array((data, X.indices, X.indptr), shape=X.shape)
    return X * factors[:, None]


def squared(X: Matrix) -> Matrix:
    """Each entry squared."""
    if sparse.issparse(X):
        return sparse.csr_array((X.data**2, X.indices, X.indptr), shape=X.shape)
    return X**2


def row_norms(X: Matrix) -> Floats:
    return np.sqrt(squared(X) @ np.ones(X.shape[1]))


def reciprocal(values: Floats) -> Floats:
    """1/x, and 0 where x is 0, so that scaling leaves an empty row or column empty."""
    return np.divide(1.0, values, out=np.zeros(np.shape(values)), where=values != 0)


def to_dense(X: Matrix) -> Floats:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def stack_rows(blocks: list[Matrix]) -> Matrix:
    if any(sparse.issparse(block) for block in blocks):
        return sparse.vstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.vstack(blocks)


def stack_columns(blocks: list[Matrix]) -> Matrix:
    if any(sparse.issparse(block) for block in blocks):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)


def drop_empty_columns(X: Matrix) -> tuple[Matrix, Ints]:
    """A sparse X without the columns that no row uses, and the positions of those that are left.

    Time and memory follow the non-zeros, however wide X is. A dense X stays whole.
    """
    width = X.shape[1]
    if not sparse.issparse(X):
        return X, np.arange(width)
    if width > 16 * X.nnz:
        columns, indices = np.unique(X.indices, return_inverse=True)
    else:
        used = used_columns(X)
        columns = np.flatnonzero(used)
        if len(columns) == width:
            return X, columns
        indices = (np.cumsum(used, dtype=np.int32) - 1).take(X.indices)
    narrow = (X.data, indices.astype(X.indptr.dtype, copy=False), X.indptr)
    return sparse.csr_array(narrow, shape=(X.shape[0], len(columns))), columns


def column_variances(X: Matrix, weights: Floats) -> Floats:
    """Weighted, and precise if X is centred or sparse."""
    shares = weights / weights.sum()
    return np.maximum(shares @ squared(X) - (shares @ X) ** 2, 0)


def take_columns(X: Matrix, positions: Ints) -> Matrix:
    """These distinct columns of X, with an empty one wherever the position is −1."""
    known = np.flatnonzero(positions >= 0)
    if not sparse.issparse(X):
        taken = np.zeros((X.shape[0], len(positions)))
        taken[:, known] = X[:, positions[known]]
        return taken
    taken = X[:, positions[known]]
    entries = (taken.data, known[taken.indices], taken.indptr)
    return sparse.csr_array(entries, shape=(X.shape[0], len(positions)))
