"""Gram matrices of rows under diagonal inner products, and centring, which keeps them precise."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from kinsvm.common.arrays import Floats, Matrix, scale_columns
from kinsvm.solvers._sparse_gram import sparse_grams

_BATCH_ENTRIES = 4_000_000


def gram_matrix(X: Matrix) -> Floats:
    return sparse_grams(X, np.ones((1, X.shape[1])))[0] if sparse.issparse(X) else X @ X.T


def scaled_grams(X: Matrix, scales: Floats) -> Iterator[Floats]:
    """The Gram matrix of X with its columns multiplied by each row of `scales` in turn."""
    if not sparse.issparse(X):
        yield from (gram_matrix(scale_columns(X, scale)) for scale in scales)
        return
    batch = max(1, _BATCH_ENTRIES // X.shape[0] ** 2)
    for first in range(0, len(scales), batch):
        yield from sparse_grams(X, scales[first : first + batch] ** 2)


def centre(X: Matrix) -> tuple[Matrix, Floats]:
    """X minus an offset for each column, and the offsets.

    An unpenalised intercept absorbs any offset, while a large one costs a Gram matrix its digits
    and coordinate descent its speed. In a sparse X only a column without gaps can be far
    from zero for its spread, so only those move.
    """
    n_rows, width = X.shape
    if not sparse.issparse(X):
        offsets = X.mean(axis=0)
        return X - offsets, offsets

    offsets = np.zeros(width)
    # Looking at a few rows first spares most matrices a pass over all.
    rows = np.arange(0, n_rows, max(1, n_rows // 32))
    sample = np.concatenate([X.indices[X.indptr[row] : X.indptr[row + 1]] for row in rows])
    if np.bincount(sample, minlength=1).max() < len(rows):
        return X, offsets
    full = np.flatnonzero(np.bincount(X.indices, minlength=width) == n_rows)
    if not len(full):
        return X, offsets
    offsets[full] = (X.T @ np.ones(n_rows))[full] / n_rows
    return X - sparse.csr_array(np.ones((n_rows, 1))) @ sparse.csr_array(offsets[None]), offsets
