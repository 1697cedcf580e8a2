from kinsvm.solvers.kernels cimport Kernels


cdef class Dual:
    cdef const Kernels *kernels
    cdef bint fit_intercept
    cdef int n_rows                     # of the data
    cdef Py_ssize_t fold
    cdef int n                          # of those that train in this fold
    cdef int[::1] rows                  # their positions in the data
    cdef double[::1] y, weight, low, high, beta, g    # one entry for each training row
    cdef double[::1] scores             # w·x for each row of the data
    cdef double C, norm2, intercept, stretch, primal, dual
    cdef double unpolled_work

    # What a method supplies.
    cdef int begin_fold(self) except -1 nogil
    cdef void begin_C(self, double growth) noexcept nogil
    cdef double improve(self, double tol, double max_passes) except -1 nogil
    cdef void update_scores(self) noexcept nogil
    cdef void copy_coef(self, double *coef) noexcept nogil

    cdef void select_rows(self, const double *y, const double *weights) noexcept nogil
    cdef bint advance_to(self, double C) noexcept nogil
    cdef double converge(self, double tol, double max_passes) except -1 nogil
    cdef bint is_within(self, double tol) noexcept nogil
    cdef void certify(self) noexcept nogil
    cdef double best_intercept(self) noexcept nogil
    cdef double objective(self, double stretch) noexcept nogil
    cdef int poll(self, double work) except -1 nogil
