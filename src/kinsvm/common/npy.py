"""Arrays from files that may be damaged or hostile."""

import math
import zipfile
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray


def read_array(archive: zipfile.ZipFile, member: str) -> NDArray[Any]:
    """Never unpickles, and takes no more memory than the archive lists for the member."""
    with archive.open(member) as file:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(file)
        if dtype.hasobject:
            raise ValueError(f"{member} holds Python objects; save numbers or strings instead")
        size = math.prod(shape) * dtype.itemsize
        if size != archive.getinfo(member).file_size - file.tell() or not dtype.itemsize:
            raise ValueError(f"{member} does not have the size that it declares")
        array = np.frombuffer(file.read(), dtype).copy()
    return array.reshape(shape, order="F" if is_fortran else "C")


def check_sparse(matrix: Any) -> None:
    """SciPy trusts the positions in a CSR or CSC matrix, and crashes on bad ones."""
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
        raise ValueError("a sparse matrix's rows are out of order")
    matrix.check_format(full_check=True)
