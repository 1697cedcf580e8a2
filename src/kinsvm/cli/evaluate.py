"""`kinsvm evaluate`: how good a saved model is on labelled rows, with a guarantee."""

from pathlib import Path
from typing import Annotated, Any

import typer

import kinsvm
from kinsvm.cli.options import FIXED_BY_MODEL, Json, Reading, Sources, with_reading
from kinsvm.common.files import check_outputs


@with_reading(without=FIXED_BY_MODEL)
def evaluate(
    model_path: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model, or a prior whose tasks share labels.")
    ],
    sources: Sources,
    confidence: Annotated[
        float, typer.Option(metavar="P", help="How sure the guarantee is, between 0 and 1.")
    ] = 0.95,
    candidates: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many models these rows chose among.")
    ] = 1,
    seen: Annotated[
        str,
        typer.Option(
            metavar="refuse|skip|keep",
            help="If the model has met some rows: refuse a guarantee, skip those rows, or keep "
            "them as fresh draws that happen to repeat.",
        ),
    ] = "refuse",
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write the result as a page.")
    ] = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Measure a model on labelled rows, and bound its true error.

    The bound needs a random sample that played no part in making the model.

    Example:

        kinsvm evaluate new.model held-out.csv
    """
    from kinsvm.evaluation.seen import as_classifier
    from kinsvm.report.evaluation import evaluation_blocks
    from kinsvm.report.terminal import show, show_json

    check_outputs(report, inputs=[model_path, *sources, reading.get("label_file")])
    model = as_classifier(kinsvm.load(model_path))
    task = kinsvm.read(sources, like=model, **reading).single()
    options: dict[str, Any] = {"confidence": confidence, "n_candidates": candidates, "seen": seen}
    evaluation = kinsvm.evaluate(model, task.X, task.y, groups=task.groups, **options)
    if report:
        kinsvm.write_report(evaluation, report)
    if as_json:
        show_json(evaluation)
    else:
        show(*evaluation_blocks(evaluation))
