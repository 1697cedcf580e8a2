"""The SVM primal as Clarabel solves it, independently of our solvers."""

import clarabel
import numpy as np
from scipy import sparse


def hinge_objective(X, y, costs, coef, intercept):
    return coef @ coef / 2 + costs @ np.maximum(1 - y * (X @ coef + intercept), 0)


def optimal_objective(X, y, costs, fit_intercept=True):
    """The least ½‖w‖² + Σ cost·hinge, with the columns brought to one scale for Clarabel's sake."""
    X = X.toarray() if sparse.issparse(X) else X
    X = X - X.mean(axis=0) if fit_intercept else X
    n, d = X.shape
    scale = np.maximum(np.abs(X).max(axis=0), 1)
    rows = np.column_stack([X / scale, np.full(n, float(fit_intercept))])
    P = sparse.diags(np.r_[scale**-2.0, float(not fit_intercept), np.zeros(n)]).tocsc()
    A = sparse.bmat(
        [[sparse.csr_array(-y[:, None] * rows), -sparse.eye(n)], [None, -sparse.eye(n)]]
    )
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
    q, b = np.r_[np.zeros(d + 1), costs], np.r_[-np.ones(n), np.zeros(n)]
    cones = [clarabel.NonnegativeConeT(2 * n)]
    x = np.array(clarabel.DefaultSolver(P, q, A.tocsc(), b, cones, settings).solve().x)
    return hinge_objective(X, y, costs, x[:d] / scale, x[d] * fit_intercept)
