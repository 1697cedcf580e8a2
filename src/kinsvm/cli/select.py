"""`kinsvm select`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

import kinsvm
from kinsvm.cli.options import Jobs, Json, Reading, Sources, open_prior, with_reading
from kinsvm.common.files import check_outputs, write_atomically


@with_reading()
def select(
    sources: Sources,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to save the model.")
    ] = None,
    n_features: Annotated[
        int | None,
        typer.Option(
            "--n-features",
            "-k",
            metavar="K",
            min=1,
            help="How many features to select.",
            show_default="by cross-validation",
        ),
    ] = None,
    prior_path: Annotated[
        Path | None,
        typer.Option("--prior", metavar="FILE", help="Favour what mattered in its tasks."),
    ] = None,
    method: Annotated[
        Literal["iterated", "convex", "alternating"],
        typer.Option(metavar="NAME", help="iterated, convex or alternating."),
    ] = "iterated",
    class_weight: Annotated[
        Literal["balanced"] | None,
        typer.Option(help="Let each class count equally, however few its rows."),
    ] = None,
    resamples: Annotated[
        int, typer.Option(metavar="N", min=0, help="Repeat the selection on so many resamples.")
    ] = 50,
    assess: Annotated[
        bool, typer.Option(help="Estimate the error by repeating everything on 5 to 10 folds.")
    ] = True,
    curve: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write the error at 1 to 50 features."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with plots.")
    ] = None,
    jobs: Jobs = -1,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Find a few features that predict the labels, and say how far to trust them.

    The saved model needs only the selected columns to predict.

    Example:

        kinsvm select genes.csv --n-features 10 -o genes.model
        kinsvm select expression.tsv --label-file samples.csv --label diagnosis -k 10
    """
    from kinsvm.common.spreadsheet import to_csv
    from kinsvm.report.selection import selection_blocks
    from kinsvm.report.terminal import show, show_json

    check_outputs(output, curve, report, inputs=[*sources, prior_path, reading.get("label_file")])
    prior = None if prior_path is None else open_prior(prior_path)
    data = kinsvm.read(sources, like=prior, **reading)
    task = data.single()
    selector = kinsvm.RigorousSelector(
        n_features=n_features,
        method=method,
        prior=prior,
        standardize=reading.get("standardize", True),
        class_weight=class_weight,
        features=data.features,
    )
    selection = kinsvm.select_features(
        selector,
        task.X,
        task.y,
        groups=task.groups,
        n_resamples=resamples,
        estimate_error=assess,
        curve=curve is not None,
        n_jobs=jobs,
    )

    if output is not None:
        kinsvm.save(selection.model, output)
    if curve is not None and selection.curve is not None:
        with write_atomically(curve) as file:
            file.write(to_csv(selection.curve))
    if report is not None:
        kinsvm.write_report(selection, report)
    if as_json:
        show_json(selection)
    elif Path("-") not in (output, curve, report):
        show(*selection_blocks(selection), *([f"Saved {output}."] if output else []))
