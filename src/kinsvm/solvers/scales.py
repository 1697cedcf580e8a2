"""The best feature scales for fixed weights w: the linear programme of Bi and Vapnik's step 2.

minimise    Σ weight_i ξ_i + Σ cost_j s_j           over 0 ≤ s ≤ cap, ξ ≥ 0, b
subject to  y_i (Σ_j gain_j w_j x_ij s_j + b) ≥ 1 − ξ_i,
            Σ w_j² s_j ≤ H,    Σ load_j s_j ≤ 1,    Σ_j x_ij² s_j ≤ 1 for each row i
"""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from kinsvm.common.arrays import Floats, Matrix, reciprocal, scale_columns, scale_rows, squared
from kinsvm.solvers.joint import Terms, column_peaks


def best_scales(X: Matrix, y: Floats, w: Floats, terms: Terms) -> Floats:
    """s at a vertex, so that its zeros are exact. All 0 if HiGHS finds no solution."""
    n_rows, width = X.shape
    # In units of s_j · peak_j², which the radius constraints keep between 0 and 1.
    unit = reciprocal(column_peaks(X) ** 2)
    margins = sparse.csr_array(scale_rows(scale_columns(X, terms.gains * w * unit), y))
    constraints = sparse.block_array(
        [
            [-margins, -sparse.eye_array(n_rows), -y[:, None]],
            [np.array([w**2, terms.loads]) * unit, None, None],
            [sparse.csr_array(scale_columns(squared(X), unit)), None, None],
        ]
    )
    lower = np.append(np.zeros(width + n_rows), -np.inf)
    upper = np.append(np.minimum(terms.caps, unit) * reciprocal(unit), np.full(n_rows + 1, np.inf))
    result = linprog(
        np.concatenate([terms.costs * unit, terms.weights, [0]]),
        A_ub=constraints,
        b_ub=np.concatenate([-np.ones(n_rows), [terms.H, 1], np.ones(n_rows)]),
        bounds=np.column_stack([lower, upper]),
        options={"presolve": False},
    )
    if not result.success:
        return np.zeros(width)
    return np.where(result.x[:width] > 1e-9, result.x[:width] * unit, 0.0)
