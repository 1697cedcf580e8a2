"""Certifying a source's own classifier: the rows choose only which one, its sign and its cut.

A direction that the sources fixed has never met the target's rows, so `clopper_pearson` applies,
with δ shared among the choices. The cut is either the sources' or the score of one training row.
In the second case that row is part of the classifier, the other n − 1 test it, and δ is shared
among the n rows as well (a compression scheme of size one).
"""

import numpy as np

from kinsvm.bounds import clopper_pearson
from kinsvm.common.arrays import Floats
from kinsvm.evaluation.guarantee.gaussian import Bounded


def fit_borrowed(scores: Floats, intercepts: Floats, y: Floats, *, delta: float) -> Bounded:
    """The best ± column of `scores`, of shape (n_rows, n_directions); y is ±1."""
    n_directions = scores.shape[1]
    share = delta / (4 * n_directions)  # two signs, two kinds of cut
    choices = [
        (*cut, sign, direction)
        for direction in range(n_directions)
        for sign in (1.0, -1.0)
        for cut in (
            _at_fixed_cut(sign * scores[:, direction], -sign * intercepts[direction], y, share),
            _at_best_row(sign * scores[:, direction], y, share),
        )
    ]
    bound, cut, sign, direction = min(choices)
    return Bounded(sign * (np.arange(n_directions) == direction), -cut, bound)


def _at_fixed_cut(scores: Floats, cut: float, y: Floats, delta: float) -> tuple[float, float]:
    n_errors = int(np.sum((scores > cut) != (y > 0)))
    return clopper_pearson(n_errors, len(y), delta=delta), float(cut)


def _at_best_row(scores: Floats, y: Floats, delta: float) -> tuple[float, float]:
    cuts = scores + 1e-9 * np.abs(scores)  # so that rounding cannot move tied rows across
    positives, negatives = np.sort(scores[y > 0]), np.sort(scores[y < 0])
    missed = np.searchsorted(positives, cuts, side="right")
    false_alarms = len(negatives) - np.searchsorted(negatives, cuts, side="right")
    errors_elsewhere = missed + false_alarms - (y > 0)  # the row itself falls below its cut
    row = errors_elsewhere.argmin()
    bound = clopper_pearson(errors_elsewhere[row], len(y) - 1, delta=delta, n_candidates=len(y))
    return bound, float(cuts[row])
