"""Sparse matrices whose columns are known by number alone, as in LIBSVM files."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kinsvm.common.arrays import Matrix
from kinsvm.common.errors import InputError


class IndexedFeatures(TransformerMixin, BaseEstimator):
    """Keeps the columns that occur in the fitted rows, named by their index.

    Matrices may differ in width, up to 2⁶³ − 1, and memory follows the non-zeros. Values are not
    scaled.

    Attributes
    ----------
    indices_ : array of shape (n_features,)
        The column of the input that each feature comes from.
    """

    def fit(self, X: Any, y: object = None) -> Self:
        """Note which columns of X are used."""
        self.indices_ = np.unique(_as_csr(X).indices).astype(np.int64)
        return self

    def transform(self, X: Any) -> Matrix:
        """A sparse matrix of the fitted columns."""
        check_is_fitted(self)
        X = _as_csr(X)
        order = np.argsort(self.indices_)
        ascending = np.append(self.indices_[order], -1)
        places = np.searchsorted(ascending[:-1], X.indices)
        known = ascending[places] == X.indices
        starts = np.append(0, np.cumsum(known))[X.indptr]
        index_type = np.int32 if starts[-1] < 2**31 else np.int64
        columns = order[places[known]].astype(index_type)
        narrow = sparse.csr_array(
            (X.data[known], columns, starts.astype(index_type)), shape=(X.shape[0], len(order))
        )
        narrow.sum_duplicates()
        return narrow

    def extend(self, X: Any) -> Self:
        """A copy with further features for the columns that only X uses."""
        check_is_fitted(self)
        extended = copy(self)
        new = np.setdiff1d(_as_csr(X).indices, self.indices_)
        extended.indices_ = np.append(self.indices_, new)
        return extended

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The index of each feature, as text."""
        check_is_fitted(self)
        return self.indices_.astype(str).astype(object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _as_csr(X: Any) -> Matrix:
    try:
        matrix = sparse.csr_array(X if sparse.issparse(X) else np.asarray(X, float), dtype=float)
    except (TypeError, ValueError):
        matrix = None
    if matrix is None or matrix.ndim != 2:
        raise InputError(f"Expected a matrix of numbers, but got a {type(X).__name__}.")
    return matrix
