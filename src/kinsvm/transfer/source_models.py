"""What a prior keeps of one source: for each of its one-against-the-rest problems, two vectors.

`weights` is the SVM of Rückert & Kloft's Algorithm 1, with C tuned. `direction` is an SVM fitted
with the classes balanced and each feature scaled by how well it separates them alone, which
predicts related tasks better.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from kinsvm.common.arrays import (
    Floats,
    Ints,
    Matrix,
    column_variances,
    drop_empty_columns,
    reciprocal,
    scale_columns,
    squared,
)
from kinsvm.linear.search import PAPER_CS, fit_fixed, search
from kinsvm.linear.training import Convergence, Training
from kinsvm.solvers.gram import centre
from kinsvm.solvers.hinge import Solver
from kinsvm.solvers.solution import Settings
from kinsvm.transfer.skill import RankTest, rank_test
from kinsvm.transfer.sources import Source

TUNING_ROWS = 2000  # a larger source chooses C and shows its skill on a sample
_TUNING_NON_ZEROS = 1_000_000  # long sparse rows shrink that sample, by half at most
_PSEUDO_COUNT = 0.25


@dataclass(frozen=True)
class SourceModels:
    """`weights` and `directions` have unit rows (or zero ones), and the source's full width.

    `usage` holds each feature's variance, as shares that sum to 1.
    """

    weights: Matrix
    directions: Matrix
    offsets: Floats
    usage: Matrix
    tests: list[RankTest]
    convergence: Convergence


def fit_source(source: Source, settings: Settings) -> SourceModels:
    X, columns = drop_empty_columns(source.X)
    n_rows, width = X.shape
    training = Training(
        X, np.arange(width), width, source.codes, len(source.labels), np.ones(n_rows), settings
    )
    training = replace(training, groups=source.groups)
    n_tuning = _tuning_rows(X)
    sample = training if n_rows <= n_tuning else training.sample(n_tuning)
    variances = column_variances(centre(X)[0], training.weights)

    found = search(sample, PAPER_CS)
    weights = found.fit.coef
    if sample is not training:
        C = PAPER_CS[found.best[1]] * np.sqrt(n_tuning / n_rows)
        weights = fit_fixed(training, training.solver, C, training.weights).coef

    fits = [_fit_direction(training, y, variances) for y in training.targets]
    directions, intercepts = map(np.array, zip(*fits, strict=True))
    shrink = reciprocal(np.linalg.norm(directions, axis=1))

    def widened(rows: Floats) -> Matrix:
        return _at_columns(rows, columns, source.X.shape[1]) if sparse.issparse(X) else rows

    return SourceModels(
        weights=widened(weights * reciprocal(np.linalg.norm(weights, axis=1))[:, None]),
        directions=widened(directions * shrink[:, None]),
        offsets=intercepts * shrink,
        usage=widened(variances[None] * reciprocal(variances.sum())),
        tests=[_test_skill(sample, y, variances) for y in sample.targets],
        convergence=training.convergence,
    )


def _tuning_rows(X: Matrix) -> int:
    if not sparse.issparse(X):
        return TUNING_ROWS
    affordable = _TUNING_NON_ZEROS * X.shape[0] / max(X.nnz, 1)
    return int(np.clip(affordable, TUNING_ROWS // 2, TUNING_ROWS))


def _fit_direction(training: Training, y: Floats, variances: Floats) -> tuple[Floats, float]:
    scale = _telling_scale(training.X, y)
    scale *= reciprocal(np.sqrt(scale**2 @ variances))
    solver = Solver(scale_columns(training.X, scale), training.settings)
    solution = training.convergence.watch(solver.path(y, _balancing(y), [1.0]))[0]
    return scale * solution.coef, float(solution.intercept)


def _telling_scale(X: Matrix, y: Floats) -> Floats:
    """The root of each feature's naive-Bayes log ratio. A signed feature has none, and gets 1."""
    mass, ones = abs(X), np.ones(len(y))
    totals = ones @ mass
    occurrences = totals * reciprocal(ones @ squared(X))  # per unit of mass, so units cancel
    positive, negative = ((y == side) * _balancing(y) @ mass * occurrences for side in (1, -1))
    positive, negative = positive + _PSEUDO_COUNT, negative + _PSEUDO_COUNT
    signed = ones @ X < totals * (1 - 1e-9)
    counted = (totals > 0) & ~signed
    if not counted.any():
        return np.ones(X.shape[1])
    # Rows of one class may be longer; that says nothing about any one feature.
    lengths = positive[counted].sum() / negative[counted].sum() if counted.sum() > 100 else 1
    return np.where(signed, 1.0, np.sqrt(np.abs(np.log(positive / negative / lengths))))


def _test_skill(training: Training, y: Floats, variances: Floats) -> RankTest:
    """At a C fixed beforehand, because the best of a grid would show skill in noise."""
    folds = training.folds
    if not len(folds) or not variances.any():
        return RankTest()
    fits = training.solver.cross_fit(y, folds.train * _balancing(y), [1 / variances.sum()])
    return rank_test(fits.scores[:, 0], y, folds.test)


def _balancing(y: Floats) -> Floats:
    return 0.5 / np.where(y > 0, np.mean(y > 0), np.mean(y < 0))


def _at_columns(rows: Floats, columns: Ints, width: int) -> Matrix:
    index = np.int32 if max(width, rows.size) < 2**31 else np.int64
    kept = rows != 0
    indices = np.broadcast_to(columns.astype(index), rows.shape)[kept]
    starts = np.r_[0, kept.sum(axis=1).cumsum()].astype(index)
    return sparse.csr_array((rows[kept], indices, starts), shape=(len(rows), width))
