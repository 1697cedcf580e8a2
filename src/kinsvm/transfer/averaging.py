"""How much each candidate counts in `TransferSVM`'s average.

The weights are a posterior. Beforehand, the target is taken to be like one of the rehearsed tasks,
or with a small chance like none of them. Its own out-of-fold margins are then the evidence.
"""

import numpy as np
from scipy.special import log_softmax, logsumexp, ndtr, softmax

from kinsvm.common.arrays import Floats, Ints
from kinsvm.transfer.candidates import Candidates
from kinsvm.transfer.rehearsal import Rehearsal

_REHEARSAL_TRUST = 200  # nats for each unit of rehearsed error
_LABEL_TRUST = 9  # the same for the target's own error, times √labels
_STRANGERS = 0.25  # how many tasks' worth of belief that the target is like none of them


def margins(scores: Floats, codes: Ints) -> Floats:
    """By how much each row's own class leads the best other, from scores (..., k, rows)."""
    if scores.shape[-2] == 1:
        return scores[..., 0, :] * (2 * codes - 1)
    own = codes == np.arange(scores.shape[-2])[:, None]
    return (scores * own).sum(axis=-2) - np.where(own, -np.inf, scores).max(axis=-2)


def smoothed_error(margins: Floats, weights: Floats) -> Floats:
    """Φ(−mean/sd) of the margins: with few rows, far steadier than the count of mistakes."""
    mean = np.average(margins, axis=-1, weights=weights)
    variance = np.average((margins - mean[..., None]) ** 2, axis=-1, weights=weights)
    return ndtr(-mean / np.sqrt(variance + 1e-30))


def candidate_weights(
    candidates: Candidates,
    rehearsal: Rehearsal | None,
    n_labels: float,
    errors: Floats,
    n_tested: float,
) -> Floats:
    """Weights of shape (mixes, Cs) that sum to 1. `errors` are the target's, on `n_tested` rows."""
    # Knowing nothing, lean a little toward the candidates that borrow least.
    wary = -np.log1p(100 * candidates.shares[:, -1:]) / 4 + np.zeros(len(candidates.Cs))
    belief = log_softmax(wary) + np.log(_STRANGERS)
    if rehearsal is not None:
        by_task = log_softmax(-_REHEARSAL_TRUST * rehearsal.at(n_labels), axis=(1, 2))
        belief = np.logaddexp(belief, logsumexp(by_task, axis=0))
    return softmax(belief - _LABEL_TRUST * np.sqrt(n_tested) * errors)
