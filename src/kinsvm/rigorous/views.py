"""The training rows as a round of selection sees them: standardised, rescaled, of unit length."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from kinsvm.common.arrays import (
    Floats,
    Ints,
    Matrix,
    reciprocal,
    row_norms,
    scale_columns,
    scale_rows,
    squared,
)
from kinsvm.solvers.joint import JointProblem


def identify_rows(X: Matrix, codes: Ints) -> Ints:
    """A number for each row that depends only on its values and its class."""
    if sparse.issparse(X):
        X = X.sorted_indices()
        spans = [slice(*ends) for ends in pairwise(X.indptr)]
        rows = [X.indices[span].tobytes() + X.data[span].tobytes() for span in spans]
    else:
        rows = [row.tobytes() for row in X]
    keys = list(zip(codes.tolist(), rows, strict=True))
    number_of = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([number_of[key] for key in keys])


def distinct_rows(identities: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """One of each row that has weight, in the order of their identities, and its total weight.

    Selection is not continuous in the data. This keeps the order of the rows from deciding a near
    tie, and makes repeating a row exactly the same as weighting it.
    """
    rows = np.flatnonzero(weights)
    _, first, inverse = np.unique(identities[rows], return_index=True, return_inverse=True)
    return rows[first], np.bincount(inverse, weights[rows]).astype(float)


@dataclass(frozen=True)
class View:
    """Rows z = d∘(x − m) / ‖d∘(x − m)‖ over some of the columns; a zero row stays zero.

    `X` holds x − m, `mean` m (0 for sparse data) and `factors` d, all for `columns` alone.
    """

    X: Matrix
    weights: Floats
    columns: Ints
    mean: Floats
    factors: Floats
    is_first: bool = False
    # Where the last solve on this view ended, for the next to start from.
    working_sets: dict[bytes, Ints] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Matrix, weights: Floats, standardize: bool) -> Self:
        """The first view: every column that varies."""
        shares = weights / weights.sum()
        mean = shares @ X
        if sparse.issparse(X):
            variance = np.maximum(shares @ squared(X) - mean**2, 0)
            varies = variance > 1e-13 * mean**2
            mean = np.zeros_like(mean)
        else:
            varies = (X[0] != X).any(axis=0)
            X = X - mean
            variance = shares @ X**2
        columns = np.flatnonzero(varies & (variance > 0))
        factors = variance[columns] ** -0.5 if standardize else np.ones(len(columns))
        return cls(X[:, columns], weights, columns, mean[columns], factors, is_first=True)

    def narrowed(self, kept: Ints, scales: Floats | float = 1.0) -> Self:
        """The view of these of its columns, with S = diag(scales) absorbed into the data."""
        factors = self.factors[kept] * np.sqrt(scales)
        return type(self)(
            self.X[:, kept], self.weights, self.columns[kept], self.mean[kept], factors
        )

    @cached_property
    def lengths(self) -> Floats:
        """What each row is divided by."""
        lengths = row_norms(scale_columns(self.X, self.factors))
        if not sparse.issparse(self.X):
            return lengths
        # A short sparse row holds little evidence, and stretching it would make that loud.
        return np.maximum(lengths, np.sqrt(np.average(lengths**2, weights=self.weights)))

    @cached_property
    def Z(self) -> Matrix:
        return scale_rows(scale_columns(self.X, self.factors), reciprocal(self.lengths))

    @cached_property
    def problem(self) -> JointProblem:
        return JointProblem(self.Z)

    @cached_property
    def shares(self) -> Floats:
        """Each column's mean share of a row's squared length."""
        return self.weights @ self.problem.squares / self.weights.sum()

    def linearise(self, kept: Ints, weights_on_z: Floats, intercept: float) -> tuple[Floats, float]:
        """A model on z as one on x, by giving every row the mean length."""
        length = np.average(self.lengths, weights=self.weights) or 1.0
        coef = weights_on_z * self.factors[kept] / length
        return coef, float(intercept - coef @ self.mean[kept])
