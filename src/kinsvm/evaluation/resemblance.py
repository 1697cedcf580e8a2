"""Which of a prior's tasks resemble each other."""

from collections import Counter

import numpy as np

from kinsvm.common.arrays import Floats, reciprocal, scale_rows, to_dense
from kinsvm.transfer.prior import Prior


def direction_names(prior: Prior) -> tuple[str, ...]:
    """The task of each of the prior's weight vectors, with the class where a task has several."""
    counts = Counter(prior.names)
    return tuple(
        name if counts[name] == 1 else f"{name}: {label}"
        for name, label in zip(prior.names, positive_labels(prior), strict=True)
    )


def positive_labels(prior: Prior) -> list[str]:
    """The class that each weight vector points to, once it is multiplied by `label_signs`."""
    pairs = zip(prior.labels, label_signs(prior), strict=True)
    chosen = (pair[1 if sign > 0 else 0] for pair, sign in pairs)
    return ["" if label is None else str(label) for label in chosen]


def label_signs(prior: Prior) -> Floats:
    """−1 for the vectors that point to the first of two sorted labels, unlike a model's."""
    return np.array(
        [-1.0 if first is not None and first > second else 1.0 for first, second in prior.labels]
    )


def weight_correlations(prior: Prior) -> Floats:
    """Pearson correlations between the weight vectors, which are never made dense."""
    W = scale_rows(prior.weights, label_signs(prior))
    sums = W @ np.ones(W.shape[1])
    covariances = to_dense(W @ W.T) - np.outer(sums, sums) / max(W.shape[1], 1)
    scales = reciprocal(np.sqrt(np.diag(covariances).clip(min=0)))
    return (covariances * np.outer(scales, scales)).clip(-1, 1)
