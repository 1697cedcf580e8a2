"""How much each candidate counts in `TransferSVM`'s average."""

import numpy as np
from scipy.special import ndtr, softmax

from kinsvm.common.arrays import Floats, Ints
from kinsvm.transfer.candidates import Candidates
from kinsvm.transfer.rehearsal import Rehearsal

REHEARSAL_TRUST = 150  # nats for each unit of error
LABEL_TRUST = 1.5  # nats for each expected mistake on the target's rows
PLAIN_SHARE = 0.1


def margins(scores: Floats, codes: Ints) -> Floats:
    """By how much each row's own class leads the best other, from scores of shape (..., k, rows)."""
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
    candidates: Candidates, rehearsal: Rehearsal | None, errors: Floats | None, n_labels: float
) -> Floats:
    """Weights of shape (mixes, Cs) that sum to 1, from rehearsal and the target's own errors."""
    if rehearsal is None:
        directions = candidates.shares[:, -1:]
        belief = np.repeat(-np.log1p(directions / 0.01), len(candidates.Cs), axis=1)
    else:
        rehearsed = rehearsal.at(n_labels)
        belief = -REHEARSAL_TRUST * rehearsed.mean(axis=0)
    if errors is not None:
        belief = belief - LABEL_TRUST * n_labels * errors
    plain = np.where(candidates.plain[:, None], belief, -np.inf)
    return (1 - PLAIN_SHARE) * softmax(belief) + PLAIN_SHARE * softmax(plain)
