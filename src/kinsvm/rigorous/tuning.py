"""Choosing H, γ and whether to trust the prior, with selection redone in every fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import ndtr

from kinsvm.common.arrays import Floats, Ints
from kinsvm.common.parallel import map_threads
from kinsvm.linear.training import Training
from kinsvm.rigorous.rounds import Procedure, wide_discount
from kinsvm.rigorous.selection import Model, select
from kinsvm.rigorous.views import View, distinct_rows, identify_rows

# Each opens with the value to take when there is no evidence.
_H_SHARES = (0.05, 0.1, 0.2)
_GAMMAS = (0.2, 2.0, 0.7, 0.05)
# With a given number of features the caps do the selecting, and γ only breaks ties.
_TIE_BREAKING_GAMMA = 1e-3
# There, values of H differ mostly by luck, and following small leads did worse than not tuning.
_STANDARD_ERRORS_AT_FIXED_SIZE = 2.0
_BLUR = 0.5  # of the margins' root mean square


@dataclass(frozen=True)
class Trials:
    """Out-of-fold `scores` (settings, k, rows) and mean `sizes`, and the setting they choose."""

    scores: Floats
    sizes: Floats
    errors: Floats
    best: int


@dataclass(frozen=True)
class Selection:
    """The training data, and how many features to select from it (None: as many as pay)."""

    training: Training
    size: int | None
    standardize: bool

    def candidates(self, base: Procedure, H: float | None, gamma: float | None) -> list[Procedure]:
        """The settings to try, where None asks for tuning. The first is the favourite."""
        n_rows, width = self.training.weights.sum(), self.training.X.shape[1]
        # Past 100 rows H grows as √n, which keeps the selection small and quick.
        Hs = np.array(_H_SHARES) * min(n_rows, 10 * np.sqrt(n_rows)) if H is None else [H]
        gammas = np.array(_GAMMAS if self.size is None else [_TIE_BREAKING_GAMMA])
        if base.method != "iterated":  # which applies the discount itself, round by round
            gammas *= wide_discount(n_rows, width)
        grid = list(product(Hs, gammas if gamma is None else [gamma]))
        if H is None and gamma is None and self.size is None:
            del grid[-1]  # the most capacity at the least price: slow, and it hardly selects
        gains = [base.gains, np.ones(width)] if base.uses_prior else [base.gains]
        return [
            replace(base, gains=gain, H=float(each_H), gamma=float(each_gamma))
            for gain, (each_H, each_gamma) in product(gains, grid)
        ]

    def run(self, procedures: Sequence[Procedure], weights: Floats) -> list[list[Model]]:
        """Each procedure's models on the rows that have weight. They share the first view."""
        rows, weights = distinct_rows(self._identities, weights)
        view = View.of(self.training.X[rows], weights, self.standardize)
        targets = self.training.targets[:, rows]
        return [select(procedure, view, targets, self.size) for procedure in procedures]

    def cross_validate(self, procedures: list[Procedure], n_jobs: int | None) -> Trials:
        training, folds = self.training, self.training.folds
        by_fold = map_threads(
            lambda weights: [models[-1] for models in self.run(procedures, weights)],
            list(folds.train),
            n_jobs=n_jobs,
            description="Tuning",
        )
        scores = folds.held_out(np.array([[m.scores(training.X) for m in ms] for ms in by_fold]))
        sizes = np.mean([[len(model.columns) for model in models] for models in by_fold], axis=0)
        tested = folds.test.any(axis=0)
        margins = _margins(scores[..., tested], training.codes[tested])
        weights = training.weights[tested]
        errors = np.average(margins <= 0, axis=1, weights=weights)
        lead = 0.0 if self.size is None else _STANDARD_ERRORS_AT_FIXED_SIZE
        return Trials(scores, sizes, errors, _choose(margins, weights, lead))

    @cached_property
    def _identities(self) -> Ints:
        return identify_rows(self.training.X, self.training.codes)


def _margins(scores: Floats, codes: Ints) -> Floats:
    """By how much each row's own class leads, of shape (settings, rows)."""
    if scores.shape[1] == 1:
        return scores[:, 0] * (2 * codes - 1)
    own = codes == np.arange(scores.shape[1])[:, None]
    return (scores * own).sum(axis=1) - np.where(own, -np.inf, scores).max(axis=1)


def _choose(margins: Floats, weights: Floats, lead: float) -> int:
    """The first setting whose smoothed error is within `lead` standard errors of the least.

    On a few dozen rows, counts of errors are too coarse to tell settings apart.
    """
    spread = np.sqrt(np.average(margins**2, axis=1, weights=weights))
    losses = ndtr(-margins / (_BLUR * spread[:, None] + 1e-300))
    excess = losses - losses[np.average(losses, axis=1, weights=weights).argmin()]
    mean = np.average(excess, axis=1, weights=weights)
    variance = np.average((excess - mean[:, None]) ** 2, axis=1, weights=weights)
    return int(np.argmax(mean <= lead * np.sqrt(variance / weights.sum()) + 1e-9))
