"""Everything that labelled rows can say about a fitted classifier."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from kinsvm.common.arrays import Bools, Floats
from kinsvm.evaluation import metrics
from kinsvm.evaluation.certificate import Certificate, failure_probability
from kinsvm.evaluation.certify import certify_rows
from kinsvm.evaluation.heldout import HeldOut
from kinsvm.evaluation.seen import OnSeen, as_classifier

TOP_PERCENTS = (1, 5, 10)


@dataclass(frozen=True)
class ClassMetrics:
    """One class against the rest. A figure that the rows leave undefined is NaN.

    `enrichment` maps 1, 5 and 10 to how many times as common the class is in the top so many
    percent of the rows, ranked for this class, as in all of them.
    """

    label: Any
    n_rows: int
    precision: float
    recall: float
    auc: float
    average_precision: float
    enrichment: dict[int, float]


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found.

    Attributes
    ----------
    n_rows : int
        The rows behind the figures.
    error, balanced_error, auc : float
        The last two are means over the classes.
    classes : tuple of ClassMetrics
        The model's classes, then any labels that it does not know.
    confusion : list of lists of int
        `confusion[i][j]` rows of `classes[i]` were predicted as `classes[j]`.
    n_seen_in_training, n_seen_in_sources : int
        The given rows that a kinsvm model recognises from its training, or its prior's sources.
    certificate : Certificate or None
        None if seen rows would make it false.
    guarantee : str
        The certificate's sentence, or why there is none.
    """

    n_rows: int
    error: float
    balanced_error: float
    auc: float
    classes: tuple[ClassMetrics, ...]
    confusion: list[list[int]]
    n_seen_in_training: int
    n_seen_in_sources: int
    certificate: Certificate | None
    guarantee: str


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    *,
    confidence: float = 0.95,
    n_candidates: int = 1,
    groups: Any = None,
    seen: OnSeen = "refuse",
) -> Evaluation:
    """Measure a fitted classifier on labelled rows, and `certify` it if they allow that.

    The parameters are those of `certify`. With `seen="refuse"`, rows that the model has seen count
    in the figures, and there is no certificate.

    Returns
    -------
    Evaluation
    """
    failure_probability(confidence)
    model = as_classifier(model)
    held_out = HeldOut.of(model, X, y, groups, seen)
    rows, n_classes = held_out.judged, len(held_out.labels)
    codes, predicted = held_out.codes[rows], held_out.predicted[rows]
    scores = metrics.model_scores(model, X)
    rankings = {} if scores is None else dict(enumerate(scores[rows].T))
    classes = tuple(
        _class_metrics(label, codes == k, predicted == k, rankings.get(k))
        for k, label in enumerate(held_out.labels)
    )
    confusion = np.bincount(codes * n_classes + predicted, minlength=n_classes**2)
    certificate = None if held_out.spoilt else certify_rows(held_out, confidence, n_candidates)
    return Evaluation(
        n_rows=len(codes),
        error=float(np.mean(codes != predicted)),
        balanced_error=metrics.balanced_error(codes, predicted),
        auc=metrics.mean_defined([entry.auc for entry in classes]),
        classes=classes,
        confusion=confusion.reshape(n_classes, n_classes).tolist(),
        n_seen_in_training=int(held_out.in_training.sum()),
        n_seen_in_sources=int(held_out.in_sources.sum()),
        certificate=certificate,
        guarantee=held_out.spoilt or str(certificate),
    )


def _class_metrics(
    label: Any, is_member: Bools, is_flagged: Bools, scores: Floats | None
) -> ClassMetrics:
    found = int(np.sum(is_member & is_flagged))
    n_members, n_flagged = int(is_member.sum()), int(is_flagged.sum())
    precision = found / n_flagged if n_flagged else math.nan
    recall = found / n_members if n_members else math.nan
    if scores is None:
        undefined = dict.fromkeys(TOP_PERCENTS, math.nan)
        return ClassMetrics(label, n_members, precision, recall, math.nan, math.nan, undefined)
    enrichment = {
        percent: metrics.enrichment(is_member, scores, math.ceil(len(scores) * percent / 100))
        for percent in TOP_PERCENTS
    }
    ranking = metrics.auc(is_member, scores), metrics.average_precision(is_member, scores)
    return ClassMetrics(label, n_members, precision, recall, *ranking, enrichment)
