"""The default estimator: an average of SVMs under regularisers that the sources suggest."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kinsvm.common.arrays import reciprocal
from kinsvm.common.errors import warn
from kinsvm.features.text import embedding_columns
from kinsvm.linear.intercepts import with_fair_intercept
from kinsvm.linear.search import PAPER_CS, search
from kinsvm.linear.training import Fit, Training
from kinsvm.linear.tuned import SelfTuningClassifier
from kinsvm.transfer.audition import SCREENING_ROWS, audition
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
        As in `LinearSVMCV`. Given a count, it stops at the fold by which 300 rows of each class
        have been tested.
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
        candidates, rehearsal = _programme(prior._rehearsal, bool(embedded.any()))
        if len(training.codes) > SCREENING_ROWS:
            sample = training.sample(SCREENING_ROWS)
            terms = Terms(sample.X, sample.weights, knowledge, embedded)
            screening = audition(sample, terms, candidates, rehearsal)
            candidates, rehearsal = screening.finalists(candidates), None
        terms = Terms(training.X, training.weights, knowledge, embedded)
        fits = audition(training, terms, candidates, rehearsal)
        weights = fits.weights

        dual_by_mix = np.einsum("mc,mckr->mkr", weights, fits.dual_coef)
        own, borrowed = terms.primal(np.tensordot(candidates.shares.T, dual_by_mix, axes=1))
        reach = np.abs(borrowed).sum(axis=0) * terms.spreads
        self.source_coef_ = borrowed * prior.skill
        self.source_shares_ = reach * reciprocal(reach.sum())
        coef = training.widen(own) + training.alignment.spread(self.source_coef_ @ prior.directions)
        centring = coef[:, training.columns] @ terms.offsets
        intercept = np.tensordot(weights, fits.intercept) - centring
        average = Fit(coef, intercept, np.tensordot(weights, fits.held_out))
        fair = with_fair_intercept(average, training)
        if rehearsal is None or training.n_classes > 2:
            return fair
        return replace(fair, forecast_error=rehearsal.best_error(training.weights.sum()))


def _programme(
    rehearsal: Rehearsal | None, embeddings: bool
) -> tuple[Candidates, Rehearsal | None]:
    """The candidates to fit, and the rehearsal if it speaks of them."""
    if rehearsal is not None:
        if rehearsal.candidates.use_embeddings == embeddings:
            return rehearsal.candidates, rehearsal
        warn(
            "Only one of the prior and the model uses sentence embeddings, so the prior's "
            "rehearsal does not apply. For the best accuracy, build both with the same features."
        )
    return default_candidates(embeddings=embeddings), None
