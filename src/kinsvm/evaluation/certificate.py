"""The record of a guarantee, and the sentence that states it."""

import math
from dataclasses import dataclass
from typing import Any

from kinsvm.common.errors import InputError

RANDOM_SAMPLE = (
    "The rows are a random sample of those that the model will meet: independent, correctly "
    "labelled, and with the classes in their true proportions."
)


@dataclass(frozen=True)
class ClassBound:
    """How often rows of one class are missed: `n_errors` of `n_rows`, and at most `bound`."""

    label: Any
    n_rows: int
    n_errors: int
    bound: float


@dataclass(frozen=True)
class Certificate:
    """An upper bound on one fitted model's true error. `str` gives it as a sentence.

    Attributes
    ----------
    bound : float
        From 0 to 1.
    confidence : float
        The probability, over the draw of the rows, of a bound that is true.
    vacuous : bool
        Whether always predicting the commonest class would do as well as the bound, on these rows.
    n_rows, n_errors : int
        The rows behind the bound, and how many of them the model gets wrong.
    method : str
    assumptions : tuple of str
        What must be true for the bound to hold.
    classes : tuple of ClassBound
        From held-out rows only. Each holds with `confidence` on its own, and needs a random sample
        only within its class.
    balanced_bound : float or None
        From held-out rows only: a bound on the mean of the classes' errors, which likewise holds
        for a sample whose class sizes were chosen.
    """

    bound: float
    confidence: float
    vacuous: bool
    n_rows: int
    n_errors: int
    method: str
    assumptions: tuple[str, ...]
    classes: tuple[ClassBound, ...] = ()
    balanced_bound: float | None = None

    def __str__(self) -> str:
        sentence = (
            f"With {100 * self.confidence:.10g}% confidence the true error is at most "
            f"{percent_above(self.bound)}."
        )
        if self.vacuous:
            sentence += " That is vacuous: always predicting the commonest class does as well."
        return sentence


def percent_above(bound: float) -> str:
    """The bound as a percentage, rounded up so that it stays a bound."""
    return f"{math.ceil(1000 * bound) / 10:.1f}%"


def failure_probability(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise InputError(f"confidence must be between 0 and 1, such as 0.95, not {confidence}.")
    return 1 - confidence
