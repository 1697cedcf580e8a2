"""What a fitted model relies on: its features, its sources and its own labels."""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from kinsvm.common.arrays import reciprocal
from kinsvm.common.errors import InputWarning
from kinsvm.evaluation.explanation.weights import describe_columns, model_weights, strongest
from kinsvm.evaluation.resemblance import label_signs, positive_labels
from kinsvm.linear.alignment import align
from kinsvm.linear.base import LinearClassifier

_SOURCES = {
    "source": pl.String,
    "source_class": pl.String,
    "class": pl.String,
    "coefficient": pl.Float64,
    "share": pl.Float64,
}


@dataclass(frozen=True, eq=False)
class ModelExplanation:
    """What `explain` returns for a model.

    Attributes
    ----------
    estimator : str
    classes : tuple
    n_features, n_embedded : int
        All columns, and those of sentence embeddings, which `features` leaves out.
    settings : dict
        What tuning chose, such as C and q.
    features : polars.DataFrame
        For each class, the features that speak most for it: class, feature, kind, column, weight.
    prior_share : float or None
        The weights are a mix b of the sources' vectors plus a part a on the training rows' own
        features. This is ‖b‖² / (‖a‖² + ‖b‖²), or None for an estimator that has no such mix.
    sources : polars.DataFrame
        For each score and each source's weight vector: source; source_class, which the vector
        points to; class, which the score points to; the vector's coefficient in that score, whose
        sign says whether the two classes go together; and share, its part in what the mix does.
    weights : polars.DataFrame
        Every weight by name, with what it takes to score a row from this table alone.
    """

    estimator: str
    classes: tuple[Any, ...]
    n_features: int
    n_embedded: int
    settings: dict[str, float]
    features: pl.DataFrame
    prior_share: float | None
    sources: pl.DataFrame
    _model: LinearClassifier = field(repr=False)

    @cached_property
    def weights(self) -> pl.DataFrame:
        return model_weights(self._model)


def explain_model(model: LinearClassifier, n_features: int) -> ModelExplanation:
    width = model.coef_.shape[1]
    columns = describe_columns(model.features_, model._names(), width)
    by_class = model.coef_ if len(model.coef_) > 1 else [-model.coef_[0], model.coef_[0]]
    features = pl.concat(
        strongest(columns, weights, n_features, "weight").select(
            pl.lit(str(label)).alias("class"), pl.all()
        )
        for label, weights in zip(model.classes_, by_class, strict=True)
    )
    return ModelExplanation(
        estimator=type(model).__name__,
        classes=tuple(model.classes_.tolist()),
        n_features=width,
        n_embedded=len(columns.filter(kind="embedding")),
        settings=getattr(model, "best_params_", {}),
        features=features,
        prior_share=prior_share(model),
        sources=source_contributions(model),
        _model=model,
    )


def source_contributions(model: Any) -> pl.DataFrame:
    """The largest share first, without the sources that play no part."""
    if not _borrows(model):
        return pl.DataFrame(schema=_SOURCES)
    coef = model.source_coef_ * label_signs(model.prior)
    shares = model.source_shares_ * np.abs(coef) * reciprocal(np.abs(coef).sum(axis=0))
    scored = model.classes_[1:] if len(coef) == 1 else model.classes_
    names, labels = model.prior.names, positive_labels(model.prior)
    rows = [
        (
            names[source],
            labels[source],
            str(scored[score]),
            coef[score, source],
            shares[score, source],
        )
        for score, source in np.argwhere(shares)
    ]
    table = pl.DataFrame(rows, schema=_SOURCES, orient="row")
    return table.sort("share", descending=True, maintain_order=True)


def prior_share(model: Any) -> float | None:
    if not _borrows(model):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # `fit` has told of any mismatch
        alignment = align(model.prior, model._names(), model.coef_.shape[1], featurised=True)
    borrowed = alignment.spread(model.source_coef_ @ model.prior.directions)
    sizes = np.square([borrowed, model.coef_ - borrowed]).sum(axis=(1, 2))
    return float(sizes[0] * reciprocal(sizes.sum()))


def _borrows(model: Any) -> bool:
    return bool(np.size(getattr(model, "source_coef_", ())))
