"""`select_features`: a selection, how stable it is, and how well it predicts."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sklearn.base import clone

from kinsvm.common.arrays import Floats, squared
from kinsvm.common.errors import InputError, InputWarning, warn
from kinsvm.common.progress import track
from kinsvm.common.ranges import check_count
from kinsvm.evaluation.outer import assess
from kinsvm.rigorous.selector import RigorousSelector
from kinsvm.rigorous.stability import selection_frequencies

CURVE_SIZES = (1, 2, 5, 10, 20, 50)
_N_RUNNERS_UP = 10


@dataclass(frozen=True)
class ErrorEstimate:
    """The error, its approximate 95% interval, and the error of always predicting one class."""

    metric: str
    n_folds: int
    chance: float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class FeatureSelection:
    """What `select_features` found.

    Attributes
    ----------
    model : RigorousSelector
        Fitted on all rows.
    features : Polars frame
        A row for each selected feature, the most influential first: `feature`; `weight`, its entry
        of `coef_` (of several classes, the largest); `favours`, the class that a high value speaks
        for (or None, where it only speaks against); and `frequency`, the share of the resamples
        that select it again.
    runners_up : Polars frame
        `feature` and `frequency` of those that resamples often select, and all rows did not.
    error : ErrorEstimate or None
        From a cross-validation that repeats featurising, tuning and selection in every fold.
    curve : Polars frame or None
        `n_features`, with the `error` of selecting that many and its interval, `low` to `high`.
    """

    features: pl.DataFrame
    runners_up: pl.DataFrame
    n_rows: int
    n_candidates: int
    n_resamples: int
    settings: dict[str, Any]
    error: ErrorEstimate | None
    curve: pl.DataFrame | None
    _model: RigorousSelector

    @property
    def model(self) -> RigorousSelector:
        return self._model


def select_features(
    selector: RigorousSelector,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    n_resamples: int = 50,
    estimate_error: bool = True,
    curve: bool | Iterable[int] = False,
    n_jobs: int | None = None,
) -> FeatureSelection:
    """Fit a copy of the selector, and say how far its features and its predictions can be trusted.

    Parameters
    ----------
    selector : RigorousSelector
    X, y
        As for its `fit`.
    groups : array of shape (n_rows,), optional
        Rows with equal values stay together in every split and every resample.
    n_resamples : int
        Bootstrap samples on which selection is repeated, at the tuned settings. 0 skips them.
    estimate_error : bool
    curve : bool or sequence of int
        Also estimate the error at these numbers of features; if true, at 1, 2, 5, 10, 20 and 50.
    n_jobs : int, optional
    """
    if not isinstance(selector, RigorousSelector):
        raise InputError(f"Expected a RigorousSelector, but got {type(selector).__name__}.")
    n_resamples = check_count("n_resamples", n_resamples, least=0)
    wanted = (CURVE_SIZES if curve else ()) if isinstance(curve, bool) else curve
    sizes = {check_count("Each of curve", size) for size in wanted}
    model = clone(selector).set_params(n_jobs=n_jobs).fit(X, y, groups=groups)
    matrix = model._matrix(X)
    n_rows, width = matrix.shape

    frequencies = np.full(width, np.nan)
    if n_resamples:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InputWarning)  # the fit above has said it
            frequencies = selection_frequencies(model, X, y, groups, n_resamples, n_jobs)

    @cache
    def error_of(size: int | None) -> ErrorEstimate:
        each = clone(selector).set_params(n_jobs=None, n_features=size)
        found = assess(each, X, y, groups=groups, n_jobs=n_jobs)
        return ErrorEstimate(found.metric, found.n_folds, found.chance, **vars(found.error))

    error, errors = None, {}
    try:
        error = error_of(selector.n_features) if estimate_error else None
        for size in track(sorted({min(size, width) for size in sizes}), "Error curve"):
            errors[size] = error_of(size)
    except InputError as fault:  # the selection itself is sound
        warn(str(fault))

    names = _feature_names(model)
    return FeatureSelection(
        features=_selected(model, matrix, names, frequencies),
        runners_up=_runners_up(names, np.where(model.get_support(), 0, frequencies)),
        n_rows=n_rows,
        n_candidates=width,
        n_resamples=n_resamples,
        settings=_settings(model),
        error=error,
        curve=_curve(errors) if errors else None,
        _model=model,
    )


def _feature_names(model: RigorousSelector) -> pl.Series:
    names = model._names()
    listed = [f"x{column}" for column in range(model.coef_.shape[1])] if names is None else names
    return pl.Series("feature", list(map(str, listed)), dtype=pl.String)


def _selected(
    model: RigorousSelector, matrix: Any, names: pl.Series, frequencies: Floats
) -> pl.DataFrame:
    support = model.get_support(indices=True)
    coef, columns = model.coef_[:, support], matrix[:, support]
    labels = model.classes_.tolist()
    if len(coef) == 1:
        weights = coef[0]
        favours = [labels[int(weight > 0)] for weight in weights]
    else:
        favours = [labels[each.argmax()] if each.max() > 0 else None for each in coef.T]
        weights = np.where(coef.max(axis=0) > 0, coef.max(axis=0), coef.min(axis=0))
    variances = np.maximum(squared(columns).mean(axis=0) - columns.mean(axis=0) ** 2, 0)
    table = pl.DataFrame(
        {
            "feature": names.gather(support),
            "weight": weights,
            "favours": favours,
            "frequency": pl.Series(frequencies[support], nan_to_null=True),
        }
    )
    return table[np.argsort(-np.abs(coef).max(axis=0) * np.sqrt(variances), kind="stable")]


def _runners_up(names: pl.Series, frequencies: Floats) -> pl.DataFrame:
    best = np.argsort(-frequencies, kind="stable")[:_N_RUNNERS_UP]
    best = best[frequencies[best] >= 0.2]
    return pl.DataFrame({"feature": names.gather(best), "frequency": frequencies[best]})


def _settings(model: RigorousSelector) -> dict[str, Any]:
    settings = {"method": model.method, "H": model.H_, "gamma": model.gamma_}
    return settings | ({} if model.prior is None else {"prior_used": model.prior_used_})


def _curve(errors: dict[int, ErrorEstimate]) -> pl.DataFrame:
    rows = [(size, each.value, each.low, each.high) for size, each in errors.items()]
    return pl.DataFrame(rows, schema=["n_features", "error", "low", "high"], orient="row")
