"""Labelled rows matched against a fitted classifier: what `certify` and `evaluate` start from."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kinsvm.common.arrays import Bools, Ints
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.rows import count_rows
from kinsvm.evaluation.seen import OnSeen, check_on_seen, find_seen


@dataclass(frozen=True)
class HeldOut:
    """Labels and predictions as positions in `labels`: the model's classes, then any others."""

    labels: list[Any]
    codes: Ints
    predicted: Ints
    in_training: Bools
    in_sources: Bools
    n_repeats: int
    groups: Any
    seen: OnSeen

    @classmethod
    def of(cls, model: Any, X: Any, y: Any, groups: Any, seen: OnSeen) -> Self:
        check_on_seen(seen)
        n_rows = count_rows(X)
        if not n_rows:
            raise InputError("There are no rows to judge the model on.")
        labels = np.asarray(model.classes_).tolist()
        codes = _encode(_one_each("y", y, n_rows), labels)
        predicted = _encode(np.asarray(model.predict(X)), labels)
        groups = None if groups is None else _one_each("groups", groups, n_rows)
        found = find_seen(model, X)
        held_out = cls(labels, codes, predicted, *found, groups, seen)
        if not held_out.judged.any():
            raise InputError(f"The model has seen all {n_rows} rows, so none is left to judge it.")
        return held_out

    @property
    def judged(self) -> Bools:
        """The rows that count."""
        return ~(self.in_training | self.in_sources) | (self.seen != "skip")

    @property
    def spoilt(self) -> str | None:
        """Why these rows can give no guarantee, if they cannot."""
        counts = {
            "the model's training rows": int(self.in_training.sum()),
            "the rows of its prior's sources": int(self.in_sources.sum()),
        }
        found = [f"{count} were among {where}" for where, count in counts.items() if count]
        if self.seen != "refuse" or not found:
            return None
        return (
            f"Of the {len(self.codes)} rows, {' and '.join(found)}, which would make a guarantee "
            'false. To leave them out, pass seen="skip" (--seen skip).'
        )


def _one_each(name: str, values: Any, n_rows: int) -> Any:
    array = np.asarray(values, dtype=object)
    if array.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"{name} must have one entry for each of {n_rows} rows: {array.shape}.")
    return array.ravel()


def _encode(values: Any, labels: list[Any]) -> Ints:
    """Positions in `labels`, matched by value or else as text. New labels are appended to it."""
    n_known = len(labels)
    positions = {str(label): k for k, label in enumerate(labels)}
    positions |= {label: k for k, label in enumerate(labels)}
    codes = np.empty(len(values), dtype=np.intp)
    for row, value in enumerate(values.tolist()):
        if value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>")):
            raise InputError(f"Row {row} has no label.")
        if value not in positions:
            positions[value] = positions.get(str(value), len(labels))
            if positions[value] == len(labels):
                labels.append(value)
        codes[row] = positions[value]
    known, new = listing(labels[:n_known]), listing(labels[n_known:])
    if codes.min() >= n_known:
        raise InputError(f"The labels are {new}, but the model's classes are {known}.")
    if new:
        warn(f"The model has no class {new}, so {np.sum(codes >= n_known)} rows count as errors.")
    return codes
