"""What the shared base hands to an estimator's `_fit`, and what it takes back."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kinsvm.common.arrays import Floats, Ints, Matrix
from kinsvm.linear.alignment import Alignment
from kinsvm.linear.folds import Folds, make_folds, stratified_sample
from kinsvm.solvers.hinge import Solver
from kinsvm.solvers.solution import Settings, Solution


@dataclass
class Convergence:
    """The worst relative gap and the most iterations among all the solves of one fit."""

    gap: float = 0.0
    iterations: float = 0.0

    def watch(self, solution: Solution) -> Solution:
        self.note(solution.gap.max(initial=0), solution.iterations.max(initial=0))
        return solution

    def note(self, gap: float, iterations: float) -> None:
        self.gap = max(self.gap, float(gap))
        self.iterations = max(self.iterations, float(iterations))

    def warn_if_unfinished(self, settings: Settings, subject: str) -> None:
        if self.gap <= settings.tol:
            return
        remedy = (
            "Raise max_iter or tol, or standardise the columns"
            if self.iterations >= settings.max_iter
            else "Rounding hides further progress: standardise the columns, lower C or raise tol"
        )
        warnings.warn(
            f"{subject} stopped at a relative duality gap of {self.gap:.2g}, above "
            f"tol={settings.tol:g}. {remedy}.",
            ConvergenceWarning,
            stacklevel=4,
        )


@dataclass(frozen=True)
class Training:
    """Validated training data.

    Attributes
    ----------
    X : (n_rows, len(columns))
        Sparse data keeps only the columns that occur in it.
    columns : their positions among the model's `width` features
    codes : (n_rows,) each row's class, from 0 to `n_classes` − 1
    weights : (n_rows,) sample weight × class weight
    """

    X: Matrix
    columns: Ints
    width: int
    codes: Ints
    n_classes: int
    weights: Floats
    settings: Settings
    prior: Any = None
    alignment: Alignment | None = None
    cv: Any = None
    groups: Any = None
    convergence: Convergence = field(default_factory=Convergence)

    @cached_property
    def targets(self) -> Floats:
        """±1 of shape (k, n_rows): one problem for two classes, else one for each class."""
        return one_vs_rest(self.codes, self.n_classes)

    @cached_property
    def folds(self) -> Folds:
        return make_folds(self.cv, self.codes, self.weights, self.groups)

    @cached_property
    def solver(self) -> Solver:
        return Solver(self.X, self.settings)

    def sample(self, most: int) -> "Training":
        """At most this many of the rows that have weight, with the default folds."""
        present = np.flatnonzero(self.weights)
        rows = present[stratified_sample(self.codes[present], most, np.random.default_rng(0))]
        return replace(
            self,
            X=self.X[rows],
            codes=self.codes[rows],
            weights=self.weights[rows],
            cv=None,
            groups=None if self.groups is None else np.asarray(self.groups)[rows],
        )

    def widen(self, coef: Floats) -> Floats:
        """Weights over X's columns (last axis) as weights over all the model's features."""
        wide = np.zeros((*coef.shape[:-1], self.width))
        wide[..., self.columns] = coef
        return wide

    def from_prior(self, values: Floats, fill: float = 0.0) -> Floats:
        """Values over the prior's columns (last axis) as values over X's, `fill` where new."""
        assert self.alignment is not None
        positions = self.alignment.in_prior(self.columns)
        return np.where(positions >= 0, values[..., positions], fill)


@dataclass(frozen=True)
class Fit:
    """`coef` (k, width) and `intercept` (k,), and from self-tuning estimators `held_out`.

    `held_out` (k, n_rows) holds out-of-fold scores on the model's own scale, NaN for rows that no
    fold tested. `class_shares` are those that the intercept assumes, if not the training rows'.
    `forecast_error` is the balanced error that related tasks met with as many labels.
    """

    coef: Floats
    intercept: Floats
    held_out: Floats | None = None
    class_shares: Floats | None = None
    forecast_error: float | None = None


def one_vs_rest(codes: Ints, n_classes: int) -> Floats:
    positive = np.arange(n_classes) if n_classes > 2 else np.array([1])
    return np.where(codes == positive[:, None], 1.0, -1.0)


def predicted_codes(scores: Floats) -> Ints:
    """The class that scores of shape (k, ...) point to."""
    return (scores[0] > 0).astype(np.intp) if len(scores) == 1 else scores.argmax(axis=0)
