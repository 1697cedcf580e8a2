"""An explanation of a model or of a prior, for the terminal and as a page with plots."""

from functools import partial
from itertools import zip_longest
from typing import Any

import polars as pl

from kinsvm.common.errors import MissingExtraError
from kinsvm.evaluation.explanation.model import ModelExplanation
from kinsvm.evaluation.explanation.prior import PriorExplanation
from kinsvm.report.blocks import Block, Gallery, Page, Plot, Section, Table
from kinsvm.report.substructures import KEY, draw_substructure

_SOURCES_LISTED = 20


def explanation_blocks(explanation: ModelExplanation | PriorExplanation) -> list[Block]:
    if isinstance(explanation, PriorExplanation):
        tables = [
            *_task_table(explanation),
            *_relevance_table(explanation),
            *_rehearsal_table(explanation),
        ]
        return [*_on_prior(explanation), *tables]
    return [*_on_model(explanation), *_class_tables(explanation), *_source_table(explanation)]


def model_page(explanation: ModelExplanation) -> Page:
    by_class = [
        Section(f"Features that speak for {label}", _feature_figures(features, "weight"))
        for (label,), features in explanation.features.group_by("class", maintain_order=True)
    ]
    sources = Section("Sources", [*_source_plot(explanation), *_source_table(explanation)])
    return Page("What drives this model", _on_model(explanation), [*by_class, sources])


def prior_page(explanation: PriorExplanation) -> Page:
    from kinsvm.report.charts import heat_map, learning_curves

    likeness = heat_map(explanation.directions, explanation.correlations)
    curves = explanation.rehearsal.rename({"svm_error": "svm", "error": "transfer"}).unpivot(
        ["svm", "transfer"], index="labels", variable_name="method", value_name="mean"
    )
    draw = partial(learning_curves, curves.with_columns(se=0.0), "balanced error %")
    rehearsal: list[Block] = [Plot(draw, "The error that rehearsal expects on a new task.")]
    return Page(
        "What this prior has learned",
        _on_prior(explanation),
        [
            Section(
                "Expected gain", rehearsal + _rehearsal_table(explanation) if len(curves) else []
            ),
            Section(
                "Tasks", _task_table(explanation) + [likeness] * (len(explanation.directions) > 1)
            ),
            Section("Most relevant features", _feature_figures(explanation.features, "relevance")),
        ],
    )


def _on_model(explanation: ModelExplanation) -> list[str]:
    settings = "".join(f", {name} = {value:.3g}" for name, value in explanation.settings.items())
    sentences = [
        f"{explanation.estimator} with {len(explanation.classes)} classes and "
        f"{explanation.n_features:,} features{settings}."
    ]
    if explanation.n_embedded:
        sentences.append(
            f"{explanation.n_embedded} of them are a sentence embedding, and are not listed."
        )
    if (share := explanation.prior_share) is not None:
        sentences.append(
            f"By their squared size, {share:.0%} of its weights come from the prior's sources, and "
            f"{1 - share:.0%} from the features of its own labelled rows."
        )
    elif "q" in explanation.settings:
        sentences.append(
            "The prior only says which features matter. Every weight's sign comes from the labels."
            if explanation.settings["q"]
            else "Tuning chose q = 0, so the prior plays no part."
        )
    return sentences


def _on_prior(explanation: PriorExplanation) -> list[str]:
    n_tasks = explanation.tasks["task"].n_unique()
    tasks = "one task" if n_tasks == 1 else f"{n_tasks} tasks"
    opening = f"A prior from {tasks}, over {explanation.n_features:,} features."
    if explanation.rehearsal.is_empty():
        why = "Rehearsal needs several tasks" if n_tasks == 1 else "It has not been rehearsed"
        return [opening, f"{why}, so it cannot forecast a gain. 'kinsvm fit' measures one."]
    gains = ", ".join(
        f"{100 * gain:+.1f} points with {labels} labels"
        for labels, gain in explanation.rehearsal.select("labels", "gain").rows()
    )
    return [opening, f"On a new task like these, rehearsal expects a gain of {gains}."]


def _class_tables(explanation: ModelExplanation) -> list[Block]:
    """Three classes side by side, at most."""
    cells = {
        str(label): [
            f"{name}  {weight:.3g}"
            for name, weight in zip(_full_names(own), own["weight"], strict=True)
        ]
        for (label,), own in explanation.features.group_by("class", maintain_order=True)
    }
    labels, tables = list(cells), list[Block]()
    for start in range(0, len(labels), 3):
        shown = labels[start : start + 3]
        rows = list(zip_longest(*(cells[label] for label in shown), fillvalue=""))
        caption = "" if start else "The features that speak most for each class, and their weights."
        tables.append(Table(shown, rows, caption, text_columns=0))
    return tables


def _feature_figures(features: pl.DataFrame, value: str) -> list[Block]:
    from kinsvm.report.charts import bars

    if features.is_empty():
        return []
    draw = partial(bars, _full_names(features), features[value].to_numpy(), value)
    plot = Plot(draw, f"The features of greatest {value}.", _size_for(len(features)))
    drawable = features.filter(kind="substructure").select("feature", value).rows()
    try:
        pictures = [
            (draw_substructure(name), f"{name} ({number:.3g})") for name, number in drawable
        ]
    except MissingExtraError as error:
        return [plot, str(error)]
    if len(pictures) == len(features):
        return [Gallery(pictures, f"Each substructure, with its {value} in brackets. {KEY}")]
    return [plot, Gallery(pictures, KEY)] if pictures else [plot]


def _source_table(explanation: ModelExplanation) -> list[Block]:
    rows = [
        [
            row["source"],
            row["source_class"],
            row["class"],
            f"{row['coefficient']:+.3g}",
            f"{row['share']:.1%}",
        ]
        for row in explanation.sources.head(_SOURCES_LISTED).to_dicts()
    ]
    caption = "The main sources. A positive coefficient means that the two classes go together."
    columns = ["source", "its class", "class here", "coefficient", "share"]
    return [Table(columns, rows, caption, text_columns=3)] if rows else []


def _source_plot(explanation: ModelExplanation) -> list[Block]:
    from kinsvm.report.charts import bars

    sources = explanation.sources.head(_SOURCES_LISTED)
    if sources.is_empty() or len(explanation.classes) > 2:
        return []
    names = [
        f"{source}: {label}" for source, label in sources.select("source", "source_class").rows()
    ]
    signed = (100 * sources["share"] * sources["coefficient"].sign()).to_numpy()
    against, towards = explanation.classes
    caption = (
        f"A source's class goes with {towards} if its bar is blue, and with {against} if orange."
    )
    return [
        Plot(
            partial(bars, names, signed, "share of the sources' part, %"),
            caption,
            _size_for(len(names)),
        )
    ]


def _task_table(explanation: PriorExplanation) -> list[Block]:
    def cell(value: Any, form: str) -> str:
        return "" if value is None else format(value, form)

    rows = [
        [
            row["task"],
            row["class"],
            row["closest"] or "",
            cell(row["correlation"], ".2f"),
            cell(row["skill"], ".2f"),
        ]
        for row in explanation.tasks.to_dicts()
    ]
    columns = ["task", "class", "most like", "correlation", "skill"]
    caption = "Skill, from 0 to 1, is how well a task predicts its own labels."
    if not any(row[2] for row in rows):  # a lone task is like no other
        columns, *rows = ([*row[:2], row[-1]] for row in (columns, *rows))
    return [Table(columns, rows, caption, len(columns) // 2 + 1)] if rows else []


def _relevance_table(explanation: PriorExplanation) -> list[Block]:
    features = explanation.features
    rows = [
        [name, f"{value:.3g}"]
        for name, value in zip(_full_names(features), features["relevance"], strict=True)
    ]
    caption = "The most relevant features, by their mean absolute weight in the tasks."
    return [Table(["feature", "relevance"], rows, caption)] if rows else []


def _rehearsal_table(explanation: PriorExplanation) -> list[Block]:
    rows = [
        [str(labels), f"{100 * svm:.1f}", f"{100 * error:.1f}", f"{100 * gain:+.1f}"]
        for labels, svm, error, gain in explanation.rehearsal.select(
            "labels", "svm_error", "error", "gain"
        ).rows()
    ]
    caption = (
        "Balanced error % in rehearsal, where each task played the new one. These draws also chose "
        "the setting, so the gain is optimistic; 'kinsvm compare' measures it."
    )
    return [Table(["labels", "svm", "transfer", "gain"], rows, caption, 0)] if rows else []


def _full_names(features: pl.DataFrame) -> list[str]:
    """As `TableFeatures` names them."""
    return [
        name
        if column is None or kind == "number"
        else column + ("=" if kind == "category" else ":") + name
        for name, kind, column in features.select("feature", "kind", "column").rows()
    ]


def _size_for(n_bars: int) -> tuple[float, float]:
    return 8.0, min(0.7 + 0.22 * n_bars, 200)
