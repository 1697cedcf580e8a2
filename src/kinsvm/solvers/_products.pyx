"""The three matrix products of an interior-point step, on dense or CSR rows, without the GIL."""

import numpy as np
from scipy import sparse

from libc.math cimport sqrt
from scipy.linalg.cython_blas cimport dgemv, dsyrk

cdef int ONE = 1
cdef double UNIT = 1, NOTHING = 0


cdef class Rows:
    """A matrix M. BLAS reads by columns, so it sees a dense M as M'."""

    def __init__(self, matrix):
        self.n, self.width = matrix.shape
        self.is_sparse = sparse.issparse(matrix)
        if self.is_sparse:
            matrix = matrix.sorted_indices()
            self.data = matrix.data
            self.indices = matrix.indices.astype(np.intp)
            self.indptr = matrix.indptr.astype(np.intp)
        else:
            self.dense, self.scaled = np.ascontiguousarray(matrix), np.empty(matrix.shape)

    cdef void times(self, const double* vector, double* out) noexcept nogil:
        """out = M vector"""
        cdef Py_ssize_t i, entry
        cdef double total
        if not self.is_sparse:
            dgemv("T", &self.width, &self.n, &UNIT, <double*>&self.dense[0, 0], &self.width,
                  <double*>vector, &ONE, &NOTHING, out, &ONE)
            return
        for i in range(self.n):
            total = 0
            for entry in range(self.indptr[i], self.indptr[i + 1]):
                total += self.data[entry] * vector[self.indices[entry]]
            out[i] = total

    cdef void transposed_times(self, const double* vector, double* out) noexcept nogil:
        """out = M' vector"""
        cdef Py_ssize_t i, entry
        if not self.is_sparse:
            dgemv("N", &self.width, &self.n, &UNIT, <double*>&self.dense[0, 0], &self.width,
                  <double*>vector, &ONE, &NOTHING, out, &ONE)
            return
        for i in range(self.width):
            out[i] = 0
        for i in range(self.n):
            for entry in range(self.indptr[i], self.indptr[i + 1]):
                out[self.indices[entry]] += self.data[entry] * vector[i]

    cdef void add_gram(self, const double* weights, double* out, int stride) noexcept nogil:
        """Add M' diag(weights) M to the lower triangle of `out`, whose rows are `stride` apart."""
        cdef Py_ssize_t i, j, entry, earlier
        cdef double factor
        cdef double* row
        if not self.is_sparse:
            for i in range(self.n):
                factor = sqrt(weights[i])
                for j in range(self.width):
                    self.scaled[i, j] = factor * self.dense[i, j]
            dsyrk("U", "N", &self.width, &self.n, &UNIT, &self.scaled[0, 0], &self.width,
                  &UNIT, out, &stride)
            return
        for i in range(self.n):
            for entry in range(self.indptr[i], self.indptr[i + 1]):
                factor, row = weights[i] * self.data[entry], out + self.indices[entry] * stride
                for earlier in range(self.indptr[i], entry + 1):
                    row[self.indices[earlier]] += factor * self.data[earlier]
