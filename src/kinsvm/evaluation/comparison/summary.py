"""From a table of runs to paired means and a verdict in words."""

import math
from typing import Any

import polars as pl
from scipy import stats

BASELINE = "svm"
# Each metric's name in a sentence, and +1 if more of it is better.
METRICS = {
    "error": ("error", -1),
    "balanced_error": ("balanced error", -1),
    "auc": ("ROC AUC", 1),
    "average_precision": ("average precision", 1),
}
_FEWEST_TASKS = 3  # to judge by the spread between tasks


def summarise_tasks(runs: pl.DataFrame, metric: str) -> pl.DataFrame:
    """Each task's mean over its draws, and the gain over the baseline on the same draws."""
    return (
        _with_gain(runs, metric)
        .group_by("labels", "task", "method", maintain_order=True)
        .agg(pl.len().alias("draws"), *_means(pl.col(metric), pl.col("gain")))
    )


def summarise_family(runs: pl.DataFrame, metric: str) -> pl.DataFrame:
    """The mean over the tasks, with the 95% interval of its gain.

    The interval comes from the spread between tasks, since the question is about the next task.
    One or two tasks cannot show that spread, and then the interval is over the draws alone.
    """
    n_tasks = pl.col("task").n_unique()
    has_spread = n_tasks.over("labels") >= _FEWEST_TASKS
    unit = pl.when(has_spread).then(pl.col("task")).otherwise(pl.col("repeat").cast(pl.String))
    family = (
        _with_gain(runs, metric)
        .with_columns(unit=unit, tasks=n_tasks.over("labels"))
        .group_by("labels", "method", "tasks", "unit", maintain_order=True)
        .agg(pl.col(metric, "gain").mean())
        .group_by("labels", "method", "tasks", maintain_order=True)
        .agg(*_means(pl.col(metric), pl.col("gain")), units=pl.len())
    )
    reach = _reach(family["gain_se"], family["units"])
    gain = pl.col("gain")
    return family.with_columns(gain_low=gain - reach, gain_high=gain + reach).drop("units")


def judge(family: pl.DataFrame, by_task: pl.DataFrame, metric: str) -> tuple[str, ...]:
    """A few sentences on `TransferSVM`, or without it on each method, at each label count."""
    rivals = [name for name in family["method"].unique(maintain_order=True) if name != BASELINE]
    sentences = []
    for (labels,), level in family.group_by("labels", maintain_order=True):
        rows = {row["method"]: row for row in level.to_dicts()}
        tasks = by_task.filter(pl.col("labels").eq_missing(labels))
        for name in ["transfer"] if "transfer" in rivals else rivals:
            own = tasks.filter(pl.col("method") == name)
            sentences.append(_on_gain(rows[name], rows[BASELINE], metric) + _on_tasks(own))
        best = max(rows.values(), key=lambda row: row["gain"] or 0)
        if "transfer" in rivals and best["method"] != "transfer" and (best["gain_low"] or 0) > 0:
            sentences[-1] += f" The best mean is that of {best['method']}: {best['mean']:.1%}."
    return (*sentences, *_on_labels_saved(family, metric))


def _with_gain(runs: pl.DataFrame, metric: str) -> pl.DataFrame:
    value = pl.col(metric)
    baseline = value.filter(pl.col("method") == BASELINE).first().over("task", "labels", "repeat")
    return runs.with_columns(gain=METRICS[metric][1] * (value - baseline) + 0.0)


def _means(value: pl.Expr, gain: pl.Expr) -> list[pl.Expr]:
    return [
        value.mean().alias("mean"),
        (value.std() / value.count().sqrt()).alias("se"),
        gain.mean().alias("gain"),
        (gain.std() / gain.count().sqrt()).alias("gain_se"),
    ]


def _reach(standard_errors: pl.Series, counts: pl.Series) -> pl.Series:
    """Half the width of Student's 95% interval."""
    return standard_errors * pl.Series(stats.t.ppf(0.975, counts.to_numpy() - 1.0))


def _on_gain(row: dict[str, Any], baseline: dict[str, Any], metric: str) -> str:
    low, high = row["gain_low"], row["gain_high"]
    if low is None or math.isnan(low):
        finding, interval = "cannot be judged from one draw", ""
    else:
        finding = "helps" if low > 0 else "does harm" if high < 0 else "shows no gain"
        if low <= 0 and row["gain"] >= 0.01:
            finding = "shows no clear gain"
        interval = f" (95% interval {100 * low:+.1f} to {100 * high:+.1f})"
    setting = f"With {row['labels']} labels" if row["labels"] else "Trained on half of each task"
    return (
        f"{setting}, {row['method']} {finding}: {METRICS[metric][0]} {row['mean']:.1%} against "
        f"the plain SVM's {baseline['mean']:.1%}, a gain of {100 * row['gain']:+.1f} points"
        f"{interval}."
    )


def _on_tasks(tasks: pl.DataFrame) -> str:
    if len(tasks) < 2 or tasks["gain_se"].has_nulls():
        return ""
    reach = _reach(tasks["gain_se"], tasks["draws"])
    better = tasks.filter(pl.col("gain") > reach)
    worse = tasks.filter(pl.col("gain") < -reach).sort("gain")
    sentence = f" It is clearly better on {len(better)} of {len(tasks)} tasks and worse on "
    if worse.is_empty():
        return sentence + "none."
    worst = worse.row(0, named=True)
    return sentence + f"{len(worse)}, most on {worst['task']!r} ({100 * worst['gain']:+.1f})."


def _on_labels_saved(family: pl.DataFrame, metric: str) -> list[str]:
    """The most labels at which the plain SVM is still behind transfer with the fewest."""
    transfer = family.filter(pl.col("method") == "transfer").sort("labels").to_dicts()
    if len(transfer) < 2 or not (transfer[0]["gain_low"] or 0) > 0:
        return []
    first = transfer[0]
    behind = family.filter(
        pl.col("method") == BASELINE,
        pl.col("tasks") == first["tasks"],
        pl.col("labels") > first["labels"],
        METRICS[metric][1] * (pl.col("mean") - first["mean"]) <= 0,
    )
    if behind.is_empty():
        return []
    return [
        f"With {first['labels']} labels, transfer does at least as well as the plain SVM with "
        f"{max(behind['labels'])}."
    ]
