"""Fitting the candidate regularisers on a target, and weighing them by its out-of-fold scores."""

from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

import numpy as np

from kinsvm.common.arrays import Floats, reciprocal
from kinsvm.common.progress import track
from kinsvm.linear.training import Training
from kinsvm.transfer.averaging import candidate_weights, margins, smoothed_error
from kinsvm.transfer.candidates import Candidates
from kinsvm.transfer.rehearsal import Rehearsal
from kinsvm.transfer.terms import Terms

SCREENING_ROWS = 20_000  # a larger target tries every mix on a sample, and the best on all rows
_FINALISTS = 3
_ENOUGH_TESTED = 300  # rows of each class, after which further folds hardly change the weights


class Audition(NamedTuple):
    """Each candidate's fit on the centred rows, and its share of the average.

    Attributes
    ----------
    dual_coef, held_out : (mixes, Cs, k, rows)
    intercept : (mixes, Cs, k)
    shares : (mixes, Cs), with a sum of 1
    sizes : (mixes, Cs), the mean absolute margins
    """

    dual_coef: Floats
    intercept: Floats
    held_out: Floats
    shares: Floats
    sizes: Floats

    @property
    def weights(self) -> Floats:
        """What each model is multiplied by, so that its scores count by its share alone."""
        return self.shares * reciprocal(self.sizes)

    def finalists(self, candidates: Candidates) -> Candidates:
        best = np.argsort(-self.shares.sum(axis=1), kind="stable")[:_FINALISTS]
        return replace(candidates, mixes=[candidates.mixes[index] for index in best])


def audition(
    training: Training, terms: Terms, candidates: Candidates, rehearsal: Rehearsal | None
) -> Audition:
    folds = training.folds
    if training.cv is None or isinstance(training.cv, Integral):
        folds = folds.until_tested(_ENOUGH_TESTED, training.codes)
    folds_then_all = np.vstack([folds.train, training.weights])
    shape = (len(candidates.mixes), len(candidates.Cs), *training.targets.shape)
    dual_coef, scores, held_out = np.empty((3, *shape))
    intercept = np.empty(shape[:-1])
    for index, mix in enumerate(track(candidates.shares, "Fitting")):
        found = terms.solve(mix, training.targets, folds_then_all, candidates.Cs, training.settings)
        for target, solution in enumerate(map(training.convergence.watch, found)):
            dual_coef[index, :, target] = solution.dual_coef[-1]
            intercept[index, :, target] = solution.intercept[-1]
            scores[index, :, target] = solution.scores[-1]
            held_out[index, :, target] = folds.held_out(solution.scores[:-1])
    weighed = _weigh(training, scores, held_out, candidates, rehearsal)
    return Audition(dual_coef, intercept, held_out, *weighed)


def _weigh(
    training: Training,
    scores: Floats,
    held_out: Floats,
    candidates: Candidates,
    rehearsal: Rehearsal | None,
) -> tuple[Floats, Floats]:
    """Each candidate's share, and the size of its margins."""
    tested = ~np.isnan(held_out[0, 0, 0])
    has_folds = len(np.unique(training.codes[tested])) > 1
    rows = tested if has_folds else training.weights > 0
    codes, weights = training.codes[rows], training.weights[rows]
    leads = margins((held_out if has_folds else scores)[..., rows], codes)
    by_class = weights / np.bincount(codes, weights)[codes]
    errors = smoothed_error(leads, by_class)
    n_tested = weights.sum() if has_folds else 0.0
    shares = candidate_weights(candidates, rehearsal, training.weights.sum(), errors, n_tested)
    if not has_folds:
        # A soft margin gives up a class's only row, and no fold can show that.
        right = (leads > 0) @ by_class
        shares = shares * (right >= right.max() - 1e-9)
        shares /= shares.sum()
    return shares, np.average(np.abs(leads), axis=-1, weights=by_class)
