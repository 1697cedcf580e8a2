"""Our objects to JSON, arrays and a table of strings. `docs/file-format.md` has the grammar."""

import hashlib
import io
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kinsvm.common.errors import InputError, warn
from kinsvm.storage.classes import is_listed

_SHORT = 32


class Encoder:
    """Each distinct array and each string of a long list is stored once, however often it is used.

    Attributes
    ----------
    arrays : list of bytes
        In NumPy's `.npy` format.
    strings : dict from string to position
    """

    def __init__(self) -> None:
        self.arrays: list[bytes] = []
        self.strings: dict[str, int] = {}
        self._positions: dict[bytes, int] = {}

    def encode(self, value: Any, place: str) -> Any:
        """`place` is the value's path from the root, for messages."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | range):
            return self._list(value, place)
        if isinstance(value, tuple):
            return {"tuple": self._list(value, place)}
        if isinstance(value, Mapping):
            keys, values = self._list(list(value), place), self._list(list(value.values()), place)
            return {"dict": [keys, values]}
        if isinstance(value, np.ndarray):
            return self._array(value, place)
        if sparse.issparse(value):
            return self._sparse(sparse.csr_array(value))
        if is_listed(type(value)):
            parts = _parts_of(value).items()
            state = {name: self.encode(part, f"{place}.{name}") for name, part in parts}
            return {"object": [type(value).__name__, state]}
        raise InputError(
            f"{place} cannot be saved: it is a {type(value).__name__}, and a file holds only "
            "kinsvm's own classes, arrays and plain values. Use pickle for other objects."
        )

    def _list(self, items: Sequence[Any], place: str) -> Any:
        kinds = set(map(type, items)) if len(items) > _SHORT else set()
        if kinds and kinds <= {str, np.str_}:
            positions = [self.strings.setdefault(item, len(self.strings)) for item in items]
            return {"strings": self._store_steps(positions)}
        if kinds == {int} and max(map(abs, items)) < 2**62:
            return {"integers": self._store_steps(items)}
        return [self.encode(item, place) for item in items]

    def _array(self, array: NDArray[Any], place: str) -> Any:
        if isinstance(array, np.ma.MaskedArray):
            mask = self._store(np.ma.getmaskarray(array))
            return {"masked": [self._array(array.data, place), mask]}
        if array.dtype.kind in "OT":
            return {"objects": [list(array.shape), self._list(array.ravel().tolist(), place)]}
        return {"array": self._store(array)}

    def _sparse(self, matrix: Any) -> Any:
        indices, starts = self._store_steps(matrix.indices), self._store_steps(matrix.indptr)
        return {"sparse": [list(map(int, matrix.shape)), self._store(matrix.data), indices, starts]}

    def _store_steps(self, integers: Sequence[int]) -> int:
        """Positions mostly rise by little, so their differences pack far better than they do."""
        steps = np.diff(np.asarray(integers, dtype=np.int64), prepend=0)
        are_small = np.abs(steps).max(initial=0) < 2**31
        return self._store(steps.astype(np.int32) if are_small else steps)

    def _store(self, array: NDArray[Any]) -> int:
        file = io.BytesIO()
        np.save(file, array.astype(array.dtype.newbyteorder("<"), order="C"), allow_pickle=False)
        content = file.getvalue()
        position = self._positions.setdefault(hashlib.sha256(content).digest(), len(self.arrays))
        if position == len(self.arrays):
            self.arrays.append(content)
        return position


def _parts_of(value: Any) -> dict[str, Any]:
    """A record's fields, or an estimator's parameters and fitted attributes."""
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    parameters = value.get_params(deep=False)
    # These two hold training rows or their positions, and serve `fit` alone.
    if "sources" in parameters:
        parameters["sources"] = None
    cv = parameters.get("cv")
    if not (isinstance(cv, Integral | None) or (isinstance(cv, list | tuple) and not cv)):
        warn("The splitter given as cv is not saved. It matters only if the model is fitted again.")
        del parameters["cv"]
    fitted = {name: part for name, part in vars(value).items() if name.endswith("_")}
    return dict(sorted(parameters.items())) | dict(sorted(fitted.items()))
