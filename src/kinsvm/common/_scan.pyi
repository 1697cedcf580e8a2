from typing import Any

import numpy as np
from numpy.typing import NDArray

def fingerprint_rows(X: Any) -> NDArray[np.uint64]: ...
def used_columns(X: Any) -> NDArray[np.bool_]: ...
