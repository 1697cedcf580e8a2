"""How far each source is to be believed, from its own cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from kinsvm.common.arrays import Bools, Floats

# Folds train on each other's test rows, which doubles the variance of a statistic of pairs.
_NULL_SPREAD = np.sqrt(2)
_STRENGTHS = np.array([0, 1.5, 3, 5, 8])  # mean z of a source without skill, and of ones with
_PSEUDO_SOURCES = np.array([1, 0.1, 0.3, 0.3, 0.3])


@dataclass(frozen=True)
class RankTest:
    """The out-of-fold area under the ROC curve, and its z-score against chance."""

    auc: float = 0.5
    z: float = 0.0


def rank_test(scores: Floats, y: Floats, test: Bools) -> RankTest:
    """Mann and Whitney's test, within folds: it suits small and unbalanced tasks alike."""
    excess = pairs = variance = 0.0
    for fold_scores, rows in zip(scores, test, strict=True):
        positive, negative = fold_scores[rows & (y > 0)], np.sort(fold_scores[rows & (y < 0)])
        below = sum(np.searchsorted(negative, positive, side).sum() for side in ("left", "right"))
        n_pairs = len(positive) * len(negative)
        excess += (below - n_pairs) / 2
        pairs += n_pairs
        variance += n_pairs * (len(positive) + len(negative) + 1) / 12
    if not pairs:
        return RankTest()
    return RankTest(0.5 + excess / pairs, excess / np.sqrt(variance) / _NULL_SPREAD)


def skills(tests: Sequence[RankTest]) -> Floats:
    """(2·AUC − 1) × the probability that the skill is real, and 0 where it is probably not.

    The probability is by empirical Bayes. A middling z is believed among sources that mostly have
    one, and is not among many that show nothing, where some would reach it by luck.
    """
    z = np.minimum([test.z for test in tests], _STRENGTHS[-1])
    log_likelihood = -((z[:, None] - _STRENGTHS) ** 2) / 2
    counts = _PSEUDO_SOURCES
    for _ in range(50):
        membership = softmax(log_likelihood + np.log(counts), axis=1)
        counts = _PSEUDO_SOURCES + membership.sum(axis=0)
    real = 1 - membership[:, 0]
    margin = 2 * np.array([test.auc for test in tests]) - 1
    return np.where((real > 0.7) & (margin > 0), real * margin, 0.0)
