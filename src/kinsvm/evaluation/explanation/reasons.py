"""The features that did most for each row's prediction."""

from typing import Any

import polars as pl
from scipy import sparse

from kinsvm.common.rows import count_rows
from kinsvm.evaluation.explanation.weights import as_linear_model, feature_names
from kinsvm.linear.training import predicted_codes
from kinsvm.linear.validation import check_count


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
    """
    model, limit = as_linear_model(model), check_count("n_features", n_features)
    matrix = model._matrix(X)
    predicted = predicted_codes((matrix @ model.coef_.T + model.intercept_).T)
    entries = sparse.coo_array(matrix)
    if len(model.coef_) == 1:
        weights = model.coef_[0, entries.col] * (2 * predicted[entries.row] - 1)
    else:
        weights = model.coef_[predicted[entries.row], entries.col]
    strongest = (
        pl.DataFrame(
            {"row": entries.row, "column": entries.col, "contribution": entries.data * weights}
        )
        .filter(pl.col("contribution") > 0)
        .sort("row", "contribution", "column", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("row") < limit)
    )
    names = feature_names(model, strongest["column"].to_numpy())
    return strongest.select(pl.col("row").cast(pl.Int64), names.alias("feature"), "contribution")


def row_reasons(model: Any, X: Any, n_features: int = 3) -> list[str]:
    """`explain_rows` as one line for each row, such as "great (+0.41); love (+0.22)"."""
    reasons: list[list[str]] = [[] for _ in range(count_rows(X))]
    for row, feature, contribution in explain_rows(model, X, n_features=n_features).iter_rows():
        reasons[row].append(f"{feature} ({contribution:+.2g})")
    return ["; ".join(found) for found in reasons]
