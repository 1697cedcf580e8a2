"""`TransferSVM` where transfer could go wrong: useless sources, odd families, rare positives.

python -m benchmarks.stress DATA [--cases ...]
"""

import argparse
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import kinsvm
from benchmarks.accuracy import FAMILIES, summarise
from kinsvm.common.rows import take_rows


def report(case: str, tasks: Mapping[str, Any], **options: Any) -> None:
    comparison = kinsvm.compare(tasks, **{"methods": ["transfer"], **options})
    table = summarise(comparison).select(pl.lit(case).alias("case"), pl.all())
    print(table.write_csv(include_header=False), end="", flush=True)


def shuffled(task: kinsvm.Task, seed: int) -> kinsvm.Task:
    return kinsvm.Task(task.X, np.random.default_rng(seed).permutation(task.y))


def shuffled_sources(data: Path) -> None:
    """Every source's labels are shuffled. At most eight tasks of a family are targets."""
    for family in FAMILIES:
        tasks = kinsvm.read(data / f"{family}.csv.gz")
        sources = {name: shuffled(task, seed) for seed, (name, task) in enumerate(tasks.items())}
        report(f"shuffled {family}", tasks, sources=sources, targets=sorted(tasks)[:8])


def one_among_fifty(data: Path) -> None:
    """One review domain is the source: alone, and among 50 shuffled copies of other domains."""
    tasks = kinsvm.read(data / "reviews.csv.gz")
    targets, others = sorted(tasks)[1:5], sorted(tasks)[7:]
    noise = {f"noise {i}": shuffled(tasks[others[i % len(others)]], i) for i in range(50)}
    for related in ("electronics", "MR"):  # products, as the targets are; sentences on films
        alone = {related: tasks[related]}
        report(f"{related} alone", tasks, sources=alone, targets=targets, repeats=20)
        report(f"{related} among 50", tasks, sources=alone | noise, targets=targets, repeats=20)


def shared_support(data: Path) -> None:
    """Ten tasks turn on the same 20 of 1000 features, each with its own signs."""
    for mean in (0.25, 0.35, 0.5):
        rng, y = np.random.default_rng(0), np.arange(600) % 2
        tasks = {}
        for number in range(10):
            X = rng.normal(size=(len(y), 1000))
            X[:, :20] += mean * np.outer(2 * y - 1, rng.choice([-1, 1], size=20))
            tasks[f"task {number}"] = (X, y)
        sources = {name: (X[:200], y[:200]) for name, (X, y) in tasks.items()}
        methods = ["transfer", "moment"]
        report(f"shared support ±{mean}", tasks, sources=sources, methods=methods, repeats=5)


def rare_positives(data: Path) -> None:
    report(
        "5 positives in 50",
        kinsvm.read(data / "reviews.csv.gz"),
        labels=50,
        prevalence=0.1,
        class_weight="balanced",
        metric="balanced_error",
    )


def many_classes(data: Path) -> None:
    """Five newsgroups are the target, and pairs of the other fifteen are the sources."""
    posts = kinsvm.read(data / "newsgroups-all.csv.gz").single()
    rng = np.random.default_rng(0)

    def task_of(groups: np.ndarray) -> kinsvm.Task:
        rows = np.concatenate([rng.permutation(np.flatnonzero(posts.y == g))[:200] for g in groups])
        return kinsvm.Task(take_rows(posts.X, rows), posts.y[rows])

    for number, target in enumerate(rng.permutation(np.unique(posts.y)).reshape(4, 5)):
        others = rng.permutation(np.setdiff1d(posts.y, target))
        sources = {" / ".join(pair): task_of(pair) for pair in others[:14].reshape(7, 2)}
        tasks = {"target": task_of(target)}
        options = {"features": kinsvm.TextFeatures(), "labels": 25, "repeats": 20}
        report(f"5 classes, set {number + 1}", tasks, sources=sources, **options)


CASES: dict[str, Callable[[Path], None]] = {
    case.__name__: case
    for case in (shuffled_sources, one_among_fifty, shared_support, rare_positives, many_classes)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", kinsvm.InputWarning)  # the useless sources are on purpose
    print("case,labels,method,mean,gain,gain_se,worst_gain,worst_se,worst")
    for case in arguments.cases:
        CASES[case](arguments.data)


if __name__ == "__main__":
    main()
