"""MATLAB's .mat. SciPy reads it, but a damaged file can crash SciPy, so we check its frame first.

A file is a run of elements, each a type, a size and data. A variable is an element that holds
further elements: flags, shape, name, and then its numbers or its cells.
"""

import math
import struct
import zlib
from collections.abc import Iterator

from kinsvm.common.errors import InputError
from kinsvm.common.limits import UNPACKED_BYTES
from kinsvm.readers.matrices import table_from_arrays
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream, decoding
from kinsvm.readers.table import Table

_HEADER_SIZE = 128
_VARIABLE, _PACKED = 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELLS, _SPARSE = 1, 5
_CLASSES_OF_DATA = range(4, 16)
_COMPLEX = 0x800


def read_mat(stream: Stream, request: Request) -> Iterator[Table]:
    from scipy.io import loadmat

    if stream.head.startswith(b"MATLAB 7.3"):
        raise InputError(f"{stream.name} is in MATLAB's HDF5 format. Save it with '-v7'.")
    content = stream.whole()
    with decoding(stream.name, ".mat"):
        is_version_4 = 0 in stream.head[:4]  # which has no elements
        names = None if is_version_4 else _plain_variables(content.getvalue(), stream.name)
        arrays = loadmat(content, variable_names=names, spmatrix=False) if names != [] else {}
    plain = {name: array for name, array in arrays.items() if hasattr(array, "dtype")}
    yield table_from_arrays(plain, stream.name, request)


def _plain_variables(content: bytes, source: str) -> list[str]:
    """The names of the variables that hold numbers or text."""
    order = "<" if content[_HEADER_SIZE - 2 : _HEADER_SIZE] == b"IM" else ">"
    are_plain: dict[str, bool] = {}
    unpacked = 0
    for kind, data in _elements(memoryview(content)[_HEADER_SIZE:], order):
        if kind == _PACKED:
            (_, size) = struct.unpack(order + "II", zlib.decompressobj().decompress(data, 8))
            unpacked += size
            UNPACKED_BYTES.check(unpacked, f"{source} unpacks to")
            inner = zlib.decompressobj().decompress(data, size + 8)
            ((kind, data),) = _elements(memoryview(inner), order)
        parts = list(_elements(data, order))
        if kind != _VARIABLE or len(parts) < 3:
            raise ValueError("an element is not a variable")
        name = bytes(parts[2][1]).decode("latin-1")
        are_plain[name] = _is_plain(parts, order, source) and are_plain.get(name, True)
    return [name for name, is_plain in are_plain.items() if is_plain and name]


def _is_plain(parts: list[tuple[int, memoryview]], order: str, source: str) -> bool:
    (_, flags), (_, shape), _, *contents = parts
    bits, _ = struct.unpack(order + "II", flags)
    array_class = bits & 0xFF
    if array_class != _CELLS and array_class not in _CLASSES_OF_DATA:
        return False
    lengths = struct.unpack(f"{order}{len(shape) // 4}I", shape)
    if len(lengths) < 2:
        raise ValueError("a variable has no shape")
    size = max(lengths) if array_class == _SPARSE else math.prod(max(n, 1) for n in lengths)
    UNPACKED_BYTES.check(8 * size, f"{source} unpacks to")
    kinds = {kind for kind, _ in contents}
    if array_class == _CELLS:
        if len(contents) != math.prod(lengths) or not kinds <= {_VARIABLE}:
            raise ValueError("a cell array does not have its shape")
        cells = (list(_elements(cell, order)) for _, cell in contents if len(cell))
        return all(_is_plain(cell, order, source) for cell in cells)
    if len(contents) != (3 if array_class == _SPARSE else 1) + bool(bits & _COMPLEX):
        raise ValueError("a variable lacks its numbers")
    if not kinds <= _DATA_TYPES:
        raise ValueError("a variable holds data of no known type")
    return not bits & _COMPLEX


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the data of each. Four bytes of data or fewer may lie within the tag."""
    while len(data):
        kind, size = struct.unpack_from(order + "II", data)
        start, end = 8, 8 + size + (0 if kind == _PACKED else -size % 8)
        if kind >> 16:
            kind, size, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if start + size > min(end, len(data)):
            raise ValueError("an element is cut short")
        yield kind, data[start : start + size]
        data = data[end:]
