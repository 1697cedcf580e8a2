"""`kinsvm compare`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

import kinsvm
from kinsvm.cli.options import Jobs, Json, Reading, Scheduler, Sources, with_reading
from kinsvm.common.errors import InputError
from kinsvm.common.files import check_outputs, write_atomically


@with_reading()
def compare(
    sources: Sources,
    labels: Annotated[
        str | None,
        typer.Option(metavar="N,N", help="Label counts to try.", show_default="20,100"),
    ] = None,
    protocol: Annotated[
        Literal["few", "split"],
        typer.Option(help="Few labels, or the paper's 50/25/25 splits."),
    ] = "few",
    methods: Annotated[
        str | None,
        typer.Option(
            metavar="NAME,NAME",
            help="Beside the plain SVM: transfer, moment, moment-printed, multitask, pooled, "
            "forest, embeddings, or all.",
        ),
    ] = None,
    metric: Annotated[
        Literal["error", "balanced-error", "auc", "average-precision"],
        typer.Option(metavar="NAME", help="error, balanced-error, auc or average-precision."),
    ] = "error",
    repeats: Annotated[
        int | None,
        typer.Option(metavar="N", help="Draws of each task.", show_default="10, or 250 splits"),
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="TASK", help="Test only this task; the others stay its sources."),
    ] = None,
    scaffolds: Annotated[
        bool, typer.Option("--scaffolds", help="Keep molecules with one scaffold on one side.")
    ] = False,
    disjoint: Annotated[
        bool, typer.Option("--disjoint", help="Let no row be in both a target and its sources.")
    ] = False,
    class_weight: Annotated[
        Literal["balanced"] | None, typer.Option(help="Let each class count equally.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Chooses the draws.")] = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Write every run.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with plots.")
    ] = None,
    scheduler: Scheduler = None,
    jobs: Jobs = -1,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Measure whether transfer helps on your tasks, and with how many labels.

    Each task in turn plays the new one, and learns from the others.

    Example:

        kinsvm compare older-tasks.csv --labels 10,20,50,100 --report transfer.html
    """
    from kinsvm.common.cluster import on_cluster
    from kinsvm.common.spreadsheet import to_csv
    from kinsvm.report.comparison import comparison_blocks
    from kinsvm.report.terminal import show, show_json

    check_outputs(output, report, inputs=[*sources, reading.get("label_file")])
    counts = None if labels is None else _counts(labels)
    with on_cluster(scheduler):
        comparison = kinsvm.compare(
            kinsvm.read(sources, **reading),
            protocol=protocol,
            labels=counts,
            repeats=repeats,
            methods=methods if methods in (None, "all") else _items(str(methods)),
            metric=metric.replace("-", "_"),  # type: ignore[arg-type]
            targets=target or None,
            scaffolds=scaffolds,
            disjoint=disjoint,
            class_weight=class_weight,
            random_state=seed,
            n_jobs=jobs,
        )
    if output is not None:
        with write_atomically(output) as file:
            file.write(to_csv(comparison.runs))
    if report is not None:
        kinsvm.write_report(comparison, report)
    if as_json:
        show_json(comparison)
    elif Path("-") not in (output, report):
        show(*comparison_blocks(comparison))


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _counts(text: str) -> list[int]:
    try:
        return [int(item) for item in _items(text)]
    except ValueError:
        raise InputError(f"--labels takes whole numbers, such as 20,100, not {text!r}.") from None
