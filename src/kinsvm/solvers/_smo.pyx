"""The SVM dual from a Gram matrix K, for few rows:

    maximise  y·β − ½ β'Kβ    subject to  low ≤ β ≤ high,  Σβ = 0.

SMO moves the pair of rows that promises most (Fan, Chen & Lin's second-order rule). It is cheap
but crawls where K is nearly singular and C is large. So once it has spent what a factorisation
costs, an active-set method takes over, with exact Newton steps on the rows inside their box.

Without an intercept, one more row with x = 0, y = 0 and no bounds absorbs the constraint Σβ = 0.
"""

import numpy as np

from libc.string cimport memset

from kinsvm.solvers._cholesky cimport Cholesky
from kinsvm.solvers._dual cimport Dual
from kinsvm.solvers.kernels cimport FAR, INDEX_MASK, LANES

MAX_ROWS = INDEX_MASK - LANES

cdef double FINEST_PRECISION = 1e-15


cdef class GramDual(Dual):
    cdef const double[:, ::1] gram
    cdef double[::1] block              # K on the training rows, `stride` apart
    cdef double[::1] diagonal
    cdef double[::1] rise, fall         # 0 where β can move that way, else −FAR and FAR
    cdef int size, stride               # rows with the absorbing one; the same, padded
    cdef double typical                 # the mean of K's diagonal
    cdef double precision               # the violation of optimality at which a round ends
    cdef double steps
    cdef bint crawled                   # SMO did, at the previous C

    cdef Cholesky factor                # of K + shift·11' on the free rows
    cdef int[::1] free
    cdef double shift
    cdef double[::1] direction, ones, change

    def __init__(self, const double[:, ::1] gram, int most_rows, bint fit_intercept, bint portable):
        super().__init__(gram.shape[0], fit_intercept, portable)
        room = most_rows + LANES
        self.gram = gram
        self.block = np.empty(room * room)
        self.factor = Cholesky(room, portable)
        self.free = np.zeros(room, dtype=np.intc)
        vectors = np.zeros((6, room))
        self.diagonal, self.rise, self.fall, self.direction, self.ones, self.change = vectors

    cdef int begin_fold(self) except -1 nogil:
        cdef int i, j, n = self.n
        cdef const double *source
        cdef double *row
        self.size = n + (not self.fit_intercept)
        self.stride = (self.size + LANES - 1) // LANES * LANES
        self.typical = 0
        self.crawled = False
        for i in range(n):
            source, row = &self.gram[self.rows[i], 0], self.row(i)
            for j in range(n):
                row[j] = source[self.rows[j]]
            for j in range(n, self.stride):
                row[j] = 0
            self.diagonal[i] = row[i]
            self.typical += row[i] / n
        if self.typical == 0:
            self.typical = 1
        for i in range(n, self.stride):
            memset(self.row(i), 0, self.stride * sizeof(double))
            self.diagonal[i] = self.g[i] = self.beta[i] = self.low[i] = self.high[i] = 0
        if not self.fit_intercept:
            self.low[n], self.high[n] = -FAR, FAR
        return self.poll(n * n)

    cdef void begin_C(self, double growth) noexcept nogil:
        self.precision = 0

    cdef double improve(self, double tol, double max_passes) except -1 nogil:
        cdef int i
        cdef double allowed = max_passes * self.size
        if self.precision == 0:
            # At a small C all scores are small, and so must the tolerated violation be.
            self.precision = max(tol * min(1.0, self.C * self.typical), FINEST_PRECISION)
        elif self.precision > FINEST_PRECISION:
            self.precision /= 8
        else:
            return 0
        for i in range(self.stride):
            self.set_barriers(i)
        self.steps = 1
        while self.steps < allowed:
            if self.move_pairs(allowed) or self.move_free_rows(allowed):
                break
        return self.steps / self.size

    cdef void update_scores(self) noexcept nogil:
        cdef int i
        memset(&self.scores[0], 0, self.n_rows * sizeof(double))
        for i in range(self.n):
            if self.beta[i] != 0:
                self.kernels.axpy(&self.scores[0], self.beta[i], &self.gram[self.rows[i], 0],
                                  self.n_rows)

    cdef inline double *row(self, int i) noexcept nogil:
        return &self.block[<Py_ssize_t>i * self.stride]

    cdef inline bint is_free(self, int i) noexcept nogil:
        return self.low[i] < self.beta[i] < self.high[i]

    cdef inline void set_barriers(self, int i) noexcept nogil:
        self.rise[i] = 0 if self.beta[i] < self.high[i] else -FAR
        self.fall[i] = 0 if self.beta[i] > self.low[i] else FAR

    cdef inline void shift_beta(self, int i, double change) noexcept nogil:
        """Add to β_i, landing exactly on a bound that is within rounding of the sum."""
        cdef double value = self.beta[i] + change
        cdef double rounding = 1e-14 * abs(change) + 4e-16 * abs(value)
        if value >= self.high[i] - rounding:
            value = self.high[i]
        elif value <= self.low[i] + rounding:
            value = self.low[i]
        self.beta[i] = value
        self.set_barriers(i)

    # SMO

    cdef int move_pairs(self, double allowed) except -1 nogil:
        """Run SMO. True when β is optimal to `precision`, false when Newton steps are due."""
        cdef double *g = &self.g[0]
        cdef double bottom, curvature, step, flat = 1e-14 * self.typical
        cdef int j, taken = 0, review = 0 if self.crawled else self.size
        cdef int i = self.kernels.move(g, self.row(0), self.row(0), 0, &self.rise[0], self.stride)
        while self.steps < allowed:
            j = self.kernels.partner(g, &self.fall[0], &self.diagonal[0], self.row(i),
                                     g[i] + self.rise[i], self.diagonal[i], flat, self.stride,
                                     &bottom)
            if not g[i] + self.rise[i] - bottom > self.precision:
                return True
            if taken >= review:
                self.poll(3.0 * self.size * self.size)
                if taken >= self.factorisation_cost():
                    self.crawled = True
                    return False
                review = taken + self.size // 2 + 1
            curvature = max(self.diagonal[i] + self.diagonal[j] - 2 * self.row(i)[j], flat)
            step = min((g[i] - g[j]) / curvature,
                       self.high[i] - self.beta[i], self.beta[j] - self.low[j])
            self.shift_beta(i, step)
            self.shift_beta(j, -step)
            i = self.kernels.move(g, self.row(i), self.row(j), step, &self.rise[0], self.stride)
            taken += 1
            self.steps += 1
        return False

    cdef double factorisation_cost(self) noexcept nogil:
        """In SMO steps, with the few Newton steps that follow."""
        cdef int i
        cdef double n_free = 0
        for i in range(self.size):
            n_free += self.is_free(i)
        return 8 + 4 * n_free + n_free * n_free * (n_free + 100) / (12 * (self.size + 30))

    # The active-set method

    cdef int move_free_rows(self, double allowed) except -1 nogil:
        """Alternate Newton steps with freeing the worst bound row. True when β is optimal."""
        cdef int i, blocked, idle = 0
        self.factor.size = 0
        self.shift = self.typical
        for i in range(self.size):
            if self.is_free(i):
                self.release(i)
                self.poll(self.factor.size * self.factor.size)
        for _ in range(2 * self.size):
            if self.steps >= allowed or idle > 2:
                break
            self.steps += 1 + self.factor.size / 2.0
            self.poll(4.0 * self.factor.size * self.size)
            blocked = self.newton_step() if self.factor.size > 1 else -1
            if blocked >= 0:
                self.factor.remove(blocked)
                for i in range(blocked, self.factor.size):
                    self.free[i] = self.free[i + 1]
                continue
            i = self.worst_row()
            if i < 0:
                return True
            if self.is_released(i):  # rounding spoiled the step; another one refines it
                idle += 1
            else:
                self.release(i)
        return False

    cdef void release(self, int i) noexcept nogil:
        cdef int k
        for k in range(self.factor.size):
            self.change[k] = self.row(i)[self.free[k]] + self.shift
        self.free[self.factor.size] = i
        self.factor.append(&self.change[0], self.diagonal[i] + self.shift)

    cdef bint is_released(self, int i) noexcept nogil:
        cdef int k
        for k in range(self.factor.size):
            if self.free[k] == i:
                return True
        return False

    cdef int worst_row(self) noexcept nogil:
        """The row that violates optimality most, or −1 if none does by more than `precision`."""
        cdef int i, highest = 0, lowest = 0
        cdef double level, top = -FAR, bottom = FAR
        for i in range(self.size):
            if self.g[i] + self.rise[i] > top:
                top, highest = self.g[i] + self.rise[i], i
            if self.g[i] + self.fall[i] < bottom:
                bottom, lowest = self.g[i] + self.fall[i], i
        if not top - bottom > self.precision:
            return -1
        level = self.g[self.free[0]] if self.factor.size else bottom
        return highest if top - level > level - bottom else lowest

    cdef int newton_step(self) noexcept nogil:
        """Go toward the optimum of the free rows. Return the position of one that blocks, or −1."""
        cdef int k, i, blocked = -1, n_free = self.factor.size
        cdef double room, step, slope = 0, curvature = 0, level = self.g[self.free[0]]
        cdef double *direction = &self.direction[0]
        cdef double *change = &self.change[0]
        self.find_direction(level)
        memset(change, 0, self.stride * sizeof(double))
        for k in range(n_free):
            self.kernels.axpy(change, direction[k], self.row(self.free[k]), self.stride)
        for k in range(n_free):
            slope += direction[k] * (self.g[self.free[k]] - level)
            curvature += direction[k] * change[self.free[k]]
        if not slope > 0:
            return -1

        step = slope / curvature if curvature > 0 else FAR
        for k in range(n_free):
            i = self.free[k]
            room = (self.high[i] if direction[k] > 0 else self.low[i]) - self.beta[i]
            if abs(room) < step * abs(direction[k]):
                step, blocked = room / direction[k], k
        for k in range(n_free):
            self.shift_beta(self.free[k], step * direction[k])
        self.kernels.axpy(&self.g[0], -step, change, self.stride)
        return blocked

    cdef void find_direction(self, double level) noexcept nogil:
        """Solve  K d + b·1 = g,  Σd = 0  on the free rows, where K and K + shift·11' agree."""
        cdef int k, n_free = self.factor.size
        cdef double b, mean = 0
        cdef double *direction = &self.direction[0]
        cdef double *ones = &self.ones[0]
        for k in range(n_free):
            direction[k], ones[k] = self.g[self.free[k]] - level, 1
        self.factor.solve_lower(direction)
        self.factor.solve_lower(ones)
        b = self.kernels.dot(direction, ones, n_free) / self.kernels.dot(ones, ones, n_free)
        self.kernels.axpy(direction, -b, ones, n_free)
        self.factor.solve_upper(direction)
        for k in range(n_free):
            mean += direction[k] / n_free
        for k in range(n_free):
            direction[k] -= mean


cdef class MixedGramDual(GramDual):
    """K is a mix of Gram matrices. The folds come in runs of `n_folds`, one run for each mix."""

    cdef const double[:, :, ::1] terms
    cdef const double[:, ::1] mixes
    cdef double[:, ::1] mixed
    cdef Py_ssize_t n_folds

    def __init__(self, terms, mixes, n_folds, most_rows, fit_intercept, portable):
        self.terms, self.mixes, self.n_folds = terms, mixes, n_folds
        self.mixed = np.empty(terms.shape[1:])
        super().__init__(self.mixed, most_rows, fit_intercept, portable)

    cdef int begin_fold(self) except -1 nogil:
        cdef int row, term
        cdef const double *shares = &self.mixes[self.fold // self.n_folds, 0]
        for row in range(0 if self.fold % self.n_folds else self.n_rows):
            memset(&self.mixed[row, 0], 0, self.n_rows * sizeof(double))
            for term in range(self.terms.shape[0]):
                if shares[term]:
                    self.kernels.axpy(&self.mixed[row, 0], shares[term], &self.terms[term, row, 0],
                                      self.n_rows)
        return GramDual.begin_fold(self)
