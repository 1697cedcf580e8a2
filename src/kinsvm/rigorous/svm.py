"""The SVM with its capacity fixed, in place of a penalty."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kinsvm.bounds import srm_score, vc_dimension
from kinsvm.common.arrays import Floats, scale_columns
from kinsvm.common.errors import InputError
from kinsvm.common.ranges import check_number
from kinsvm.linear.search import Search
from kinsvm.linear.training import Fit, Training, predicted_codes
from kinsvm.linear.tuned import SelfTuningClassifier
from kinsvm.linear.validation import check_feature_scale
from kinsvm.solvers.ball import BallSolution, BallSolver, enclosing_radius

# Bi and Vapnik take 10 to 20% of the rows.
CV_SHARES = 0.15 * 2.0 ** np.arange(-3, 7)
# A support vector lies on the margin only to within the solver's accuracy.
_ON_MARGIN = 1 - 1e-3


class RigorousSVM(SelfTuningClassifier):
    """Minimise `Σ weight_i · hinge(y_i (w·x_i + b))` subject to `R² Σ (w_j / scale_j)² ≤ H`.

    R is the radius of the data, so H bounds the squared ratio of radius to margin, and with it
    the VC dimension of the margin classifier.

    Parameters
    ----------
    H : float, "cv" or "srm"
        "cv" takes the best cross-validated accuracy between 2% and 10 times the number of rows.
        "srm" takes the least `kinsvm.bounds.srm_score`, which on few rows is a very small H.
    normalize : bool
        R is the greatest distance of a training row from the mean row (from the origin without an
        intercept), after `feature_scale`. If false, R is 1 and the constraint is `w·w ≤ H`.
    feature_scale : array of shape (n_features,), optional
        With `prior.moments(q)`, `normalize=False` and `H = b²`, this is Rückert and Kloft's
        constrained estimator.
    cv : int, splitter or list of splits
        The folds choose H and calibrate `predict_proba`. `cv=[]` skips them.
    prevalence, fit_intercept, class_weight, features, max_iter
        As in `LinearSVMCV`.
    tol : float
        The search ends when no feasible model's loss is lower than this one's by more than this
        share of it (or of one row's weight, if that is larger).

    Attributes
    ----------
    H_ : float
    radius_ : float
        R. It is folded into `coef_`, which multiplies the data as given.
    vc_dimension_ : int
        `min(⌈H_⌉, n_features) + 1`, for data of radius 1.
    srm_score_ : float
        A score for comparing values of H, and no guarantee. With several classes, their mean.
    cv_results_, best_params_, best_score_, best_index_
        With `H="cv"`, as in `GridSearchCV`.
    """

    def __init__(
        self,
        H: float | str = "cv",
        *,
        normalize: bool = True,
        feature_scale: ArrayLike | None = None,
        cv: Any = 5,
        prevalence: Any = None,
        fit_intercept: bool = True,
        class_weight: Any = None,
        features: Any = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
    ) -> None:
        self.H = H
        self.normalize = normalize
        self.feature_scale = feature_scale
        self.cv = cv
        self.prevalence = prevalence
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.features = features
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, training: Training) -> Fit:
        scale: Floats = np.ones(training.width)
        if self.feature_scale is not None:
            scale = check_feature_scale(self.feature_scale, training.width)
        problem = _Problem(training, scale)
        self.radius_ = problem.radius if self.normalize else 1.0
        to_unit = (problem.radius / self.radius_) ** 2  # the user's H as that of radius 1

        Hs = self._candidates(training.weights.sum(), to_unit)
        if self.H == "srm":
            Hs = Hs[[problem.srm_scores(Hs, problem.solve(training.weights, Hs)).argmin()]]
        accuracy, held_out = problem.cross_validate(Hs)
        # Without folds, the rule itself: the share of 15%.
        untested = np.abs(Hs - 0.15 * training.weights.sum()).argmin()
        best = int(accuracy.mean(axis=1).round(12).argmax() if accuracy.size else untested)

        solutions = problem.solve(training.weights, Hs[[best]])
        self.H_ = float(Hs[best] / to_unit)
        self.vc_dimension_ = int(vc_dimension(Hs[best], problem.n_features))
        self.srm_score_ = float(problem.srm_scores(Hs[[best]], solutions)[0])
        fit = Fit(
            training.widen(np.array([each.coef for (each,) in solutions])) * scale,
            np.array([each.intercept for (each,) in solutions]),
            None if held_out is None else held_out[:, best],
        )
        if self.H != "cv":
            return fit
        params = [{"H": H} for H in (Hs / to_unit).tolist()]
        return Search(fit, (0, best), accuracy[None]).publish(self, params)

    def _candidates(self, n_rows: float, to_unit: float) -> Floats:
        """Values of H for data of radius 1."""
        if not isinstance(self.H, str):
            return np.array([check_number("H", self.H) * to_unit])
        if self.H == "cv":
            return CV_SHARES * n_rows
        if self.H == "srm":
            # The score depends on ⌈H⌉, so only whole numbers can be best.
            return np.unique(np.geomspace(1, max(CV_SHARES[-1] * n_rows, 1), 30).round())
        raise InputError(f"H must be a number above 0, 'cv' or 'srm', not {self.H!r}.")


class _Problem:
    """The training data with its columns scaled. Every H here is for data of radius 1."""

    def __init__(self, training: Training, scale: Floats) -> None:
        X = scale_columns(training.X, scale[training.columns])
        self.training, self.solver = training, BallSolver(X, training.settings)
        self.radius = enclosing_radius(X, training.weights, training.settings.fit_intercept) or 1.0
        self.n_features = max(int(np.count_nonzero(scale)), 1)

    def solve(self, weights: Floats, Hs: Floats) -> list[list[BallSolution]]:
        """A solution for each target and each H."""
        found = [self.solver.solve(y, weights, Hs / self.radius**2) for y in self.training.targets]
        for solutions in found:
            for solution in solutions:
                self.training.convergence.note(solution.gap, solution.iterations)
        return found

    def cross_validate(self, Hs: Floats) -> tuple[Floats, Floats | None]:
        """Weighted accuracy (Hs, folds) and out-of-fold scores (k, Hs, rows)."""
        folds = self.training.folds
        if not len(folds):
            return np.empty((len(Hs), 0)), None
        scores = np.array([_scores(self.solve(weights, Hs)) for weights in folds.train])
        tested = folds.test * self.training.weights
        right = predicted_codes(scores.swapaxes(0, 1)) == self.training.codes
        return np.einsum("fhr,fr->hf", right, tested) / tested.sum(axis=1), folds.held_out(scores)

    def srm_scores(self, Hs: Floats, solutions: list[list[BallSolution]]) -> Floats:
        weights = self.training.weights
        inside = self.training.targets[:, None] * _scores(solutions) < _ON_MARGIN
        errors = np.average(inside, axis=2, weights=weights)
        n_rows = max(round(weights.sum()), 1)
        return np.array(
            [
                np.mean([srm_score(error, H, n_rows, self.n_features) for error in by_target])
                for H, by_target in zip(Hs, errors.T, strict=True)
            ]
        )


def _scores(solutions: list[list[BallSolution]]) -> Floats:
    return np.array([[solution.scores for solution in by_H] for by_H in solutions])
