"""A table of numbers, categories, text and molecules to one matrix."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kinsvm.common.arrays import Floats, Ints, Matrix, stack_columns
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.features.categories import CategoryFeatures
from kinsvm.features.columns import Kind, as_polars, kind_of_strings, match_names, position_names
from kinsvm.features.molecules import MoleculeFeatures
from kinsvm.features.numbers import as_numbers, column_moments, numbers_of, refuse_infinite
from kinsvm.features.text import TextFeatures
from kinsvm.features.tokens import TokenFeatures

_WEIGHT_BESIDE_TOKENS = 0.2


class TableFeatures(TransformerMixin, BaseEstimator):
    """Features from a Polars or pandas frame, or from a matrix of numbers.

    A numeric column is one feature, and its gaps are filled with the mean of the fitted rows.
    A column of strings is text if it is named `text` or most of its cells differ and have several
    words, molecules if it is named `smiles` or looks like them, and else categories. Features are
    named `age`, `colour=red` and `comment:late`. Columns are found by name, in any order and case.

    A whole text or molecule has norm 1, so a few numbers of variance 1 would drown it. Beside one,
    standardised numbers and categories are multiplied by 0.2, about the weight of a word.

    Parameters
    ----------
    text, smiles, categories : str or list of str, optional
        Columns of that kind, whatever they look like.
    standardize : bool, default=True
        Give each numeric column mean 0 and variance 1 on the fitted rows.
    embeddings : str, optional
        As in `TextFeatures`, for each text column.

    Attributes
    ----------
    numbers_ : list of str
        The numeric columns.
    means_, centers_, scales_ : arrays of shape (len(numbers_),)
        A gap becomes the mean, and a number x becomes `(x - center) / scale`.
    blocks_ : dict from column to featuriser
        The other columns.
    """

    def __init__(
        self,
        *,
        text: str | Sequence[str] | None = None,
        smiles: str | Sequence[str] | None = None,
        categories: str | Sequence[str] | None = None,
        standardize: bool = True,
        embeddings: str | None = None,
    ) -> None:
        self.text = text
        self.smiles = smiles
        self.categories = categories
        self.standardize = standardize
        self.embeddings = embeddings

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn each column's kind, and its statistics or vocabulary."""
        frame = as_polars(X)
        self.named_ = frame is not None
        self.weight_ = 1.0
        self.numbers_: list[str] = []
        self.means_ = self.centers_ = self.scales_ = np.empty(0)
        self.blocks_: dict[str, TokenFeatures] = {}
        self.optional_: list[str] = []  # columns that count as gaps if they are absent
        self.order_: NDArray[np.intp] | None = None  # set once features are out of block order
        if frame is None:
            numbers = as_numbers(X)
            self._add_numbers(position_names(numbers.shape[1]), numbers)
        else:
            self._add_columns(frame, self._declared_kinds(frame))
        if not (self.numbers_ or self.blocks_):
            raise InputError("The table has no columns.")
        return self

    def transform(self, X: Any) -> Matrix:
        """A dense matrix if all columns are numeric, and else a sparse one."""
        check_is_fitted(self)
        frame = self._by_name(X)
        if frame is None:
            return self._scale(self._by_position(X))
        frame = self._complete(frame)
        parts = [self._scale(numbers_of(frame, self.numbers_))] if self.numbers_ else []
        parts += [block.transform(_strings(frame[name])) for name, block in self.blocks_.items()]
        matrix = stack_columns(parts) if len(parts) > 1 else parts[0]
        return matrix if self.order_ is None else matrix[:, self.order_]

    def extend(self, X: Any) -> Self:
        """A copy with further features for the columns, words and categories that only X has."""
        check_is_fitted(self)
        frame = self._by_name(X)
        if frame is None:
            self._by_position(X)
            return copy(self)
        found = match_names(self._columns(), frame.columns)
        extended = copy(self)
        extended.optional_ = [name for name in self._columns() if name not in found]
        if not found:
            raise _missing_columns(extended.optional_)
        if extended.optional_:
            warn(f"The table lacks the prior's columns {listing(extended.optional_)}.")
        extended.blocks_ = {
            name: block.extend(_strings(frame[found[name]])) if name in found else block
            for name, block in self.blocks_.items()
        }
        extended._add_columns(frame.drop(found.values()), {})
        extended.order_ = _appending_order(self._widths(), extended._widths(), self.order_)
        return extended

    def needing(self, features: Ints) -> Self:
        """A copy for which a frame may lack the columns that feed none of these features."""
        check_is_fitted(self)
        columns = self._columns()
        widths = [1] * len(self.numbers_) + self._widths()[1:]
        sources = np.repeat(np.arange(len(columns)), widths)
        needed = set((sources if self.order_ is None else sources[self.order_])[features]) or {0}
        unneeded = [name for position, name in enumerate(columns) if position not in needed]
        narrowed = copy(self)
        narrowed.optional_ = list(dict.fromkeys(self.optional_ + unneeded))
        return narrowed

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The name of each feature."""
        check_is_fitted(self)
        names = list(self.numbers_)
        for column, block in self.blocks_.items():
            prefix = column + ("=" if isinstance(block, CategoryFeatures) else ":")
            names += [prefix + token for token in block.get_feature_names_out()]
        array = np.array(names, dtype=object)
        return array if self.order_ is None else array[self.order_]

    def _columns(self) -> list[str]:
        return [*self.numbers_, *self.blocks_]

    def _widths(self) -> list[int]:
        return [
            len(self.numbers_),
            *(len(b.get_feature_names_out()) for b in self.blocks_.values()),
        ]

    def _declared_kinds(self, frame: pl.DataFrame) -> dict[str, Kind]:
        kinds: dict[str, Kind] = {}
        for kind in ("text", "smiles", "categories"):
            declared = getattr(self, kind)
            names = [declared] if isinstance(declared, str) else list(declared or ())
            found = match_names(names, frame.columns)
            if missing := [name for name in names if name not in found]:
                raise _missing_columns(missing)
            kinds |= dict.fromkeys(found.values(), kind)
        return kinds

    def _add_columns(self, frame: pl.DataFrame, declared: dict[str, Kind]) -> None:
        kinds = {column.name: declared.get(column.name) or _kind_of(column) for column in frame}
        if not self._columns() and {"text", "smiles"} & set(kinds.values()):
            self.weight_ = _WEIGHT_BESIDE_TOKENS
        for name, kind in kinds.items():
            if kind != "number":
                block = featuriser_for(kind, self.embeddings)
                if kind == "categories":
                    block.set_params(value=self.weight_)
                self.blocks_ = self.blocks_ | {name: block.fit(_strings(frame[name]))}
        if numbers := [name for name, kind in kinds.items() if kind == "number"]:
            self._add_numbers(numbers, numbers_of(frame, numbers))

    def _add_numbers(self, names: list[str], numbers: Floats) -> None:
        means, deviations = column_moments(refuse_infinite(numbers, names))
        self.numbers_ = self.numbers_ + names
        self.means_ = np.append(self.means_, means)
        self.centers_ = np.append(self.centers_, means * self.standardize)
        self.scales_ = np.append(self.scales_, (deviations / self.weight_) ** self.standardize)

    def _scale(self, numbers: Floats) -> Floats:
        if not np.isfinite(numbers).all():
            numbers = np.where(
                np.isnan(refuse_infinite(numbers, self.numbers_)), self.means_, numbers
            )
        return (numbers - self.centers_) / self.scales_

    def _by_name(self, X: Any) -> pl.DataFrame | None:
        """X as a frame, unless its columns go by position."""
        frame = as_polars(X)
        if frame is None or self.named_ or set(frame.columns) <= set(self.numbers_):
            return frame
        return None

    def _by_position(self, X: Any) -> Floats:
        if self.blocks_:
            raise InputError(f"Expected a data frame with the columns {listing(self._columns())}.")
        numbers = as_numbers(X)
        if numbers.shape[1] != len(self.numbers_):
            raise InputError(f"Expected {len(self.numbers_)} columns, but got {numbers.shape[1]}.")
        return numbers

    def _complete(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame with every fitted column under its fitted name."""
        found = match_names(self._columns(), frame.columns)
        absent = [name for name in self._columns() if name not in found]
        optional = set(self.optional_)
        if missing := [name for name in absent if name not in optional]:
            raise _missing_columns(missing)
        if renamed := {given: name for name, given in found.items() if given != name}:
            frame = frame.rename(renamed)
        gaps = pl.Series(dtype=pl.Float64).extend_constant(None, frame.height)
        return frame.hstack([gaps.alias(name) for name in absent]) if absent else frame

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def featuriser_for(kind: Kind, embeddings: str | None = None) -> TokenFeatures:
    """The unfitted featuriser for a column of strings."""
    if kind == "text":
        return TextFeatures().set_params(**({"embeddings": embeddings} if embeddings else {}))
    return MoleculeFeatures() if kind == "smiles" else CategoryFeatures()


def _appending_order(old: list[int], new: list[int], order: Any) -> NDArray[np.intp]:
    """Where to find each feature, the old ones first, once blocks have grown to the new widths."""
    starts = np.cumsum([0, *new])
    kept = np.concatenate([starts[block] + np.arange(width) for block, width in enumerate(old)])
    added = np.setdiff1d(np.arange(starts[-1]), kept)
    return np.append(kept if order is None else kept[order], added)


def _kind_of(column: pl.Series) -> Kind:
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        return "number"
    return kind_of_strings(_strings(column))


def _strings(column: pl.Series) -> pl.Series:
    try:
        return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    except pl.exceptions.PolarsError:
        raise InputError(f"Column {column.name!r} holds {column.dtype}, not plain cells.") from None


def _missing_columns(names: list[str]) -> InputError:
    return InputError(f"The table lacks the column{'s' * (len(names) > 1)} {listing(names)}.")
