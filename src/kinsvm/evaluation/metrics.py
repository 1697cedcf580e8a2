"""How good a classifier's predictions and rankings are, for two or more classes.

Labels are coded as positions in the model's classes. Scores have one column a class, and higher
means more likely. A figure that the rows leave undefined is NaN.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from kinsvm.common.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Metrics:
    """Fractions from 0 to 1.

    Attributes
    ----------
    error : float
    balanced_error : float
        The mean of the classes' errors, over the classes that have rows.
    auc : float
        The area under the ROC curve; with more than two classes, the mean of one against the rest.
    average_precision : float
        That of the second class; with more than two classes, the mean of one against the rest.
    """

    error: float
    balanced_error: float
    auc: float
    average_precision: float


def measure(codes: Ints, scores: Floats) -> Metrics:
    """The metrics of predicting each row's best-scored class, given a `decision_function`."""
    scores = class_scores(scores)
    predicted = scores.argmax(axis=1)
    ranked = [1] if scores.shape[1] == 2 else range(scores.shape[1])
    return Metrics(
        error=float(np.mean(predicted != codes)),
        balanced_error=balanced_error(codes, predicted),
        auc=mean_defined([auc(codes == k, scores[:, k]) for k in ranked]),
        average_precision=mean_defined(
            [average_precision(codes == k, scores[:, k]) for k in ranked]
        ),
    )


def class_scores(scores: Floats) -> Floats:
    """One column a class, also for two classes, where `decision_function` gives a vector."""
    scores = np.asarray(scores, dtype=float)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def model_scores(model: Any, X: Any) -> Floats | None:
    """Any classifier's scores of shape (n_rows, n_classes), or None if it only predicts."""
    for method in ("decision_function", "predict_proba"):
        if hasattr(model, method):
            return class_scores(getattr(model, method)(X))
    return None


def balanced_error(codes: Ints, predicted: Ints) -> float:
    return float(np.mean([np.mean(predicted[codes == k] != k) for k in np.unique(codes)]))


def auc(is_member: Bools, scores: Floats) -> float:
    return _if_ranked(roc_auc_score, is_member, scores)


def average_precision(is_member: Bools, scores: Floats) -> float:
    return _if_ranked(average_precision_score, is_member, scores)


def enrichment(is_member: Bools, scores: Floats, n_top: int) -> float:
    """How many times as common the class is among the `n_top` best scores as among all rows.

    Rows tied at the cut share its last places, so that the order of the rows does not matter.
    """
    if not is_member.any():
        return math.nan
    cut = np.partition(scores, -n_top)[-n_top]
    above = scores > cut
    found = is_member[above].sum() + (n_top - above.sum()) * is_member[scores == cut].mean()
    return float(found / n_top / is_member.mean())


def mean_defined(values: list[float]) -> float:
    defined = [value for value in values if not math.isnan(value)]
    return sum(defined) / len(defined) if defined else math.nan


def _if_ranked(metric: Callable[..., float], is_member: Bools, scores: Floats) -> float:
    """A ranking can be judged only with rows both inside and outside the class."""
    return float(metric(is_member, scores)) if 0 < is_member.sum() < len(is_member) else math.nan
