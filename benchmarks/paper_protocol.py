"""Rückert & Kloft's protocol on other data than theirs: 50/25/25 splits and their grids.

python -m benchmarks.paper_protocol DATA FAMILY [--repeats N] [--joint-repeats N]

As in the paper, features are 0 or 1 (words or substructures), and there are six molecular tasks.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import kinsvm
from kinsvm.common.rows import join_rows
from kinsvm.report.charts import heat_map
from kinsvm.report.comparison import comparison_blocks, task_plot
from kinsvm.report.plots import render_plot
from kinsvm.report.terminal import show

# For each family, how many of its tasks to take, in the order of their names.
FAMILIES = {"topics-overlap": 10, "chembl": 6}


def binary_tasks(path: Path, count: int) -> dict[str, kinsvm.Task]:
    """Presence does not depend on any row's label or on any other row, so it is computed once."""
    data = kinsvm.read(path)
    tasks = {name: data[name] for name in sorted(data)[:count]}
    features = data.features.fit(join_rows([task.X for task in tasks.values()]))
    return {name: kinsvm.Task(features.transform(X).sign(), y) for name, (X, y) in tasks.items()}


def synthetic_tasks(count: int = 10) -> dict[str, kinsvm.Task]:
    """What Algorithm 1 assumes: the same 20 of 1000 features matter, with each task's own signs."""
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    tasks = {}
    for number in range(count):
        X = rng.normal(size=(len(y), 1000))
        X[:, :20] += 0.5 * np.outer(2 * y - 1, rng.choice([-1, 1], size=20))
        tasks[f"task {number}"] = kinsvm.Task(X, y)
    return tasks


def run(tasks: dict[str, kinsvm.Task], repeats: int, joint_repeats: int) -> kinsvm.Comparison:
    """The multi-task SVM takes most of the time, so it may get only the first of the splits."""
    quick, joint = (
        kinsvm.compare(tasks, protocol="split", repeats=count, methods=methods)
        for count, methods in [
            (repeats, ["moment-printed", "moment", "transfer"]),
            (joint_repeats, ["multitask"]),
        ]
    )
    return replace(
        quick,
        summary=pl.concat([quick.summary, joint.summary.filter(method="multitask")]),
        by_task=pl.concat([quick.by_task, joint.by_task.filter(method="multitask")]),
        notes=(*quick.notes, f"multitask ran on the first {joint_repeats} splits.", joint.notes[1]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("family", choices=[*FAMILIES, "synthetic"])
    parser.add_argument("--repeats", type=int, default=250)
    parser.add_argument("--joint-repeats", type=int, default=250)
    parser.add_argument("--figures", type=Path, help="a folder for the plots")
    arguments = parser.parse_args()

    family = arguments.family
    if family == "synthetic":
        tasks = synthetic_tasks()
    else:
        tasks = binary_tasks(arguments.data / f"{family}.csv.gz", FAMILIES[family])
    with kinsvm.show_progress():
        comparison = run(tasks, arguments.repeats, arguments.joint_repeats)
    show(*comparison_blocks(comparison))
    if arguments.figures:
        plots = {
            "errors": task_plot(comparison, None),
            "correlations": heat_map(comparison.directions, comparison.correlations),
        }
        for name, plot in plots.items():
            (arguments.figures / f"{family}-{name}.png").write_bytes(render_plot(plot, "png"))


if __name__ == "__main__":
    main()
