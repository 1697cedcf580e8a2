"""Rückert & Kloft's bounds for the moment-based regulariser, corrected.

The class is `B = {w : ‖w / μ̂‖ ≤ b}`, where `μ̂ = mean |wⁱ|^q` over p source vectors in the unit
ball. Rows lie in `[−1, 1]^m` and there is no intercept. The loss lies in [0, 1] and is L-Lipschitz,
as the ramp loss is and the hinge and 0/1 losses are not.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from kinsvm.common.errors import InputError
from kinsvm.common.ranges import check_count, check_positive, check_probability, check_range


def moment_norm_bound(q: float, n_features: int) -> float:
    """The most that `‖μ̂‖` can be for sources in the unit ball: `m^max(0, (1 − q)/2)`.

    The paper takes it to be 1, which holds only for q ≥ 1. Flat weights reach it for q ≤ 1.
    """
    check_range("q", q)
    check_count("n_features", n_features)
    return float(n_features ** max(0.0, (1 - q) / 2))


def rademacher_bound(b: float, n_rows: int, *, moment_norm: float) -> float:
    """Proposition 1, corrected: `{w : ‖w / μ̂‖ ≤ b}` has Rademacher complexity at most `b‖μ̂‖/√n`.

    It assumes rows in `[−1, 1]^m`. `moment_norm` is `‖μ̂‖`, or else `moment_norm_bound`.
    """
    check_positive(b=b, moment_norm=moment_norm)
    check_count("n_rows", n_rows)
    return b * moment_norm / math.sqrt(n_rows)


def empirical_rademacher_bound(b: float, row_norms: ArrayLike) -> float:
    """Proposition 1 on one sample, for rows of any size: `(b/n)·sqrt(Σ‖μ̂∘xᵢ‖²)`.

    `row_norms`, of shape (n_rows,), holds each `‖μ̂∘xᵢ‖`.
    """
    check_positive(b=b)
    norms = np.asarray(row_norms, dtype=float)
    if norms.ndim != 1 or not len(norms) or not np.all((norms >= 0) & np.isfinite(norms)):
        raise InputError("row_norms must hold one finite, non-negative number for each row.")
    return b * float(np.linalg.norm(norms)) / len(norms)


def uniform_deviation(
    rademacher: float,
    n_rows: int,
    *,
    lipschitz: float = 1.0,
    delta: float = 0.05,
    empirical: bool = False,
) -> float:
    """Theorem 5, with the standard constants: a bound on |true − training loss| over a whole class.

    It assumes i.i.d. rows, a class fixed before they were seen, and a Lipschitz loss in [0, 1].

    Parameters
    ----------
    rademacher : float
        The class's Rademacher complexity, or a bound on it.
    n_rows : int
    lipschitz, delta : float
    empirical : bool
        Whether `rademacher` was computed on the sample, which makes the confidence term
        `3·sqrt(ln(4/δ)/2n)` in place of `sqrt(ln(2/δ)/2n)`.
    """
    check_range("rademacher", rademacher)
    check_count("n_rows", n_rows)
    check_positive(lipschitz=lipschitz)
    check_probability(delta=delta)
    confidence = 9 * math.log(4 / delta) if empirical else math.log(2 / delta)
    return 2 * lipschitz * rademacher + math.sqrt(confidence / (2 * n_rows))


def estimation_bound(
    b: float, n_rows: int, *, moment_norm: float, lipschitz: float = 1.0, delta: float = 0.05
) -> float:
    """Theorem 1, corrected: |true − training loss| is at most `2Lb‖μ̂‖/√n + sqrt(ln(2/δ)/2n)`.

    It assumes i.i.d. rows in `[−1, 1]^m`, μ̂ independent of them, no intercept, a Lipschitz loss
    in [0, 1], and q and b fixed beforehand. To choose among K pairs (q, b), pass `delta / K`.
    """
    complexity = rademacher_bound(b, n_rows, moment_norm=moment_norm)
    return uniform_deviation(complexity, n_rows, lipschitz=lipschitz, delta=delta)


def moment_deviation(
    n_features: int, n_sources: int, *, variance: float | None = None, delta: float = 0.05
) -> float:
    """The most by which any `μ̂ⱼ` falls short of its expectation, for i.i.d. sources.

    With `Λ = ln(m/δ)`, this is Hoeffding's `sqrt(Λ/2p)`. Given `variance`, a bound v known
    beforehand on every `Var(|wⱼ|^q)`, it is Bernstein's `Λ/3p + sqrt(Λ²/9 + 2pvΛ)/p` where that
    is smaller: equation (13) of the paper, whose equation (12) loses the last Λ.
    """
    check_count("n_features", n_features)
    check_count("n_sources", n_sources)
    check_probability(delta=delta)
    nats = math.log(n_features / delta)
    hoeffding = math.sqrt(nats / (2 * n_sources))
    if variance is None:
        return hoeffding
    check_range("variance", variance, most=0.25)
    bernstein = (nats / 3 + math.sqrt(nats**2 / 9 + 2 * n_sources * variance * nats)) / n_sources
    return min(hoeffding, bernstein)


def approximation_bound(
    b: float,
    q: float,
    n_features: int,
    n_sources: int,
    *,
    n_uninformative: int = 0,
    c: float = 0.0,
    variance: float | None = None,
    lipschitz: float = 1.0,
    delta: float = 0.05,
    epsilon: float = 0.05,
) -> float:
    """Theorems 2, 3 and 4, corrected: the loss given up by keeping to `‖w / μ̂‖ ≤ b`.

    With `r = max(q, 1)`, `κ = r^r/(r + 1)^(r + 1)` and a from `moment_deviation`, the best vector
    of that class loses at most `L·m^(1 − 1/r)·[(m₁c + (m − m₁)(κ/b + a))/ε]^(1/r)` more than the
    best of the unit ball. It assumes i.i.d. tasks, source vectors that are exact minimisers in the
    unit ball (tuned, normalised SVMs are not), rows in `[−1, 1]^m` and a Lipschitz loss.

    Parameters
    ----------
    b, q : float
    n_features, n_sources : int
    n_uninformative, c : int, float
        Theorem 3: m₁ features are known beforehand, and not from μ̂, to have `E|wⱼ|^q ≤ c`.
    variance : float, optional
        Theorem 4: as in `moment_deviation`.
    lipschitz : float
    delta, epsilon : float
        The probabilities of failure over the sources and over the target task.
    """
    check_positive(b=b, q=q, lipschitz=lipschitz)
    check_probability(epsilon=epsilon)
    a = moment_deviation(n_features, n_sources, variance=variance, delta=delta)
    check_count("n_uninformative", n_uninformative, least=0, most=n_features)
    check_range("c", c, most=1)
    r = max(q, 1.0)  # Hölder's inequality needs r ≥ 1, and below that |w| ≤ |w|^q
    kappa = (r / (r + 1)) ** r / (r + 1)
    shortfall = n_uninformative * c + (n_features - n_uninformative) * (kappa / b + a)
    return float(lipschitz * n_features ** (1 - 1 / r) * (shortfall / epsilon) ** (1 / r))


def excess_loss_bound(
    b: float,
    n_rows: int,
    n_features: int,
    n_sources: int,
    *,
    n_uninformative: int = 0,
    c: float = 0.0,
    lipschitz: float = 1.0,
    delta: float = 0.05,
    epsilon: float = 0.05,
) -> float:
    """Corollary 1, corrected: the fitted vector's true loss less that of the best in the unit ball.

    For q = 1 it is twice `estimation_bound` plus `approximation_bound`, each at `delta / 2` and
    with its assumptions, and it holds with probability `1 − delta − epsilon` for the minimiser of
    the training loss. Two of its terms do not shrink as b grows.
    """
    check_probability(delta=delta, **{"delta + epsilon": delta + epsilon})
    estimation = estimation_bound(b, n_rows, moment_norm=1.0, lipschitz=lipschitz, delta=delta / 2)
    approximation = approximation_bound(
        b,
        1.0,
        n_features,
        n_sources,
        n_uninformative=n_uninformative,
        c=c,
        lipschitz=lipschitz,
        delta=delta / 2,
        epsilon=epsilon,
    )
    return 2 * estimation + approximation
