"""Rückert & Kloft's Algorithm 1: an SVM on features scaled by the sources' moments."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from kinsvm.common.arrays import Floats, reciprocal
from kinsvm.linear.search import PAPER_CS, search
from kinsvm.linear.training import Fit, Training
from kinsvm.linear.tuned import SelfTuningClassifier
from kinsvm.linear.validation import check_grid

if TYPE_CHECKING:
    from kinsvm.transfer.prior import Prior

PAPER_QS = np.logspace(-1, 1, 11)


class MomentSVM(SelfTuningClassifier):
    """Minimise `½ Σ (w_j / μ̂_j)² + C Σ hinge` with `μ̂ = prior.moments(q)`, tuning q and C.

    μ̂ is divided by its root mean square, so that one grid of C suits every q. For q > 0 a feature
    that no source has used gets weight 0, and q = 0 is the plain SVM.

    Parameters
    ----------
    prior : Prior, optional
        Without one, only q = 0 is tried.
    qs : sequence of float, default 0 and `numpy.logspace(-1, 1, 11)`
        The paper's grid is the latter alone. Ties go to the earlier q, then the earlier C.
    Cs, cv, refit, prevalence
        As in `LinearSVMCV`. A `PredefinedSplit` with `refit=False` is the paper's validation set.
    features : transformer, optional
        By default the prior's, with columns added for what is new in these rows.
    n_jobs : int, optional
        Threads over the values of q. The model does not depend on it.
    class_weight, tol, max_iter
        As in `LinearSVM`.

    Attributes
    ----------
    coef_ : array of shape (1, n_features), or (n_classes, n_features) for more than two classes
    intercept_ : array of shape (len(coef_),)
    cv_results_, best_params_, best_score_, best_index_
        As in `GridSearchCV`, with the parameters "q" and "C".
    """

    def __init__(
        self,
        prior: "Prior | None" = None,
        *,
        qs: ArrayLike | None = None,
        Cs: ArrayLike | None = None,
        cv: Any = 5,
        refit: bool = True,
        prevalence: Any = None,
        class_weight: Any = None,
        features: Any = None,
        n_jobs: int | None = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
    ) -> None:
        self.prior = prior
        self.qs = qs
        self.Cs = Cs
        self.cv = cv
        self.refit = refit
        self.prevalence = prevalence
        self.class_weight = class_weight
        self.features = features
        self.n_jobs = n_jobs
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, training: Training) -> Fit:
        Cs = PAPER_CS if self.Cs is None else check_grid("Cs", self.Cs)
        qs = np.r_[0, PAPER_QS] if self.qs is None else check_grid("qs", self.qs, zero=True)
        if training.prior is None or not training.prior.names:
            qs, scales = np.zeros(1), None
        else:
            scales = [partial(_scale, training, q) for q in qs]
        found = search(training, Cs, scales, refit=self.refit, n_jobs=self.n_jobs)
        return found.publish(self, [{"C": C, "q": q} for q in qs.tolist() for C in Cs.tolist()])


def _scale(training: Training, q: float) -> Floats:
    if q == 0:
        return np.ones(len(training.columns))
    moments = training.prior.moments(q)
    root_mean_square = np.sqrt(moments @ moments / len(moments))
    return training.from_prior(moments) * reciprocal(root_mean_square)
