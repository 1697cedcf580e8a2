"""The drawings of the comparison and explanation pages."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kinsvm.common.arrays import Floats
from kinsvm.report.blocks import Plot, shorten
from kinsvm.report.plots import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

_LOOKS = {
    "svm": (GREY, "o"),
    "transfer": (BLUE, "D"),
    "moment": (ORANGE, "s"),
    "moment-printed": (RED, "v"),
    "multitask": (GREEN, "^"),
    "pooled": (PURPLE, "P"),
    "forest": (SKY, "X"),
}
_OTHER_LOOKS = [("#111827", "*"), ("#92400e", "p"), ("#6d28d9", "<"), ("#4d7c0f", ">")]
_MOST_NAMED = 60


def learning_curves(table: pl.DataFrame, axis_name: str, figure: Figure) -> None:
    """`mean` ± `se` against `labels`, one line for each `method`."""
    axes = figure.subplots()
    lines: dict[str, Any] = {
        method: axes.errorbar(rows["labels"], *_percent(rows), capsize=2, linewidth=1.4, **look)
        for method, rows, look in _by_method(table)
    }
    counts = table["labels"].unique().sort()
    axes.set(xscale="log", xlabel="labels", ylabel=axis_name)
    axes.set_xticks(counts, counts.cast(pl.String))
    axes.minorticks_off()
    figure.legend(lines.values(), map(shorten, lines), loc="outside right upper")


def dots_by_task(table: pl.DataFrame, axis_name: str, figure: Figure) -> None:
    """`mean` ± `se` in one band for each `task`, one dot for each `method`."""
    axes = figure.subplots()
    tasks = table["task"].unique(maintain_order=True).to_list()
    methods = _by_method(table)
    dots: dict[str, Any] = {}
    for number, (method, rows, look) in enumerate(methods):
        shift = 0.7 * ((number + 0.5) / len(methods) - 0.5)
        heights = [tasks.index(task) + shift for task in rows["task"]]
        mean, se = _percent(rows)
        dots[method] = axes.errorbar(mean, heights, xerr=se, linestyle="", linewidth=1, **look)
    for band in range(0, len(tasks), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="#f3f4f6", linewidth=0, zorder=0)
    _name_rows(axes, tasks, 46)
    axes.set_xlabel(axis_name)
    figure.legend(
        dots.values(), map(shorten, dots), loc="outside upper right", ncols=min(len(dots), 6)
    )


def bars(names: Sequence[str], values: Floats, axis_name: str, figure: Figure) -> None:
    """One bar for each name, blue to the right and orange to the left."""
    axes = figure.subplots()
    axes.barh(range(len(names)), values, height=0.7, color=np.where(values < 0, ORANGE, BLUE))
    axes.axvline(0, color=GREY, linewidth=0.8)
    _name_rows(axes, names, 46)
    axes.set_xlabel(axis_name)


def heat_map(names: Sequence[str], correlations: Floats) -> Plot:
    return Plot(
        partial(_draw_heat_map, names, correlations),
        "Absolute correlations between the tasks' weight vectors. Transfer is likeliest to help a "
        "task that has a dark cell in its row.",
        (8.0, min(2.2 + 0.27 * len(names), 7.0)),
    )


def _draw_heat_map(names: Sequence[str], correlations: Floats, figure: Figure) -> None:
    axes = figure.subplots()
    values = np.ma.masked_where(np.eye(len(names), dtype=bool), np.abs(correlations))
    top = max(float(values.max()), 0.2)
    image = axes.imshow(values, cmap="Blues", vmin=0, vmax=top, aspect="auto", interpolation="none")
    figure.colorbar(image, fraction=0.04)
    axes.grid(False)
    if len(names) > _MOST_NAMED:
        axes.set(xlabel="tasks, in the order of their names")
        return
    size = 9 if len(names) <= 20 else 6.5
    numbers = [str(number + 1) for number in range(len(names))]
    axes.set_xticks(range(len(names)), numbers, fontsize=size)
    named = [f"{shorten(name, 46)}  {number}" for name, number in zip(names, numbers, strict=True)]
    axes.set_yticks(range(len(names)), named, fontsize=size)
    if len(names) <= 16:
        for (row, column), value in np.ma.ndenumerate(values):
            colour = "white" if value > 0.6 * top else "#1f2937"
            text = f"{value:.2f}".removeprefix("0")
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=7.5)


def _by_method(table: pl.DataFrame) -> list[tuple[str, pl.DataFrame, dict[str, Any]]]:
    others, methods = cycle(_OTHER_LOOKS), []
    for (method,), rows in table.group_by("method", maintain_order=True):
        colour, marker = _LOOKS.get(str(method)) or next(others)
        methods.append((str(method), rows, {"color": colour, "marker": marker, "markersize": 4}))
    return methods


def _percent(rows: pl.DataFrame) -> tuple[Floats, Floats]:
    return 100 * rows["mean"].to_numpy(), 100 * rows["se"].fill_null(0).to_numpy()


def _name_rows(axes: Axes, names: Sequence[str], limit: int) -> None:
    axes.set_yticks(range(len(names)), [shorten(name, limit) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
