"""The few-label protocol on the four families, with every method and one set of defaults.

python -m benchmarks.accuracy DATA [--families ...] [--methods ...] [--repeats N] [--targets N]
"""

import argparse
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

import kinsvm
from kinsvm.report.blocks import Plot
from kinsvm.report.plots import render_plot

FAMILIES = ("reviews", "topics-overlap", "topics-disjoint", "chembl")
METHODS = ("transfer", "moment", "multitask", "pooled", "forest")


def summarise(comparison: kinsvm.Comparison) -> pl.DataFrame:
    """In percent: each method's error, its gain, and the gain on its worst task."""
    worst = comparison.by_task.sort("gain").group_by("labels", "method").first()
    worst = worst.select("labels", "method", worst_gain="gain", worst_se="gain_se", worst="task")
    table = comparison.summary.select("labels", "method", "mean", "gain", "gain_se")
    table = table.join(worst, on=["labels", "method"], maintain_order="left")
    return table.with_columns((pl.col(pl.Float64) * 100).round(2))


def headline_plot(results: pl.DataFrame) -> Plot:
    def draw(figure: Figure) -> None:
        counts = results["labels"].unique().sort()
        for axes, count in zip(figure.subplots(1, len(counts), sharey=True), counts, strict=True):
            for offset, method, label in ((-0.2, "svm", "Plain SVM"), (0.2, "transfer", "kinsvm")):
                rows = results.filter(labels=count, method=method)
                places = [place + offset for place in range(len(rows))]
                colour = "0.7" if method == "svm" else "C0"
                bars = axes.barh(places, rows["mean"], height=0.38, color=colour, label=label)
                axes.bar_label(bars, fmt="%.1f", padding=3)
            axes.set_yticks(range(len(rows)), rows["family"])
            axes.set(title=f"{count} labels", xlabel="Test error, %", xlim=(0, 46))
            axes.grid(False)
        axes.invert_yaxis()
        axes.legend(loc="center right")

    return Plot(draw, "Test error with and without a prior.", (8, 2.8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--families", nargs="+", default=FAMILIES)
    parser.add_argument("--methods", nargs="+", default=METHODS[:1], help=f"of {METHODS}")
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--targets", type=int, help="only the first so many tasks are targets")
    parser.add_argument("--figure", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    tables = []
    for family in arguments.families:
        tasks = kinsvm.read(arguments.data / f"{family}.csv.gz")
        with kinsvm.show_progress():
            comparison = kinsvm.compare(
                tasks,
                targets=sorted(tasks)[: arguments.targets],
                methods=arguments.methods,
                repeats=arguments.repeats,
                n_jobs=arguments.jobs,
            )
        tables.append(summarise(comparison).select(pl.lit(family).alias("family"), pl.all()))
        print(tables[-1].write_csv(include_header=len(tables) == 1), end="", flush=True)
    if arguments.figure:
        arguments.figure.write_bytes(render_plot(headline_plot(pl.concat(tables)), "png"))


if __name__ == "__main__":
    main()
