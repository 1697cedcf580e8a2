"""Rückert & Kloft's protocol on other data than theirs: 50/25/25 splits and their grids.

python -m benchmarks.paper_protocol DATA [--repeats N] [--figures FOLDER]

As in the paper, features are 0 or 1 (words or substructures), and there are six molecular tasks.
"""

import argparse
import time
from pathlib import Path

import numpy as np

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--families", nargs="+", default=[*FAMILIES, "synthetic"])
    parser.add_argument("--repeats", type=int, default=250)
    parser.add_argument("--methods", nargs="+")
    parser.add_argument("--figures", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    for family in arguments.families:
        tasks = (
            synthetic_tasks()
            if family == "synthetic"
            else binary_tasks(arguments.data / f"{family}.csv.gz", FAMILIES[family])
        )
        start = time.perf_counter()
        with kinsvm.show_progress():
            comparison = kinsvm.compare(
                tasks,
                protocol="split",
                repeats=arguments.repeats,
                methods=arguments.methods,
                n_jobs=arguments.jobs,
            )
        show(f"{family}, {time.perf_counter() - start:.0f} s", *comparison_blocks(comparison), "")
        if arguments.figures and family in FAMILIES:
            plots = {
                "errors": task_plot(comparison, None),
                "correlations": heat_map(comparison.directions, comparison.correlations),
            }
            for name, plot in plots.items():
                (arguments.figures / f"{family}-{name}.png").write_bytes(render_plot(plot, "png"))


if __name__ == "__main__":
    main()
