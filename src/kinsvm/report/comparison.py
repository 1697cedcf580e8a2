"""A `Comparison` as tables for the terminal, and as a page with plots."""

import math
from functools import partial
from typing import Any

import polars as pl

from kinsvm.evaluation.comparison.record import Comparison
from kinsvm.evaluation.comparison.summary import BASELINE, METRICS
from kinsvm.report.blocks import Block, Page, Plot, Section, Table

_METHODS_ACROSS = 3


def comparison_blocks(comparison: Comparison) -> list[Block]:
    """For the terminal, where the verdict is best read last."""
    tables = [table for labels in _levels(comparison) for table in _task_tables(comparison, labels)]
    return [*tables, *comparison.notes, _summary_table(comparison), *comparison.verdict]


def comparison_page(comparison: Comparison) -> Page:
    from kinsvm.report.charts import heat_map, learning_curves

    levels = _levels(comparison)
    overall: list[Block] = [_summary_table(comparison)]
    if len(levels) > 1:
        draw = partial(learning_curves, comparison.summary, _axis_name(comparison))
        overall.insert(
            0, Plot(draw, "Learning curves: means over the tasks, ± one standard error.")
        )
    by_task: list[Block] = [
        block
        for labels in levels
        for block in (task_plot(comparison, labels), *_task_tables(comparison, labels))
    ]
    likeness = heat_map(comparison.directions, comparison.correlations)
    return Page(
        "Does transfer help on these tasks?",
        comparison.verdict,
        [
            Section("Over all tasks", overall),
            Section("Task by task", by_task),
            Section(
                "Which tasks are related", [likeness] if len(comparison.directions) > 1 else []
            ),
            Section("How this was measured", [*comparison.notes, *_overlap_table(comparison)]),
        ],
    )


def task_plot(comparison: Comparison, labels: int | None) -> Plot:
    from kinsvm.report.charts import dots_by_task

    rows = _at(comparison.by_task, labels)
    height = 1.1 + rows["task"].n_unique() * max(0.26, 0.085 * rows["method"].n_unique())
    return Plot(
        partial(dots_by_task, rows, _axis_name(comparison)),
        f"Each task{_with(labels)}: means over the draws, ± one standard error.",
        (8.0, min(height, 200)),
    )


def _summary_table(comparison: Comparison) -> Table:
    rows = [
        [
            row["method"],
            str(row["labels"] or "half"),
            str(row["tasks"]),
            f"{100 * row['mean']:.1f}",
            _gain(row),
            ""
            if _lacks(row, "gain_low")
            else "{:+.1f} to {:+.1f}".format(100 * row["gain_low"], 100 * row["gain_high"]),
        ]
        for row in comparison.summary.to_dicts()
    ]
    columns = ["method", "labels", "tasks", _axis_name(comparison), "gain", "95% interval"]
    return Table(columns, rows, "Means over the tasks. A gain is in points over the plain SVM.")


def _task_tables(comparison: Comparison, labels: int | None) -> list[Block]:
    """A few methods at a time, each time beside the baseline."""
    level = _at(comparison.by_task, labels)
    baseline, *rivals = level["method"].unique(maintain_order=True)
    caption = f"Mean {_axis_name(comparison)}{_with(labels)} (gain ± its paired standard error)."
    tables: list[Block] = []
    for start in range(0, max(len(rivals), 1), _METHODS_ACROSS):
        methods = [baseline, *rivals[start : start + _METHODS_ACROSS]]
        shown = level.filter(pl.col("method").is_in(methods))
        rows = [
            [str(task), *(f"{100 * row['mean']:.1f}{_in_brackets(row)}" for row in own.to_dicts())]
            for (task,), own in shown.group_by("task", maintain_order=True)
        ]
        tables.append(Table(["task", *methods], rows, "" if start else caption))
    return tables


def _overlap_table(comparison: Comparison) -> list[Block]:
    shared = comparison.overlap.filter(pl.col("in_sources") > 0)
    rows = [[task, f"{rows:,}", f"{found:,}"] for task, rows, found in shared.rows()]
    return [Table(["task", "rows", "also in a source"], rows)] if rows else []


def _gain(row: dict[str, Any]) -> str:
    if row["method"] == BASELINE:
        return ""
    spread = "" if _lacks(row, "gain_se") else f" ± {100 * row['gain_se']:.1f}"
    return f"{100 * row['gain']:+.1f}{spread}"


def _in_brackets(row: dict[str, Any]) -> str:
    return f" ({gain})" if (gain := _gain(row)) else ""


def _lacks(row: dict[str, Any], column: str) -> bool:
    return row["method"] == BASELINE or row[column] is None or math.isnan(row[column])


def _levels(comparison: Comparison) -> list[int | None]:
    return comparison.summary["labels"].unique(maintain_order=True).to_list()


def _at(table: pl.DataFrame, labels: int | None) -> pl.DataFrame:
    return table.filter(pl.col("labels").eq_missing(labels))


def _with(labels: int | None) -> str:
    return f" with {labels} labels" if labels else ""


def _axis_name(comparison: Comparison) -> str:
    return f"{METRICS[comparison.metric][0]} %"
