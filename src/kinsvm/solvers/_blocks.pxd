"""Symmetric 2 × 2 matrices [[s, u], [u, t]], the cones of the joint problem."""

from libc.math cimport INFINITY, fmax, sqrt


cdef struct Block:
    double s, u, t


cdef inline Block plus(Block a, double factor, Block b) noexcept nogil:
    return Block(a.s + factor * b.s, a.u + factor * b.u, a.t + factor * b.t)


cdef inline double determinant(Block a) noexcept nogil:
    return a.s * a.t - a.u * a.u


cdef inline Block inverse(Block a) noexcept nogil:
    cdef double scale = 1 / determinant(a)
    return Block(scale * a.t, -scale * a.u, scale * a.s)


cdef inline double trace_product(Block a, Block b) noexcept nogil:
    return a.s * b.s + 2 * a.u * b.u + a.t * b.t


cdef inline Block product(Block a, Block b, Block c) noexcept nogil:
    """The symmetric part of a·b·c."""
    cdef double m11 = a.s * b.s + a.u * b.u, m12 = a.s * b.u + a.u * b.t
    cdef double m21 = a.u * b.s + a.t * b.u, m22 = a.u * b.u + a.t * b.t
    return Block(
        m11 * c.s + m12 * c.u,
        (m11 * c.u + m12 * c.t + m21 * c.s + m22 * c.u) / 2,
        m21 * c.u + m22 * c.t,
    )


cdef inline double longest_step(Block a, Block step) noexcept nogil:
    """The largest τ for which a + τ·step is semidefinite: −1 / the least eigenvalue of a⁻¹step."""
    cdef double mean = trace_product(inverse(a), step) / 2
    cdef double least = mean - sqrt(fmax(0, mean * mean - determinant(step) / determinant(a)))
    return -1 / least if least < 0 else INFINITY
