"""Whether the parts of a loaded object fit together, so that no fault waits until it is used."""

from typing import Any

import numpy as np
from scipy import sparse

from kinsvm.features.indexed import IndexedFeatures
from kinsvm.features.table import TableFeatures
from kinsvm.features.tokens import TokenFeatures


def check_consistent(built: Any) -> None:
    """Raises ValueError, or whatever a part of the wrong type leads to."""
    if hasattr(built, "moments"):
        _check_prior(built)
    elif not any(name.endswith("_") for name in vars(built)):
        return  # a record, or a featuriser that is only a parameter
    elif isinstance(built, TokenFeatures):
        _check_tokens(built)
    elif isinstance(built, TableFeatures):
        _check_table(built)
    elif isinstance(built, IndexedFeatures):
        _require(built.indices_.ndim == 1 and built.indices_.dtype.kind == "i", "indices")
    elif hasattr(built, "decision_function"):
        _check_model(built)


def _check_prior(prior: Any) -> None:
    n_rows, width = len(prior.names), prior.n_features
    for vectors in (prior.weights, prior.directions):
        _require(_are_finite(vectors, (n_rows, width)), "source weights")
    for numbers in (prior.skill, prior._offsets):
        _require(_are_finite(numbers, (n_rows,)), "sources")
    _require([len(pair) for pair in prior.labels] == [2] * n_rows, "labels")
    _require(prior.feature_names is None or prior.feature_names.shape == (width,), "feature names")
    if prior.features is not None:
        _require(len(prior.features.get_feature_names_out()) == width, "features")
    if n_rows:
        _require(_are_finite(prior._usage.shares, (1, width)), "feature statistics")
    if (rehearsal := prior._rehearsal) is not None:
        candidates = rehearsal.candidates
        shape = (len(rehearsal.label_counts), len(candidates.mixes), len(candidates.Cs))
        _require(rehearsal.errors.shape[1:] == shape, "rehearsed errors")


def _check_model(model: Any) -> None:
    (n_classes,) = model.classes_.shape
    n_scores = 1 if n_classes == 2 else n_classes
    if model.features_ is None:
        width = model.n_features_in_
    else:
        width = len(model.features_.get_feature_names_out())
    _require(len(set(model.classes_.tolist())) == n_classes >= 2, "classes")
    _require(_are_finite(model.coef_, (n_scores, width)), "weights")
    _require(_are_finite(model.intercept_, (n_scores,)), "intercepts")
    _require(model.fingerprints_.ndim == 1, "fingerprints")
    if hasattr(model, "predict_proba"):
        _require(0 < model.temperature_ < np.inf, "probabilities")
        _require(_are_finite(model.class_shares_, (n_classes,)), "class shares")


def _check_tokens(features: TokenFeatures) -> None:
    size = len(features.vocabulary_)
    _require(set(map(type, features.vocabulary_)) <= {str}, "tokens")
    _require(list(features.vocabulary_.values()) == list(range(size)), "tokens")
    weights = np.append(features.weights_, features.unseen_weight_)
    _require(_are_finite(weights, (size + 1,)), "token weights")


def _check_table(features: TableFeatures) -> None:
    columns = [*features.numbers_, *features.blocks_]
    _require(set(map(type, columns)) == {str} and len(set(columns)) == len(columns), "columns")
    _require(
        set(features.optional_) <= set(columns) and isinstance(features.named_, bool), "columns"
    )
    for statistic in (features.means_, features.centers_, features.scales_):
        _require(_are_finite(statistic, (len(features.numbers_),)), "column statistics")
    _require(bool((features.scales_ > 0).all()), "column statistics")
    _require(features.weight_ > 0, "column statistics")
    features.get_feature_names_out()


def _are_finite(array: Any, shape: tuple[int, ...]) -> bool:
    values = array.data if sparse.issparse(array) else array
    return array.shape == shape and values.dtype.kind == "f" and bool(np.isfinite(values).all())


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} do not fit the rest")
