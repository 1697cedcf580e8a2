"""`predict_file`: what `kinsvm predict` does."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any

import polars as pl

from kinsvm.common.errors import InputError, warn
from kinsvm.common.files import PathLike, check_outputs
from kinsvm.common.progress import track
from kinsvm.evaluation.seen import already_labelled, as_classifier
from kinsvm.evaluation.shortlist import Shortlist
from kinsvm.prediction.columns import (
    Predictor,
    columns_to_label,
    id_columns,
    lone_input,
    row_numbers,
    side_by_side,
)
from kinsvm.prediction.writing import write_frames
from kinsvm.readers.batches import Batch, read_batches
from kinsvm.readers.options import Options


def predict_file(
    model: Any,
    source: PathLike,
    output: PathLike | None = None,
    *,
    proba: bool = False,
    prevalence: Any = None,
    min_confidence: float | None = None,
    why: bool = False,
    top: int | None = None,
    positive: Any = None,
    uncertain: int | None = None,
    as_json: bool = False,
    **reading: Any,
) -> pl.DataFrame | None:
    """Predict each row of a file: its id columns, `prediction` and `score`, in the file's order.

    With two classes a positive score means the second of `classes_`; with more, the score is that
    of the predicted class. A row whose molecule does not parse has an empty prediction.

    Parameters
    ----------
    model : fitted kinsvm estimator, or Prior
        A prior predicts with `Prior.classifier`.
    source : path
        Anything that `read` takes. It needs no labels.
    output : path, optional
        Write here, a batch at a time, and return nothing. `-` is standard output. The format is
        CSV, or TSV or JSON Lines if the name says so; `.gz`, `.bz2` or `.xz` may follow.
    proba : bool, default=False
        Add a column `probability_CLASS` for each class.
    prevalence : float or dict, optional
        The classes' shares among these rows, as for the estimators.
    min_confidence : float, optional
        Leave the prediction empty where its probability is lower.
    why : bool, default=False
        Add a column of the features that did most for each prediction.
    top : int, optional
        Only this many rows, those most likely to be of the class `positive`, best first and with
        their numbers from 1 in a column `row`. Rows without an id show their text or molecule.
    positive : label, optional
        By default the second of two classes.
    uncertain : int, optional
        Only this many rows, those most worth labelling, with their features and an empty label.
        Once that is filled in, `read` takes the file. Predictions would sway whoever labels them,
        so they are left out unless `proba` or `why` asks for them.
    as_json : bool, default=False
        Write JSON Lines, whatever the name.
    **reading
        As for `read`.

    Returns
    -------
    Polars frame, or None if there is an `output`
    """
    if top is not None and uncertain is not None:
        raise InputError("Give --top or --uncertain, not both.")
    if positive is not None and top is None:
        raise InputError("--positive names the class that --top looks for; give --top too.")
    if min_confidence is not None and uncertain is not None:
        raise InputError("--min-confidence has no meaning beside --uncertain.")
    check_outputs(output, inputs=[source])
    model = _at_prevalence(as_classifier(model), prevalence)
    predictor = Predictor(model, proba, min_confidence, why)
    batches = read_batches(Path(source), model, Options.of(**reading))
    if output is None or str(output) != "-":  # a bar would run through the printed rows
        batches = track(batches, "Predicting")
    if top is not None:
        frames = _top(predictor, batches, Shortlist.top(model.classes_, top, positive))
    elif uncertain is not None:
        frames = _uncertain(predictor, batches, uncertain)
    else:
        frames = _every_row(predictor, batches)
    if output is None:
        return pl.concat(frames, how="vertical_relaxed")
    write_frames(frames, Path(output), as_json=as_json)
    return None


def _at_prevalence(model: Any, prevalence: Any) -> Any:
    if prevalence is None:
        return model
    if "prevalence" not in model.get_params(deep=False):
        raise InputError(f"A {type(model).__name__} gives no probabilities to shift.")
    return copy(model).set_params(prevalence=prevalence)


def _every_row(predictor: Predictor, batches: Iterator[Batch]) -> Iterator[pl.DataFrame]:
    for batch in batches:
        yield side_by_side(id_columns(batch), predictor.columns(batch, predictor.scores(batch)))


def _top(predictor: Predictor, batches: Iterator[Batch], best: Shortlist) -> Iterator[pl.DataFrame]:
    for batch in batches:
        scores = predictor.scores(batch)
        ours = [row_numbers(batch, "row"), *predictor.columns(batch, scores)]
        users = id_columns(batch) or lone_input(batch)
        best.add(scores, side_by_side(users, ours), skip=~batch.usable)
    assert best.frame is not None
    yield best.frame


def _uncertain(predictor: Predictor, batches: Iterator[Batch], k: int) -> Iterator[pl.DataFrame]:
    best = Shortlist.to_label(predictor.model, k)
    for batch in batches:
        scores, skip = predictor.scores(batch), ~batch.usable
        if batch.usable.any():
            skip[batch.usable] = already_labelled(predictor.model, batch.X)
        ids = id_columns(batch) or [row_numbers(batch, "id")]
        frame = side_by_side(ids, columns_to_label(batch))
        if predictor.proba or predictor.why:
            frame = side_by_side(frame.get_columns(), predictor.columns(batch, scores))
        best.add(scores, frame, skip)
    assert best.frame is not None
    if len(best.frame) < k:
        warn(f"Only {len(best.frame)} rows are new to the model.")
    yield best.frame
