"""The VC bounds behind Bi & Vapnik's slides, and the price of choosing features."""

import math

from kinsvm.common.ranges import check_count, check_positive, check_probability, check_range


def vc_dimension(H: float, n_features: int, *, radius: float = 1.0) -> int:
    """The slides' Theorem 2: `min(⌈R²H⌉, n_features) + 1`.

    No more points than this can be shattered *with margin* `y(w·x − b) ≥ 1` by `w'w ≤ H`. It is
    not the VC dimension of the classifiers `sign(w·x − b)`, which is `n_features + 1` for any H.

    Parameters
    ----------
    H : float
        The bound on `w'w`, which is 1/margin².
    n_features : int
    radius : float
        R, of a ball that holds every possible row and not just the sample. The inner product must
        be fixed before the rows are seen.
    """
    check_positive(H=H, radius=radius)
    check_count("n_features", n_features)
    return math.ceil(min(radius**2 * H, n_features)) + 1


def vc_bound(training_error: float, h: int, n_rows: int, *, delta: float = 0.05) -> float:
    """The slides' Theorem 1, corrected: a bound on the true error of every classifier in a class.

    With `G = h(1 + ln(2n/h))`, at most `2n ln 2`, and `E = 4(G + ln(4/δ))/n`, the bound is
    `training_error + (E/2)(1 + sqrt(1 + 4·training_error/E))`. It assumes i.i.d. rows and a class
    that was fixed before they were seen.

    Parameters
    ----------
    training_error : float
        The fraction of the rows that the classifier gets wrong.
    h : int
        The class's VC dimension: `n_features + 1` for hyperplanes.
    n_rows : int
    delta : float
    """
    return _relative_deviation(training_error, _log_growth(h, n_rows), n_rows, delta)


def srm_score(
    margin_error: float,
    H: float,
    n_rows: int,
    n_features: int,
    *,
    radius: float = 1.0,
    delta: float = 0.05,
) -> float:
    """The slides' two theorems composed: a score for choosing H, and **not a guarantee**.

    `vc_bound` needs a VC dimension, while `vc_dimension` counts shattering with margin and ignores
    the freedom of a learned feature scaling. Lower is better.

    Parameters
    ----------
    margin_error : float
        The fraction of training rows with `y·f(x) < 1`. The 0/1 error would reward a model that
        fits random labels with tiny margins.
    H, n_features, radius
        As in `vc_dimension`.
    n_rows, delta
        As in `vc_bound`.
    """
    check_range("margin_error", margin_error, most=1)
    return vc_bound(margin_error, vc_dimension(H, n_features, radius=radius), n_rows, delta=delta)


def support_cost(n_selected: int, n_features: int) -> float:
    """The price in nats of choosing k of m features on the data: `ln C(m, k) + ln(k(k + 1))`.

    `exp(−cost)` sums to less than 1 over all non-empty subsets, so a bound that pays it holds for
    all of them at once, however the subset and its size were found.
    """
    check_count("n_features", n_features)
    check_count("n_selected", n_selected, most=n_features)
    k, m = int(n_selected), int(n_features)
    return math.log(math.comb(m, k) * k * (k + 1))


def sparse_vc_bound(
    training_error: float, n_selected: int, n_features: int, n_rows: int, *, delta: float = 0.05
) -> float:
    """`vc_bound` for a hyperplane on `n_selected` features that the same rows chose.

    It assumes i.i.d. rows, and `n_features` columns that were defined before the rows were seen.
    Centring and scaling columns on those rows is allowed, since the result is still a hyperplane.
    """
    capacity = support_cost(n_selected, n_features) + _log_growth(n_selected + 1, n_rows)
    return _relative_deviation(training_error, capacity, n_rows, delta)


def _log_growth(h: int, n_rows: int) -> float:
    """Sauer's bound on the log of the number of ways that the class labels 2n points."""
    check_count("h", h)
    check_count("n_rows", n_rows)
    every_labelling = 2 * n_rows * math.log(2)
    if h > 2 * n_rows:
        return every_labelling
    return min(h * (1 + math.log(2 * n_rows / h)), every_labelling)


def _relative_deviation(error: float, capacity: float, n_rows: int, delta: float) -> float:
    """The larger root R of `R − error = sqrt(E·R)`."""
    check_range("training_error", error, most=1)
    check_probability(delta=delta)
    E = 4 * (capacity + math.log(4 / delta)) / n_rows
    return error + E / 2 * (1 + math.sqrt(1 + 4 * error / E))
