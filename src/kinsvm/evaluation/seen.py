"""Recognising rows that a kinsvm model met in training, or through its prior's sources."""

from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from kinsvm.common.arrays import Bools, Matrix
from kinsvm.common.errors import InputError, listing
from kinsvm.common.rows import count_rows
from kinsvm.linear.alignment import fingerprints
from kinsvm.linear.base import LinearClassifier
from kinsvm.linear.validation import check_matrix

OnSeen: TypeAlias = Literal["refuse", "skip", "keep"]


class Seen(NamedTuple):
    in_training: Bools
    in_sources: Bools
    n_repeats: int


def check_on_seen(seen: str) -> None:
    if seen not in get_args(OnSeen):
        raise InputError(f"seen must be one of {listing(get_args(OnSeen))}, not {seen!r}.")


def as_classifier(model: Any) -> Any:
    """The fitted classifier itself, or the one that a bare prior stands for."""
    if hasattr(model, "moments"):
        return model.classifier()
    if not hasattr(model, "classes_") or not hasattr(model, "predict"):
        raise InputError(
            f"Expected a fitted classifier or a Prior, but got {type(model).__name__}, which is "
            "not a classifier or has not been fitted."
        )
    return model


def already_labelled(model: Any, X: Any) -> Bools:
    """Which rows of X were among the model's training rows."""
    return find_seen(model, X).in_training


def find_seen(model: Any, X: Any) -> Seen:
    """Other libraries' models keep no fingerprints, so they recognise nothing."""
    if (unwrapped := _unwrap(model, X)) is None:
        nowhere = np.zeros(count_rows(X), dtype=bool)
        return Seen(nowhere, nowhere, 0)
    model, X = unwrapped
    matrix = model._matrix(X)
    hashes = model._fingerprints(matrix)
    in_training = np.isin(hashes, model.fingerprints_)
    return Seen(in_training, in_sources(model, X, matrix) & ~in_training, _count_repeats(hashes))


def in_sources(model: Any, X: Any, matrix: Matrix) -> Bools:
    """Which rows were among those of the prior's sources, given X as the model's `matrix`."""
    known = getattr(getattr(model, "prior", None), "fingerprints", None)
    if known is None or not len(known):
        return np.zeros(matrix.shape[0], dtype=bool)
    rows = check_matrix(_as_the_prior_saw(model, X, matrix))
    return np.isin(fingerprints(rows, model.prior.features), known)


def _as_the_prior_saw(model: Any, X: Any, matrix: Matrix) -> Matrix:
    prior = model.prior
    if prior.features is not None and model.features is not None:
        return prior.features.transform(X)
    names, known = model._names(), prior.feature_names
    if names is None or known is None or np.array_equal(names[: len(known)], known):
        return matrix[:, : prior.n_features]
    position_of = {name: position for position, name in enumerate(known)}
    shared = [
        (column, position_of[name]) for column, name in enumerate(names) if name in position_of
    ]
    move = (np.ones(len(shared)), tuple(np.transpose(shared)))
    return matrix @ sparse.csr_array(move, shape=(len(names), len(known)))


def _unwrap(model: Any, X: Any) -> tuple[LinearClassifier, Any] | None:
    """Our estimator inside pipelines, searches and threshold tuners, and X as it receives it."""
    if isinstance(model, LinearClassifier):
        return model, X
    if isinstance(model, Pipeline):
        return _unwrap(model[-1], model[:-1].transform(X) if len(model) > 1 else X)
    inner = getattr(model, "best_estimator_", getattr(model, "estimator_", None))
    # A wrapper that selects columns, such as RFE, hands on something other than X.
    if inner is None or hasattr(model, "get_support") or not hasattr(inner, "classes_"):
        return None
    return _unwrap(inner, X)


def _count_repeats(hashes: Any) -> int:
    """Rows with no known feature hash to 0, and may well differ."""
    hashes = hashes[hashes != 0]
    return len(hashes) - len(np.unique(hashes))
