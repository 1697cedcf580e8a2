"""The feature selector, as a scikit-learn classifier and transformer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from kinsvm.bounds import vc_dimension
from kinsvm.common.arrays import Bools, Floats, Matrix
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.ranges import check_count, check_number
from kinsvm.linear.training import Fit, Training, predicted_codes
from kinsvm.linear.tuned import SelfTuningClassifier
from kinsvm.linear.validation import check_matrix
from kinsvm.rigorous.relevance import prior_gains
from kinsvm.rigorous.rounds import METHODS, Procedure
from kinsvm.rigorous.selection import Model
from kinsvm.rigorous.stages import Stage
from kinsvm.rigorous.tuning import Selection, Trials


class RigorousSelector(SelectorMixin, SelfTuningClassifier):
    """Select features by learning the inner product together with the SVM, as Bi and Vapnik do.

    Minimises `Σ hinge(y_i (w'S x_i + b)) + γ Σ s_j` over w and a diagonal S ≥ 0, subject to
    `w'Sw ≤ H` and `x_i'S x_i ≤ 1`. The features with s_j > 0 are selected. With more than two
    classes each is set against the rest, and the selection is the union.

    Parameters
    ----------
    H : float or "cv"
        The capacity. "cv" tries 5%, 10% and 20% of the rows (of 10√n for more than 100 rows).
    gamma : float or "cv"
        The price of a feature. It is not tuned when `n_features` is given.
    n_features : int, optional
        Select this many, or fewer if no more are of any use.
    method : "iterated", "convex" or "alternating"
        "convex" solves the problem once, to its global optimum. "iterated" then absorbs S into the
        data, brings the rows back to unit length and repeats. "alternating" is Bi and Vapnik's
        algorithm: the same loop, with a step for w and a step for S in place of the joint one.
    prior : Prior, optional
        Features that mattered in the prior's tasks cost less. The prior is set aside if
        cross-validation shows that it does harm.
    standardize : bool
        Divide each column by its standard deviation first, so that units do not matter. Dense
        columns are always centred, and sparse ones never.
    cv : int, splitter or list of splits
        Selection is redone in each fold, to tune and to calibrate `predict_proba`. `cv=[]` skips
        that, and takes the first candidate of whatever was to be tuned.
    prevalence, class_weight, features
        As in `LinearSVMCV`.
    tol : float
        The relative duality gap that each round must certify.
    max_iter : int
        The most steps that the solver may take in a round.
    n_jobs : int, optional
        Threads for the folds.

    Attributes
    ----------
    coef_, intercept_
        A linear model on the features as given, 0 outside the selection. It is the last round's
        model with every row's length replaced by the mean length.
    H_, gamma_ : float
    prior_used_ : bool
    history_ : dict of arrays with an entry for each iteration
        `iteration`, `n_features`, `train_error`, `vc_dimension` (`min(⌈w'Sw⌉, n_features) + 1`, a
        diagnostic only), `objective` and `gap`. `staged_predict` gives the test errors.
    dual_gap_ : float
        The largest `gap`. It describes each round's problem on unit-length rows, and not `coef_`.
    cv_results_ : dict of arrays with an entry for each setting tried
        `param_H`, `param_gamma`, `param_prior`, `mean_n_features` and `mean_test_score`.
    """

    def __init__(
        self,
        *,
        H: float | str = "cv",
        gamma: float | str = "cv",
        n_features: int | None = None,
        method: str = "iterated",
        prior: Any = None,
        standardize: bool = True,
        cv: Any = 5,
        prevalence: Any = None,
        class_weight: Any = None,
        features: Any = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
        n_jobs: int | None = None,
    ) -> None:
        self.H = H
        self.gamma = gamma
        self.n_features = n_features
        self.method = method
        self.prior = prior
        self.standardize = standardize
        self.cv = cv
        self.prevalence = prevalence
        self.class_weight = class_weight
        self.features = features
        self.tol = tol
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    def transform(self, X: Any) -> Any:
        """The selected columns of X, or of its features if there is a featuriser."""
        support = self.get_support(indices=True)
        if self.features_ is not None:
            return self._matrix(X)[:, support]
        return super().transform(X) if (few := self._only_selected(X)) is None else few

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the selected features."""
        support = self.get_support()
        if self.features_ is None:
            return super().get_feature_names_out(input_features)
        names = self._names()
        if names is None:
            return np.array([f"x{column}" for column in np.flatnonzero(support)], dtype=object)
        return names[support]

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        """The class of each row after each iteration of `history_`, at the training prevalence."""
        scores = self.staged_coef_ @ self._matrix(X).T
        scores = scores.toarray() if sparse.issparse(scores) else scores
        for stage in (scores + self.staged_intercept_[:, None]).reshape(
            -1, len(self.coef_), scores.shape[1]
        ):
            yield self.classes_[predicted_codes(stage)]

    def _fit(self, training: Training) -> Fit:
        selection, procedures = self._plan(training)
        best, held_out = 0, None
        if len(training.folds):
            trials = selection.cross_validate(procedures, self.n_jobs)
            best, held_out = trials.best, trials.scores[trials.best]
            self.cv_results_ = _cv_results(procedures, trials)
        chosen = procedures[best]
        self.H_, self.gamma_, self.prior_used_ = chosen.H, chosen.gamma, chosen.uses_prior

        (models,) = selection.run([chosen], training.weights)
        self._record(training, models)
        self._warn_of_shortfall(models[-1], training.width)
        coef = training.widen(models[-1].coef(training.X.shape[1]))
        if hasattr(self.features_, "needing"):
            self.features_ = self.features_.needing(np.flatnonzero(coef.any(axis=0)))
        return Fit(coef, models[-1].intercept, held_out)

    def _plan(self, training: Training) -> tuple[Selection, list[Procedure]]:
        if not isinstance(self.method, str) or self.method not in METHODS:
            raise InputError(f"method must be one of {listing(METHODS)}, not {self.method!r}.")
        size = None if self.n_features is None else check_count("n_features", self.n_features)
        H, gamma = _fixed("H", self.H, zero=False), _fixed("gamma", self.gamma, zero=True)
        selection = Selection(training, size, bool(self.standardize))
        base = Procedure(self.method, np.nan, np.nan, prior_gains(training), training.settings)
        return selection, selection.candidates(base, H, gamma)

    def _record(self, training: Training, models: list[Model]) -> None:
        self.history_ = _history(training, models)
        for stage in (stage for model in models for stage in model.stages):
            training.convergence.note(stage.gap, stage.iterations)
        narrow = sparse.vstack([sparse.csr_array(m.coef(training.X.shape[1])) for m in models])
        entries = (narrow.data, training.columns[narrow.indices], narrow.indptr)
        self.staged_coef_ = sparse.csr_array(entries, shape=(narrow.shape[0], training.width))
        self.staged_intercept_ = np.concatenate([model.intercept for model in models])

    def _warn_of_shortfall(self, model: Model, width: int) -> None:
        found = len(model.columns)
        if not found:
            warn(
                "No feature lowers the loss, so the model always predicts the same class. If one "
                "class is small, try balanced class weights."
            )
        elif self.n_features is not None and found < self.n_features:
            warn(
                f"n_features is {self.n_features}, but only {found} of the {width} features "
                f"{'is' if found == 1 else 'are'} of any use."
            )
        elif any(stage.collapsed for stage in model.stages):
            warn("A step dropped every feature, so the model before it was kept. Lower gamma.")

    def _validate(self, X: Any, *, reset: bool = False) -> Matrix:
        if reset or (few := self._only_selected(X)) is None:
            return super()._validate(X, reset=reset)
        support = self.get_support()
        return few @ sparse.eye_array(len(support), format="csr")[support]

    def _only_selected(self, X: Any) -> Matrix | None:
        """The selected columns of a data frame that has those, and lacks some others."""
        names = getattr(self, "feature_names_in_", None)
        if names is None or not hasattr(X, "columns"):
            return None
        given, selected = set(X.columns), names[self.get_support()].tolist()
        if not selected or not given.issuperset(selected) or given.issuperset(names):
            return None
        return check_matrix(X[selected])

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.asarray(self.coef_.any(axis=0))


def _fixed(name: str, value: Any, *, zero: bool) -> float | None:
    if not isinstance(value, str):
        return check_number(name, value, zero=zero)
    if value != "cv":
        raise InputError(f"{name} must be a number or 'cv', not {value!r}.")
    return None


def _history(training: Training, models: list[Model]) -> dict[str, Any]:
    wrong = [predicted_codes(model.scores(training.X)) != training.codes for model in models]
    return {
        "iteration": np.arange(1, len(models) + 1),
        "n_features": np.array([len(model.columns) for model in models]),
        "train_error": np.average(wrong, axis=1, weights=training.weights),
        "vc_dimension": np.array([max(map(_vc_dimension, model.stages)) for model in models]),
        "objective": np.array([sum(s.objective for s in model.stages) for model in models]),
        "gap": np.array([max(s.gap for s in model.stages) for model in models]),
    }


def _vc_dimension(stage: Stage) -> int:
    capacity = round(stage.capacity, 3)  # so that a last digit does not raise the ceiling
    return vc_dimension(capacity, len(stage.columns)) if capacity else 1


def _cv_results(procedures: list[Procedure], trials: Trials) -> dict[str, Floats]:
    return {
        "param_H": np.array([procedure.H for procedure in procedures]),
        "param_gamma": np.array([procedure.gamma for procedure in procedures]),
        "param_prior": np.array([procedure.uses_prior for procedure in procedures]),
        "mean_n_features": trials.sizes,
        "mean_test_score": 1 - trials.errors,
    }
