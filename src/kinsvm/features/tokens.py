"""Rows as sets of named tokens (words, substructures), weighted and scaled to unit norm."""

from collections.abc import Collection, Iterable, Iterator
from copy import copy
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kinsvm.common.arrays import Floats, Matrix, reciprocal, row_norms, scale_rows
from kinsvm.common.errors import InputError
from kinsvm.common.progress import track


class TokenFeatures(TransformerMixin, BaseEstimator):
    """Base of the featurisers that take one string a row.

    A token that `fit` did not see has no column, but it counts in its row's norm with the weight
    `unseen_weight_`. So a row's values do not change when `extend` adds columns for such tokens,
    and the map from rows to vectors depends on the fitted rows alone.

    Attributes
    ----------
    vocabulary_ : dict from token to column
    weights_ : array of shape (n_tokens,)
    unseen_weight_ : float
    """

    _noun = "string"

    def _tokenize(self, string: str) -> Collection[str]:
        """The distinct tokens of one row."""
        raise NotImplementedError

    def _weigh(self, row_counts: Floats, n_rows: int) -> Floats:
        """The weights of tokens that occur in so many of the fitted rows."""
        return np.ones(len(row_counts))

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn the vocabulary and its weights from a sequence of strings."""
        self._fit_tokens(X)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Matrix:
        """`fit` and `transform` in one pass over the strings."""
        return self._unit_rows(self._fit_tokens(X))

    def transform(self, X: Any) -> Matrix:
        """A sparse matrix with one row for each string."""
        check_is_fitted(self)
        return self._unit_rows(self._presence(self._tokenize_all(X)))

    def extend(self, X: Any) -> Self:
        """A copy with further columns for the tokens of X; what was fitted stays as it is."""
        check_is_fitted(self)
        extended = self._with_tokens(set().union(*self._tokenize_all(X)))
        extended._note_column(X)
        return extended

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The token of each column."""
        check_is_fitted(self)
        return np.fromiter(self.vocabulary_, dtype=object, count=len(self.vocabulary_))

    def _fit_tokens(self, X: Any) -> Matrix:
        tokens = self._tokenize_all(X)
        self._note_column(X)
        vocabulary = sorted(set().union(*tokens))
        self.vocabulary_ = {token: column for column, token in enumerate(vocabulary)}
        presence = self._presence(tokens)
        row_counts = np.bincount(presence.indices, minlength=len(vocabulary) + 1)[:-1]
        self.weights_ = self._weigh(row_counts.astype(float), len(tokens))
        self.unseen_weight_ = float(self.weights_.max()) if vocabulary else 1.0
        return presence

    def _note_column(self, X: Any) -> None:
        """Remember a frame's column, so that a reader can find it in later files."""
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.array([str(X.columns[0])], dtype=object)

    def _with_tokens(self, tokens: Iterable[str]) -> Self:
        new = sorted(token for token in tokens if token not in self.vocabulary_)
        extended = copy(self)
        first = len(self.vocabulary_)
        extended.vocabulary_ = self.vocabulary_ | {token: first + i for i, token in enumerate(new)}
        extended.weights_ = np.append(self.weights_, np.full(len(new), self.unseen_weight_))
        return extended

    def _tokenize_all(self, X: Any) -> list[Collection[str]]:
        strings = list(as_strings(X, self._noun))
        if len(strings) < 2000:
            return [self._tokenize(string) for string in strings]
        return [self._tokenize(string) for string in track(strings, f"Reading {self._noun}s")]

    def _presence(self, tokens: list[Collection[str]]) -> Matrix:
        """Ones where a row has a token; a last column counts its unseen tokens."""
        unseen = len(self.vocabulary_)
        starts = np.cumsum([0, *map(len, tokens)])
        lookups = map(self.vocabulary_.get, chain.from_iterable(tokens), repeat(unseen))
        columns = np.fromiter(lookups, dtype=np.int32, count=starts[-1])
        if starts[-1] < 2**31:
            starts = starts.astype(np.int32)  # scikit-learn's SVMs refuse 64-bit indices
        shape = (len(tokens), unseen + 1)
        presence = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=shape)
        presence.sum_duplicates()
        return presence

    def _unit_rows(self, presence: Matrix) -> Matrix:
        weights = np.append(self.weights_, self.unseen_weight_)
        presence.data = np.sqrt(presence.data) * weights[presence.indices]
        return scale_rows(presence, reciprocal(row_norms(presence)))[:, :-1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def as_strings(X: Any, noun: str) -> Iterator[str]:
    """The strings of a sequence or of a one-column table; a missing one counts as empty."""
    if isinstance(X, str | bytes) or sparse.issparse(X) or not isinstance(X, Iterable):
        raise InputError(f"Expected one {noun} for each row, but got a {type(X).__name__}.")
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise InputError(f"Expected one column of {noun}s, but got a table of shape {shape}.")
        X = np.asarray(X, dtype=object)[:, 0]
    for row, value in enumerate(X):
        if isinstance(value, str):
            yield value
        elif value is None or str(value) in ("nan", "<NA>"):
            yield ""
        else:
            raise InputError(f"Row {row} should be a {noun}, but it is a {type(value).__name__}.")
