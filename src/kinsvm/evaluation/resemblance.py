"""Which of a prior's tasks resemble each other."""

from collections import Counter

import numpy as np

from kinsvm.common.arrays import Floats, reciprocal, to_dense
from kinsvm.transfer.prior import Prior


def direction_names(prior: Prior) -> tuple[str, ...]:
    """The task of each of the prior's weight vectors, with the class where a task has several."""
    counts = Counter(prior.names)
    return tuple(
        name if counts[name] == 1 else f"{name}: {label}"
        for name, label in zip(prior.names, positive_labels(prior), strict=True)
    )


def positive_labels(prior: Prior) -> list[str]:
    """The class that each weight vector points to."""
    return ["" if positive is None else str(positive) for _, positive in prior.labels]


def weight_correlations(prior: Prior) -> Floats:
    """Pearson correlations between the weight vectors, which are never made dense."""
    W = prior.weights
    sums = W @ np.ones(W.shape[1])
    covariances = to_dense(W @ W.T) - np.outer(sums, sums) / max(W.shape[1], 1)
    scales = reciprocal(np.sqrt(np.diag(covariances).clip(min=0)))
    return (covariances * np.outer(scales, scales)).clip(-1, 1)
