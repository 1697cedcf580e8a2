"""PAC-Bayes bounds: the training rows certify the model, at a price for how far it moved."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kinsvm.common.errors import InputError
from kinsvm.common.ranges import check_count, check_probability, check_range


def kl_inverse(rate: float, budget: float) -> float:
    """The largest p with `kl(rate ‖ p) ≤ budget` between two coins, rounded up."""
    check_range("rate", rate, most=1)
    check_range("budget", budget)
    entropy = float(special.entr(rate) + special.entr(1 - rate))
    low, high = rate, 1.0
    while high - low > 1e-13:
        p = (low + high) / 2
        if -rate * math.log(p) - (1 - rate) * math.log1p(-p) - entropy > budget:
            high = p
        else:
            low = p
    return high


def gibbs_bound(
    training_loss: float, divergence: float, n_rows: int, *, delta: float = 0.05
) -> float:
    """Maurer's bound on the mean true loss of a classifier drawn from a posterior.

    It is `kl_inverse(training_loss, (divergence + ln(2√n/δ))/n)`, for all posteriors at once. It
    assumes at least 8 i.i.d. rows, a loss in [0, 1], and a prior that does not depend on the rows.

    Parameters
    ----------
    training_loss : float
        The mean loss over the rows and the posterior.
    divergence : float
        KL(posterior ‖ prior) in nats, plus `ln K` if the rows chose the prior from K fixed ones.
    n_rows : int
    delta : float
    """
    check_range("training_loss", training_loss, most=1)
    check_range("divergence", divergence)
    check_count("n_rows", n_rows, least=8)
    check_probability(delta=delta)
    confidence = math.log(2 * math.sqrt(n_rows) / delta)
    return kl_inverse(training_loss, (divergence + confidence) / n_rows)


def gaussian_margin_bound(
    margins: ArrayLike, divergence: float, *, threshold: float = 0.0, delta: float = 0.05
) -> float:
    """A bound on the true error of the linear classifier w, through the posterior N(w, Σ).

    Let a drawn classifier u lose on a row when `y·u·x ≤ threshold·sqrt(x'Σx)`. That has probability
    `Φ(threshold − margin)`, which is at least `Φ(threshold)` on each row that w gets wrong. So w's
    error is at most `gibbs_bound` for this loss, divided by `Φ(threshold)`. A threshold of 0 gives
    the usual factor of two; a higher one trades that factor for a demand on the margins.

    The rows must be i.i.d. Σ, the prior's mean w₀, the threshold and the map from raw input to x
    must not depend on them, unless the choice is paid for in `divergence`. w may be chosen freely.

    Parameters
    ----------
    margins : array of shape (n_rows,)
        `y·w·x / sqrt(x'Σx)` on the training rows; `-inf` where that is undefined.
    divergence : float
        `½(w − w₀)'Σ⁻¹(w − w₀)`, plus the price of other choices in nats, such as `support_cost`.
    threshold : float
    delta : float
    """
    margins = np.asarray(margins, dtype=float)
    if margins.ndim != 1 or np.isnan(margins).any():
        raise InputError("margins must hold one number for each row, and no NaN.")
    check_count("The number of margins", len(margins), least=8)
    check_range("threshold", threshold)
    loss = float(special.ndtr(threshold - margins).mean())
    return gibbs_bound(loss, divergence, len(margins), delta=delta) / float(special.ndtr(threshold))
