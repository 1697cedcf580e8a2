"""X·diag(d)·X' of a sparse X, for several d in one pass over the pairs of non-zeros."""

import numpy as np

from libc.stdint cimport int64_t
from libc.string cimport memset


def sparse_grams(X, diagonals):
    """An array of shape (len(diagonals), n, n), for a CSR matrix X of n rows."""
    cdef const double[::1] values = np.ascontiguousarray(X.data)
    cdef const int[::1] columns = np.ascontiguousarray(X.indices, dtype=np.intc)
    cdef const int64_t[::1] starts = np.ascontiguousarray(X.indptr, dtype=np.int64)
    cdef const double[:, ::1] weights = np.ascontiguousarray(np.transpose(diagonals), dtype=float)
    cdef Py_ssize_t n = X.shape[0], count = weights.shape[1], a, b, k, other, d, column

    # X by columns, filled row by row, so that a column holds just the rows so far.
    cdef int64_t[::1] first = np.zeros(X.shape[1] + 1, dtype=np.int64)
    cdef int64_t[::1] stop = np.empty(X.shape[1], dtype=np.int64)
    cdef int[::1] column_rows = np.empty(len(values), dtype=np.intc)
    cdef double[::1] column_values = np.empty(len(values))

    result = np.empty((count, n, n))
    cdef double[:, :, ::1] grams = result
    cdef double[:, ::1] sums = np.empty((n, count))
    cdef double[::1] scaled = np.empty(count)
    cdef double *target
    cdef double value
    with nogil:
        for k in range(starts[n]):
            first[columns[k] + 1] += 1
        for column in range(stop.shape[0]):
            stop[column] = first[column]
            first[column + 1] += first[column]
        for a in range(n):
            memset(&sums[0, 0], 0, (a + 1) * count * sizeof(double))
            for k in range(starts[a], starts[a + 1]):
                column = columns[k]
                column_rows[stop[column]], column_values[stop[column]] = a, values[k]
                stop[column] += 1
                for d in range(count):
                    scaled[d] = values[k] * weights[column, d]
                if count == 1:
                    value = scaled[0]
                    for other in range(first[column], stop[column]):
                        sums[column_rows[other], 0] += value * column_values[other]
                    continue
                for other in range(first[column], stop[column]):
                    target, value = &sums[column_rows[other], 0], column_values[other]
                    for d in range(count):
                        target[d] += value * scaled[d]
            for d in range(count):
                for b in range(a + 1):
                    grams[d, a, b] = grams[d, b, a] = sums[b, d]
    return result
