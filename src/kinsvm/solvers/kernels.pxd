cdef extern from "kernels.h" nogil:
    const int LANES
    const int INDEX_MASK
    const double FAR

    ctypedef struct Kernels:
        int (*move)(double *g, const double *a, const double *b, double step,
                    const double *barrier, int n) noexcept nogil
        int (*partner)(const double *g, const double *barrier, const double *diagonal,
                       const double *row, double top, double own, double flat, int n,
                       double *bottom) noexcept nogil
        void (*axpy)(double *y, double a, const double *x, int n) noexcept nogil
        double (*dot)(const double *x, const double *y, int n) noexcept nogil
        void (*rotate)(double *x, double *y, double cosine, double sine, int n) noexcept nogil

    const Kernels *choose_kernels(bint portable)
    void prefetch(const void *address)
