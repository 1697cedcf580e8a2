"""Exact bounds from counting one fixed classifier's errors on rows that it has never met."""

import numpy as np
from scipy import special

from kinsvm.common.arrays import Floats, Ints
from kinsvm.common.errors import InputError
from kinsvm.common.ranges import check_count, check_probability, check_range

_MOST_LABELS = 2**21


def clopper_pearson(
    n_errors: int, n_rows: int, *, delta: float = 0.05, n_candidates: int = 1
) -> float:
    """The highest true error under which so few errors still have probability `delta`.

    It assumes i.i.d. rows that played no part in fitting, tuning or preparing the classifier.

    Parameters
    ----------
    n_errors, n_rows : int
    delta : float
    n_candidates : int
        If these same rows chose the classifier from several fixed ones, how many there were.
    """
    check_count("n_rows", n_rows)
    check_count("n_errors", n_errors, least=0, most=n_rows)
    check_count("n_candidates", n_candidates)
    check_probability(delta=delta)
    if n_errors == n_rows:
        return 1.0
    return float(special.betainccinv(n_errors + 1, n_rows - n_errors, delta / n_candidates))


def labels_needed(
    target: float, *, expected_error: float = 0.0, power: float = 0.8, delta: float = 0.05
) -> int:
    """The fewest held-out labels with which `clopper_pearson` is likely to be at most `target`.

    Fix the number beforehand: labelling until the bound happens to pass makes it false.

    Parameters
    ----------
    target : float
        The error to be shown, such as 0.1 for "at most 10%".
    expected_error : float
        Your guess at the true error. The default, a flawless model, gives the least that any
        model needs.
    power : float
        The wanted probability of success if that guess is right. Errors come in whole numbers, so
        a few more labels than the answer can have slightly less power.
    delta : float
    """
    check_probability(target=target, power=power, delta=delta)
    check_range("expected_error", expected_error, most=1)
    if expected_error >= target:
        raise InputError(
            f"No number of labels shows an error of at most {target} for a model whose "
            f"expected_error is {expected_error}."
        )
    first = 1
    while first < _MOST_LABELS:
        sizes = np.arange(first, 2 * first)
        enough = _chance_of_showing(target, expected_error, sizes, delta) >= power
        if enough.any():
            return int(sizes[enough.argmax()])
        first *= 2
    raise InputError(
        f"Telling an error of {expected_error} from {target} takes over two million labels."
    )


def _chance_of_showing(target: float, error: float, sizes: Ints, delta: float) -> Floats:
    from scipy.stats import binom  # slow to import, and needed by nothing else here

    allowed = binom.ppf(delta, sizes, target)
    allowed -= binom.cdf(allowed, sizes, target) > delta
    return binom.cdf(allowed, sizes, error)
