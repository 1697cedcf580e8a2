"""From scores to action: which rows to follow up, which to label next, which to leave undecided."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from kinsvm.common._scan import fingerprint_rows
from kinsvm.common.arrays import Bools, Floats, Ints
from kinsvm.common.errors import InputError, listing
from kinsvm.common.ranges import check_count, check_range
from kinsvm.evaluation.metrics import class_scores, model_scores
from kinsvm.evaluation.seen import already_labelled, as_classifier

if TYPE_CHECKING:
    import polars as pl


def top_rows(model: Any, X: Any, k: int, *, label: Any = None) -> Ints:
    """The positions of the k rows of X most likely to be of a class, best first.

    Parameters
    ----------
    model : fitted classifier or Prior
    X : what the model's `predict` takes
    k : int
    label : optional
        The class to look for. With two classes it is by default the second of `classes_`.
    """
    model = as_classifier(model)
    shortlist = Shortlist.top(model.classes_, k, label)
    shortlist.add(_scores(model, X))
    return shortlist.rows


def uncertain_rows(model: Any, X: Any, k: int) -> Ints:
    """The positions of the k rows of X most worth labelling, best first.

    Those are the rows whose two best classes score most alike. A kinsvm model's own training rows
    are left out, and repeated rows come last. A bare prior gives instead a pseudo-random sample of
    each predicted class in turn: a first batch from the boundary would hide what the sources know.

    Parameters
    ----------
    model : fitted classifier or Prior
    X : what the model's `predict` takes
    k : int
    """
    model = as_classifier(model)
    shortlist = Shortlist.to_label(model, k)
    shortlist.add(_scores(model, X), skip=already_labelled(model, X))
    return shortlist.rows


def predict_confident(model: Any, X: Any, min_confidence: float) -> NDArray[np.object_]:
    """The model's predictions, with None where their probability is below `min_confidence`.

    Parameters
    ----------
    model : fitted classifier with `predict_proba`, or Prior
    X : what the model's `predict` takes
    min_confidence : float from 0 to 1
    """
    model = as_classifier(model)
    if not hasattr(model, "predict_proba"):
        raise InputError(f"{type(model).__name__} gives no probabilities, so it has no confidence.")
    probabilities = model.predict_proba(X)
    predictions = np.asarray(model.classes_, dtype=object)[probabilities.argmax(axis=1)]
    predictions[~is_confident(probabilities, min_confidence)] = None
    return predictions


def is_confident(probabilities: Floats, min_confidence: float) -> Bools:
    check_range("min_confidence", min_confidence, most=1)
    return probabilities.max(axis=1) >= min_confidence


class Shortlist:
    """The best k of rows that arrive in chunks. Of rows that tie, the earlier comes first.

    Attributes
    ----------
    rows : array of at most k positions in the whole input, best first
    frame : Polars frame of those rows, if `add` was given frames
    label : the class that `top` looks for
    """

    def __init__(self, k: int, rank: Callable[[Floats], Ints], label: Any = None) -> None:
        """`rank` orders rows by their scores. A row beyond the k-th must stay so as more come."""
        check_count("The length of a shortlist", k)
        self.label = label
        self.rows: Ints = np.empty(0, dtype=np.int64)
        self.frame: pl.DataFrame | None = None
        self._k, self._rank = k, rank
        self._scores: Floats | None = None
        self._n_read = 0

    @classmethod
    def top(cls, classes: Sequence[Any], k: int, label: Any = None) -> Self:
        column = _class_position(classes, label)
        return cls(k, lambda scores: _order(-_lead(scores, column)), classes[column])

    @classmethod
    def to_label(cls, model: Any, k: int) -> Self:
        has_no_labels = len(getattr(model, "fingerprints_", [0])) == 0
        return cls(k, _each_class_in_turn if has_no_labels else _most_uncertain)

    def add(
        self, scores: Floats, frame: "pl.DataFrame | None" = None, skip: Bools | None = None
    ) -> None:
        """Offer the next chunk: its `decision_function`, its rows to keep, and those to pass by."""
        offered = np.arange(len(scores)) if skip is None else np.flatnonzero(~skip)
        rows = np.append(self.rows, self._n_read + offered)
        self._n_read += len(scores)
        scores = class_scores(scores)[offered]
        scores = scores if self._scores is None else np.vstack([self._scores, scores])
        kept = self._rank(scores)[: self._k]
        self.rows, self._scores = rows[kept], scores[kept]
        if frame is not None:
            import polars as pl

            parts = [frame[offered]] if self.frame is None else [self.frame, frame[offered]]
            self.frame = pl.concat(parts, how="vertical_relaxed")[kept]


def _order(costs: NDArray[Any]) -> Ints:
    return np.argsort(costs, kind="stable")


def _most_uncertain(scores: Floats) -> Ints:
    best_two = np.partition(scores, -2, axis=1)[:, -2:]
    gaps = best_two[:, 1] - best_two[:, 0]
    return np.lexsort((gaps, _repeats(gaps)))


def _each_class_in_turn(scores: Floats) -> Ints:
    """Hashes shuffle the rows in a way that does not depend on the chunks."""
    hashes, predicted = fingerprint_rows(np.ascontiguousarray(scores)), scores.argmax(axis=1)
    is_repeat = _repeats(hashes)
    order = np.lexsort((hashes, is_repeat, predicted))
    turns = np.empty(len(order), dtype=np.intp)
    turns[order] = np.arange(len(order)) - np.searchsorted(predicted[order], predicted[order])
    return np.lexsort((np.where(is_repeat, 0, predicted), np.where(is_repeat, 0, turns), is_repeat))


def _repeats(values: NDArray[Any]) -> Bools:
    """Equal scores nearly always mean equal rows, whose second label teaches nothing."""
    is_repeat = np.ones(len(values), dtype=bool)
    is_repeat[np.unique(values, return_index=True)[1]] = False
    return is_repeat


def _lead(scores: Floats, column: int) -> Floats:
    """How far one class is ahead of its best rival."""
    return scores[:, column] - np.delete(scores, column, axis=1).max(axis=1)


def _class_position(classes: Sequence[Any], label: Any) -> int:
    if label is None and len(classes) == 2:
        return 1
    for position, known in enumerate(classes):
        if label is not None and (known == label or str(known) == str(label)):
            return position
    problem = "Name the class to rank for" if label is None else f"There is no class {label!r}"
    raise InputError(f"{problem} (label=, or --positive). The classes are {listing(classes)}.")


def _scores(model: Any, X: Any) -> Floats:
    scores = model_scores(model, X)
    if scores is None:
        raise InputError(f"{type(model).__name__} gives no scores to rank rows by.")
    return scores
