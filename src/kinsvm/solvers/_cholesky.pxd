from kinsvm.solvers.kernels cimport Kernels


cdef class Cholesky:
    cdef const Kernels *kernels
    cdef double[:, ::1] upper
    cdef int size

    cdef void append(self, double *column, double diagonal) noexcept nogil
    cdef void remove(self, int position) noexcept nogil
    cdef void solve_lower(self, double *vector) noexcept nogil
    cdef void solve_upper(self, double *vector) noexcept nogil
