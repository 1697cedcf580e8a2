"""`kinsvm predict`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import kinsvm
from kinsvm.cli.options import FIXED_BY_MODEL, Reading, with_reading
from kinsvm.common.errors import InputError, listing
from kinsvm.common.files import check_outputs


def _count(help: str) -> Any:
    return typer.Option(metavar="K", min=1, help=help)


@with_reading(without=(*FIXED_BY_MODEL, "group", "threshold", "label_file"))
def predict(
    model_path: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="A model, or a prior whose tasks share their labels."),
    ],
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The rows; - is standard input.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="CSV, or .tsv or .jsonl; - is stdout."),
    ] = Path("-"),
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    prevalence: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[CLASS=]SHARE",
            help="How common a class is among these rows, such as 0.05 or spam=0.05.",
        ),
    ] = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(metavar="P", min=0, max=1, help="Leave less probable predictions empty."),
    ] = None,
    why: Annotated[bool, typer.Option("--why", help="Add each row's strongest features.")] = False,
    top: Annotated[int | None, _count("List only the K rows most likely to be positive.")] = None,
    positive: Annotated[
        str | None,
        typer.Option(metavar="CLASS", help="The class that --top and --prevalence speak of."),
    ] = None,
    uncertain: Annotated[
        int | None, _count("List only the K rows most worth labelling, ready to fill in and fit.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON Lines.")] = False,
    *,
    reading: Reading,
) -> None:
    """Predict each row, in order: id columns, prediction and score.

    Example:

        kinsvm predict books.model more-reviews.csv -o predictions.csv
        kinsvm predict reviews.prior more-reviews.csv --uncertain 20 -o to-label.csv
    """
    check_outputs(output, inputs=[model_path, data])
    model = kinsvm.load(model_path)
    if isinstance(model, kinsvm.Prior):
        model = model.classifier()
        _say(_cold_start(model))
    if positive is None and len(model.classes_) == 2 and (top or _has_bare_share(prevalence)):
        _say(f"The positive class is {str(model.classes_[1])!r}; --positive names another.")
    kinsvm.predict_file(
        model,
        data,
        output,
        proba=proba,
        prevalence=_shares(prevalence, positive, model.classes_.tolist()) if prevalence else None,
        min_confidence=min_confidence,
        why=why,
        top=top,
        positive=None if prevalence and top is None else positive,
        uncertain=uncertain,
        as_json=as_json,
        **reading,
    )
    if output != Path("-"):
        fill_in = " Fill in its labels, and give it to 'kinsvm fit' beside any earlier rows."
        _say(f"Wrote {output}.{fill_in * bool(uncertain)}")


def _cold_start(model: Any) -> str:
    line = "This is a prior, so the prediction is the mean of its sources' models."
    if model.expected_error_ is None:
        return f"{line} No rehearsal says what error to expect."
    return f"{line} Rehearsal expects {model.expected_error_:.1%} balanced error on a similar task."


def _has_bare_share(given: list[str] | None) -> bool:
    return any("=" not in one for one in given or ())


def _shares(given: list[str], positive: str | None, classes: list[Any]) -> dict[Any, float]:
    """A share without a name is that of the positive class."""
    from kinsvm.readers.labels import label_key

    known = {label_key(label): label for label in classes}
    default = positive or (str(classes[1]) if len(classes) == 2 else "")
    shares = {}
    for one in given:
        name, _, share = one.rpartition("=")
        try:
            number = float(share[:-1]) / 100 if share.endswith("%") else float(share)
            shares[known[label_key(name or default)]] = number
        except (KeyError, ValueError):
            raise InputError(
                f"--prevalence takes CLASS=SHARE, such as {classes[-1]}=0.05, and not {one!r}. "
                f"The classes are {listing(classes, 20)}."
            ) from None
    return shares


def _say(line: str) -> None:
    print(line, file=sys.stderr)
