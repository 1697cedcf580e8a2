"""Fitting all the sources, and judging their skill together."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from kinsvm.common.arrays import (
    Bools,
    Floats,
    Ints,
    Matrix,
    row_norms,
    stack_rows,
)
from kinsvm.common.errors import listing, warn
from kinsvm.common.parallel import map_jobs
from kinsvm.solvers.solution import Settings
from kinsvm.transfer.skill import skills
from kinsvm.transfer.source_models import fit_source
from kinsvm.transfer.sources import Source

_SETTINGS = Settings(tol=1e-3)


def learn(sources: list[Source], n_jobs: int | None) -> tuple[dict[str, Any], Matrix]:
    """The fields of a prior that have a row for each direction, and those rows' usage."""
    fit = partial(fit_source, settings=_SETTINGS)
    matrices = [replace(source, embedding=None) for source in sources]
    models = map_jobs(fit, matrices, n_jobs=n_jobs, description="Fitting the sources")
    owners = np.repeat(np.arange(len(sources)), [len(model.tests) for model in models])
    labels = [pair for source in sources for pair in _label_pairs(source.labels)]
    weights = stack_rows([model.weights for model in models])
    skill = skills([test for model in models for test in model.tests])

    worst = max(range(len(models)), key=lambda index: models[index].convergence.gap)
    models[worst].convergence.warn_if_unfinished(_SETTINGS, f"Source {sources[worst].name!r}")
    kept = np.flatnonzero(row_norms(weights))
    _warn_of(sources, ~np.isin(np.arange(len(sources)), owners[kept]), skill, owners)
    fields = {
        "names": tuple(sources[owner].name for owner in owners[kept]),
        "labels": tuple(labels[row] for row in kept),
        "weights": weights[kept],
        "directions": stack_rows([model.directions for model in models])[kept],
        "skill": skill[kept],
        "_offsets": np.concatenate([model.offsets for model in models])[kept],
    }
    return fields, stack_rows([model.usage for model in models])[owners[kept]]


def _label_pairs(labels: list[Any]) -> list[tuple[Any, Any]]:
    return [(labels[0], labels[1])] if len(labels) == 2 else [(None, label) for label in labels]


def _warn_of(sources: list[Source], empty: Bools, skill: Floats, owners: Ints) -> None:
    names = np.array([source.name for source in sources], dtype=object)
    if empty.any():
        warn(
            "No feature tells the classes of these sources apart, and they are left out: "
            f"{listing(names[empty], 20)}."
        )
    unskilled = ~empty & (np.bincount(owners, skill) == 0)
    if unskilled.any():
        warn(
            "These sources show no skill at their own labels in cross-validation, and get no "
            f"weight (except in MomentSVM, or --method moment): {listing(names[unskilled], 20)}."
        )
