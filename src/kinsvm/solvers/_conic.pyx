"""A primal-dual interior-point method for the joint problem on a working set of k features.

    minimise    Σ weight_i ξ_i + Σ cost_j s_j           over u, b, s, t, ξ
    subject to  A_i·(u, b) + ξ_i − 1 ≥ 0     [α]        A_i = y_i (x_i, 1)
                ξ_i ≥ 0
                1 − Q_i·s ≥ 0                [β]        Q_ij = x_ij², and any further rows
                cap_j − s_j ≥ 0
                H − Σ t_j ≥ 0                [λ]
                P_j = [[s_j, u_j], [u_j, t_j]] ⪰ 0  [D_j]    that is, t_j ≥ u_j² / s_j

It takes Mehrotra's predictor-corrector steps, in the HKM direction on the 2 × 2 blocks. ξ and t are
eliminated from Newton's equations, so a step costs one Cholesky factorisation of order 2k + 1,
however many rows there are. The primal point is feasible throughout.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, fmax, fmin
from scipy.linalg.cython_lapack cimport dpotrf, dpotrs, spotrf

from kinsvm.solvers._blocks cimport Block, inverse, longest_step, plus, product, trace_product
from kinsvm.solvers._products cimport Rows

cdef double TO_BOUNDARY = 0.98
cdef double RIDGE = 1e-14  # relative to the diagonal; raised if a factorisation fails
cdef int ROUGH_FROM = 100  # features, above which the factorisation is most of a step
cdef double ROUGH_UNTIL = 3e-3  # relative gap
cdef Block ZERO = Block(0, 0, 0)
BLOCK = np.dtype([("s", float), ("u", float), ("t", float)])


cdef class InteriorPoint:
    """The iterate. `run` may be called again with a smaller tolerance, and carries on."""

    cdef Rows A, Q
    cdef int n, k, order
    # The linear constraints share each array, in the docstring's order; these are their offsets.
    cdef int XI, RADIUS, CAP, BUDGET
    cdef const double[::1] weights, costs
    cdef double[::1] slack, dual, slack_step, dual_step, target, ratio, per_row
    cdef Block[::1] P, D, P_step, D_step, P_inverse, block_target
    cdef double[::1] step, coupling  # over (u, b, s)
    cdef double[::1] t_curvature
    cdef double[:, ::1] system
    cdef float[:, ::1] rough
    cdef double intercept, budget_curvature, dual_residual
    cdef readonly int steps

    def __init__(self, A, Q, weights, costs, slack, dual, P, D, intercept):
        self.A, self.Q, self.weights, self.costs = Rows(A), Rows(Q), weights, costs
        n, k = self.n, self.k = len(weights), len(costs)
        self.order = 2 * k + 1
        self.XI, self.RADIUS, self.CAP, self.BUDGET = n, 2 * n, len(slack) - k - 1, len(slack) - 1
        self.slack_step, self.dual_step, self.target, self.ratio = np.zeros((4, len(slack)))
        self.P_step, self.D_step, self.P_inverse, self.block_target = np.zeros((4, k), BLOCK)
        self.step, self.coupling = np.zeros((2, self.order))
        self.per_row, self.t_curvature = np.empty(n), np.empty(k)
        self.system = np.empty((self.order, self.order))
        self.rough = np.empty((self.order * (k >= ROUGH_FROM), self.order), np.float32)
        self.slack, self.dual, self.intercept = slack, dual, intercept
        self.P, self.D = P.view(BLOCK).ravel(), D.view(BLOCK).ravel()
        self.dual_residual = 1.0

    def point(self):
        """u, s, b, α, β and λ."""
        P, dual = np.asarray(self.P), np.array(self.dual)
        alpha, beta = dual[: self.n], dual[self.RADIUS : self.CAP]
        # Each block holds a copy of λ. They agree in the limit, but not in ratio where λ → 0.
        lam = max(self.dual[self.BUDGET], np.asarray(self.D)["t"].max())
        return P["u"].copy(), P["s"].copy(), self.intercept, alpha, beta, lam

    def run(self, double tol, int max_steps):
        """Step until the relative gap is `tol`, or rounding allows no more."""
        cdef bint moving = True
        while moving and self.steps < max_steps and self.remaining() > tol:
            with nogil:
                moving = self.advance()
            self.steps += 1
            PyErr_CheckSignals()

    cdef double remaining(self) noexcept nogil:
        """How far the point is from optimal: relative complementarity, or dual infeasibility."""
        cdef double objective = 0
        cdef int i
        for i in range(self.n):
            objective += self.weights[i] * self.slack[self.XI + i]
        for i in range(self.k):
            objective += self.costs[i] * self.P[i].s
        return fmax(self.dual_residual, self.gap_after(0, 0) / fmax(objective, 1e-4))

    cdef bint advance(self) noexcept nogil:
        cdef double gap = self.gap_after(0, 0), primal, dual, progress
        if not self.factorise():
            return False
        self.aim(0, False)
        primal, dual = self.find_direction()
        progress = self.gap_after(fmin(primal, 1), fmin(dual, 1)) / gap
        self.aim(progress * progress * gap / (self.BUDGET + 1 + 2 * self.k), True)
        primal, dual = self.find_direction()
        primal, dual = fmin(1, TO_BOUNDARY * primal), fmin(1, TO_BOUNDARY * dual)
        if not (primal + dual > 1e-6 and self.gap_after(primal, dual) < INFINITY):
            return False
        self.move(primal, dual)
        return True

    cdef double gap_after(self, double primal, double dual) noexcept nogil:
        """Σ slack × multiplier after primal and dual steps of these lengths."""
        cdef double total = 0
        cdef int i
        for i in range(self.BUDGET + 1):
            total += (self.slack[i] + primal * self.slack_step[i]) * (
                self.dual[i] + dual * self.dual_step[i]
            )
        for i in range(self.k):
            total += trace_product(
                plus(self.P[i], primal, self.P_step[i]), plus(self.D[i], dual, self.D_step[i])
            )
        return total

    cdef bint factorise(self) noexcept nogil:
        cdef double ridge = RIDGE
        cdef int i, failed
        for i in range(self.BUDGET + 1):
            self.ratio[i] = self.dual[i] / self.slack[i]
        self.assemble()
        if self.rough.shape[0] and self.remaining() > ROUGH_UNTIL and self.factorise_roughly():
            return True
        while ridge < 1e-7:
            for i in range(self.order):
                self.system[i, i] *= 1 + ridge
            # LAPACK reads by columns, so its upper triangle is our lower one.
            dpotrf("U", &self.order, &self.system[0, 0], &self.order, &failed)
            if not failed:
                return True
            ridge *= 100
            self.assemble()
        return False

    cdef bint factorise_roughly(self) noexcept nogil:
        """In single precision, at twice the speed. The next step corrects what this one misses."""
        cdef int i, j, failed
        for i in range(self.order):
            for j in range(i + 1):
                self.rough[i, j] = <float>self.system[i, j]
        spotrf("U", &self.order, &self.rough[0, 0], &self.order, &failed)
        if not failed:
            for i in range(self.order):
                for j in range(i + 1):
                    self.system[i, j] = self.rough[i, j]
        return not failed

    cdef void assemble(self) noexcept nogil:
        """The lower triangle of Newton's matrix over (u, b, s), once ξ and t are eliminated."""
        cdef int i, j, s
        cdef double tu, ts, tt, factor
        cdef Block R, D
        self.budget_curvature = 1 / self.ratio[self.BUDGET]
        for j in range(self.k):
            R = self.P_inverse[j] = inverse(self.P[j])
            D = self.D[j]
            tt = self.t_curvature[j] = R.t * D.t
            self.coupling[j] = (R.t * D.u + R.u * D.t) / tt
            self.coupling[self.k + 1 + j] = R.u * D.u / tt
            self.budget_curvature += 1 / tt
        for i in range(self.order):
            factor = self.coupling[i] / self.budget_curvature
            for j in range(i + 1):
                self.system[i, j] = factor * self.coupling[j]
        for j in range(self.k):
            R, D, s = self.P_inverse[j], self.D[j], self.k + 1 + j
            tu, ts, tt = self.coupling[j], self.coupling[s], self.t_curvature[j]
            self.system[j, j] += R.s * D.t + R.t * D.s + 2 * R.u * D.u - tu * tu * tt
            self.system[s, j] += R.s * D.u + R.u * D.s - tu * ts * tt
            self.system[s, s] += R.s * D.s - ts * ts * tt + self.ratio[self.CAP + j]
        for i in range(self.n):
            self.per_row[i] = 1 / (1 / self.ratio[i] + 1 / self.ratio[self.XI + i])
        s = self.k + 1
        self.A.add_gram(&self.per_row[0], &self.system[0, 0], self.order)
        self.Q.add_gram(&self.ratio[self.RADIUS], &self.system[s, s], self.order)

    cdef void aim(self, double mu, bint correct) noexcept nogil:
        """Ask for slack × multiplier = mu, less the last direction's second-order term."""
        cdef int i
        cdef Block second
        for i in range(self.BUDGET + 1):
            self.target[i] = (mu - correct * self.slack_step[i] * self.dual_step[i]) / self.slack[i]
        for i in range(self.k):
            second = product(self.P_inverse[i], self.P_step[i], self.D_step[i])
            self.block_target[i] = plus(plus(ZERO, mu, self.P_inverse[i]), -correct, second)

    cdef (double, double) find_direction(self) noexcept nogil:
        """Solve Newton's equations. Returns the longest feasible primal and dual steps."""
        cdef double budget_dual = self.solve_reduced(), primal = INFINITY, dual = INFINITY
        cdef int i
        self.expand_step(budget_dual)
        for i in range(self.BUDGET + 1):
            self.dual_step[i] = self.target[i] - self.dual[i] - self.ratio[i] * self.slack_step[i]
            if self.slack[i] + primal * self.slack_step[i] < 0:
                primal = -self.slack[i] / self.slack_step[i]
            if self.dual[i] + dual * self.dual_step[i] < 0:
                dual = -self.dual[i] / self.dual_step[i]
        for i in range(self.k):
            self.D_step[i] = plus(
                plus(self.block_target[i], -1, self.D[i]),
                -1,
                product(self.P_inverse[i], self.P_step[i], self.D[i]),
            )
            primal = fmin(primal, longest_step(self.P[i], self.P_step[i]))
            dual = fmin(dual, longest_step(self.D[i], self.D_step[i]))
        return primal, dual

    cdef double solve_reduced(self) noexcept nogil:
        """Put the step of (u, b, s) in `step`, and return λ after a full step."""
        cdef int i, one = 1, info, s = self.k + 1
        cdef double pull = self.target[self.BUDGET] / self.ratio[self.BUDGET], rest
        for i in range(self.n):
            self.per_row[i] = self.target[i] - self.ratio[i] * self.slack_change(i, 0)
        self.A.transposed_times(&self.per_row[0], &self.step[0])
        self.Q.transposed_times(&self.target[self.RADIUS], &self.step[s])
        for i in range(self.k):
            pull += self.block_target[i].t / self.t_curvature[i]
        for i in range(self.k):
            rest = pull / self.budget_curvature - self.block_target[i].t
            self.step[i] += 2 * self.block_target[i].u + self.coupling[i] * rest
            self.step[s + i] = (
                self.block_target[i].s + self.coupling[s + i] * rest
                - self.step[s + i] - self.costs[i] - self.target[self.CAP + i]
            )
        dpotrs("U", &self.order, &one, &self.system[0, 0], &self.order,
               &self.step[0], &self.order, &info)
        for i in range(self.order):
            pull -= self.coupling[i] * self.step[i]
        return pull / self.budget_curvature

    cdef inline double slack_change(self, int i, double margin_change) noexcept nogil:
        """The step of ξ_i that goes with a change in row i's margin."""
        cdef double pull = self.target[i] + self.target[self.XI + i] - self.weights[i]
        return (pull - self.ratio[i] * margin_change) / (self.ratio[i] + self.ratio[self.XI + i])

    cdef void expand_step(self, double budget_dual) noexcept nogil:
        """From the step of (u, b, s), the steps of ξ, t and every slack."""
        cdef int i, s = self.k + 1
        cdef double du, ds, dt
        self.A.times(&self.step[0], &self.slack_step[0])
        self.Q.times(&self.step[s], &self.slack_step[self.RADIUS])
        for i in range(self.n):
            self.slack_step[self.XI + i] = self.slack_change(i, self.slack_step[i])
            self.slack_step[i] += self.slack_step[self.XI + i]
        for i in range(self.RADIUS, self.CAP):
            self.slack_step[i] *= -1
        self.slack_step[self.BUDGET] = 0
        for i in range(self.k):
            du, ds = self.step[i], self.step[s + i]
            dt = (self.block_target[i].t - budget_dual) / self.t_curvature[i]
            dt -= self.coupling[i] * du + self.coupling[s + i] * ds
            self.P_step[i] = Block(ds, du, dt)
            self.slack_step[self.CAP + i] = -ds
            self.slack_step[self.BUDGET] -= dt

    cdef void move(self, double primal, double dual) noexcept nogil:
        cdef int i
        for i in range(self.BUDGET + 1):
            self.slack[i] += primal * self.slack_step[i]
            self.dual[i] += dual * self.dual_step[i]
        for i in range(self.k):
            self.P[i] = plus(self.P[i], primal, self.P_step[i])
            self.D[i] = plus(self.D[i], dual, self.D_step[i])
        self.intercept += primal * self.step[self.k]
        self.dual_residual *= 1 - dual
