"""The features that did most for each row's prediction."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Ints, Matrix
from kinsvm.common.ranges import check_count
from kinsvm.common.rows import count_rows
from kinsvm.evaluation.explanation.weights import as_linear_model, names_at
from kinsvm.features.text import embedding_columns
from kinsvm.linear.base import LinearClassifier
from kinsvm.linear.training import predicted_codes

_EMBEDDING = -1  # all its columns count as one feature
_ENTRIES_AT_ONCE = 2**20


def explain_rows(model: Any, X: Any, *, n_features: int = 3) -> pl.DataFrame:
    """The features that speak most for each row's predicted class.

    Parameters
    ----------
    model : a fitted kinsvm estimator, or a Prior that can predict
    X : as for the model's `predict`
    n_features : int
        The most for each row. A row has fewer if fewer speak for its class.

    Returns
    -------
    polars.DataFrame
        row (from 0), feature and contribution, the strongest first within each row. A contribution
        is the feature's value times its weight: what it adds to the predicted class's score.
        Sentence embeddings count together, as "[embedding]".
    """
    model, limit = as_linear_model(model), check_count("n_features", n_features)
    matrix, embedded = model._matrix(X), embedding_columns(model._featuriser())
    step = max(1, _ENTRIES_AT_ONCE * matrix.shape[0] // max(matrix.size, 1))
    strongest = pl.concat(
        _contributions(model, matrix[start : start + step], embedded)
        .filter(pl.col("contribution") > 0)
        .sort("row", "contribution", "column", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("row") < limit)
        .with_columns(pl.col("row").cast(pl.Int64) + start)
        for start in range(0, matrix.shape[0], step)
    )
    names = names_at(model._names(), strongest["column"].to_numpy())
    feature = pl.when(column=_EMBEDDING).then(pl.lit("[embedding]")).otherwise(names)
    return strongest.select("row", feature.alias("feature"), "contribution")


def row_reasons(model: Any, X: Any, n_features: int = 3) -> list[str]:
    """`explain_rows` as one line for each row, such as "great (+0.41); love (+0.22)"."""
    reasons: list[list[str]] = [[] for _ in range(count_rows(X))]
    for row, feature, contribution in explain_rows(model, X, n_features=n_features).iter_rows():
        reasons[row].append(f"{feature} ({contribution:+.2g})")
    return ["; ".join(found) for found in reasons]


def _contributions(model: LinearClassifier, matrix: Matrix, embedded: Ints) -> pl.DataFrame:
    predicted = predicted_codes((matrix @ model.coef_.T + model.intercept_).T)
    entries = sparse.coo_array(matrix)
    if len(model.coef_) == 1:
        weights = model.coef_[0, entries.col] * (2 * predicted[entries.row] - 1)
    else:
        weights = model.coef_[predicted[entries.row], entries.col]
    columns = np.where(np.isin(entries.col, embedded), _EMBEDDING, entries.col)
    table = pl.DataFrame(
        {"row": entries.row, "column": columns, "contribution": entries.data * weights}
    )
    return table.group_by("row", "column").sum() if len(embedded) else table
