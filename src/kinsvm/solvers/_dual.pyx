"""The SVM dual along a path of C, for many folds in one call without the GIL.

With β = α∘y and w = Σ β_i x_i, the dual of  ½‖w‖² + C Σ weight_i·hinge(y_i (w·x_i + b))  is

    maximise  y·β − ½‖w‖²    subject to  low ≤ β ≤ high,  and  Σβ = 0 if there is an intercept,

where [low_i, high_i] runs from 0 to y_i·C·weight_i. Its gradient is g_i = y_i − w·x_i, and β is
optimal when  g_i ≤ b  wherever β_i can rise and  g_i ≥ b  wherever it can fall.

This class owns the path, the warm starts and the certificate; a subclass moves β.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals

from kinsvm.solvers.kernels cimport FAR, LANES, choose_kernels

cdef double WORK_BETWEEN_POLLS = 5e7  # multiplications: some hundredths of a second


cdef class Dual:
    def __init__(self, int n_rows, bint fit_intercept, bint portable):
        self.kernels = choose_kernels(portable)
        self.fit_intercept = fit_intercept
        self.n_rows = n_rows
        self.rows = np.zeros(n_rows, dtype=np.intc)
        vectors = np.zeros((7, n_rows + LANES))
        self.y, self.weight, self.low, self.high, self.beta, self.g, self.scores = vectors

    def solve(self, const double[::1] y, const double[:, ::1] fold_weights, const double[::1] Cs,
              double tol, double max_passes, Py_ssize_t n_coef=0, bint give_up=False):
        """Solve for each fold and each of the ascending Cs; return `Solution`'s arrays by name.

        With `give_up`, a C that runs out of passes is not tried again, and nor is a larger one.
        """
        cdef Py_ssize_t fold, k, i, n_folds = fold_weights.shape[0], n_Cs = Cs.shape[0]
        cdef Py_ssize_t too_hard = n_Cs
        cdef double passes
        cdef bint unchanged
        by_row = np.zeros((2, n_folds, n_Cs, self.n_rows))
        by_fit = np.zeros((4, n_folds, n_Cs))
        coefs = np.zeros((n_folds, n_Cs, n_coef))
        cdef double[:, :, ::1] dual_coef = by_row[0], scores = by_row[1], coef = coefs
        cdef double[:, :, ::1] totals = by_fit

        with nogil:
            for fold in range(n_folds):
                self.fold = fold
                self.select_rows(&y[0], &fold_weights[fold, 0])
                self.begin_fold()
                for k in range(n_Cs):
                    unchanged, passes = self.advance_to(Cs[k]), 0
                    if k < too_hard and not (unchanged and self.is_within(tol)):
                        passes = self.converge(tol, max_passes)
                        if give_up and not self.is_within(tol):
                            too_hard = k
                    for i in range(self.n):
                        dual_coef[fold, k, self.rows[i]] = self.stretch * self.beta[i]
                    for i in range(self.n_rows):
                        scores[fold, k, i] = self.stretch * (self.scores[i] + self.intercept)
                    if n_coef:
                        self.copy_coef(&coef[fold, k, 0])
                    totals[0, fold, k] = self.stretch * self.intercept
                    totals[1, fold, k] = self.primal
                    totals[2, fold, k] = self.dual
                    totals[3, fold, k] = passes

        names = ("dual_coef", "scores", "intercept", "primal", "dual", "iterations", "coef")
        return dict(zip(names, (*by_row, *by_fit, coefs)))

    cdef void select_rows(self, const double *y, const double *weights) noexcept nogil:
        """Start from β = 0 on the rows that have weight."""
        cdef int row, n = 0
        for row in range(self.n_rows):
            self.scores[row] = 0
            if weights[row] > 0:
                self.rows[n] = row
                self.y[n] = self.g[n] = y[row]
                self.weight[n] = weights[row]
                self.beta[n] = 0
                n += 1
        self.n = n
        self.C = self.norm2 = self.intercept = 0

    cdef bint advance_to(self, double C) noexcept nogil:
        """Widen the box to this C and start from a multiple of β. True if β needs no change."""
        cdef int i, n_bound = 0, n_free = 0
        cdef double cost, limit, growth = 1
        cdef bint first = self.C == 0
        for i in range(self.n):
            if self.beta[i] != 0:
                if self.beta[i] == self.low[i] or self.beta[i] == self.high[i]:
                    n_bound += 1
                else:
                    n_free += 1
        if n_bound:
            growth = C / self.C
            # Scaling the whole of β keeps the bound rows bound. Where few are, that is not worth
            # the overshoot, and the dual's own maximum along β is the better start.
            if n_bound < n_free and self.norm2 > 0:
                growth = max(1.0, min(growth, self.dual / self.norm2 + 0.5))

        for i in range(self.n):
            cost = C * self.weight[i]
            limit = self.y[i] * self.beta[i] * growth
            self.beta[i] = self.y[i] * (cost if limit > cost * (1 - 1e-14) else limit)
            self.low[i], self.high[i] = (0.0, cost) if self.y[i] > 0 else (-cost, 0.0)
        for i in range(self.n_rows):
            self.scores[i] *= growth
        self.C = C
        self.begin_C(growth)
        self.certify()
        return not (first or n_bound)

    cdef double converge(self, double tol, double max_passes) except -1 nogil:
        """Improve β until the relative gap is at most tol; return the passes over the rows."""
        cdef double spent, passes = 0
        while passes < max_passes:
            spent = self.improve(tol, max_passes - passes)
            passes += spent
            self.update_scores()
            self.certify()
            if spent == 0 or self.is_within(tol):
                break
        return passes

    cdef bint is_within(self, double tol) noexcept nogil:
        return not self.primal - self.dual > tol * self.primal

    cdef void certify(self) noexcept nogil:
        """From the scores: the gradient, the intercept and both objectives.

        At a large C, margins just short of 1 cost far more than lengthening (w, b) until they
        reach it. So the model is `stretch`·(w, b), when that has the lower objective.
        """
        cdef int i
        cdef double score, margin, stretched, shortest = 1, total = 0
        self.norm2 = 0
        for i in range(self.n):
            score = self.scores[self.rows[i]]
            self.g[i] = self.y[i] - score
            self.norm2 += self.beta[i] * score
            total += self.y[i] * self.beta[i]
        self.dual = total - self.norm2 / 2
        self.intercept = self.best_intercept() if self.fit_intercept else 0

        for i in range(self.n):
            margin = 1 + self.y[i] * (self.intercept - self.g[i])
            if self.y[i] * self.beta[i] < self.high[i] - self.low[i]:
                shortest = min(shortest, margin)
        self.stretch, self.primal = 1, self.objective(1)
        if 0.5 < shortest < 1:
            stretched = self.objective(1 / shortest)
            if stretched < self.primal:
                self.stretch, self.primal = 1 / shortest, stretched

    cdef double best_intercept(self) noexcept nogil:
        """The middle of the optimal interval or, short of the optimum, the b of least loss."""
        cdef int i, _
        cdef double slope, b, top = -FAR, bottom = FAR
        cdef const double *g = &self.g[0]
        cdef const double *low = &self.low[0]
        cdef const double *high = &self.high[0]
        for i in range(self.n):
            top = max(top, g[i] if self.beta[i] < high[i] else -FAR)
            bottom = min(bottom, g[i] if self.beta[i] > low[i] else FAR)
        if top == -FAR or bottom == FAR:  # the rows are all of one class
            return self.y[0]
        for _ in range(16):
            if top - bottom < 1e-7:
                break
            b = (top + bottom) / 2
            slope = 0
            for i in range(self.n):
                slope += (g[i] > b) * high[i] + (g[i] < b) * low[i]
            if slope == 0:
                break
            top, bottom = (top, b) if slope > 0 else (b, bottom)
        return (top + bottom) / 2

    cdef double objective(self, double stretch) noexcept nogil:
        cdef int i
        cdef double margin, loss = 0
        for i in range(self.n):
            margin = stretch * (1 + self.y[i] * (self.intercept - self.g[i]))
            loss += self.weight[i] * max(1 - margin, 0.0)
        return stretch * stretch * self.norm2 / 2 + self.C * loss

    cdef int poll(self, double work) except -1 nogil:
        """Let Ctrl-C through, now and then."""
        self.unpolled_work += work
        if self.unpolled_work > WORK_BETWEEN_POLLS:
            self.unpolled_work = 0
            with gil:
                PyErr_CheckSignals()
        return 0

    cdef int begin_fold(self) except -1 nogil:
        """Prepare for the rows just selected."""
        return 0

    cdef void begin_C(self, double growth) noexcept nogil:
        """Prepare for a new C; β has been multiplied by `growth`."""

    cdef double improve(self, double tol, double max_passes) except -1 nogil:
        """Move β toward the optimum and leave it feasible. Return the passes spent, 0 if stuck."""
        return 0

    cdef void update_scores(self) noexcept nogil:
        """Compute `scores` from β."""

    cdef void copy_coef(self, double *coef) noexcept nogil:
        """Write stretch·w, if the method keeps w."""
