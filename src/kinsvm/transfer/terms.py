"""SVMs under the regulariser w'Σ⁻¹w, where Σ is a mix of terms and is never formed:

    Σ = a·I + b·diag(relevance) + c·diag(μ̂₁²) + e·E + λ·W'W,   K = XΣX',   coef = ΣX'(α∘y).

W holds the sources' directions. E is the identity on the columns of a sentence embedding, if there
are any, and the other terms are 0 there. Each term is scaled so that the rows have unit variance
under it, which makes the shares and the SVM's C mean the same on any data.
"""

from functools import cached_property

import numpy as np

from kinsvm.common.arrays import (
    Bools,
    Floats,
    Matrix,
    column_variances,
    reciprocal,
    scale_columns,
    stack_columns,
    to_dense,
)
from kinsvm.solvers.gram import centre, scaled_grams
from kinsvm.solvers.hinge import Solver, has_few_rows, solve_mixes
from kinsvm.solvers.solution import Settings, Solution
from kinsvm.transfer.knowledge import Knowledge

TERMS = ("identity", "relevance", "moments", "embedding", "directions")


class Terms:
    """The terms of Σ on one set of rows. A mix is an array of shares, in the order of `TERMS`."""

    def __init__(self, X: Matrix, weights: Floats, knowledge: Knowledge, embedded: Bools) -> None:
        self.rows, self.offsets = centre(X)
        variances = column_variances(self.rows, weights)
        diagonals = np.array([np.ones(X.shape[1]), knowledge.relevance, knowledge.moments**2])
        diagonals = np.vstack([diagonals * ~embedded, embedded])
        self.diagonals = diagonals * reciprocal(diagonals @ variances)[:, None]

        projections = to_dense(self.rows @ knowledge.directions.T)
        self.spreads = np.sqrt(column_variances(projections, weights))
        # A direction along which these rows hardly vary is about something else.
        self.direction_scales = np.sqrt(self.spreads * reciprocal(np.sum(self.spreads**3)))
        self.projections = projections * self.direction_scales

    def solve(
        self, mix: Floats, targets: Floats, fold_weights: Floats, Cs: Floats, settings: Settings
    ) -> list[Solution]:
        """For each target, fits of shape (folds, Cs) on the centred rows."""
        if has_few_rows(self.rows):
            return [
                solve_mixes(self.grams, mix[None], y, fold_weights, Cs, settings)[0]
                for y in targets
            ]
        blocks = [scale_columns(self.rows, np.sqrt(mix[:-1] @ self.diagonals))]
        if mix[-1]:
            blocks.append(np.sqrt(mix[-1]) * self.projections)
        solver = Solver(stack_columns(blocks), settings)
        return [solver.cross_fit(y, fold_weights, Cs) for y in targets]

    def primal(self, dual_by_term: Floats) -> tuple[Floats, Floats]:
        """Weights on the columns and on W's rows, from α∘y × each term's share (terms, k, rows)."""
        pairs = zip(self.diagonals, dual_by_term[:-1], strict=True)
        own = np.sum([diagonal * (dual @ self.rows) for diagonal, dual in pairs], axis=0)
        return own, dual_by_term[-1] @ self.projections * self.direction_scales

    @cached_property
    def grams(self) -> Floats:
        """Each term's Gram matrix: (terms, rows, rows)."""
        grams = np.zeros((len(TERMS), len(self.projections), len(self.projections)))
        used = np.flatnonzero(self.diagonals.any(axis=1))
        for term, gram in zip(
            used, scaled_grams(self.rows, np.sqrt(self.diagonals[used])), strict=True
        ):
            grams[term] = gram
        np.matmul(self.projections, self.projections.T, out=grams[-1])
        return grams
