"""What `kinsvm fit` says about the model that it has trained."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from kinsvm.common.errors import listing
from kinsvm.common.files import PathLike
from kinsvm.common.task import Task
from kinsvm.evaluation.explanation.model import source_contributions
from kinsvm.evaluation.outer import Assessment, Estimate
from kinsvm.report.blocks import Block, Table

_SOURCES_NAMED = 4
_CLASSES_NAMED = 12


@dataclass(frozen=True)
class FitSummary:
    """`sources` gives each source's share of what the prior supplied, the largest first."""

    method: str
    model: str
    rows: dict[Any, int]
    columns: list[str]
    n_features: int
    settings: dict[str, float]
    sources: dict[str, float]
    assessment: Assessment | None


def summarise_fit(
    method: str, model: Any, task: Task, assessment: Assessment | None, path: PathLike
) -> FitSummary:
    classes, counts = np.unique(task.y, return_counts=True)
    return FitSummary(
        method=method,
        model=str(path),
        rows=dict(zip(classes.tolist(), counts.tolist(), strict=True)),
        columns=list(getattr(task.X, "columns", ())),
        n_features=model.coef_.shape[1],
        settings=getattr(model, "best_params_", {}),
        sources=_shares_by_source(model),
        assessment=assessment,
    )


def _shares_by_source(model: Any) -> dict[str, float]:
    """In a prior of one task with many classes, the classes are the sources."""
    sources = source_contributions(model)
    by_class = sources["source"].n_unique() == 1 < sources["source_class"].n_unique()
    shares = sources.group_by("source_class" if by_class else "source", maintain_order=True).agg(
        pl.col("share").sum()
    )
    return dict(shares.sort("share", descending=True, maintain_order=True).rows())


def fit_blocks(summary: FitSummary) -> list[Block]:
    counts = [f"{count:,} of {str(label)!r}" for label, count in summary.rows.items()]
    if len(counts) > _CLASSES_NAMED:
        counts[_CLASSES_NAMED:] = [f"{len(counts) - _CLASSES_NAMED} more classes"]
    settings = "".join(f", {name} = {value:.3g}" for name, value in summary.settings.items())
    blocks: list[Block] = [
        f"Saved {summary.model}: {summary.method}{settings}, {summary.n_features:,} features.",
        f"Rows: {', '.join(counts)}.",
    ]
    if len(summary.columns) > 1:
        blocks.append(f"Columns: {listing(summary.columns, limit=6)}.")
    if summary.sources:
        leading = list(summary.sources.items())[:_SOURCES_NAMED]
        named = ", ".join(f"{name} {share:.0%}" for name, share in leading)
        blocks.append(f"Sources that mattered most: {named}.")
    if summary.assessment is not None:
        blocks += [_error_table(summary.assessment), summary.assessment.verdict]
    return blocks


def _error_table(assessment: Assessment) -> Table:
    rows = [_row("this model", assessment.error)]
    if assessment.plain_error is not None and assessment.gain is not None:
        rows = [
            _row("with the prior", assessment.error),
            _row("without it", assessment.plain_error),
            _row("gain", assessment.gain, sign="+"),
        ]
    heading = f"{assessment.n_folds}-fold cross-validation"
    return Table([heading, f"{assessment.metric} %", "95% interval"], rows)


def _row(name: str, estimate: Estimate, sign: str = "") -> list[str]:
    value, low, high = (
        f"{100 * x:{sign}.1f}" for x in (estimate.value, estimate.low, estimate.high)
    )
    return [name, value, f"{low} to {high}"]
