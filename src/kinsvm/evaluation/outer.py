"""A model's error, and what its prior gains, by a cross-validation around the whole fit.

The scores that a self-tuning model computes inside `fit` also chose its settings, so they flatter
it, even on pure noise. Here each fold repeats all of `fit`, featurising and tuning included.
"""

import math
import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from kinsvm.common.arrays import Bools, Floats, Ints
from kinsvm.common.errors import InputError, InputWarning
from kinsvm.common.parallel import map_jobs
from kinsvm.common.rows import count_rows, take_rows
from kinsvm.linear.folds import make_folds
from kinsvm.linear.svm import LinearSVMCV
from kinsvm.linear.validation import check_labels, weigh_classes

# Folds share most of their training rows, so their errors are correlated, and the mean varies more
# than that of as many independent rows. benchmarks/assessment.py measures the coverage.
_VARIANCE_INFLATION = 1.5
_Z = 1.96


@dataclass(frozen=True)
class Estimate:
    """A fraction and its approximate 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Assessment:
    """What `assess` found.

    Attributes
    ----------
    metric : "error", or "balanced error" for a model with `class_weight="balanced"`
    n_folds : int
    error : Estimate
    chance : float
        The error of always predicting the same class.
    plain_error, gain : Estimate or None
        For a model with a prior: the error of a tuned SVM on the same features and folds, and by
        how much the model's is lower.
    verdict : str
    """

    metric: str
    n_folds: int
    error: Estimate
    chance: float
    plain_error: Estimate | None
    gain: Estimate | None
    verdict: str


def assess(
    model: Any, X: Any, y: ArrayLike, *, groups: ArrayLike | None = None, n_jobs: int | None = None
) -> Assessment:
    """Estimate a model's error from its own few labels, with and without its prior.

    Each fold trains on fewer rows than the final model, which makes the error slightly high.
    The intervals are approximate; `certify` gives a guarantee from rows that were held out.

    Parameters
    ----------
    model : a kinsvm estimator, fitted or not
        It is cloned for each fold.
    X, y
        As for the model's `fit`. Two classes must have at least two rows each.
    groups : array of shape (n_rows,), optional
        Rows with equal values stay on one side of every split.
    n_jobs : int, optional
    """
    classes, codes = check_labels(y, count_rows(X))
    groups = None if groups is None else np.asarray(groups)
    tests = _outer_folds(codes, groups)
    if not len(tests):
        raise InputError(
            "Estimating the error needs two classes with at least two rows each"
            + ("." if groups is None else ", in different groups.")
        )
    run = partial(_run_fold, model, X, classes[codes], groups)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # fitting on all rows says it, and better
        by_fold = map_jobs(run, list(tests), n_jobs=n_jobs, description="Estimating the error")

    rows = np.concatenate([np.flatnonzero(test) for test in tests])
    wrong = np.concatenate(by_fold, axis=1).astype(float)
    is_balanced = getattr(model, "class_weight", None) == "balanced"
    weights: Floats = np.ones(len(rows))
    if is_balanced:
        weights = weigh_classes("balanced", classes, codes[rows], weights)
    sample = _Sample(weights / weights.sum(), None if groups is None else groups[rows])

    error = sample.rate(wrong[0])
    chance = 1 - float(np.bincount(codes[rows], sample.shares).max())
    plain, gain = None, None
    if len(wrong) > 1:
        plain, gain = sample.rate(wrong[1]), sample.difference(wrong[1] - wrong[0])
    metric = "balanced error" if is_balanced else "error"
    return Assessment(metric, len(tests), error, chance, plain, gain, _verdict(error, chance, gain))


def _outer_folds(codes: Ints, groups: Any) -> Bools:
    """Masks of test rows: stratified, and shuffled since files are often sorted."""
    order = np.random.default_rng(0).permutation(len(codes))
    count = 10 if len(codes) <= 200 else 5
    folds = make_folds(
        count, codes[order], np.ones(len(codes)), groups if groups is None else groups[order]
    )
    return folds.test[:, np.argsort(order)]


def _run_fold(model: Any, X: Any, y: Any, groups: Any, test: Bools) -> Bools:
    """Which test rows the model gets wrong, and below that the plain SVM, if there is a prior."""
    train_rows, test_rows = np.flatnonzero(~test), np.flatnonzero(test)
    X_train, X_test = take_rows(X, train_rows), take_rows(X, test_rows)
    grouping = {} if groups is None else {"groups": groups[train_rows]}
    accepted = grouping if has_fit_parameter(model, "groups") else {}
    fitted = clone(model).fit(X_train, y[train_rows], **accepted)
    predictions = [fitted.predict(X_test)]
    if getattr(model, "prior", None) is not None:
        plain = LinearSVMCV(
            class_weight=model.class_weight, prevalence=getattr(model, "prevalence", None)
        )
        plain.fit(fitted._matrix(X_train), y[train_rows], **grouping)
        predictions.append(plain.predict(fitted._matrix(X_test)))
    return np.array(predictions) != y[test_rows]


@dataclass(frozen=True)
class _Sample:
    """The tested rows: each one's share of the mean, and its group."""

    shares: Floats
    groups: Any

    def rate(self, wrong: Floats) -> Estimate:
        """Clopper and Pearson's interval, at the effective number of rows."""
        rate, n = float(self.shares @ wrong), self._effective_rows(wrong)
        errors, rights = rate * n, max(1 - rate, 0) * n
        low = special.betaincinv(errors, rights + 1, 0.025) if wrong.any() else 0.0
        high = 1.0 if wrong.all() else special.betaincinv(errors + 1, rights, 0.975)
        return Estimate(rate, float(low), float(high))

    def difference(self, differences: Floats) -> Estimate:
        """Bonett and Price's interval for paired rates: one more disagreement each way."""
        n = self._effective_rows(differences)
        wins, losses = ((n * self.shares @ (differences == side) + 1) / (n + 2) for side in (1, -1))
        centre, value = float(wins - losses), float(self.shares @ differences)
        reach = _Z * math.sqrt((wins + losses - centre**2) / (n + 2))
        low, high = min(centre - reach, value), max(centre + reach, value)
        return Estimate(value, max(low, -1.0), min(high, 1.0))

    def _effective_rows(self, values: Floats) -> float:
        """So many independent rows of equal weight would give as precise a mean."""
        n = 1 / float(self.shares @ self.shares) / _VARIANCE_INFLATION
        if self.groups is None:
            return n
        deviations = self.shares * (values - self.shares @ values)
        members = np.unique(self.groups, return_inverse=True)[1]
        if np.allclose(deviations, 0):  # nothing shows how alike a group's rows are
            return 1 / float((np.bincount(members, self.shares) ** 2).sum()) / _VARIANCE_INFLATION
        return n / max(1.0, (np.bincount(members, deviations) ** 2).sum() / (deviations**2).sum())


def _verdict(error: Estimate, chance: float, gain: Estimate | None) -> str:
    beats_chance = error.high < chance
    doubt = f"These rows do not show that the model beats guessing ({chance:.0%} error)."
    if gain is None:
        return f"The model beats guessing ({chance:.0%} error)." if beats_chance else doubt
    if gain.high < 0:
        return "The prior does harm here."
    if gain.low > 0:  # on noise, the plain SVM can be worse than guessing by bad luck
        return "The prior helps." if beats_chance else f"No gain is shown yet. {doubt}"
    tie = "No gain is shown: the errors with and without the prior cannot be told apart."
    return tie if beats_chance else f"{tie} {doubt}"
