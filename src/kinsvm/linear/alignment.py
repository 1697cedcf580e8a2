"""Choosing an estimator's featuriser, and matching its columns with those of a prior."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone

from kinsvm.common._scan import fingerprint_rows
from kinsvm.common.arrays import Floats, Ints, Matrix, scale_columns
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.features.text import embedding_columns
from kinsvm.features.tokens import TokenFeatures

Names = NDArray[np.object_]


class PriorLike(Protocol):
    """What the estimators outside `transfer` need to know of a prior."""

    @property
    def features(self) -> Any: ...
    @property
    def feature_names(self) -> Names | None: ...
    @property
    def n_features(self) -> int: ...
    def moments(self, q: float) -> Floats: ...


@dataclass(frozen=True)
class Alignment:
    """Which of a model's columns is which of a prior's.

    `positions` gives the prior's column for each of the model's, or −1. It is None in the usual
    case, where the prior's columns are the model's first.
    """

    width: int
    prior_width: int
    positions: Ints | None = None

    def in_prior(self, columns: Ints) -> Ints:
        """The prior's position of each of these columns, or −1."""
        if self.positions is None:
            return np.where(columns < self.prior_width, columns, -1)
        return self.positions[columns]

    def spread(self, values: Floats) -> Floats:
        """Values over the prior's columns (last axis) as values over the model's, 0 where new."""
        if self.positions is not None:
            return np.where(self.positions >= 0, values[..., self.positions], 0.0)
        spread = np.zeros((*values.shape[:-1], self.width))
        spread[..., : self.prior_width] = values
        return spread


def check_prior(prior: Any) -> Any:
    """The prior, or None for one that holds nothing at all."""
    if prior is not None and not hasattr(prior, "moments"):
        raise InputError(
            f"prior must be a Prior, not a {type(prior).__name__}. Build one with "
            "Prior.from_tasks, or open a saved one with kinsvm.load."
        )
    return prior if prior is not None and prior.n_features else None


def fit_featuriser(features: Any, prior: PriorLike | None, X: Any, y: Any) -> tuple[Any, Any, bool]:
    """The fitted featuriser or None, X through it, and whether it continues the prior's."""
    inherited = None if prior is None else prior.features
    if inherited is not None and (features is None or _same_settings(features, inherited)):
        if features is None and _is_featurised(X, inherited):
            return None, X, False
        fitted = inherited.extend(X) if hasattr(inherited, "extend") else inherited
        return fitted, fitted.transform(X), True
    if features is None:
        return None, X, False
    fitted = clone(features)
    if isinstance(fitted, TokenFeatures) and prior is not None and prior.feature_names is not None:
        # A few rows hold few of the prior's words, and the others matter at prediction.
        fitted = fitted.fit(X)._with_tokens(prior.feature_names)
        return fitted, fitted.transform(X), False
    return fitted, fitted.fit_transform(X, y), False


def fingerprints(X: Matrix, featuriser: Any) -> NDArray[np.uint64]:
    """Each row's hash. Embeddings are left out, since their last digits vary between machines."""
    if len(embedded := embedding_columns(featuriser)):
        X = scale_columns(X, np.where(np.isin(np.arange(X.shape[1]), embedded), 0.0, 1.0))
    return fingerprint_rows(X)


def names_out(featuriser: Any) -> Names | None:
    if not hasattr(featuriser, "get_feature_names_out"):
        return None
    return np.asarray(featuriser.get_feature_names_out(), dtype=object)


def align(prior: PriorLike, names: Names | None, width: int, *, featurised: bool) -> Alignment:
    """Match by name where both sides have names, and otherwise by position."""
    known = prior.feature_names
    if names is None or known is None:
        if width != prior.n_features:
            raise InputError(
                f"X has {width} features, but the prior has {prior.n_features}. Without names on "
                "both sides, columns are matched by position and their numbers must agree."
            )
        return Alignment(width, width)
    if np.array_equal(names[: len(known)], known) and (featurised or width == len(known)):
        return Alignment(width, len(known))

    position_of = {name: position for position, name in enumerate(known)}
    positions = np.array([position_of.get(name, -1) for name in names])
    if (positions < 0).all():
        raise InputError(
            f"No feature of X ({listing(names)}) is among the prior's ({listing(known)})."
        )
    absent = np.delete(known, positions[positions >= 0])
    if len(absent):
        warn(f"X lacks {len(absent)} of the prior's {len(known)} features: {listing(absent)}.")
    if not featurised and (positions < 0).any():
        warn(f"The prior knows nothing of these columns of X: {listing(names[positions < 0])}.")
    return Alignment(width, len(known), positions)


def _same_settings(features: Any, other: Any) -> bool:
    return features is other or (type(features) is type(other) and repr(features) == repr(other))


def _is_featurised(X: Any, featuriser: Any) -> bool:
    """Whether X is a matrix of numbers, where the featuriser would need strings."""
    is_array = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf"
    return isinstance(featuriser, TokenFeatures) and (is_array or sparse.issparse(X))
