"""Cells to labels: one spelling for each class, and None for a row that has none."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.limits import CLASSES
from kinsvm.common.spreadsheet import restore
from kinsvm.readers.numbers import GAPS, NumberReader, Numbers, require_numbers
from kinsvm.readers.options import Options
from kinsvm.readers.table import Table

Labels: TypeAlias = list[str | None]

ABOVE, BELOW = "high", "low"

# With a leading zero, digits are a code and not a number.
_NUMBER = re.compile(
    r"[-+]?((0|[1-9][0-9]{0,17})([.,][0-9]{0,30})?|\.[0-9]{1,30})(e[-+]?[0-9]{1,2})?"
)
_BOUND = r"^(<=|>=|=<|=>|[<>≤≥=~])\s*"
_PAIRS = ("yes no", "y n", "true false", "t f", "positive negative", "pos neg", "active inactive")
_DOUBTFUL = GAPS - {"none", "missing", "-", "."}


def label_key(label: object) -> str:
    """What all spellings of a label share: `Yes` and `yes `; `1`, `1.0` and `+1`."""
    key = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().replace("−", "-").split())
    if _NUMBER.fullmatch(key):
        return f"{Decimal(key.replace(',', '.')).normalize() + 0:f}"
    return key


def read_labels(table: Table, column: str, options: Options) -> Labels:
    """The labels of one column, as they are spelled there."""
    cells = restore(table.strings(column))
    if options.threshold is not None:
        return _sides(cells, table, options, options.threshold)
    keys = {cell: label_key(cell) for cell in cells.unique(maintain_order=True)}
    gaps = {"", *map(label_key, options.missing)}
    others = set(keys.values()) - gaps - GAPS
    is_binary = any(others <= set(pair.split()) for pair in _PAIRS)
    if others and (is_binary or all(map(_NUMBER.fullmatch, others))):
        gaps |= GAPS
    elif doubtful := [cell for cell, key in keys.items() if key in _DOUBTFUL - gaps]:
        warn(
            f"{table.source}: {doubtful[0]!r} in column {column!r} counts as a class. If it means "
            f"that there is no label, give --missing {doubtful[0]!r}."
        )
    return [None if keys[cell] in gaps else cell for cell in cells]


def unify_labels(columns: Sequence[Sequence[str]], known: Iterable[Any]) -> list[NDArray[Any]]:
    """Each column of labels in the `known` spelling, or else in the most common one."""
    counts = Counter(cell for column in columns for cell in column)
    keys = {cell: label_key(cell) for cell in counts}
    spellings: dict[str, Any] = {}
    for cell in sorted(counts, key=lambda cell: (counts[cell], cell)):
        is_number = _NUMBER.fullmatch(keys[cell])
        spellings[keys[cell]] = _number(keys[cell]) if is_number else " ".join(cell.split())
    spellings |= {label_key(label): label for label in known}
    arrays = []
    for column in columns:
        labels = {cell: spellings[keys[cell]] for cell in set(column)}
        if any(isinstance(label, str) for label in labels.values()):
            labels = {cell: str(label) for cell, label in labels.items()}
        arrays.append(np.array([labels[cell] for cell in column]))
    return arrays


def check_classes(labels: Sequence[str], what: str) -> None:
    """Refuse a measurement that was given as a label, and point out likely slips of the pen."""
    counts = Counter(map(label_key, set(labels)))
    numeric = [key for key in counts if _NUMBER.fullmatch(re.sub(_BOUND, "", key))]
    advice = "If it is a measurement, make two classes of it with --threshold."
    are_many = len(counts) > max(10, len(labels) / 2) or any("." in key for key in numeric)
    if len(numeric) > max(5, len(counts) / 2) and are_many:
        raise InputError(f"{what} holds {len(counts)} different numbers. {advice}")
    CLASSES.check(len(counts), f"{what} has", advice if numeric else "Is it the right column?")
    longest = max(map(len, counts), default=0)
    if longest > 1000:
        raise InputError(f"{what} holds a label of {longest} characters. Is it the right column?")
    bare = Counter(key.rstrip(".,;!") for key in counts)
    if alike := [key for key in counts if bare[key.rstrip(".,;!")] > 1]:
        warn(f"{what} has the classes {listing(sorted(alike))}, which differ only in punctuation.")


def _number(key: str) -> int | str:
    """A fraction stays text, since scikit-learn takes floats for a regression's targets."""
    return int(key) if "." not in key and len(key) < 19 else key


def _sides(cells: pl.Series, table: Table, options: Options, threshold: float) -> Labels:
    """High is above the threshold. A bound such as `>100` counts if it decides the side."""
    signs = cells.str.extract(_BOUND).fill_null("").to_numpy()
    numbers = NumberReader(options, table).read([cells.str.replace(_BOUND, "")], len(cells))
    finite = np.nan_to_num(numbers.values, nan=np.nan)
    advice = "Correct it, or give --missing {cell} to leave such rows out."
    checked = Numbers(finite, numbers.others, numbers.unsure)
    values = require_numbers(checked, table, [cells.name], advice)[:, 0]
    at_least, at_most = (
        np.isin(signs, [">", ">=", "=>", "≥"]),
        np.isin(signs, ["<", "<=", "=<", "≤"]),
    )
    above = ~at_most & ((values > threshold) | ((signs == ">") & (values == threshold)))
    below = ~at_least & (values <= threshold)
    if len(undecided := np.flatnonzero(~above & ~below & ~np.isnan(values))):
        warn(
            f"{table.source}: {len(undecided)} bounds such as {cells[int(undecided[0])]!r} could "
            f"lie on either side of {threshold:g}, and give no label "
            f"({table.list_places(undecided, 5)})."
        )
    return [
        ABOVE if high else BELOW if low else None for high, low in zip(above, below, strict=True)
    ]
