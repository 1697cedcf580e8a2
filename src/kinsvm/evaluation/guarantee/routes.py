"""The ways to a bound. δ is split among them beforehand, so that all their bounds hold at once.

Each route has a list of feature maps that the sources alone fix, or else pays for its choice of
features. The rows may then pick whichever classifier has the least bound.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from kinsvm.bounds import support_cost
from kinsvm.common.arrays import (
    Floats,
    Ints,
    Matrix,
    drop_empty_columns,
    reciprocal,
    scale_columns,
    squared,
)
from kinsvm.common.errors import InputError
from kinsvm.evaluation.guarantee.borrowed import fit_borrowed
from kinsvm.evaluation.guarantee.gaussian import Bounded, fit_gaussian
from kinsvm.evaluation.guarantee.sources import Directions, Sources

_QS = (0.5, 1.0, 2.0)
_SIZES = (1, 2, 4, 8, 16, 32, 64)


@dataclass(frozen=True)
class Sample:
    """The target's rows, on columns that do not depend on them, and their labels as ±1."""

    X: Matrix
    y: Floats

    @property
    def majority_error(self) -> float:
        return float(min(np.mean(self.y > 0), np.mean(self.y < 0)))


Candidates = Iterator[tuple[str, Bounded]]


def candidates(sample: Sample, sources: Sources | None, selector: Any, delta: float) -> Candidates:
    """Classifiers with their methods and bounds. With probability 1 − δ, every bound is true."""
    if selector is not None:
        return _selected(sample, selector, delta)
    routes: list[Callable[[float], Candidates]] = [
        lambda share: _all_features(sample, share),
        lambda share: _screened(sample, share),
    ]
    if sources is not None:
        principal = sources.principal(most=_SIZES[-1])
        routes += [
            lambda share: _moment_scaled(sample, sources, share),
            lambda share: _sources_features(sample, sources, share),
            lambda share: _sources_directions(sample, principal, share),
            lambda share: _borrowed(sample, principal.first(1), "the sources' shared", share),
            lambda share: _borrowed(sample, sources.each(), "one source's", share),
        ]
    return (found for route in routes for found in route(delta / len(routes)))


def _all_features(sample: Sample, delta: float) -> Candidates:
    yield "PAC-Bayes on all features", _on_scaled(sample, np.ones(sample.X.shape[1]), delta)


def _screened(sample: Sample, delta: float) -> Candidates:
    """The features most correlated with the labels."""
    X, y = sample.X, sample.y
    sums = X.T @ np.ones(len(y))
    spreads = np.sqrt(np.maximum(squared(X).T @ np.ones(len(y)) - sums**2 / len(y), 0))
    ranking = np.argsort(-np.abs(X.T @ (y - y.mean())) * reciprocal(spreads), kind="stable")
    for k in _sizes_below(X.shape[1]):
        if support_cost(k, X.shape[1]) < len(y) * math.log(2):  # beyond this, no bound is below ½
            yield _paid_for(sample, ranking[:k], delta)


def _selected(sample: Sample, selector: Any, delta: float) -> Candidates:
    if not hasattr(selector, "get_support"):
        raise InputError(f"selector must have a get_support method, but it is {selector!r}.")
    columns = np.flatnonzero(clone(selector).fit(sample.X, sample.y).get_support())
    if not len(columns):
        raise InputError("The selector kept no feature.")
    yield _paid_for(sample, columns, delta)


def _paid_for(sample: Sample, columns: Ints, delta: float) -> tuple[str, Bounded]:
    price = support_cost(len(columns), sample.X.shape[1])
    method = f"PAC-Bayes, paying for {len(columns)} of {sample.X.shape[1]} features"
    return method, _on_columns(sample, columns, delta, price)


def _moment_scaled(sample: Sample, sources: Sources, delta: float) -> Candidates:
    for q in _QS:
        found = _on_scaled(sample, sources.moments(q), delta / len(_QS))
        yield f"PAC-Bayes with the sources' moments, q = {q:g}", found


def _sources_features(sample: Sample, sources: Sources, delta: float) -> Candidates:
    ranking = np.argsort(-sources.moments(2), kind="stable")
    sizes = _sizes_below(len(ranking))
    for k in sizes:
        found = _on_columns(sample, ranking[:k], delta / len(sizes), 0.0)
        yield f"PAC-Bayes on the sources' features, top {k}", found


def _sources_directions(sample: Sample, principal: Directions, delta: float) -> Candidates:
    projected = principal.project(sample.X)
    sizes = [*_sizes_below(len(principal))[1:], len(principal)]
    for k in sizes:
        found = _on(sample, projected[:, :k], k, delta / len(sizes), 0.0)
        method = f"PAC-Bayes on the sources' directions, top {k}"
        yield method, replace(found, coef=found.coef @ principal.weights[:k])


def _borrowed(sample: Sample, directions: Directions, whose: str, delta: float) -> Candidates:
    scores = directions.project(sample.X)
    found = fit_borrowed(scores, directions.intercepts, sample.y, delta=delta)
    method = f"Clopper-Pearson on {whose} direction"
    yield method, replace(found, coef=found.coef @ directions.weights)


def _on_scaled(sample: Sample, scale: Floats, delta: float) -> Bounded:
    X, columns = drop_empty_columns(sample.X)
    scale = scale[columns] * reciprocal(scale.max())
    found = _on(sample, scale_columns(X, scale), sample.X.shape[1], delta, 0.0)
    return _widen(replace(found, coef=scale * found.coef), columns, sample)


def _on_columns(sample: Sample, columns: Ints, delta: float, price: float) -> Bounded:
    return _widen(_on(sample, sample.X[:, columns], len(columns), delta, price), columns, sample)


def _on(sample: Sample, Z: Matrix, dimension: int, delta: float, price: float) -> Bounded:
    useful = sample.majority_error
    return fit_gaussian(
        Z, sample.y, dimension=dimension, price=price, delta=delta, useful_below=useful
    )


def _widen(found: Bounded, columns: Ints, sample: Sample) -> Bounded:
    coef = np.zeros(sample.X.shape[1])
    coef[columns] = found.coef
    return replace(found, coef=coef)


def _sizes_below(limit: int) -> list[int]:
    return [k for k in _SIZES if k < limit]
