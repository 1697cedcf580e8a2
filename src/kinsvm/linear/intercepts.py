"""Placing the intercept by out-of-fold scores.

With few rows and many features an SVM fits its own rows whatever their classes' sizes, and its
intercept then leans toward the larger class far more than Bayes' rule would. Out-of-fold scores
show where new rows fall.
"""

from dataclasses import replace

import numpy as np

from kinsvm.common.arrays import Floats, Ints
from kinsvm.linear.calibration import fit_temperature, probabilities
from kinsvm.linear.training import Fit, Training

# Twenty rows drawn from equal classes split 8 to 12 or worse half of the time, so the classes'
# shares are estimated as if each had this many more rows.
_PSEUDO_ROWS = 5


def with_fair_intercept(fit: Fit, training: Training) -> Fit:
    """The fit, shifted until its out-of-fold probabilities average to the classes' shares."""
    assert fit.held_out is not None
    tested = ~np.isnan(fit.held_out).any(axis=0)
    scores, codes, weights = (
        fit.held_out[:, tested],
        training.codes[tested],
        training.weights[tested],
    )
    totals = np.bincount(codes, weights, minlength=training.n_classes)
    if not totals.all():
        return fit
    counts = np.bincount(training.codes, training.weights) + _PSEUDO_ROWS
    shares = counts / counts.sum()

    shift = -np.average(scores, axis=1, weights=weights / totals[codes])
    weights = weights * (shares * totals.sum() / totals)[codes]
    for _ in range(2):
        shift += _logistic_shift(scores + shift[:, None], codes, weights, shares)
    held_out = fit.held_out + shift[:, None]
    return replace(fit, intercept=fit.intercept + shift, held_out=held_out, class_shares=shares)


def _logistic_shift(scores: Floats, codes: Ints, weights: Floats, shares: Floats) -> Floats:
    """The maximum-likelihood biases at the scores' temperature, by iterative scaling."""
    temperature, shift = fit_temperature(scores, codes, weights), np.zeros(len(scores))
    for _ in range(30):
        expected = weights @ probabilities(scores + shift[:, None], temperature) / weights.sum()
        step = np.log(shares / np.maximum(expected, 1e-12))
        shift += temperature * (np.diff(step) if len(scores) == 1 else step)
        if np.abs(step).max() < 1e-3:
            break
    return shift
