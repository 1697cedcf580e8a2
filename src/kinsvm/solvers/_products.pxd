cdef class Rows:
    cdef int n, width
    cdef bint is_sparse
    cdef const double[:, ::1] dense
    cdef double[:, ::1] scaled
    cdef const double[::1] data
    cdef const Py_ssize_t[::1] indices, indptr

    cdef void times(self, const double* vector, double* out) noexcept nogil
    cdef void transposed_times(self, const double* vector, double* out) noexcept nogil
    cdef void add_gram(self, const double* weights, double* out, int stride) noexcept nogil
