"""The work on one target, as a job that any process or machine can run."""

import warnings
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from kinsvm.common.errors import InputError, InputWarning, listing, warn
from kinsvm.common.rows import count_rows
from kinsvm.common.task import Task
from kinsvm.evaluation.comparison.draws import Draw, Protocol
from kinsvm.evaluation.comparison.methods import JOINT, WITHOUT_REHEARSAL, Method
from kinsvm.evaluation.comparison.overlap import Separation
from kinsvm.evaluation.comparison.target import Target
from kinsvm.evaluation.metrics import measure
from kinsvm.linear.validation import as_input_error, check_labels
from kinsvm.transfer.multitask import match_labels


@dataclass(frozen=True)
class Job:
    name: str
    task: Task
    draws: dict[int | None, list[Draw]]


@dataclass(frozen=True)
class Outcome:
    """`matches` says how each source's labels were matched, if any method needed that."""

    runs: list[dict[str, Any]]
    overlap: dict[str, Any]
    matches: list[str]
    warnings: list[tuple[type[Warning], str]]


@dataclass(frozen=True)
class Experiment:
    sources: dict[str, Task]
    features: Any
    class_weight: Any
    protocol: Protocol
    methods: dict[str, Method]
    separation: Separation | None

    def plan(self, targets: dict[str, Task]) -> list[Job]:
        """Draw every split beforehand, so that a fault shows before the long work."""
        if self.separation:
            targets = {name: self.separation.target(name, task) for name, task in targets.items()}
        jobs = [Job(name, task, self._draws(name, task)) for name, task in targets.items()]
        for labels in self.protocol.labels:
            too_small = [job.name for job in jobs if not job.draws[labels]]
            purpose = "to split in three" if labels is None else f"for {labels} labels and a test"
            problem = f"Some class has too few rows or groups {purpose} in {listing(too_small)}"
            if not any(any(job.draws.values()) for job in jobs):
                raise InputError(f"{problem}." + (" Ask for fewer labels." if labels else ""))
            if too_small:
                warn(f"{problem}: left out as a target there.")
        return [job for job in jobs if any(job.draws.values())]

    def run(self, job: Job) -> Outcome:
        others = {name: task for name, task in self.sources.items() if name != job.name}
        if self.separation:
            others = self.separation.sources(job.name, others)
        rehearse = not self.methods.keys() <= WITHOUT_REHEARSAL
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            warnings.simplefilter("ignore", InputWarning)  # the caller has warned of the data
            target = Target.prepare(job.task, others, self.features, self.class_weight, rehearse)
            runs = [
                {"labels": labels, "task": job.name, "repeat": repeat, "method": name}
                | _run_method(method, target, draw)
                for labels, draws in job.draws.items()
                for repeat, draw in enumerate(draws)
                for name, method in self.methods.items()
            ]
        matches = (
            match_labels(target.sources, target.classes) if JOINT & self.methods.keys() else {}
        )
        overlap = {"task": job.name, "rows": len(target.codes), "in_sources": target.n_in_sources}
        return Outcome(
            runs, overlap, list(matches.values()), [(w.category, str(w.message)) for w in caught]
        )

    def _draws(self, name: str, task: Task) -> dict[int | None, list[Draw]]:
        with as_input_error(f"Task {name!r}: "):
            classes, codes = check_labels(task.y, count_rows(task.X))
            groups = np.arange(len(codes))
            if task.groups is not None:
                groups = np.unique(np.asarray(task.groups).astype(str), return_inverse=True)[1]
            if groups.shape != codes.shape:
                raise InputError(f"there are {len(groups)} groups for {len(codes)} rows.")
            return {
                labels: self.protocol.draws(name, labels, codes, groups) if len(classes) > 1 else []
                for labels in self.protocol.labels
            }


def _run_method(method: Method, target: Target, draw: Draw) -> dict[str, float]:
    metrics = measure(target.codes[draw.test], method(target, draw))
    return {"train_rows": len(draw.train), "test_rows": len(draw.test), **asdict(metrics)}
