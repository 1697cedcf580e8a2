"""`compare`: check the options, run one job for each target, and gather the record."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import polars as pl

from kinsvm.common.errors import InputError, listing
from kinsvm.common.parallel import map_jobs
from kinsvm.common.task import Task, Tasks, as_tasks
from kinsvm.evaluation.comparison.draws import check_protocol
from kinsvm.evaluation.comparison.experiment import Experiment, Outcome
from kinsvm.evaluation.comparison.methods import choose_methods
from kinsvm.evaluation.comparison.notes import warn_of_overlap, write_notes
from kinsvm.evaluation.comparison.overlap import Separation
from kinsvm.evaluation.comparison.record import Comparison
from kinsvm.evaluation.comparison.summary import METRICS, judge, summarise_family, summarise_tasks
from kinsvm.evaluation.comparison.target import by_scaffold
from kinsvm.evaluation.resemblance import direction_names, weight_correlations
from kinsvm.transfer.prior import Prior


def compare(
    tasks: Tasks,
    *,
    features: Any = None,
    protocol: Literal["few", "split"] = "few",
    labels: int | Sequence[int] | None = None,
    repeats: int | None = None,
    methods: Iterable[Any] | Mapping[str, Any] | None = None,
    metric: Literal["error", "balanced_error", "auc", "average_precision"] = "error",
    targets: Iterable[str] | None = None,
    sources: Tasks | None = None,
    scaffolds: bool = False,
    disjoint: bool = False,
    class_weight: Literal["balanced"] | None = None,
    prevalence: float | None = None,
    max_test_rows: int = 400,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Measure whether transfer helps, with each task in turn as the target.

    A target is wholly absent from its own prior, rehearsal and featuriser. All methods get the
    same features and the same draws. Rows with equal `Task.groups` stay on one side of any split.

    Parameters
    ----------
    tasks : mapping from names to (X, y) pairs or to `Task`s
    features : transformer, optional
        Fitted on each target's sources. What `read` returns brings its own.
    protocol : "few" or "split"
        "few" draws `labels` rows, equally many of each class, and tests on the rest. "split" is
        Rückert & Kloft's: half of the rows train, a quarter choose the settings, a quarter test.
    labels : int or sequence of int, default (20, 100)
        The label counts of "few". A task with too few rows for a count is left out there.
    repeats : int, default 10 for "few" and 250 for "split"
    methods : sequence, or mapping from names to methods
        Any of "transfer", "moment", "moment-printed" (Algorithm 1 with the paper's grid of q),
        "multitask", "pooled", "forest" and "embeddings" (logistic regression on them); any
        scikit-learn classifier; or a function from the target's `Prior` to a classifier. The
        baseline "svm" always runs. By default "moment" and "transfer", "embeddings" if the
        features have them, and for "split" the paper's two methods. "all" is every named one.
    metric : "error", "balanced_error", "auc" or "average_precision"
        For the means and the verdict. Every run records all four.
    targets : sequence of str, optional
        Test only these tasks. The others still serve as sources.
    sources : mapping like `tasks`, optional
        Learn the priors from these instead, always without the one named like the target.
    scaffolds : bool
        Group molecules by their Bemis-Murcko scaffolds.
    disjoint : bool
        Give each row that a target shares with its sources to one side only, half to each. This
        measures the gain on rows that no source has.
    class_weight : "balanced", optional
        For the methods that are given by name.
    prevalence : float, optional
        The share of the second class among the rows that "few" draws for training.
    max_test_rows : int
        The most rows that test one draw of "few".
    random_state : int
    n_jobs : int, optional
        Targets run in parallel on the active joblib backend, with the same results on any.
    """
    features = getattr(tasks, "features", None) if features is None else features
    tasks = as_tasks(tasks)
    drawing = check_protocol(protocol, labels, repeats, max_test_rows, prevalence, random_state)
    if metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}. The metrics are {listing(METRICS)}.")
    chosen = choose_methods(methods, protocol, features)
    sources = tasks if sources is None else as_tasks(sources)
    targeted = _choose_targets(tasks, targets, sources)
    if scaffolds:
        targeted = {name: by_scaffold(name, task) for name, task in targeted.items()}

    separation = Separation.of(targeted, sources, features) if disjoint else None
    experiment = Experiment(sources, features, class_weight, drawing, chosen, separation)
    jobs = experiment.plan(targeted)
    # This names any source that is of no use, once and before the long work.
    overview = Prior.from_tasks(sources, features=features, rehearse=False, n_jobs=n_jobs)
    outcomes = map_jobs(
        experiment.run, jobs, n_jobs=n_jobs, description="Comparing", prefer="processes"
    )
    _repeat_warnings(outcomes)

    runs = pl.DataFrame(
        [run for outcome in outcomes for run in outcome.runs], schema_overrides={"labels": pl.Int64}
    ).sort("labels", maintain_order=True)
    summary, by_task = summarise_family(runs, metric), summarise_tasks(runs, metric)
    overlap = pl.DataFrame([outcome.overlap for outcome in outcomes])
    matches = [how for outcome in outcomes for how in outcome.matches]
    is_grouped = any(task.groups is not None for task in targeted.values())
    return Comparison(
        protocol=protocol,
        metric=metric,
        verdict=(*judge(summary, by_task, metric), *warn_of_overlap(overlap)),
        summary=summary,
        by_task=by_task,
        runs=runs,
        overlap=overlap,
        directions=direction_names(overview),
        correlations=np.abs(weight_correlations(overview)),
        notes=write_notes(drawing, list(chosen), matches, overlap, is_grouped, disjoint),
    )


def _choose_targets(
    tasks: dict[str, Task], targets: Iterable[str] | None, sources: dict[str, Task]
) -> dict[str, Task]:
    if targets is not None:
        wanted = {targets} if isinstance(targets, str) else set(map(str, targets))
        if unknown := sorted(wanted - tasks.keys()):
            raise InputError(
                f"There is no task {listing(unknown)}. The tasks are {listing(tasks)}."
            )
        tasks = {name: task for name, task in tasks.items() if name in wanted}
    if not tasks or any(sources.keys() <= {name} for name in tasks):
        raise InputError(
            "A comparison needs a target and at least one other task as its source. Give one file "
            "for each task, or a table with a task column or with several label columns. One "
            "label column is one task, however many classes it has: there, 'kinsvm fit --prior' "
            "compares the errors with and without the prior."
        )
    return tasks


def _repeat_warnings(outcomes: list[Outcome]) -> None:
    """One warning of each kind, since the same one may come from every draw."""
    by_kind = defaultdict(list)
    for outcome in outcomes:
        for kind, message in outcome.warnings:
            by_kind[kind, re.sub(r"\d[\d.e+-]*", "", message)].append(message)
    for (kind, _), messages in by_kind.items():
        times = f" ({len(messages)} times)" if len(messages) > 1 else ""
        warnings.warn(messages[0] + times, kind, stacklevel=3)
