"""A model's weights by name, with all that it takes to score a row from them."""

from typing import Any

import numpy as np
import polars as pl

from kinsvm.common.arrays import Floats, Ints
from kinsvm.common.errors import InputError
from kinsvm.evaluation.seen import as_classifier
from kinsvm.features.categories import CategoryFeatures
from kinsvm.features.molecules import MoleculeFeatures
from kinsvm.features.table import TableFeatures
from kinsvm.features.text import TextFeatures, embedding_columns
from kinsvm.features.tokens import TokenFeatures
from kinsvm.linear.alignment import Names
from kinsvm.linear.base import LinearClassifier

_KINDS = {TextFeatures: "word", MoleculeFeatures: "substructure", CategoryFeatures: "category"}
_SCHEMA = {
    "kind": pl.String,
    "column": pl.String,
    "feature": pl.String,
    "factor": pl.Float64,
    "center": pl.Float64,
    "fill": pl.Float64,
}


def as_linear_model(model: Any) -> LinearClassifier:
    model = as_classifier(model)
    if not isinstance(model, LinearClassifier):
        raise InputError(f"Only kinsvm's models can be explained, not a {type(model).__name__}.")
    return model


def names_at(names: Names | None, columns: Ints) -> pl.Series:
    """Columns without names are called as scikit-learn calls them: x0, x1 and so on."""
    if names is None:
        return "x" + pl.Series(columns).cast(pl.String)
    return pl.Series([str(name) for name in names[columns]], dtype=pl.String)


def describe_columns(features: Any, names: Names | None, width: int) -> pl.DataFrame:
    """How each column is computed from raw input; docs/explain.md gives the recipe.

    The first `width` rows are the columns. A last one for each text or molecule column gives
    the factor of the tokens that have no column.
    """
    if isinstance(features, TokenFeatures):
        return pl.concat([_tokens(features, None), _unlisted(features, None)])
    if not isinstance(features, TableFeatures):
        return _rows("number", feature=names_at(names, np.arange(width)), factor=1.0, center=0.0)
    numbers = _rows(
        "number",
        column=pl.Series(features.numbers_, dtype=pl.String),
        feature=pl.Series(features.numbers_, dtype=pl.String),
        factor=pl.Series(1 / features.scales_),
        center=pl.Series(features.centers_),
        fill=pl.Series(features.means_),
    )
    blocks = features.blocks_.items()
    table = pl.concat([numbers, *(_tokens(block, column) for column, block in blocks)])
    ordered = table if features.order_ is None else table[features.order_]
    return pl.concat(
        [
            ordered,
            *(
                _unlisted(block, column)
                for column, block in blocks
                if not isinstance(block, CategoryFeatures)
            ),
        ]
    )


def strongest(columns: pl.DataFrame, values: Floats, count: int, name: str) -> pl.DataFrame:
    """The features with the largest values above 0, apart from embeddings, which say nothing."""
    positive = np.flatnonzero(
        (values > 0) & (columns["kind"] != "embedding").to_numpy()[: len(values)]
    )
    top = positive[np.argsort(-values[positive], kind="stable")[:count]]
    return columns[top].select("feature", "kind", "column", pl.Series(name, values[top]))


def model_weights(model: LinearClassifier) -> pl.DataFrame:
    """The intercept, then `describe_columns`, with a column of weights for each score."""
    columns = describe_columns(model.features_, model._names(), model.coef_.shape[1])
    table = pl.concat([_rows("intercept"), columns])
    weights = np.zeros((len(model.coef_), len(table)))
    weights[:, 0], weights[:, 1 : 1 + model.coef_.shape[1]] = model.intercept_, model.coef_
    scored = model.classes_[1:] if len(weights) == 1 else model.classes_
    return table.with_columns(
        pl.Series(f"weight_{label}", row) for label, row in zip(scored, weights, strict=True)
    )


def _tokens(features: TokenFeatures, column: str | None) -> pl.DataFrame:
    tokens = pl.Series(list(features.vocabulary_), dtype=pl.String)
    kind = _KINDS.get(type(features), "token")
    factors = features.weights_ * getattr(features, "value", 1.0)
    embedded = names_at(features.get_feature_names_out(), embedding_columns(features))
    return pl.concat(
        [
            _rows("embedding", column=column, feature=embedded),
            _rows(kind, column=column, feature=tokens, factor=pl.Series(factors)),
        ]
    )


def _unlisted(features: TokenFeatures, column: str | None) -> pl.DataFrame:
    return _rows("unlisted", column=column, factor=features.unseen_weight_)


def _rows(kind: str, **values: Any) -> pl.DataFrame:
    """Single values repeat along the series, and the other columns stay empty."""
    values["kind"] = kind
    return pl.select(
        pl.lit(values.get(name)).cast(dtype).alias(name) for name, dtype in _SCHEMA.items()
    )
