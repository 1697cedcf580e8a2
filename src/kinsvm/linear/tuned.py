"""The base of estimators that cross-validate themselves, and so can give probabilities."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from kinsvm.common.arrays import Floats
from kinsvm.linear.base import LinearClassifier
from kinsvm.linear.calibration import fit_temperature, prevalence_shift, probabilities


class SelfTuningClassifier(LinearClassifier):
    """A `LinearClassifier` with the parameters `cv` and `prevalence`.

    Attributes
    ----------
    temperature_ : float
        A score divided by this is a log-odds.
    class_shares_ : array of shape (n_classes,)
        The share of each class that the model assumes unless `prevalence` is set.
    """

    cv: Any
    prevalence: Any

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit on a matrix or data frame, or on whatever the featuriser takes.

        Rows with equal `groups` stay on one side of every split.
        """
        training, fit = self._train(X, y, sample_weight, groups)
        totals = np.bincount(training.codes, training.weights, minlength=training.n_classes)
        self.class_shares_ = totals / totals.sum() if fit.class_shares is None else fit.class_shares
        self.temperature_ = (
            1.0
            if fit.held_out is None
            else fit_temperature(fit.held_out, training.codes, training.weights, fit.forecast_error)
        )
        self._prevalence_offset()  # a bad value should fail here, and not at prediction
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (n_rows, n_classes). The largest is always that of `predict`."""
        return probabilities(np.atleast_2d(self.decision_function(X).T), self.temperature_)

    @property
    def intercept_(self) -> Floats:
        """The intercept under the current `prevalence`, which may be set after fitting."""
        return self.fitted_intercept_ + self._prevalence_offset()

    @intercept_.setter
    def intercept_(self, intercept: Floats) -> None:
        self.fitted_intercept_ = intercept

    def _prevalence_offset(self) -> Floats | float:
        if self.prevalence is None:
            return 0.0
        shift = prevalence_shift(self.prevalence, self.classes_, self.class_shares_)
        return self.temperature_ * shift
