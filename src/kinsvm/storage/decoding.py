"""JSON, arrays and a table of strings back to our objects. Nothing in a file is run as code."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kinsvm.common.limits import MODEL_BYTES
from kinsvm.common.npy import check_sparse
from kinsvm.storage.checks import check_consistent
from kinsvm.storage.classes import class_named
from kinsvm.storage.versions import upgrade


class Decoder:
    """The inverse of `Encoder`. What is not of its making raises an error of any type."""

    def __init__(
        self, read: Callable[[int], NDArray[Any]], strings: list[str], version: int, name: str
    ) -> None:
        self._read = read
        self._strings = strings
        self._version = version
        self._name = name
        self._size = 0

    def decode(self, node: Any) -> Any:
        match node:
            case None | bool() | int() | float() | str():
                return node
            case list():
                return [self.decode(item) for item in node]
            case {"float": str(spelling)}:
                return float(spelling)
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"dict": [keys, values]}:
                return dict(zip(self.decode(keys), self.decode(values), strict=True))
            case {"strings": int(steps)}:
                return [self._strings[position] for position in self._sums(steps).tolist()]
            case {"integers": int(steps)}:
                return self._sums(steps).tolist()
            case {"array": int(position)}:
                return self._array(position)
            case {"masked": [array, int(mask)]}:
                return np.ma.MaskedArray(self.decode(array), self._array(mask))
            case {"objects": [shape, items]}:
                return np.fromiter(self.decode(items), dtype=object).reshape(shape)
            case {"sparse": [shape, int(values), int(indices), int(starts)]}:
                return self._sparse(tuple(shape), values, indices, starts)
            case {"object": [str(name), dict(state)]}:
                parts = {key: self.decode(part) for key, part in state.items()}
                return _build(*upgrade((name, parts), self._version))
        raise ValueError(f"{str(node)[:60]} is not a value")

    def _array(self, position: int) -> NDArray[Any]:
        """Each use counts against the limit, since a small file may name one array many times."""
        array = self._read(position)
        self._size += array.nbytes
        MODEL_BYTES.check(self._size, f"{self._name} unpacks to")
        return array

    def _sums(self, position: int) -> NDArray[np.int64]:
        steps = self._array(position)
        if steps.ndim != 1 or steps.dtype.kind != "i" or steps.itemsize < 4:
            raise ValueError(f"array {position} does not hold differences of positions")
        return np.cumsum(steps, dtype=np.int64)

    def _sparse(self, shape: tuple[int, ...], values: int, indices: int, starts: int) -> Any:
        parts = (self._array(values), self._sums(indices), self._sums(starts))
        matrix = sparse.csr_array(parts, shape=shape)
        check_sparse(matrix)
        if max(*shape, matrix.nnz) < 2**31:
            matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
        return matrix


def _build(name: str, parts: dict[str, Any]) -> Any:
    cls = class_named(name)
    if cls is None:
        raise ValueError(f"it holds a {name[:60]!r}, which this release does not know")
    if is_dataclass(cls):
        built = cls(**parts)
    else:
        parameters = inspect.signature(cls).parameters
        built = cls(**{key: part for key, part in parts.items() if key in parameters})
        for key in parts.keys() - parameters.keys():
            if not key.endswith("_") or key.startswith("__"):
                raise ValueError(f"a {name} has no parameter {key[:60]!r}")
            vars(built)[key] = parts[key]
    check_consistent(built)
    return built
