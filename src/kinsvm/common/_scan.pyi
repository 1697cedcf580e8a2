import numpy as np
from numpy.typing import NDArray

from kinsvm.common.arrays import Matrix

def fingerprint_rows(X: Matrix) -> NDArray[np.uint64]: ...
def has_duplicate_entries(X: Matrix) -> bool: ...
