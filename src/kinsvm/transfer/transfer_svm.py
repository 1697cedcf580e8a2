"""The default estimator: an average of SVMs under regularisers that the sources suggest."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kinsvm.common.arrays import Floats, reciprocal
from kinsvm.common.errors import warn
from kinsvm.common.progress import track
from kinsvm.features.text import embedding_columns
from kinsvm.linear.search import PAPER_CS, search
from kinsvm.linear.training import Fit, Training
from kinsvm.linear.tuned import SelfTuningClassifier
from kinsvm.transfer.averaging import candidate_weights, margins, smoothed_error
from kinsvm.transfer.candidates import Candidates, default_candidates
from kinsvm.transfer.knowledge import Knowledge
from kinsvm.transfer.rehearsal import Rehearsal
from kinsvm.transfer.terms import Terms

if TYPE_CHECKING:
    from kinsvm.transfer.prior import Prior


class TransferSVM(SelfTuningClassifier):
    """A linear SVM whose regulariser is learned from related tasks. It needs no tuning.

    It fits SVMs under several regularisers, from the plain one to one that follows the sources
    closely, and averages them. Each counts by how it did in the prior's rehearsal and in
    cross-validation on these rows. The sources' labels need not mean what the target's do.

    Parameters
    ----------
    prior : Prior, optional
        Without one, or if none of its sources has skill, this is `LinearSVMCV`.
    features : transformer, optional
        By default the prior's, with columns added for what is new in these rows.
    cv, prevalence
        As in `LinearSVMCV`.
    class_weight, tol, max_iter
        As in `LinearSVM`.

    Attributes
    ----------
    coef_ : array of shape (1, n_features), or (n_classes, n_features) for more than two classes
    intercept_ : array of shape (len(coef_),)
    source_coef_ : array of shape (len(coef_), len(prior.names))
        `source_coef_ @ prior.directions` is the part of `coef_` that the sources supplied. The
        rest lies on features of the training rows.
    source_shares_ : array of shape (len(prior.names),)
        Each direction's share of that part, by how much it moves the training rows' scores.
    """

    def __init__(
        self,
        prior: "Prior | None" = None,
        *,
        cv: Any = 5,
        prevalence: Any = None,
        class_weight: Any = None,
        features: Any = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
    ) -> None:
        self.prior = prior
        self.cv = cv
        self.prevalence = prevalence
        self.class_weight = class_weight
        self.features = features
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, training: Training) -> Fit:
        prior = training.prior
        n_directions = 0 if prior is None else len(prior.names)
        self.source_coef_ = np.zeros((len(training.targets), n_directions))
        self.source_shares_ = np.zeros(n_directions)
        if prior is None or not prior.skill.any():
            return search(training, PAPER_CS).fit

        assert training.alignment is not None
        positions = training.alignment.in_prior(training.columns)
        knowledge = Knowledge.of(prior, positions, prior.skill, prior._usage)
        embedded = np.isin(training.columns, embedding_columns(self._featuriser()))
        terms = Terms(training.X, training.weights, knowledge, embedded)
        rehearsal = prior._rehearsal
        if rehearsal and embedded.any() != rehearsal.candidates.use_embeddings:
            warn("The prior was rehearsed with other features; build it with the same embeddings.")
            rehearsal = None
        candidates = (
            rehearsal.candidates if rehearsal else default_candidates(embeddings=embedded.any())
        )
        fits = _fit_candidates(training, terms, candidates)
        weights = _weigh(training, fits, candidates, rehearsal)

        own, borrowed = terms.primal(
            np.einsum("mc,mt,mckr->tkr", weights, candidates.shares, fits.dual_coef, optimize=True)
        )
        self.source_coef_ = borrowed * prior.skill
        reach = (
            np.abs(borrowed).sum(axis=0)
            * terms.projections.std(axis=0)
            * reciprocal(terms.direction_scales)
        )
        self.source_shares_ = reach * reciprocal(reach.sum())
        coef = training.widen(own) + training.alignment.spread(self.source_coef_ @ prior.directions)
        intercept = (
            np.tensordot(weights, fits.intercept) - coef[:, training.columns] @ terms.offsets
        )
        return Fit(coef, intercept, np.tensordot(weights, fits.held_out))


@dataclass(frozen=True)
class _CandidateFits:
    """Arrays of shape (mixes, Cs, k, rows), or (mixes, Cs, k), on the centred rows."""

    dual_coef: Floats
    intercept: Floats
    scores: Floats
    held_out: Floats


def _fit_candidates(training: Training, terms: Terms, candidates: Candidates) -> _CandidateFits:
    folds = training.folds
    weightings = np.vstack([folds.train, training.weights])
    by_mix = []
    for mix in track(candidates.shares, "Fitting"):
        solutions = terms.solve(mix, training.targets, weightings, candidates.Cs, training.settings)
        by_mix.append(
            [
                (
                    s.dual_coef[-1].copy(),
                    s.intercept[-1],
                    s.scores[-1].copy(),
                    folds.held_out(s.scores[:-1]),
                )
                for s in map(training.convergence.watch, solutions)
            ]
        )
    parts = (np.array([[fit[part] for fit in fits] for fits in by_mix]) for part in range(4))
    return _CandidateFits(*(part.swapaxes(1, 2) for part in parts))


def _weigh(
    training: Training, fits: _CandidateFits, candidates: Candidates, rehearsal: Rehearsal | None
) -> Floats:
    """Each candidate's weight, divided by the size of its scores."""
    tested = training.folds.test.any(axis=0)
    has_folds = len(set(training.codes[tested])) > 1
    rows = tested if has_folds else training.weights > 0
    codes, weights = training.codes[rows], training.weights[rows]
    leads = margins((fits.held_out if has_folds else fits.scores)[..., rows], codes)
    by_class = weights / np.bincount(codes, weights)[codes]
    errors = smoothed_error(leads, by_class) if has_folds else None
    shares = candidate_weights(candidates, rehearsal, errors, training.weights.sum())
    return shares * reciprocal(np.average(np.abs(leads), axis=-1, weights=by_class))
