"""One round's model, and two remedies for what a small H does to a small class."""

from dataclasses import dataclass, replace

import numpy as np

from kinsvm.common.arrays import Floats, Ints
from kinsvm.rigorous.views import View
from kinsvm.solvers.joint import Terms

_CLASS_DISTANCE = 3.0  # between the classes' mean scores; the margins are 2 apart


@dataclass(frozen=True)
class Stage:
    """One round's model, linearised, over `columns` of the training matrix."""

    columns: Ints
    coef: Floats
    intercept: float
    capacity: float  # w'Sw
    objective: float
    gap: float
    iterations: float
    collapsed: bool = False  # the step after it kept no feature


def with_best_intercept(stage: Stage, view: View, y: Floats) -> Stage:
    """The stage with its classes well apart, and its intercept fitted again.

    A small H finds a good direction but leaves most rows inside the margin, and there the hinge
    loss hands them all to the larger class. So the scores are first rescaled, if need be. The hinge
    loss's intercept then rests on a row or two, and is steadied by that of two Gaussian classes.
    """
    kept, positive, weights = np.searchsorted(view.columns, stage.columns), y > 0, view.weights
    if not len(kept):
        return replace(stage, intercept=float(np.sign(weights @ y)))
    scores = view.X[:, kept] @ stage.coef
    high, low = (np.average(scores[side], weights=weights[side]) for side in (positive, ~positive))
    distance = abs(high - low) or 1.0
    variance = np.average((scores - np.where(positive, high, low)) ** 2, weights=weights)
    # Classes that overlap go no further apart than their log-odds would put them.
    log_odds_slope = distance / (variance + 1e-200)
    stretch = min(max(1.0, _CLASS_DISTANCE / distance), log_odds_slope)

    log_prior = np.log(weights[positive].sum() / weights[~positive].sum())
    gaussian = stretch * (log_prior / log_odds_slope - (high + low) / 2)
    intercept = (_hinge_intercept(stretch * scores, y, weights) + gaussian) / 2
    coef = stretch * stage.coef
    return replace(stage, coef=coef, intercept=float(intercept - coef @ view.mean[kept]))


def _hinge_intercept(scores: Floats, y: Floats, weights: Floats) -> float:
    """The loss's slope in b starts at minus the positive weight, and each kink adds its row's."""
    kinks = y - scores
    order = np.argsort(kinks)
    slopes = (np.cumsum(weights[order]) - weights[y > 0].sum()) / weights.sum()
    return float(kinks[order[np.searchsorted(slopes[:-1], [-1e-12, 1e-12])]].mean())


def evened(terms: Terms, y: Floats) -> Terms:
    """With half the weight on each class.

    Where a small class overlaps a large one, the least hinge loss is often at w = 0, however
    plainly a feature tells them apart. With classes of equal weight it never is.
    """
    side, weights = (y > 0).astype(np.intp), terms.weights
    return replace(terms, weights=weights * weights.sum() / (2 * np.bincount(side, weights)[side]))
