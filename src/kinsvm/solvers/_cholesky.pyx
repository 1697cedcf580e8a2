"""The factor R of a positive semidefinite A = R'R, kept current as A gains and loses rows."""

import numpy as np

from libc.math cimport sqrt
from libc.string cimport memmove

from kinsvm.solvers.kernels cimport choose_kernels

# Added to each diagonal entry, relatively. A singular A then gives long steps along its null
# space, which is where an active-set method should go.
cdef double RIDGE = 1e-13


cdef class Cholesky:
    def __init__(self, int capacity, bint portable):
        self.kernels = choose_kernels(portable)
        self.upper = np.empty((capacity, capacity))

    cdef void append(self, double *column, double diagonal) noexcept nogil:
        """Border A with a column, which is overwritten, and a diagonal entry."""
        cdef int i, last = self.size
        self.solve_lower(column)
        for i in range(last):
            self.upper[i, last] = column[i]
        cdef double pivot = diagonal - self.kernels.dot(column, column, last)
        self.upper[last, last] = sqrt(max(pivot, 0.0) + RIDGE * diagonal)
        self.size += 1

    cdef void remove(self, int position) noexcept nogil:
        """Drop a row and column of A; Givens rotations make R triangular again."""
        cdef int i, first
        cdef double a, b, length
        self.size -= 1
        for i in range(self.size + 1):
            first = max(position, i - 1)
            memmove(&self.upper[i, first], &self.upper[i, first + 1],
                    (self.size - first) * sizeof(double))
        for i in range(position, self.size):
            a, b = self.upper[i, i], self.upper[i + 1, i]
            length = sqrt(a * a + b * b)
            self.kernels.rotate(&self.upper[i, i], &self.upper[i + 1, i], a / length, b / length,
                                self.size - i)

    cdef void solve_lower(self, double *vector) noexcept nogil:
        """vector ← R'⁻¹ vector."""
        cdef int i
        for i in range(self.size):
            vector[i] /= self.upper[i, i]
            self.kernels.axpy(vector + i + 1, -vector[i], &self.upper[i, i + 1], self.size - i - 1)

    cdef void solve_upper(self, double *vector) noexcept nogil:
        """vector ← R⁻¹ vector."""
        cdef int i
        for i in range(self.size - 1, -1, -1):
            vector[i] -= self.kernels.dot(&self.upper[i, i + 1], vector + i + 1, self.size - i - 1)
            vector[i] /= self.upper[i, i]
