"""What a prior has learned: its tasks, their likeness, the features that matter, the gain."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Floats
from kinsvm.evaluation.explanation.weights import describe_columns, names_at, strongest
from kinsvm.evaluation.resemblance import (
    direction_names,
    label_signs,
    positive_labels,
    weight_correlations,
)
from kinsvm.transfer.prior import Prior


@dataclass(frozen=True, eq=False)
class PriorExplanation:
    """What `explain` returns for a prior.

    Attributes
    ----------
    n_features : int
    tasks : polars.DataFrame
        For each weight vector: task, the class that it points to, skill, and the closest vector of
        another task with their absolute correlation.
    features : polars.DataFrame
        The most relevant: feature, kind, column, and relevance, the mean absolute weight.
    rehearsal : polars.DataFrame
        labels, the balanced errors svm_error and error (with the prior), and their difference gain.
        Empty without a rehearsal.
    directions : tuple of str
    correlations : array of shape (n_directions, n_directions)
        Between the weight vectors, with signs.
    weights : polars.DataFrame
        Every weight other than 0: task, class, feature, weight.
    """

    n_features: int
    tasks: pl.DataFrame
    features: pl.DataFrame
    rehearsal: pl.DataFrame
    directions: tuple[str, ...]
    correlations: Floats
    _prior: Prior = field(repr=False)

    @cached_property
    def weights(self) -> pl.DataFrame:
        entries = sparse.coo_array(self._prior.weights)
        return self.tasks.select("task", "class")[entries.row].with_columns(
            feature=names_at(self._prior.feature_names, entries.col),
            weight=entries.data * label_signs(self._prior)[entries.row],
        )


def explain_prior(prior: Prior, n_features: int) -> PriorExplanation:
    columns = describe_columns(prior.features, prior.feature_names, prior.n_features)
    directions, correlations = direction_names(prior), weight_correlations(prior)
    rehearsal = pl.DataFrame(
        prior._rehearsal.forecast() if prior._rehearsal else [],
        schema={"labels": pl.Int64, "svm_error": pl.Float64, "error": pl.Float64},
        orient="row",
    )
    return PriorExplanation(
        n_features=prior.n_features,
        tasks=_describe_tasks(prior, directions, correlations),
        features=strongest(columns, prior.moments(1), n_features, "relevance"),
        rehearsal=rehearsal.with_columns(gain=pl.col("svm_error") - pl.col("error")),
        directions=directions,
        correlations=correlations,
        _prior=prior,
    )


def _describe_tasks(
    prior: Prior, directions: tuple[str, ...], correlations: Floats
) -> pl.DataFrame:
    names = np.array(prior.names, dtype=object)
    likeness = np.where(names[:, None] == names, -1, np.abs(correlations))
    closest = [
        (directions[row.argmax()], row.max()) if row.max() >= 0 else (None, None)
        for row in likeness
    ]
    described = zip(prior.names, positive_labels(prior), prior.skill, closest, strict=True)
    return pl.DataFrame(
        [(name, label, skill, *other) for name, label, skill, other in described],
        schema={
            "task": pl.String,
            "class": pl.String,
            "skill": pl.Float64,
            "closest": pl.String,
            "correlation": pl.Float64,
        },
        orient="row",
    )
