"""A feature selection, for the terminal and as a page."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from kinsvm.evaluation.selection import ErrorEstimate, FeatureSelection
from kinsvm.report.blocks import Block, Page, Plot, Section, Table, shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS = 30


def selection_blocks(selection: FeatureSelection) -> list[Block]:
    return [
        _headline(selection),
        *_feature_blocks(selection),
        *_verdict(selection.error),
        *_curve_blocks(selection),
    ]


def selection_page(selection: FeatureSelection) -> Page:
    sections = [
        Section("Selected features", _feature_blocks(selection)),
        Section("Error by number of features", _curve_blocks(selection)),
    ]
    summary = [_headline(selection), *_verdict(selection.error)]
    return Page("Feature selection", summary, [each for each in sections if each.blocks])


def _headline(selection: FeatureSelection) -> str:
    settings = selection.settings
    headline = (
        f"Selected {len(selection.features):,} of {selection.n_candidates:,} features from "
        f"{selection.n_rows:,} rows (method {settings['method']}, H = {settings['H']:.3g}, "
        f"gamma = {settings['gamma']:.3g})."
    )
    if settings.get("prior_used") is False:
        return f"{headline} The prior did not help here, and was set aside."
    return headline


def _feature_blocks(selection: FeatureSelection) -> list[Block]:
    if selection.features.is_empty():
        return []
    columns = ["feature", "high value favours", "weight", "chosen again"]
    rows = [
        [name, "" if label is None else str(label), f"{weight:+.3g}", f"{frequency or 0:.0%}"]
        for name, weight, label, frequency in selection.features.iter_rows()
    ]
    if not selection.n_resamples:
        return [Table(columns[:-1], [row[:-1] for row in rows], text_columns=2)]
    explanation = (
        f"'Chosen again' is the share of {selection.n_resamples} resamples of the rows that select "
        "the feature. It is low where others carry the same information, or where luck chose it."
    )
    shown = selection.features.head(_MOST_BARS)
    bars = Plot(
        partial(_draw_frequencies, shown),
        "How often the most influential features are selected again.",
        (8.0, 0.9 + 0.22 * len(shown)),
    )
    blocks: list[Block] = [Table(columns, rows, text_columns=2), explanation]
    if len(selection.runners_up):
        others = (f"{name} {share:.0%}" for name, share in selection.runners_up.iter_rows())
        blocks.append(f"Also often chosen: {', '.join(others)}.")
    return [*blocks, bars]


def _verdict(error: ErrorEstimate | None) -> list[str]:
    if error is None:
        return []
    estimate = (
        f"{error.metric.capitalize()}: {error.value:.1%} (95% interval {error.low:.1%} to "
        f"{error.high:.1%}), by {error.n_folds}-fold cross-validation with tuning and selection "
        "redone in every fold."
    )
    if error.high < error.chance:
        return [estimate, f"That is better than guessing ({error.chance:.1%})."]
    return [
        estimate,
        f"These rows do not show that the model beats guessing ({error.chance:.1%}), so the "
        "features may be noise.",
    ]


def _curve_blocks(selection: FeatureSelection) -> list[Block]:
    if selection.curve is None:
        return []
    rows = [
        [f"{size:,}", f"{100 * error:.1f}", f"{100 * low:.1f} to {100 * high:.1f}"]
        for size, error, low, high in selection.curve.iter_rows()
    ]
    chance = None if selection.error is None else selection.error.chance
    return [
        Plot(
            partial(_draw_curve, selection.curve, chance),
            "Cross-validated error with its 95% interval.",
        ),
        Table(["features", "error %", "95% interval"], rows, text_columns=0),
        "The least of these errors is partly luck: do not quote it for the count that it picks.",
    ]


def _draw_frequencies(features: pl.DataFrame, figure: "Figure") -> None:
    axes = figure.subplots()
    places = range(len(features))
    axes.barh(places, 100 * features["frequency"])
    axes.set_yticks(places, [shorten(name) for name in features["feature"]])
    axes.set(xlim=(0, 100), ylim=(len(features) - 0.4, -0.6), xlabel="chosen again, %")
    axes.grid(axis="y", visible=False)


def _draw_curve(curve: pl.DataFrame, chance: float | None, figure: "Figure") -> None:
    axes, sizes = figure.subplots(), curve["n_features"].to_list()
    axes.fill_between(sizes, 100 * curve["low"], 100 * curve["high"], alpha=0.15, linewidth=0)
    axes.plot(sizes, 100 * curve["error"], marker="o", label="selected features")
    if chance is not None:
        axes.axhline(100 * chance, color="grey", linestyle="--", label="guessing")
        axes.legend()
    axes.set(xscale="log", xlabel="features", ylabel="error, %", ylim=(0, None))
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
