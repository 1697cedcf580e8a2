"""`kinsvm prior`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

import kinsvm
from kinsvm.cli.options import Jobs, Json, Reading, Scheduler, Sources, with_reading
from kinsvm.common.files import STANDARD_STREAM, check_outputs


@with_reading()
def prior(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The prior.")],
    rehearse: Annotated[
        bool,
        typer.Option(help="Let each task play the target, to learn how much transfers."),
    ] = True,
    as_json: Json = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Learn a prior from related tasks, or from older categories.

    Give a file for each task, or one table with a task column, with several label columns, or with
    many classes in one label column.

    Example:

        kinsvm prior reviews.csv --exclude books -o reviews.prior
        kinsvm prior old-tickets.csv --label category -o tickets.prior
        kinsvm prior sider.csv --label 'SIDER*' -o side-effects.prior
    """
    from kinsvm.common.cluster import on_cluster
    from kinsvm.report.terminal import show, show_json

    check_outputs(output, inputs=[*sources, reading.get("label_file")])
    data = kinsvm.read(sources, **reading)
    with on_cluster(scheduler):
        learned = kinsvm.Prior.from_tasks(
            data, features=data.features, rehearse=rehearse, n_jobs=jobs
        )
    kinsvm.save(learned, output)
    if str(output) == STANDARD_STREAM:
        return
    tasks = [_describe(name, data[name].y.tolist(), learned) for name in learned.tasks]
    if as_json:
        show_json({"output": output, "n_features": learned.n_features, "tasks": tasks})
        return
    count = f"{len(tasks)} task{'s' * (len(tasks) > 1)}"
    show(
        _table(tasks),
        f"Wrote a prior of {count} and {learned.n_features:,} features to {output}.",
        f"Next: kinsvm fit DATA --prior {shlex.quote(str(output))} -o MODEL",
    )


def _describe(name: str, labels: list[Any], learned: Any) -> dict[str, Any]:
    """A task with many classes has a skill for each."""
    skill = learned.skill[[own == name for own in learned.names]].mean()
    classes = dict(sorted(Counter(labels).items()))
    return {"task": name, "n_rows": len(labels), "classes": classes, "skill": float(skill)}


def _table(tasks: list[dict[str, Any]]) -> Any:
    from kinsvm.report.blocks import Table

    rows = [
        [task["task"], _classes(task["classes"]), f"{task['n_rows']:,}", f"{task['skill']:.2f}"]
        for task in tasks
    ]
    caption = "Skill, from 0 to 1, is how well a task predicts its own labels, and so its weight."
    return Table(["Task", "Classes", "Rows", "Skill"], rows, caption, text_columns=2)


def _classes(counts: dict[Any, int]) -> str:
    if len(counts) > 3:
        return f"{len(counts)} classes"
    return ", ".join(f"{label} ({count:,})" for label, count in counts.items())
