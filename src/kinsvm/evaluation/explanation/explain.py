"""`explain`, for a model or a prior."""

from typing import Any, overload

from kinsvm.common.ranges import check_count
from kinsvm.evaluation.explanation.model import ModelExplanation, explain_model
from kinsvm.evaluation.explanation.prior import PriorExplanation, explain_prior
from kinsvm.evaluation.explanation.weights import as_linear_model
from kinsvm.linear.base import LinearClassifier
from kinsvm.transfer.prior import Prior


@overload
def explain(subject: Prior, *, n_features: int = 12) -> PriorExplanation: ...
@overload
def explain(subject: LinearClassifier, *, n_features: int = 12) -> ModelExplanation: ...
def explain(subject: Any, *, n_features: int = 12) -> ModelExplanation | PriorExplanation:
    """Say what drives a model, or what a prior has learned. `write_report` makes a page of it.

    Parameters
    ----------
    subject : a fitted kinsvm estimator, or a Prior
    n_features : int
        How many of the strongest features to list, for each class. `weights` holds them all.
    """
    count = check_count("n_features", n_features)
    if isinstance(subject, Prior):
        return explain_prior(subject, count)
    return explain_model(as_linear_model(subject), count)
