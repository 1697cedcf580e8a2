"""The plain linear SVM, with a given C or a cross-validated one."""

from typing import Any

from numpy.typing import ArrayLike

from kinsvm.common.arrays import Floats, scale_columns
from kinsvm.common.ranges import check_number
from kinsvm.linear.base import LinearClassifier
from kinsvm.linear.search import PAPER_CS, fit_fixed, search
from kinsvm.linear.training import Fit, Training
from kinsvm.linear.tuned import SelfTuningClassifier
from kinsvm.linear.validation import check_feature_scale, check_grid
from kinsvm.solvers.hinge import Solver


class LinearSVM(LinearClassifier):
    """Minimise `½ Σ (w_j / scale_j)² + C Σ weight_i · hinge(y_i (w·x_i + b))`, b unpenalised.

    Parameters
    ----------
    C : float
    feature_scale : array of shape (n_features,), optional
        A larger scale makes a weight cheaper, and 0 forces it to 0.
    fit_intercept : bool
    class_weight : "balanced" or dict from class to weight, optional
    features : transformer, optional
        With a featuriser such as `TextFeatures()`, X is raw input.
    tol : float
        A solve ends when `primal − dual ≤ tol · primal`: no model's objective is lower than this
        one's by more than that share.
    max_iter : int
        The most passes over the rows that a solve may take.

    Attributes
    ----------
    coef_ : array of shape (1, n_features), or (n_classes, n_features) for more than two classes
    intercept_ : array of shape (len(coef_),)
    dual_gap_ : float
        `(primal − dual) / primal` as reached.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        feature_scale: ArrayLike | None = None,
        fit_intercept: bool = True,
        class_weight: Any = None,
        features: Any = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
    ) -> None:
        self.C = C
        self.feature_scale = feature_scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.features = features
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, training: Training) -> Fit:
        C, scale = check_number("C", self.C), _scale_of(training, self.feature_scale)
        X = training.X if scale is None else scale_columns(training.X, scale)
        fit = fit_fixed(training, Solver(X, training.settings), C, training.weights)
        return Fit(training.widen(fit.coef if scale is None else fit.coef * scale), fit.intercept)


class LinearSVMCV(SelfTuningClassifier):
    """`LinearSVM` with C chosen by cross-validated accuracy, each C starting from the last.

    Parameters
    ----------
    Cs : sequence of float, default `numpy.logspace(-3, 4, 15)`
        Ties go to the earlier value.
    cv : int, splitter or list of splits
        A number means stratified folds, fewer where the classes are too small. Sample and class
        weights count in the accuracy as they do in the fit.
    refit : bool
        If false, keep the model of the training part (with several splits, their mean).
    prevalence : float or dict from class to share, optional
        The share of `classes_[1]` where the model will be used, if that differs from training.
        It shifts scores, probabilities and predictions together, and may be set after fitting.
    feature_scale, fit_intercept, class_weight, features, tol, max_iter
        As in `LinearSVM`.

    Attributes
    ----------
    C_ : float
    cv_results_, best_params_, best_score_, best_index_
        As in `GridSearchCV`. `best_score_` chose the model, so it flatters it.
    """

    def __init__(
        self,
        *,
        Cs: ArrayLike | None = None,
        cv: Any = 5,
        refit: bool = True,
        prevalence: Any = None,
        feature_scale: ArrayLike | None = None,
        fit_intercept: bool = True,
        class_weight: Any = None,
        features: Any = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
    ) -> None:
        self.Cs = Cs
        self.cv = cv
        self.refit = refit
        self.prevalence = prevalence
        self.feature_scale = feature_scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.features = features
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, training: Training) -> Fit:
        Cs = PAPER_CS if self.Cs is None else check_grid("Cs", self.Cs)
        scale = _scale_of(training, self.feature_scale)
        found = search(training, Cs, None if scale is None else [scale.copy], refit=self.refit)
        self.C_ = float(Cs[found.best[1]])
        return found.publish(self, [{"C": C} for C in Cs.tolist()])


def _scale_of(training: Training, feature_scale: ArrayLike | None) -> Floats | None:
    if feature_scale is None:
        return None
    return check_feature_scale(feature_scale, training.width)[training.columns]
