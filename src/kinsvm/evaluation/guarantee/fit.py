"""`fit_certified`, and the classifier that it returns."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from kinsvm.common.arrays import Matrix
from kinsvm.common.errors import InputError, listing
from kinsvm.evaluation.certificate import RANDOM_SAMPLE, Certificate, failure_probability
from kinsvm.evaluation.guarantee.routes import Sample, candidates
from kinsvm.evaluation.guarantee.sources import Sources
from kinsvm.evaluation.seen import OnSeen, check_on_seen, in_sources
from kinsvm.linear.base import LinearClassifier
from kinsvm.linear.training import Fit, Training

_FEWEST_ROWS = 8  # from which Maurer's inequality holds
_ASSUMPTIONS = (
    RANDOM_SAMPLE,
    "They played no part in the prior, in preparing features or in choosing options.",
)
_ONLY_NEW_ROWS = "It is about rows that were not among the sources'."


def fit_certified(
    X: Any,
    y: Any,
    *,
    prior: Any = None,
    selector: Any = None,
    confidence: float = 0.95,
    seen: OnSeen = "refuse",
) -> tuple["CertifiedClassifier", Certificate]:
    """Fit a two-class linear model on all the rows, and bound its true error with the same rows.

    Several families of classifiers are tried, each choice is paid for in the bound, and the model
    with the least bound is returned. It is chosen for what can be proved of it, so it is often less
    accurate than `TransferSVM`. Calling this again with other options and keeping the best result
    is a choice that nothing pays for.

    Parameters
    ----------
    X : matrix or data frame, or what the prior's featuriser takes, of at least 8 rows
        A random sample. No scaling, centring or IDF may have been fitted on these rows.
    y : array of shape (n_rows,)
    prior : Prior, optional
        From sources that are independent of X. They need not be related: the bound holds anyway.
    selector : scikit-learn feature selector, optional
        Such as `RigorousSelector(n_features=5)`. It is fitted on the rows, the model uses only the
        features that it keeps, and the bound pays for them.
    confidence : float
    seen : {"refuse", "skip", "keep"}
        What to do with rows that the prior recognises from its sources, as in `certify`.

    Returns
    -------
    model : fitted classifier with `coef_` and `intercept_`
    certificate : Certificate
        Its `vacuous` says if the bound is of no use.
    """
    model = CertifiedClassifier(prior, selector=selector, confidence=confidence, seen=seen).fit(
        X, y
    )
    return model, model.certificate_


class CertifiedClassifier(LinearClassifier):
    """The model that `fit_certified` returns; that function describes the parameters.

    Attributes
    ----------
    certificate_ : Certificate
    bounds_ : dict from method to bound
        Those of all the classifiers that were tried.
    """

    # Not parameters: a featuriser fitted on the rows, or weights on them, would void the bound.
    features = class_weight = None
    tol, max_iter = 1e-4, 1000

    def __init__(
        self,
        prior: Any = None,
        *,
        selector: Any = None,
        confidence: float = 0.95,
        seen: OnSeen = "refuse",
    ) -> None:
        self.prior = prior
        self.selector = selector
        self.confidence = confidence
        self.seen = seen

    def _prepare(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Training:
        if sample_weight is not None:
            raise InputError("The bound is for a random sample, whose rows have no weights.")
        if getattr(self.prior, "features", None) is None and _holds_text(X):
            raise InputError(
                "Text needs a prior with a featuriser, since one fitted on these rows would void "
                "the bound. Or pass a matrix from a featuriser fitted on other, unlabelled rows."
            )
        training = super()._prepare(X, y, None, groups)
        if training.n_classes != 2:
            raise InputError(
                f"The bound is for two classes, but y has {listing(self.classes_)}. For more, "
                "hold out some rows and use certify."
            )
        training = self._without_sources_rows(training, X)
        if len(training.codes) < _FEWEST_ROWS:
            raise InputError(f"The bound needs {_FEWEST_ROWS} rows, not {len(training.codes)}.")
        return training

    def _without_sources_rows(self, training: Training, X: Any) -> Training:
        check_on_seen(self.seen)
        new = ~in_sources(self, X, _full_width(training))
        if self.seen == "keep" or new.all():
            return training
        if self.seen == "refuse":
            raise InputError(
                f"{np.sum(~new)} of the {len(new)} rows were among the rows of the prior's "
                'sources, which would make the bound false. To leave them out, pass seen="skip".'
            )
        return replace(
            training, X=training.X[new], codes=training.codes[new], weights=training.weights[new]
        )

    def _fit(self, training: Training) -> Fit:
        delta = failure_probability(self.confidence)
        # The columns that a featuriser adds for these rows' new words depend on the rows.
        width = training.width if self.features_ is None else training.prior.n_features
        sample = Sample(_full_width(training)[:, :width], training.targets[0])
        found = dict(candidates(sample, _sources(training, width), self.selector, delta))
        self.bounds_ = {method: min(model.bound, 1.0) for method, model in found.items()}
        method = min(found, key=lambda method: found[method].bound)
        best = found[method]
        flagged = sample.X @ best.coef + best.intercept > 0
        self.certificate_ = Certificate(
            bound=self.bounds_[method],
            confidence=self.confidence,
            vacuous=best.bound >= sample.majority_error,
            n_rows=len(sample.y),
            n_errors=int(np.count_nonzero(flagged != (sample.y > 0))),
            method=method,
            assumptions=_ASSUMPTIONS + (_ONLY_NEW_ROWS,) * (self.seen == "skip"),
        )
        coef = np.pad(best.coef, (0, training.width - width))
        return Fit(coef[None], np.array([best.intercept]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _full_width(training: Training) -> Matrix:
    X = training.X
    if not sparse.issparse(X):
        return X
    indices = training.columns[X.indices].astype(X.indptr.dtype)
    return sparse.csr_array((X.data, indices, X.indptr), shape=(X.shape[0], training.width))


def _sources(training: Training, width: int) -> Sources | None:
    if training.alignment is None or not training.prior.names:
        return None
    return Sources(training.prior, training.alignment.in_prior(np.arange(width)))


def _holds_text(X: Any) -> bool:
    if sparse.issparse(X) or not hasattr(X, "__len__") or not len(X):
        return False
    first = np.asarray(X.head(1) if hasattr(X, "head") else X[:1], dtype=object)
    return any(isinstance(value, str) for value in first.ravel())
