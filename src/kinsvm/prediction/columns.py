"""The columns that are written for a batch of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Bools, Floats
from kinsvm.common.errors import InputError
from kinsvm.evaluation.explanation.reasons import row_reasons
from kinsvm.evaluation.metrics import class_scores
from kinsvm.evaluation.shortlist import is_confident
from kinsvm.linear.calibration import probabilities
from kinsvm.readers.batches import Batch
from kinsvm.readers.inputs import matrix_as_cells
from kinsvm.readers.libsvm import written_pairs
from kinsvm.readers.table import numbered_name

# The column that holds a sparse row, which only a LIBSVM file can take.
PAIRS = "index:value"


@dataclass(frozen=True)
class Predictor:
    """A model, and what is wanted of it beside `prediction` and `score`."""

    model: Any
    proba: bool = False
    min_confidence: float | None = None
    why: bool = False

    def __post_init__(self) -> None:
        if self.needs_probabilities and not hasattr(self.model, "temperature_"):
            raise InputError(f"A {type(self.model).__name__} gives no probabilities.")

    @property
    def needs_probabilities(self) -> bool:
        return self.proba or self.min_confidence is not None

    def scores(self, batch: Batch) -> Floats:
        """The decision function of each row, with 0 where the row is not usable."""
        n_classes = len(self.model.classes_)
        scores = np.zeros((len(batch.usable), n_classes) if n_classes > 2 else len(batch.usable))
        if batch.usable.any():
            scores[batch.usable] = self.model.decision_function(batch.X)
        return scores

    def columns(self, batch: Batch, scores: Floats) -> list[pl.Series]:
        classes = self.model.classes_.tolist()
        prediction = pl.Series("prediction", classes).gather(class_scores(scores).argmax(axis=1))
        columns = [pl.Series("score", scores if scores.ndim == 1 else scores.max(axis=1))]
        if self.needs_probabilities:
            chances = probabilities(np.atleast_2d(scores.T), self.model.temperature_)
            if self.min_confidence is not None:
                prediction = _only(prediction, is_confident(chances, self.min_confidence))
            if self.proba:
                columns += map(pl.Series, (f"probability_{name}" for name in classes), chances.T)
        if self.why:
            columns.append(self._reasons(batch))
        return [_only(column, batch.usable) for column in (prediction, *columns)]

    def _reasons(self, batch: Batch) -> pl.Series:
        reasons = np.full(len(batch.usable), "", dtype=object)
        if batch.usable.any():
            reasons[batch.usable] = row_reasons(self.model, batch.X)
        return pl.Series("why", reasons.tolist(), dtype=pl.String)


def id_columns(batch: Batch) -> list[pl.Series]:
    """As they were written. A first column that had no name is called `id`."""
    table, ids = batch.table, batch.roles.ids
    unnamed = {} if "id" in ids else {numbered_name(0): "id"}
    return [table.strings(name).alias(unnamed.get(name, name)) for name in ids]


def lone_input(batch: Batch) -> list[pl.Series]:
    """The text or the molecule, where that is all that the model reads."""
    if len(batch.columns) != 1:
        return []
    ((expected, given),) = batch.columns.items()
    return [batch.table.strings(given).alias(given if batch.table.has_header else expected)]


def row_numbers(batch: Batch, name: str) -> pl.Series:
    return pl.Series(name, batch.numbers)


def columns_to_label(batch: Batch) -> list[pl.Series]:
    """All that `fit` needs of the rows, and an empty column for their labels."""
    table, labels = batch.table, batch.roles.labels
    if table.matrix is None:
        # A lone column of text keeps the name that this file, and so the user's others, gave it.
        is_lone = len(batch.columns) == 1 and table.has_header
        features = [table.strings(c).alias(c if is_lone else n) for n, c in batch.columns.items()]
    elif sparse.issparse(table.matrix):
        features = [pl.Series(PAIRS, written_pairs(table.matrix), dtype=pl.String)]
    else:
        features = matrix_as_cells(table).fill_nan(None).get_columns()
    name = labels[0] if len(labels) == 1 and table.has_header else "label"
    return [*features, pl.Series(name, dtype=pl.String).extend_constant(None, len(table))]


def side_by_side(users: list[pl.Series], ours: list[pl.Series]) -> pl.DataFrame:
    """A column of the user's that has the name of one of ours gets `input_` before it."""
    taken = {column.name for column in ours}
    renamed = [c.alias(f"input_{c.name}") if c.name in taken else c for c in users]
    return pl.DataFrame([*renamed, *ours])


def _only(column: pl.Series, rows: Bools) -> pl.Series:
    return column if rows.all() else column.clone().scatter(np.flatnonzero(~rows), None)
