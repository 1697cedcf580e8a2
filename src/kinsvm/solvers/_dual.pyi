from kinsvm.common.arrays import Floats

class Dual:
    def solve(
        self,
        y: Floats,
        fold_weights: Floats,
        Cs: Floats,
        tol: float,
        max_passes: float,
        n_coef: int = 0,
        give_up: bool = False,
    ) -> dict[str, Floats]: ...
