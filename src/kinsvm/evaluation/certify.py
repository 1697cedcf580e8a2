"""A guarantee for any classifier, from rows that it has never met."""

from typing import Any

import numpy as np

from kinsvm.bounds import clopper_pearson
from kinsvm.common.arrays import Ints
from kinsvm.common.errors import InputError, warn
from kinsvm.evaluation.certificate import (
    RANDOM_SAMPLE,
    Certificate,
    ClassBound,
    failure_probability,
)
from kinsvm.evaluation.heldout import HeldOut
from kinsvm.evaluation.seen import OnSeen, as_classifier


def certify(
    model: Any,
    X: Any,
    y: Any,
    *,
    confidence: float = 0.95,
    n_candidates: int = 1,
    groups: Any = None,
    seen: OnSeen = "refuse",
) -> Certificate:
    """Bound a fitted classifier's true error, overall and for each class (Clopper-Pearson).

    `kinsvm.bounds.labels_needed` says beforehand how many rows a wanted bound takes.

    Parameters
    ----------
    model : any fitted scikit-learn classifier, or a Prior
    X : what the model's `predict` takes, of n_rows rows
        A random sample that played no part in fitting, tuning or preparing features.
    y : array of shape (n_rows,)
    confidence : float
    n_candidates : int
        If these rows chose the model from several, how many there were.
    groups : array of shape (n_rows,), optional
        Rows of one group are not independent, so one of each counts, drawn at random with a
        fixed seed.
    seen : {"refuse", "skip", "keep"}
        What to do when a kinsvm model recognises rows from its training or its prior's sources.
        "keep" is for data with so few distinct rows that fresh draws repeat old ones.

    Returns
    -------
    Certificate
    """
    held_out = HeldOut.of(as_classifier(model), X, y, groups, seen)
    if held_out.spoilt:
        raise InputError(held_out.spoilt)
    return certify_rows(held_out, confidence, n_candidates)


def certify_rows(held_out: HeldOut, confidence: float, n_candidates: int) -> Certificate:
    delta = failure_probability(confidence)
    rows = _independent_rows(held_out)
    codes = held_out.codes[rows]
    n_classes = len(held_out.labels)
    sizes = np.bincount(codes, minlength=n_classes).tolist()
    errors = np.bincount(codes[codes != held_out.predicted[rows]], minlength=n_classes).tolist()

    def bound(n_errors: int, n_rows: int, shares: int = 1) -> float:
        if not n_rows:
            return 1.0
        return clopper_pearson(n_errors, n_rows, delta=delta / shares, n_candidates=n_candidates)

    overall = bound(sum(errors), len(rows))
    counts = list(zip(held_out.labels, sizes, errors, strict=True))
    return Certificate(
        bound=overall,
        confidence=confidence,
        vacuous=overall >= 1 - max(sizes) / len(rows),
        n_rows=len(rows),
        n_errors=sum(errors),
        method="Clopper-Pearson on held-out rows",
        assumptions=_assumptions(held_out, n_candidates),
        classes=tuple(ClassBound(label, n, k, bound(k, n)) for label, n, k in counts),
        balanced_bound=sum(bound(k, n, n_classes) for _, n, k in counts) / n_classes,
    )


def _independent_rows(held_out: HeldOut) -> Ints:
    rows = np.flatnonzero(held_out.judged)
    if held_out.groups is not None:
        # Not each group's first row: files list a patient's normal sample before the tumour.
        drawn = {held_out.groups[row]: row for row in np.random.default_rng(0).permutation(rows)}
        return np.sort(list(drawn.values()))
    if held_out.n_repeats and held_out.seen != "keep":
        warn(
            f"{held_out.n_repeats} of the {len(held_out.codes)} rows repeat an earlier one. The "
            "guarantee holds only if they were drawn independently, and are not copies."
        )
    return rows


def _assumptions(held_out: HeldOut, n_candidates: int) -> tuple[str, ...]:
    assumptions = [
        RANDOM_SAMPLE,
        "They played no part in fitting, tuning or preparing features"
        + (f", except to choose among {n_candidates} models." if n_candidates > 1 else "."),
        "The bound is for this fitted model, not for a refit.",
    ]
    if n_skipped := np.count_nonzero(~held_out.judged):
        assumptions.append(
            f"It is about rows new to the model: the {n_skipped} that it had seen were left out, "
            "and must have been picked at random."
        )
    if held_out.groups is not None:
        assumptions.append(
            "It is about a row of a new group: one random row of each group counts, and no group "
            "may have had rows in training."
        )
    return tuple(assumptions)
