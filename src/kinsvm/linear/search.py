"""Choosing column scales and C by cross-validated accuracy: the plain SVM and Algorithm 1."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kinsvm.common.arrays import Floats, column_variances
from kinsvm.common.parallel import map_threads
from kinsvm.linear.training import Fit, Training, predicted_codes
from kinsvm.solvers.hinge import Solver

PAPER_CS = np.logspace(-3, 4, 15)
_KEPT_GRAM_ROWS = 500  # up to here, each trial's Gram matrix is small enough to keep for the refit

# Gives a factor for each of the training columns; called in the thread that will use it.
Scaling = Callable[[], Floats]


class _Trial(NamedTuple):
    scale: Floats
    solver: Solver | None
    accuracy: Floats
    held_out: Floats


@dataclass(frozen=True)
class Search:
    """The best setting's `fit`, its place in the grid, and `accuracy` (scalings, Cs, folds)."""

    fit: Fit
    best: tuple[int, int]
    accuracy: Floats

    def publish(self, estimator: Any, params: list[dict[str, float]]) -> Fit:
        """Give the estimator the attributes of a `GridSearchCV` over these settings."""
        by_fold = self.accuracy.reshape(len(params), -1)
        tested = by_fold if by_fold.size else np.full((len(params), 1), np.nan)
        means = tested.mean(axis=1)
        losses = -np.fmax(means, 0).round(12)
        ranks = 1 + np.searchsorted(np.sort(losses), losses).astype(np.int32)
        estimator.cv_results_ = {
            **{f"param_{name}": np.array([p[name] for p in params]) for name in params[0]},
            "params": params,
            **{f"split{fold}_test_score": scores for fold, scores in enumerate(by_fold.T)},
            "mean_test_score": means,
            "std_test_score": tested.std(axis=1),
            "rank_test_score": ranks,
        }
        estimator.best_index_ = int(np.ravel_multi_index(self.best, self.accuracy.shape[:2]))
        estimator.best_params_ = params[estimator.best_index_]
        estimator.best_score_ = float(means[estimator.best_index_])
        return self.fit


def fit_fixed(training: Training, solver: Solver, C: float, weights: Floats) -> Fit:
    """One SVM for each of the training targets, over the solver's columns."""
    watch = training.convergence.watch
    solutions = [watch(solver.path(y, weights, [C]))[0] for y in training.targets]
    return Fit(np.array([s.coef for s in solutions]), np.array([s.intercept for s in solutions]))


def search(
    training: Training,
    Cs: Floats,
    scalings: Sequence[Scaling] | None = None,
    *,
    refit: bool = True,
    n_jobs: int | None = None,
) -> Search:
    """Try each C under each scaling (default: none). Ties go to the first.

    Without `refit`, the model is the mean of the best setting's models on the training folds.
    """
    solver, folds = training.solver, training.folds

    def rescale(some: Sequence[Scaling]) -> Iterator[tuple[Floats, Solver]]:
        scales = np.array([scaling() for scaling in some])
        return zip(scales, solver.rescaled(scales), strict=True)

    def try_out(scaled: tuple[Floats, Solver]) -> _Trial:
        scale, one = scaled
        kept = one if len(training.codes) <= _KEPT_GRAM_ROWS else None
        return _Trial(scale, kept, *_cross_validate(training, one, Cs))

    if scalings is None:
        trials = [_Trial(np.ones(1), solver, *_cross_validate(training, solver, Cs))]
    else:
        # Later scalings are more uneven and so slower. Threads end together if those go first.
        trials = map_threads(
            try_out, scalings[::-1], prepare=rescale, n_jobs=n_jobs, description="Tuning"
        )[::-1]
    accuracy = np.array([trial.accuracy for trial in trials])
    if len(folds):
        means = accuracy.mean(axis=2).round(12)
        best_trial, best_C = map(int, np.unravel_index(means.argmax(), means.shape))
    else:
        best_trial, best_C = 0, _untested_choice(training, Cs)

    scale, kept, _, held_out = trials[best_trial]
    solver = kept or next(solver.rescaled(scale[None]))
    weightings = [training.weights] if refit or not len(folds) else folds.train
    fits = [fit_fixed(training, solver, Cs[best_C], weights) for weights in weightings]
    coef = np.mean([fit.coef for fit in fits], axis=0) * scale
    intercept = np.mean([fit.intercept for fit in fits], axis=0)
    fit = Fit(training.widen(coef), intercept, held_out[:, best_C])
    return Search(fit, (best_trial, best_C), accuracy)


def _cross_validate(training: Training, solver: Solver, Cs: Floats) -> tuple[Floats, Floats]:
    """Weighted accuracy (Cs, folds) and out-of-fold scores (k, Cs, rows)."""
    folds, watch = training.folds, training.convergence.watch
    if not len(folds):
        k, n_rows = training.targets.shape
        return np.empty((len(Cs), 0)), np.full((k, len(Cs), n_rows), np.nan)
    scores = np.array(
        [watch(solver.cross_fit(y, folds.train, Cs)).scores for y in training.targets]
    )
    test_weights = folds.test * training.weights
    right = predicted_codes(scores) == training.codes
    accuracy = (right @ test_weights[..., None])[..., 0].T / test_weights.sum(axis=1)
    return accuracy, folds.held_out(scores.swapaxes(0, 1))


def _untested_choice(training: Training, Cs: Floats) -> int:
    """With no folds, a C at which a lone row can hold its own against the other class."""
    spread = column_variances(training.X, training.weights).sum()
    return int(np.abs(np.log(Cs * max(spread, 1e-300) / 10)).argmin())
