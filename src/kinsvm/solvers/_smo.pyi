from kinsvm.common.arrays import Floats
from kinsvm.solvers._dual import Dual

MAX_ROWS: int

class GramDual(Dual):
    def __init__(
        self, gram: Floats, most_rows: int, fit_intercept: bool, portable: bool
    ) -> None: ...

class MixedGramDual(GramDual):
    def __init__(
        self,
        terms: Floats,
        mixes: Floats,
        n_folds: int,
        most_rows: int,
        fit_intercept: bool,
        portable: bool,
    ) -> None: ...
