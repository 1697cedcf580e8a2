"""Single passes over a matrix that NumPy would need several large temporaries for."""

import numpy as np
from scipy import sparse

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

ctypedef fused index:
    int
    int64_t


def fingerprint_rows(X):
    """A 64-bit hash of each row's non-zeros, the same whether X is dense or sparse.

    Values are rounded to single precision, so that a last digit that differs between machines
    does not hide a match. Saved files hold these hashes: the function must never change.
    """
    hashes = np.zeros(X.shape[0], dtype=np.uint64)
    if sparse.issparse(X):
        _hash_sparse(X.data, X.indices, X.indptr.astype(np.int64), hashes)
    else:
        _hash_dense(np.ascontiguousarray(X), hashes)
    return hashes


def used_columns(X):
    """A mask of the columns in which a CSR matrix has entries."""
    used = np.zeros(X.shape[1], dtype=np.uint8)
    _mark(X.indices, used)
    return used.view(bool)


cdef inline uint64_t hash_entry(uint64_t column, float value) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &value, sizeof(bits))
    cdef uint64_t mixed = (column << 32 | bits) * 0x9E3779B97F4A7C15ULL
    mixed = (mixed ^ mixed >> 32) * 0xBF58476D1CE4E5B9ULL
    return (mixed ^ mixed >> 29) * (value != 0)


def _hash_dense(const double[:, ::1] X, uint64_t[::1] hashes):
    cdef Py_ssize_t row, column
    cdef uint64_t total
    with nogil:
        for row in range(X.shape[0]):
            total = 0
            for column in range(X.shape[1]):
                total += hash_entry(column, <float>X[row, column])
            hashes[row] = total


def _hash_sparse(const double[:] values, const index[:] columns, const int64_t[::1] starts,
                 uint64_t[::1] hashes):
    cdef Py_ssize_t row, k
    cdef uint64_t total
    with nogil:
        for row in range(len(hashes)):
            total = 0
            for k in range(starts[row], starts[row + 1]):
                total += hash_entry(columns[k], <float>values[k])
            hashes[row] = total


def _mark(const index[:] columns, unsigned char[::1] used):
    cdef Py_ssize_t k
    with nogil:
        for k in range(columns.shape[0]):
            used[columns[k]] = 1
