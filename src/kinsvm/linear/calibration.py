"""Scores to probabilities by one temperature, and the shift for another prevalence."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, ndtri, softmax

from kinsvm.common.arrays import Floats, Ints
from kinsvm.common.errors import InputError, listing

_SHARPNESS = np.geomspace(0.02, 30, 48)  # 1 / temperature, for scores of unit mean size
# Before any label, the log sharpness is normal around that of a middling classifier.
_USUAL_SHARPNESS, _LOG_SPREAD = 1.3, 0.7
# A rehearsal's forecast narrows that, unless the task is unlike those rehearsed.
_FORECAST_SPREAD, _UNLIKE = 0.3, 0.2
# Out-of-fold scores chose the model, so their margins are too wide, by about this many standard
# errors of their mean.
_OPTIMISM = 0.6


def probabilities(scores: Floats, temperature: float) -> Floats:
    """Scores of shape (k, n_rows) as probabilities of shape (n_rows, n_classes)."""
    return softmax(_logits(scores) / temperature, axis=0).T


def fit_temperature(
    held_out: Floats, codes: Ints, weights: Floats, forecast_error: float | None = None
) -> float:
    """The posterior mean of the log temperature, under a prior that matters for few labels."""
    tested = ~np.isnan(held_out).any(axis=0)
    if not tested.any():
        return 1.0
    logits, codes, weights = _logits(held_out[:, tested]), codes[tested], weights[tested]
    size = float(np.average(np.ptp(logits, axis=0), weights=weights))
    if size < 1e-12:
        return 1.0
    logits = _without_optimism(logits / size, codes, weights)
    behind = logits - logits.max(axis=0)  # so that no exponential overflows
    own = behind[codes, np.arange(len(codes))] @ weights
    batches = np.array_split(_SHARPNESS, min(len(_SHARPNESS), 1 + behind.size // 1000))
    totals = [np.log(np.exp(s[:, None, None] * behind).sum(axis=1)) @ weights for s in batches]
    likelihood = _SHARPNESS * own - np.concatenate(totals)
    belief = _log_normal(_USUAL_SHARPNESS, _LOG_SPREAD)
    if forecast_error is not None:
        forecast = _log_normal(_sharpness_at(forecast_error), _FORECAST_SPREAD)
        belief = np.logaddexp(belief + np.log(_UNLIKE), forecast + np.log(1 - _UNLIKE))
    return size / float(np.exp(softmax(likelihood + belief) @ np.log(_SHARPNESS)))


def _log_normal(centre: float, spread: float) -> Floats:
    return log_softmax(-((np.log(_SHARPNESS / centre) / spread) ** 2) / 2)


def _sharpness_at(error: float) -> float:
    """The mean size of the log-odds between two Gaussian classes with this Bayes error."""
    error = np.clip(error, 1e-3, 0.48)
    distance = -ndtri(error)  # of each mean from the boundary
    mean_size = np.sqrt(2 / np.pi) * np.exp(-(distance**2) / 2) + distance * (1 - 2 * error)
    return float(2 * distance * mean_size)


def _without_optimism(logits: Floats, codes: Ints, weights: Floats) -> Floats:
    is_own = codes == np.arange(len(logits))[:, None]
    margins = logits[codes, np.arange(len(codes))] - np.where(is_own, -np.inf, logits).max(axis=0)
    variance = np.average((margins - np.average(margins, weights=weights)) ** 2, weights=weights)
    return logits - is_own * _OPTIMISM * np.sqrt(variance / weights.sum())


def prevalence_shift(prevalence: Any, classes: NDArray[Any], fitted_shares: Floats) -> Floats:
    """What Bayes' rule adds to each log-odds when the classes have other shares than in fitting."""
    shift = np.log(_shares(prevalence, classes.tolist()) / np.maximum(fitted_shares, 1e-12))
    return np.diff(shift) if len(classes) == 2 else shift


def _shares(prevalence: Any, labels: list[Any]) -> Floats:
    if isinstance(prevalence, Real) and len(labels) == 2:
        prevalence = {labels[1]: prevalence}
    if not isinstance(prevalence, Mapping) or not set(prevalence) <= set(labels):
        raise InputError(
            f"prevalence must map classes ({listing(labels)}) to their shares, or for two classes "
            f"be the share of the second, not {prevalence!r}."
        )
    if not all(isinstance(share, Real) for share in prevalence.values()):
        raise InputError(f"Each share in prevalence must be a number, but it is {prevalence!r}.")
    n_others = len(labels) - len(prevalence)
    rest = (1 - sum(prevalence.values())) / max(n_others, 1)
    shares = np.array([prevalence.get(label, rest) for label in labels], dtype=float)
    if not (shares > 0).all() or abs(shares.sum() - 1) > 1e-6:
        raise InputError("prevalence must give each class a share above 0, with a sum of 1.")
    return shares


def _logits(scores: Floats) -> Floats:
    return np.vstack([np.zeros_like(scores), scores]) if len(scores) == 1 else scores
