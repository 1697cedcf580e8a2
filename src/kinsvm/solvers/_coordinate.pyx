"""The SVM dual from the rows themselves, for many rows, in memory linear in the non-zeros:

    maximise  y·β − ½‖w‖² − b·Σβ − ½ρ (Σβ)²    subject to  low ≤ β ≤ high,  w = Σ β_i x_i.

One β_i at a time is set to its optimum, in random order, skipping rows that sit firmly on a bound
(Hsieh et al.'s dual coordinate descent with shrinking). The last two terms are an augmented
Lagrangian for Σβ = 0, whose multiplier b is the unpenalised intercept; ρ = 0 leaves it out.

Single steps crawl where rows nearly cancel, as near-duplicates with opposite labels do at a large
C. When progress is slow, the rows that moved most are solved together on their Gram matrix. That
block and the other rows then zigzag, which a line search along their joint movement cuts short.
"""

import numpy as np
from scipy import sparse

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from kinsvm.solvers._dual cimport Dual
from kinsvm.solvers.kernels cimport FAR, prefetch

from kinsvm.solvers._smo import GramDual

cdef double RELAXATION = 1.3  # stepping past each optimum saves sweeps, as it does in SOR
cdef double LONGEST_STEP = 20  # the line search ignores the box, and a flat direction has no end
cdef int SWEEPS_BETWEEN_CHECKS = 8  # shrinking can be wrong, and only a check finds out


cdef class RowDual(Dual):
    cdef const double[::1] values
    cdef const int[::1] columns         # None for dense rows
    cdef const int64_t[::1] starts
    cdef bint dense
    cdef int width
    cdef double[::1] w
    cdef double[::1] row_norms2         # of the rows of the data
    cdef int[::1] active
    cdef int n_active
    cdef double rho, imbalance          # imbalance = Σβ
    cdef double residual                # the sum of the violations of optimality
    cdef int n_violations
    cdef uint64_t random_state

    cdef Dual block                     # the problem on the rows that moved most
    cdef double[:, ::1] block_gram
    cdef double[::1] moved
    cdef double[::1] scattered          # room for a sum of rows; zero between uses
    cdef double[::1] anchor             # β before the last line search
    cdef bint anchored

    def __init__(self, X, bint fit_intercept, bint portable):
        super().__init__(X.shape[0], fit_intercept, portable)
        self.width = X.shape[1]
        self.dense = not sparse.issparse(X)
        if self.dense:
            self.values = np.ravel(X)
            self.starts = self.width * np.arange(self.n_rows + 1, dtype=np.int64)
        else:
            self.values = np.ascontiguousarray(X.data)
            self.columns = np.ascontiguousarray(X.indices, dtype=np.intc)
            self.starts = np.ascontiguousarray(X.indptr, dtype=np.int64)
        self.w = np.zeros(self.width)
        self.active = np.zeros(self.n_rows, dtype=np.intc)
        self.row_norms2 = np.zeros(self.n_rows)
        # Its Gram matrix costs as much as a few sweeps.
        block_size = min(self.n_rows, int(1.5 * sqrt(self.n_rows)), 512)
        self.block_gram = np.zeros((block_size, block_size))
        self.block = GramDual(self.block_gram, block_size, fit_intercept, portable)
        self.moved = np.zeros(self.n_rows)
        self.scattered = np.zeros(self.width)
        self.anchor = np.zeros(self.n_rows)
        cdef int row
        cdef const double *x
        with nogil:
            for row in range(self.n_rows):
                x = &self.values[self.starts[row]]
                self.row_norms2[row] = self.kernels.dot(x, x, self.length(row))

    cdef int begin_fold(self) except -1 nogil:
        memset(&self.w[0], 0, self.width * sizeof(double))
        self.random_state = 0x9E3779B97F4A7C15ULL
        self.imbalance = 0
        return 0

    cdef void begin_C(self, double growth) noexcept nogil:
        cdef int i
        cdef double typical = 0, total_cost = 0
        self.anchored = False
        for i in range(self.width):
            self.w[i] *= growth
        for i in range(self.n):
            typical += self.row_norms2[self.rows[i]] / self.n
            total_cost += self.high[i] - self.low[i]
        # A small ρ disturbs the steps least, but it must be able to carry b across the margin.
        self.rho = max(0.05 * typical, 10 / total_cost) if self.fit_intercept else 0

    cdef double improve(self, double tol, double max_passes) except -1 nogil:
        cdef double passes = 0.5  # the check that follows
        self.choose_active_rows()
        if self.residual == 0:
            return 0
        # The gap falls about as the residual does, which tells when a check is worth its pass.
        cdef double wanted = tol * self.primal / max(self.primal - self.dual, 1e-300)
        cdef double before = self.residual, target = before * min(max(wanted, 1e-3), 0.5)
        memset(&self.moved[0], 0, self.n * sizeof(double))
        for _ in range(SWEEPS_BETWEEN_CHECKS):
            passes += <double>self.n_active / self.n
            self.sweep()
            if self.residual <= target or passes > max_passes:
                break
        if self.fit_intercept:
            self.rebalance()
        if self.residual > max(target, 0.03 * before) and passes < max_passes:
            passes += self.extrapolate()
            passes += self.solve_block(tol)
        return passes

    cdef double extrapolate(self) noexcept nogil:
        """Carry the rows inside their box further from the anchor. Return the passes it cost."""
        cdef int i, count = 0
        if not self.anchored:
            for i in range(self.n):
                self.anchor[i] = self.beta[i]
            self.anchored = True
            return 0
        cdef double *w = &self.w[0]
        cdef double *direction = &self.scattered[0]
        cdef double change, slope = 0, before = self.dual_from_w()
        for i in range(self.n):
            change = self.beta[i] - self.anchor[i]
            if change != 0 and self.low[i] < self.beta[i] < self.high[i]:
                # From the rows, as a difference of two w would magnify their rounding.
                self.add_row(self.rows[i], change, direction)
                slope += (self.y[i] - self.intercept) * change
                count += 1
            else:
                self.anchor[i] = self.beta[i]
        slope -= self.kernels.dot(w, direction, self.width)
        cdef double curvature = self.kernels.dot(direction, direction, self.width)
        cdef double step = min(max(slope, 0.0) / curvature, LONGEST_STEP) if curvature > 0 else 0
        self.kernels.axpy(w, step, direction, self.width)
        memset(direction, 0, self.width * sizeof(double))
        for i in range(self.n):
            change = step * (self.beta[i] - self.anchor[i])
            self.anchor[i] = self.beta[i]
            self.beta[i] += change
            self.imbalance += change
            self.set_beta(i, self.beta[i])  # back into the box
        if self.fit_intercept:
            self.rebalance()
        if self.dual_from_w() < before:  # the box cut the step to a worse one
            for i in range(self.n):
                self.set_beta(i, self.anchor[i])
        return 0.5 * count / self.n

    cdef double dual_from_w(self) noexcept nogil:
        cdef double norm2 = self.kernels.dot(&self.w[0], &self.w[0], self.width)
        return self.kernels.dot(&self.y[0], &self.beta[0], self.n) - norm2 / 2

    cdef double solve_block(self, double tol) except -1 nogil:
        """Optimise the rows that moved most, with the others fixed. Return the passes it cost."""
        cdef int a, b, i, row, size = self.choose_block()
        for a in range(size):
            i = self.active[a]
            row = self.rows[i]
            self.block.rows[a] = a
            self.block.beta[a] = self.beta[i]
            self.block.g[a] = self.y[i] - self.times(row, &self.w[0])
            self.block.low[a], self.block.high[a] = self.low[i], self.high[i]
            self.add_row(row, 1, &self.scattered[0])
            for b in range(a + 1):
                self.block_gram[a, b] = self.times(self.rows[self.active[b]], &self.scattered[0])
                self.block_gram[b, a] = self.block_gram[a, b]
            self.add_row(row, -1, &self.scattered[0])
            self.poll(<double>a * self.length(row))
        if size < 2:
            return 0
        self.block.n, self.block.C = size, self.C
        self.block.begin_fold()
        self.block.begin_C(1)
        self.block.improve(tol / 10, 100)
        for a in range(size):
            self.set_beta(self.active[a], self.block.beta[a])
        return size * size / 4.0 / self.n

    cdef int choose_block(self) noexcept nogil:
        """Put at the front of `active` as many of the rows that moved most as the block holds."""
        cdef int i, count, room = self.block_gram.shape[0]
        cdef double middle, least = 1e-12 * self.C, most = 0
        for i in range(self.n):
            most = max(most, abs(self.moved[i]))
        for _ in range(12):
            middle, count = sqrt(least * most), 0
            for i in range(self.n):
                count += abs(self.moved[i]) > middle
            least, most = (middle, most) if count > room else (least, middle)
        count = 0
        for i in range(self.n):
            if abs(self.moved[i]) > least and count < room:
                self.active[count] = i
                count += 1
        return count

    cdef void choose_active_rows(self) noexcept nogil:
        cdef int i
        cdef double violation
        self.residual = self.n_violations = 0
        for i in range(self.n):
            violation = max(self.violation(i, self.g[i] - self.intercept), 0.0)
            self.residual += violation
            self.n_violations += violation > 0
        cdef double firm = self.firm()
        self.n_active = 0
        for i in range(self.n):
            if self.violation(i, self.g[i] - self.intercept) >= firm:
                self.active[self.n_active] = i
                self.n_active += 1

    cdef inline double firm(self) noexcept nogil:
        """The violation below which a row is skipped: from the mean, as one row sets the worst."""
        return -2 * self.residual / max(self.n_violations, 1)

    cdef inline double violation(self, int i, double slope) noexcept nogil:
        """How much β_i wants to move; negative by as much as it presses on its bound."""
        if self.beta[i] == self.low[i]:
            return slope
        if self.beta[i] == self.high[i]:
            return -slope
        return abs(slope)

    cdef int sweep(self) except -1 nogil:
        """Visit each active row once, and drop those that press hard on their bound."""
        cdef int k, i, row, kept = 0
        cdef double slope, violation, curvature, best, firm = self.firm()
        self.shuffle()
        self.residual = self.n_violations = 0
        for k in range(self.n_active):
            if k + 8 < self.n_active:
                self.fetch_ahead(&self.active[k])
            i = self.active[k]
            row = self.rows[i]
            slope = self.y[i] - self.times(row, &self.w[0]) - self.intercept - self.rho * self.imbalance
            violation = self.violation(i, slope)
            if violation >= firm:
                self.active[kept] = i
                kept += 1
            if violation > 0:
                self.residual += violation
                self.n_violations += 1
                curvature = self.row_norms2[row] + self.rho
                best = self.beta[i] + (RELAXATION * slope / curvature if curvature > 0 else slope * FAR)
                self.set_beta(i, best)
            if k % 256 == 0:
                self.poll(1024.0 * (self.length(row) + 16))
        self.n_active = kept
        self.intercept += self.rho * self.imbalance
        return 0

    cdef void rebalance(self) noexcept nogil:
        """Make Σβ = 0, as the dual bound needs. Rows inside their box give it at least cost."""
        cdef int i, any_row
        for any_row in range(2):
            for i in range(self.n):
                if abs(self.imbalance) <= 1e-16 * abs(self.beta[i]):
                    return
                if self.beta[i] != 0 and (any_row or self.low[i] < self.beta[i] < self.high[i]):
                    self.set_beta(i, self.beta[i] - self.imbalance)

    cdef void update_scores(self) noexcept nogil:
        cdef int row
        for row in range(self.n_rows):
            self.scores[row] = self.times(row, &self.w[0])

    cdef void copy_coef(self, double *coef) noexcept nogil:
        self.kernels.axpy(coef, self.stretch, &self.w[0], self.width)

    cdef inline void set_beta(self, int i, double value) noexcept nogil:
        """Set β_i as near to the value as its box allows, and keep w and Σβ current."""
        value = min(max(value, self.low[i]), self.high[i])
        if value != self.beta[i]:
            self.add_row(self.rows[i], value - self.beta[i], &self.w[0])
            self.moved[i] += value - self.beta[i]
            self.imbalance += value - self.beta[i]
            self.beta[i] = value

    cdef void shuffle(self) noexcept nogil:
        cdef int k, other
        for k in range(self.n_active - 1, 0, -1):
            self.random_state = self.random_state * 6364136223846793005ULL + 1442695040888963407ULL
            other = ((self.random_state >> 32) * (k + 1)) >> 32
            self.active[k], self.active[other] = self.active[other], self.active[k]

    # Rows, dense or sparse

    cdef inline int length(self, int row) noexcept nogil:
        return self.starts[row + 1] - self.starts[row]

    cdef inline void fetch_ahead(self, const int *turns) noexcept nogil:
        """Ask for what the next turns will read: the order is random, so no hardware does.

        Each address comes from a value that an earlier call asked for.
        """
        cdef int i = turns[8], row = self.rows[turns[5]]
        prefetch(&self.rows[i])
        prefetch(&self.y[i])
        prefetch(&self.beta[i])
        prefetch(&self.low[i])
        prefetch(&self.high[i])
        prefetch(&self.moved[i])
        prefetch(&self.starts[row])
        prefetch(&self.row_norms2[row])
        row = self.rows[turns[2]]
        cdef int64_t k = self.starts[row], stop = min(self.starts[row + 1], k + 192)
        while k < stop and not self.dense:
            prefetch(&self.columns[k])
            prefetch(&self.values[k])
            prefetch(&self.values[k] + 8)
            k += 16

    cdef inline double times(self, int row, const double *w) noexcept nogil:
        cdef int k = 0, length = self.length(row)
        cdef const double *x = &self.values[self.starts[row]]
        if self.dense:
            return self.kernels.dot(x, w, length)
        cdef const int *at = &self.columns[self.starts[row]]
        cdef double a = 0, b = 0, c = 0, d = 0  # four sums, so that additions overlap
        while k + 4 <= length:
            a += x[k] * w[at[k]]
            b += x[k + 1] * w[at[k + 1]]
            c += x[k + 2] * w[at[k + 2]]
            d += x[k + 3] * w[at[k + 3]]
            k += 4
        while k < length:
            a += x[k] * w[at[k]]
            k += 1
        return (a + b) + (c + d)

    cdef inline void add_row(self, int row, double factor, double *w) noexcept nogil:
        cdef int k, length = self.length(row)
        cdef const double *x = &self.values[self.starts[row]]
        if self.dense:
            self.kernels.axpy(w, factor, x, length)
            return
        cdef const int *at = &self.columns[self.starts[row]]
        for k in range(length):
            w[at[k]] += factor * x[k]
