"""What the hinge solvers are told, and what they all return."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, Self

import numpy as np

from kinsvm.common.arrays import Floats, Ints, reciprocal


@dataclass(frozen=True)
class Settings:
    """A solver stops when `primal − dual ≤ tol · primal`, or after `max_iter` passes over the rows.

    `portable` turns vector instructions off, which changes the time and not the result.
    """

    fit_intercept: bool = True
    tol: float = 1e-4
    max_iter: int = 1000
    portable: bool = False


class Status(IntEnum):
    SOLVED = 0
    OUT_OF_ITERATIONS = 1
    STALLED = 2  # rounding hides any further progress


@dataclass(frozen=True)
class Solution:
    """Fits of one problem. Every field has the same leading axes: folds, values of C, or none.

    Attributes
    ----------
    coef : (..., n_columns), or (..., 0) where it was not asked for
    dual_coef : (..., n_rows)
        α∘y, scaled so that `coef = X' dual_coef`; 0 for rows without weight.
    scores : (..., n_rows)
        `X coef + intercept` for all rows, held-out ones too.
    primal, dual : (...)
        The objective of this model, and a lower bound on that of any model.
    iterations : (...)
        The work done, in passes over the rows.
    """

    coef: Floats
    dual_coef: Floats
    intercept: Floats
    scores: Floats
    primal: Floats
    dual: Floats
    status: Ints
    iterations: Floats

    @classmethod
    def judged(cls, settings: Settings, **arrays: Floats) -> Self:
        """The solution with these arrays, and the status that they earn."""
        solved = _relative_gap(arrays["primal"], arrays["dual"]) <= settings.tol
        spent = arrays["iterations"] >= settings.max_iter
        failure = np.where(spent, Status.OUT_OF_ITERATIONS, Status.STALLED)
        return cls(status=np.where(solved, Status.SOLVED, failure), **arrays)

    @property
    def gap(self) -> Floats:
        """The share of its objective by which each model can at most miss the optimum."""
        return _relative_gap(self.primal, self.dual)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[index] for field in fields(self)))

    def __setitem__(self, index: Any, other: Self) -> None:
        for field in fields(self):
            getattr(self, field.name)[index] = getattr(other, field.name)


def balanced(alpha: Floats, y: Floats) -> Floats:
    """α with the heavier class scaled down, so that y·α = 0, as a dual bound needs."""
    side = (y > 0).astype(np.intp)
    totals = np.bincount(side, alpha, minlength=2).astype(float)
    return alpha * (totals.min() * reciprocal(totals))[side]


def _relative_gap(primal: Floats, dual: Floats) -> Floats:
    # Weak duality makes a negative difference rounding error, so its size counts as doubt too.
    with np.errstate(invalid="ignore", over="ignore"):
        gap = np.abs(primal - np.maximum(dual, 0)) / np.maximum(np.abs(primal), 1e-300)
    return np.fmin(gap, 1.0)
