import numpy as np
import pytest

from kinsvm.bounds import clopper_pearson
from kinsvm.evaluation.guarantee.borrowed import fit_borrowed


@pytest.mark.parametrize("offset", [0, 3])
def test_it_finds_the_best_of_all_choices_and_pays_for_them(offset):
    rng = np.random.default_rng(0)
    n, y = 60, rng.choice([-1.0, 1.0], 60)
    scores = np.round(rng.normal(size=(n, 3)) - np.outer(y, [0, 1.5, 0]) + offset, 1)
    intercepts = np.array([0.0, 0.05, 0.0])

    def bounds(column, cut):
        yield clopper_pearson(np.sum((column > cut) != (y > 0)), n, delta=0.05 / 12)
        for row in range(n):
            wrong = np.delete((column > column[row]) != (y > 0), row)
            yield clopper_pearson(wrong.sum(), n - 1, delta=0.05 / 12 / n)

    every = [
        bound
        for column, intercept in zip(scores.T, intercepts, strict=True)
        for sign in (1, -1)
        for bound in bounds(sign * column, -sign * intercept)
    ]
    found = fit_borrowed(scores, intercepts, y, delta=0.05)
    assert found.bound == pytest.approx(min(every))
    assert found.coef.tolist() == [0, -1, 0]
    assert found.intercept == pytest.approx(offset, abs=0.7)
    assert np.mean((scores @ found.coef + found.intercept > 0) != (y > 0)) < 0.15
