"""The numeric columns of a table, as a matrix with NaN for the gaps."""

from typing import Any

import numpy as np
import polars as pl

from kinsvm.common.arrays import Floats, to_dense
from kinsvm.common.errors import InputError


def column_moments(numbers: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and deviation, without its gaps. A constant column's deviation is 1."""
    present = ~np.isnan(numbers)
    counts = np.maximum(present.sum(axis=0), 1)
    # Working in units of a power of two keeps the squares finite, and rounds nothing.
    largest = np.max(np.abs(numbers), axis=0, where=present, initial=0)
    units = np.ldexp(1.0, np.frexp(largest)[1] - 1)
    values = np.where(present, numbers / units, 0)
    means = values.sum(axis=0) / counts
    deviations = np.sqrt((np.where(present, values - means, 0) ** 2).sum(axis=0) / counts)
    return means * units, np.where(deviations > 1e-13, deviations * units, 1)


def as_numbers(X: Any) -> Floats:
    try:
        numbers = np.asarray(to_dense(X), dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError("Expected a matrix of numbers. Give other data as a frame.") from None
    if numbers.ndim != 2:
        raise InputError(f"Expected a matrix, but got an array of shape {numbers.shape}.")
    return numbers


def numbers_of(frame: pl.DataFrame, names: list[str]) -> Floats:
    """These columns as a matrix, with NaN for the gaps."""
    numbers = frame if names == frame.columns else frame[names]
    if set(numbers.dtypes) != {pl.Float64}:
        numbers = pl.DataFrame([_as_floats(column) for column in numbers])
    return numbers.to_numpy(order="c")


def refuse_infinite(numbers: Floats, names: list[str]) -> Floats:
    if (infinite := np.isinf(numbers)).any():
        row, column = np.argwhere(infinite)[0]
        raise InputError(f"Row {row} of column {names[column]!r} is infinite.")
    return numbers


def _as_floats(column: pl.Series) -> pl.Series:
    try:
        return column.cast(pl.Float64)
    except pl.exceptions.PolarsError:
        raise InputError(f"Column {column.name!r} should hold numbers.") from None
