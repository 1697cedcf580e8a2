"""Checks of matrices, labels, weights and parameters, for every estimator and for sources."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from kinsvm.common.arrays import Floats, Ints, Matrix
from kinsvm.common.errors import InputError, listing
from kinsvm.common.ranges import LARGEST_VALUE, check_number


@contextmanager
def as_input_error(place: str = "") -> Iterator[None]:
    """Raise scikit-learn's complaints about data as our own error, after a prefix."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{place}{error}") from error


def check_matrix(X: Any) -> Matrix:
    """X as float64, C-ordered or CSR. It may share memory with the input: never write it."""
    try:
        X = check_array(
            X, accept_sparse="csr", dtype=np.float64, order="C", ensure_all_finite=False
        )
    except ValueError as error:
        hint = (
            ". For raw input, give features=TextFeatures(), MoleculeFeatures() or TableFeatures()."
        )
        raise InputError(f"{error}{hint if 'string' in str(error) else ''}") from error
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        # Many of SciPy's operations would otherwise sort the caller's arrays in place.
        if not X.has_canonical_format:
            X = X.tocsc().tocsr()  # a sorted copy, in half the time that sorting takes
            X.sum_duplicates()
    values = X.data if sparse.issparse(X) else X.ravel()
    with np.errstate(over="ignore", invalid="ignore"):
        if not values @ values < LARGEST_VALUE**2:
            _refuse_extreme_value(X)
    return X


def _refuse_extreme_value(X: Matrix) -> None:
    entries = sparse.coo_array(X)
    worst = np.argmax(np.nan_to_num(np.abs(entries.data), nan=np.inf))
    value, place = entries.data[worst], f"row {entries.row[worst]}, column {entries.col[worst]}"
    if np.isnan(value):
        raise InputError(f"X contains NaN at {place}. features=TableFeatures() fills such gaps.")
    if np.isinf(value):
        raise InputError(f"X contains infinity at {place}.")
    raise InputError(f"X contains {value:g} at {place}, which is too large. Rescale the column.")


def check_labels(y: Any, n_rows: int) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's position among them."""
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    with as_input_error():
        y = column_or_1d(y, warn=True)
    if len(y) != n_rows:
        raise InputError(f"X has {n_rows} rows, but y has {len(y)} labels.")
    missing = ~np.isfinite(y) if y.dtype.kind == "f" else np.zeros(len(y), dtype=bool)
    if y.dtype.kind == "O" and not all(isinstance(label, str) for label in y):
        is_text = np.array([isinstance(label, str) for label in y])
        missing = np.isin(y.astype(str), ("nan", "inf", "None", "<NA>", "NaT")) & ~is_text
        if is_text.any() and not missing.any():
            raise InputError("The labels mix text with other types. Make them all one type.")
    if missing.any():
        raise InputError(f"Row {missing.argmax()} has no label (y contains NaN or None).")
    classes, codes = np.unique(y, return_inverse=True)
    if y.dtype.kind == "O" and not isinstance(classes[0], str):
        classes = np.array(classes.tolist())
    if classes.dtype.kind in "fc" and len(classes) > 2:
        with as_input_error():
            check_classification_targets(classes[codes])
    return classes, codes


def check_sample_weight(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    unusable = ~((weights >= 0) & (weights < LARGEST_VALUE))
    if unusable.any():
        row = unusable.argmax()
        raise InputError(f"sample_weight is {weights[row]} at row {row}; it must be 0 or more.")
    if not weights.any():
        raise InputError("Sample weights must not all be zero.")
    return weights


def weigh_classes(class_weight: Any, classes: NDArray[Any], codes: Ints, weights: Floats) -> Floats:
    """Each row's sample weight times the weight of its class."""
    totals = np.bincount(codes, weights, minlength=len(classes))
    if class_weight is None:
        factors = np.ones(len(classes))
    elif isinstance(class_weight, str) and class_weight == "balanced":
        factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    elif isinstance(class_weight, dict):
        labels = classes.tolist()
        unknown = [label for label in class_weight if label not in labels]
        if unknown and any(label not in class_weight for label in labels):
            raise InputError(
                f"class_weight names {listing(unknown)}, but the classes are {listing(labels)}."
            )
        given = [class_weight.get(label, 1.0) for label in labels]
        factors = np.array([check_number("class_weight", f, zero=True) for f in given])
    else:
        raise InputError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}.")
    if np.count_nonzero(totals * factors) < 2:
        raise InputError(
            "Fitting needs rows of at least two classes, but there is only one class: "
            f"{listing(classes[totals * factors > 0])}."
        )
    return weights * factors[codes]


def check_grid(name: str, values: Any, *, zero: bool = False) -> Floats:
    grid = np.atleast_1d(np.asarray(values, dtype=object))
    if grid.ndim != 1 or not len(grid):
        raise InputError(f"{name} must be a sequence of one or more numbers, not {values!r}.")
    return np.array([check_number(f"Each of {name}", value, zero=zero) for value in grid])


def check_feature_scale(feature_scale: ArrayLike, width: int) -> Floats:
    scale = np.asarray(feature_scale, dtype=float)
    if scale.shape != (width,):
        raise InputError(f"feature_scale has shape {scale.shape}, but there are {width} features.")
    if not np.all((scale >= 0) & (scale < LARGEST_VALUE)):
        raise InputError("feature_scale must be finite, and 0 or more, for every feature.")
    return scale
