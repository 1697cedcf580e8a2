"""Pointing out columns that should probably not be features."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy.special import gammaln

from kinsvm.common.errors import listing, warn
from kinsvm.common.task import Task
from kinsvm.features.columns import Kind, fold
from kinsvm.features.numbers import numbers_of

_ID_NAME = re.compile(r"(.*[ .-])?(id|uuid|key|index|idx|no|nr|num|number|row)")
_QUANTITY = r"^([$€£¥] ?-?[0-9][0-9., ]*|[-<>]?[0-9][0-9., ]*(%|[$€£¥]|[\p{L}°/]{1,6}))$"
_FEWEST_ROWS = 8
# How likely it may be that some column tells the classes apart by chance alone.
_CHANCE = 1e-3


def point_out(tasks: Mapping[str, Task], kinds: dict[str, Kind]) -> None:
    numbers = [name for name, kind in kinds.items() if kind == "number"]
    categories = [name for name, kind in kinds.items() if kind == "categories"]
    ids: dict[str, None] = {}
    quantities: dict[str, None] = {}
    leaks: dict[str, None] = {}
    for task in tasks.values():
        if len(task.y) < _FEWEST_ROWS or not (numbers or categories):
            continue
        codes = np.unique(task.y, return_inverse=True)[1]
        unlikely = _log_chance(codes) + np.log(len(kinds)) < np.log(_CHANCE)
        for column in task.X[categories] if categories else ():
            cells = column.filter(column != "")
            if cells.n_unique() > 5 and cells.str.contains(_QUANTITY).sum() > 0.8 * len(cells):
                quantities[column.name] = None
            elif cells.n_unique() > 0.95 * len(column):
                ids[column.name] = None
            elif unlikely and _restates(column, codes):
                leaks[column.name] = None
        if numbers:
            values = numbers_of(task.X, numbers)
            ids |= dict.fromkeys(_numbering(values, numbers))
            if unlikely:
                leaks |= dict.fromkeys(np.array(numbers)[_separates(values, codes)].tolist())
    if quantities:
        warn(
            f"{_subject(quantities, 'hold')} numbers with a unit or a sign, read as categories. "
            "Take the units out of the cells to use the numbers."
        )
    if ids:
        warn(f"{_subject(ids, 'look')} like an id. Name it with --id, or --text if it is text.")
    if leaks:
        warn(
            f"{_subject(leaks, 'give')} the label away. If it is not known before the label is, "
            "leave it out with --ignore."
        )


def _subject(names: dict[str, None], verb: str) -> str:
    if len(names) == 1:
        return f"Column {listing(names)} {verb}s"
    return f"Each of the columns {listing(names)} {verb}s"


def _log_chance(codes: np.ndarray) -> float:
    """Of a random order of the rows keeping each class together."""
    counts = np.bincount(codes)
    return float(gammaln(counts + 1).sum() + gammaln(len(counts) + 1) - gammaln(len(codes) + 1))


def _restates(column: pl.Series, codes: np.ndarray) -> bool:
    """Whether each category, of a few, goes with one class."""
    pairs = pl.DataFrame({"category": column, "class": codes})
    return pairs.n_unique() == column.n_unique() <= max(codes.max() + 1, len(codes) // 10)


def _numbering(values: np.ndarray, names: list[str]) -> list[str]:
    """Distinct whole numbers that count the rows, or that have an id's name."""
    steps = np.diff(np.sort(values, axis=0), axis=0)
    distinct = (values % 1 == 0).all(axis=0) & (steps > 0).all(axis=0)
    return [
        names[column]
        for column in np.flatnonzero(distinct)
        if (steps[:, column] == 1).mean() > 0.9 or is_id_name(names[column])
    ]


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(fold(re.sub("(?<=[a-z])(?=I[Dd]$)", " ", name))))


def _separates(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The columns in which no two classes' ranges touch."""
    classes = [values[codes == code] for code in range(codes.max() + 1)]
    lows = np.sort([np.fmin.reduce(rows) for rows in classes], axis=0)
    highs = np.sort([np.fmax.reduce(rows) for rows in classes], axis=0)
    return (lows[1:] > highs[:-1]).all(axis=0) & (np.isnan(values).mean(axis=0) < 0.1)
