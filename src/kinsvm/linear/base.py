"""The base of every estimator: raw input to `Training`, and `coef_` to predictions."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from kinsvm.common.arrays import Floats, Matrix, drop_empty_columns
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.parallel import single_threaded_blas
from kinsvm.common.ranges import check_count, check_number
from kinsvm.linear.alignment import (
    Alignment,
    Names,
    align,
    check_prior,
    fingerprints,
    fit_featuriser,
    names_out,
)
from kinsvm.linear.training import Fit, Training, predicted_codes
from kinsvm.linear.validation import (
    as_input_error,
    check_labels,
    check_matrix,
    check_sample_weight,
    weigh_classes,
)
from kinsvm.solvers.solution import Settings


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that ends as `coef_` and `intercept_` on the user's own features.

    A subclass writes `__init__` and `_fit`. Of its parameters this class reads `features`,
    `class_weight`, `tol` and `max_iter`, and `prior`, `cv` and `fit_intercept` if it has them.

    Attributes
    ----------
    coef_ : array of shape (k, n_features)
        k is 1 for two classes, where a positive score means `classes_[1]`; otherwise each row sets
        one class against the rest.
    intercept_ : array of shape (k,)
    classes_ : array of shape (n_classes,)
    features_ : the fitted featuriser, or None
    dual_gap_ : float
        The largest relative duality gap, `(primal − dual) / primal`, among the problems solved.
    n_iter_ : int
        The most passes over the rows that one of them took.
    fingerprints_ : array of shape (n_rows,)
        Hashes by which an evaluation recognises the training rows.
    """

    features: Any
    class_weight: Any
    tol: float
    max_iter: int

    def _fit(self, training: Training) -> Fit:
        raise NotImplementedError

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit on a matrix or data frame, or on whatever the featuriser takes."""
        self._train(X, y, sample_weight)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Scores of shape (n_rows,) for two classes, and (n_rows, n_classes) for more."""
        scores = self._matrix(X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row."""
        codes = predicted_codes(np.atleast_2d(self.decision_function(X).T))
        return self.classes_[codes]

    def _train(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, groups: Any = None
    ) -> tuple[Training, Fit]:
        with single_threaded_blas():
            training = self._prepare(X, y, sample_weight, groups)
            fit = self._fit(training)
        self.coef_, self.intercept_ = fit.coef, fit.intercept
        self.dual_gap_ = training.convergence.gap
        self.n_iter_ = max(1, math.ceil(training.convergence.iterations))
        training.convergence.warn_if_unfinished(training.settings, type(self).__name__)
        return training, fit

    def _prepare(self, X: Any, y: Any, sample_weight: ArrayLike | None, groups: Any) -> Training:
        settings = Settings(
            fit_intercept=bool(getattr(self, "fit_intercept", True)),
            tol=check_number("tol", self.tol),
            max_iter=check_count("max_iter", self.max_iter),
        )
        for fitted in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, fitted)
        prior = check_prior(getattr(self, "prior", None))
        self.features_, X, continues_prior = fit_featuriser(self.features, prior, X, y)
        matrix = self._validate(X, reset=True)
        n_rows, width = matrix.shape

        alignment = None
        if prior is not None and continues_prior:
            alignment = Alignment(width, prior.n_features)
        elif prior is not None:
            alignment = align(prior, self._names(), width, featurised=self.features_ is not None)

        self.classes_, codes = check_labels(y, n_rows)
        weights = check_sample_weight(sample_weight, n_rows)
        hashes = self._fingerprints(matrix)
        self.fingerprints_ = np.sort(hashes)
        _warn_if_among_sources(hashes, prior)
        narrow, columns = drop_empty_columns(matrix)
        return Training(
            X=narrow,
            columns=columns,
            width=width,
            codes=codes,
            n_classes=len(self.classes_),
            weights=weigh_classes(self.class_weight, self.classes_, codes, weights),
            settings=settings,
            prior=prior,
            alignment=alignment,
            cv=getattr(self, "cv", None),
            groups=groups,
        )

    def _matrix(self, X: Any) -> Matrix:
        """New input as the matrix that `coef_` multiplies."""
        check_is_fitted(self)
        return self._validate(X if self.features_ is None else self.features_.transform(X))

    def _featuriser(self) -> Any:
        """What made the columns: its own featuriser or, given a ready matrix, the prior's."""
        inherited = getattr(getattr(self, "prior", None), "features", None)
        return inherited if self.features_ is None else self.features_

    def _fingerprints(self, matrix: Matrix) -> NDArray[np.uint64]:
        return fingerprints(matrix, self._featuriser())

    def _names(self) -> Names | None:
        """The name of each column of `coef_`, if they have names."""
        if self.features_ is None:
            return getattr(self, "feature_names_in_", None)
        return names_out(self.features_)

    def _validate(self, X: Any, *, reset: bool = False) -> Matrix:
        if self.features_ is not None:
            return check_matrix(X)
        with as_input_error():
            if hasattr(X, "columns"):  # a wrong name says more than what it leads to
                self._check_columns(X, reset=reset)
                return check_matrix(X)
            matrix = check_matrix(X)
            return validate_data(self, matrix, reset=reset, skip_check_array=True)

    def _check_columns(self, frame: Any, *, reset: bool) -> None:
        """Older scikit-learns do not see the names in newer Polars frames, so compare them here."""
        names, fitted = list(frame.columns), list(getattr(self, "feature_names_in_", ()))
        if not fitted or hasattr(frame, "iloc"):
            validate_data(self, frame, reset=reset, skip_check_array=True)
            if reset and all(type(name) is str for name in names):
                self.feature_names_in_ = np.array(names, dtype=object)
        elif missing := sorted(set(fitted) - set(names)):
            raise InputError(
                f"These columns were there in fit, and are missing: {listing(missing)}."
            )
        elif names != fitted:
            raise InputError(f"The columns must be just those of fit, in order: {listing(fitted)}.")

    def __sklearn_is_fitted__(self) -> bool:
        return "coef_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _warn_if_among_sources(hashes: NDArray[np.uint64], prior: Any) -> None:
    """Some shared rows are normal. Nearly all means that the target was left among the sources."""
    known = getattr(prior, "fingerprints", ())
    if len(known):
        shared = np.sum(known[np.searchsorted(known, hashes) % len(known)] == hashes)
        if shared >= 0.9 * len(hashes):
            warn(
                f"{shared} of the {len(hashes)} rows are also rows of the prior's sources. If "
                "this task is among the sources, build the prior without it (--exclude). If not, "
                "an error measured on these rows holds only for rows that the sources have too."
            )
