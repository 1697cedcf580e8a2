from kinsvm.common.arrays import Matrix
from kinsvm.solvers._dual import Dual

class RowDual(Dual):
    def __init__(self, X: Matrix, fit_intercept: bool, portable: bool) -> None: ...
