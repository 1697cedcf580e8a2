"""How often each feature is selected again when the rows are resampled."""

from typing import Any

import numpy as np
from sklearn.base import clone

from kinsvm.common.arrays import Floats, Ints
from kinsvm.common.parallel import map_threads
from kinsvm.rigorous.selector import RigorousSelector


def selection_frequencies(
    model: RigorousSelector, X: Any, y: Any, groups: Any, n_resamples: int, n_jobs: int | None
) -> Floats:
    """For each of a fitted model's features, the share of bootstrap samples that select it.

    The settings stay as the model tuned them.
    """
    fixed = clone(model).set_params(H=model.H_, gamma=model.gamma_)
    training = fixed._prepare(X, y, None, groups)
    selection, procedures = fixed._plan(training)
    procedure = procedures[0 if model.prior_used_ else -1]
    generator = np.random.default_rng(0)
    draws = [_bootstrap_counts(training.codes, groups, generator) for _ in range(n_resamples)]
    supports = map_threads(
        lambda counts: selection.run([procedure], counts * training.weights)[0][-1].columns,
        draws,
        n_jobs=n_jobs,
        description="Resampling",
    )
    times = np.bincount(np.concatenate(supports), minlength=training.X.shape[1])
    return training.widen(times / n_resamples)


def _bootstrap_counts(codes: Ints, groups: Any, generator: np.random.Generator) -> Ints:
    """How often each row is drawn: whole groups, or else rows, within the class of their first."""
    units = np.arange(len(codes)) if groups is None else np.asarray(groups)
    _, first_rows, unit_of = np.unique(units, return_index=True, return_inverse=True)
    strata = [np.flatnonzero(codes[first_rows] == code) for code in np.unique(codes[first_rows])]
    drawn = np.concatenate([generator.choice(stratum, len(stratum)) for stratum in strata])
    return np.bincount(drawn, minlength=len(first_rows))[unit_of]
