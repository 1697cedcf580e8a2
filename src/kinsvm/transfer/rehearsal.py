"""Rehearsal: each source plays the target at a few label counts, with the others as its prior.

Twenty labels are too few to tell how much the sources should count, and the answer differs a
hundredfold between families of tasks. If tasks come from one distribution, the sources can tell.
"""

from dataclasses import dataclass

import numpy as np

from kinsvm.common.arrays import Floats
from kinsvm.linear.folds import stratified_sample
from kinsvm.solvers.hinge import solve_mixes
from kinsvm.solvers.solution import Settings
from kinsvm.transfer.candidates import Candidates
from kinsvm.transfer.terms import Terms

LABEL_COUNTS = (10, 30, 100)
_DRAWS = (10, 6, 3)
_SETTINGS = Settings(tol=0.03, max_iter=30)  # errors are averaged, so rough fits will do


@dataclass(frozen=True)
class Rehearsal:
    """Balanced `errors` of shape (tasks, label counts, mixes, Cs); NaN if a task is too small."""

    candidates: Candidates
    label_counts: Floats
    errors: Floats

    def at(self, n_labels: float) -> Floats:
        """Errors of shape (tasks, mixes, Cs), interpolated in the logarithm of the count."""
        return np.array([self._interpolate(errors, n_labels) for errors in self.errors])

    def best_error(self, n_labels: float) -> float:
        return float(self.at(n_labels).mean(axis=0).min())

    def forecast(self) -> list[tuple[int, float, float]]:
        """For each label count: the mean error of the best plain candidate, and of the best one."""
        rows = []
        for count, errors in zip(self.label_counts, self.errors.swapaxes(0, 1), strict=True):
            played = errors[~np.isnan(errors[:, 0, 0])]
            if len(played):
                mean = played.mean(axis=0)
                rows.append(
                    (int(count), float(mean[self.candidates.plain].min()), float(mean.min()))
                )
        return rows

    def _interpolate(self, errors: Floats, n_labels: float) -> Floats:
        played = ~np.isnan(errors[:, 0, 0])
        knots = np.log(self.label_counts[played])
        shares = [np.interp(np.log(n_labels), knots, unit) for unit in np.eye(len(knots))]
        return np.tensordot(shares, errors[played], axes=1)


def can_play(y: Floats) -> bool:
    return bool(min(np.sum(y > 0), np.sum(y < 0)) >= LABEL_COUNTS[0] // 2 + 2)


def play(terms: Terms, y: Floats, candidates: Candidates, rng: np.random.Generator) -> Floats:
    """One task's errors, of shape (label counts, mixes, Cs)."""
    smaller_class = min(np.sum(y > 0), np.sum(y < 0))
    counts = [n for n in LABEL_COUNTS if n == LABEL_COUNTS[0] or n // 2 <= 0.75 * smaller_class]
    count_of_draw = np.repeat(np.arange(len(counts)), _DRAWS[: len(counts)])
    train = np.zeros((len(count_of_draw), len(y)))
    for draw, which in enumerate(count_of_draw):
        train[draw, stratified_sample((y > 0).astype(int), counts[which], rng)] = 1
    test = (_as_shares((1 - train) * (y > 0)) + _as_shares((1 - train) * (y < 0))) / 2
    averaging = _as_shares(1.0 * (count_of_draw == np.arange(len(counts))[:, None]))

    errors = np.full((len(LABEL_COUNTS), len(candidates.mixes), len(candidates.Cs)), np.nan)
    fits = solve_mixes(terms.grams, candidates.shares, y, train, candidates.Cs, _SETTINGS)
    by_draw = np.einsum("mdcr,dr->dmc", (fits.scores > 0) != (y > 0), test)
    errors[: len(counts)] = np.tensordot(averaging, by_draw, axes=1)
    return errors


def _as_shares(rows: Floats) -> Floats:
    return rows / rows.sum(axis=1, keepdims=True)
