from kinsvm.common.arrays import Floats, Matrix

class InteriorPoint:
    steps: int
    def __init__(
        self,
        A: Matrix,
        Q: Matrix,
        weights: Floats,
        costs: Floats,
        slack: Floats,
        dual: Floats,
        P: Floats,
        D: Floats,
        intercept: float,
    ) -> None: ...
    def point(self) -> tuple[Floats, Floats, float, Floats, Floats, float]: ...
    def run(self, tol: float, max_steps: int) -> None: ...
