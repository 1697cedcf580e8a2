"""`kinsvm explain`"""

from pathlib import Path
from typing import Annotated

import typer

import kinsvm
from kinsvm.cli.options import Json
from kinsvm.common.files import check_outputs, write_atomically


def explain(
    path: Annotated[
        Path, typer.Argument(metavar="MODEL_OR_PRIOR", help="A file that kinsvm saved.")
    ],
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="Features to list for each class.")
    ] = 12,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write all weights by name.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with plots.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what drives a model, or what a prior has learned.

    Example:

        kinsvm explain new.model --weights weights.csv --report model.html
    """
    from kinsvm.common.spreadsheet import to_csv
    from kinsvm.report.explanation import explanation_blocks
    from kinsvm.report.terminal import show, show_json

    check_outputs(weights, report, inputs=[path])
    explanation = kinsvm.explain(kinsvm.load(path), n_features=top)
    if weights is not None:
        with write_atomically(weights) as file:
            file.write(to_csv(explanation.weights))
    if report is not None:
        kinsvm.write_report(explanation, report)
    if as_json:
        show_json(explanation)
    elif Path("-") not in (weights, report):
        show(*explanation_blocks(explanation))
