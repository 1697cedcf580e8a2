"""Counting, picking and joining rows of raw input: matrices, data frames, lists of strings."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from kinsvm.common.arrays import Ints, stack_rows


def count_rows(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take_rows(X: Any, rows: Ints) -> Any:
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    if sparse.issparse(X):
        return sparse.csr_array(X)[rows]
    if hasattr(X, "shape"):
        return X[rows]
    return [X[row] for row in rows]


def join_rows(parts: Sequence[Any]) -> Any:
    """The parts one below the other. Frames are joined by column name, with gaps left missing."""
    first = parts[0]
    library = type(first).__module__.partition(".")[0]
    alike = all(type(part) is type(first) for part in parts)
    if alike and library == "polars":
        import polars as pl

        is_frame = isinstance(first, pl.DataFrame)
        return pl.concat(parts, how="diagonal_relaxed" if is_frame else "vertical")
    if alike and library == "pandas":
        import pandas as pd

        return pd.concat(parts, ignore_index=True)
    if all(getattr(part, "ndim", 1) == 2 for part in parts):
        return stack_rows([part if sparse.issparse(part) else np.asarray(part) for part in parts])
    return list(chain.from_iterable(parts))
