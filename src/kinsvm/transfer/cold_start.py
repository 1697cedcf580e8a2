"""A model for a task that has no labels yet: the mean of the sources', if their labels agree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kinsvm.common.arrays import Floats, reciprocal
from kinsvm.common.errors import InputError, listing
from kinsvm.linear.calibration import fit_temperature
from kinsvm.linear.folds import stratified_sample
from kinsvm.linear.training import predicted_codes
from kinsvm.transfer.casting import MOST_ACTORS, MOST_ROWS
from kinsvm.transfer.sources import Source
from kinsvm.transfer.transfer_svm import TransferSVM

if TYPE_CHECKING:
    from kinsvm.transfer.prior import Prior


@dataclass(frozen=True)
class ColdStart:
    """How the mean of the other sources did on each source: balanced error, and temperature."""

    error: float
    temperature: float


def rehearse_cold_start(prior: "Prior", sources: list[Source]) -> ColdStart | None:
    try:
        classes, votes = _votes(prior)
    except InputError:
        return None
    names, rng = np.array(prior.names), np.random.default_rng(0)
    skilled = _skilled_tasks(prior)
    actors = [source for source in sources if source.name in skilled]
    if len(actors) < 2:
        return None
    scores, codes, weights = [], [], []
    for index in rng.permutation(len(actors))[:MOST_ACTORS]:
        source = actors[index]
        rows = stratified_sample(source.codes, 4 * MOST_ROWS, rng)
        mean = _normalised(votes * (names != source.name))
        scores.append((source.X[rows] @ (mean @ prior.directions).T + mean @ prior._offsets).T)
        codes.append(
            np.array([classes.index(label) for label in source.labels])[source.codes[rows]]
        )
        weights.append(len(rows) / len(classes) / np.bincount(codes[-1])[codes[-1]])
    pooled = np.hstack(scores), np.hstack(codes), np.hstack(weights)
    errors = [
        np.average(predicted_codes(s) != c, weights=w)
        for s, c, w in zip(scores, codes, weights, strict=True)
    ]
    return ColdStart(float(np.mean(errors)), fit_temperature(*pooled))


def mean_model(prior: "Prior") -> TransferSVM:
    classes, votes = _votes(prior)
    model = TransferSVM(prior)
    rehearsed, mean = prior._cold_start, _normalised(votes)
    temperature = rehearsed.temperature if rehearsed else np.linalg.norm(mean @ prior.directions)
    model.source_coef_ = mean * reciprocal(np.array(temperature))  # so that scores are log-odds
    model.source_shares_ = np.abs(mean).mean(axis=0)
    model.coef_ = model.source_coef_ @ prior.directions
    model.intercept_ = model.source_coef_ @ prior._offsets
    model.classes_ = np.array(classes)
    model.class_shares_ = np.full(len(classes), 1 / len(classes))
    model.features_ = prior.features
    model.fingerprints_ = np.empty(0, dtype=np.uint64)
    model.dual_gap_, model.n_iter_ = 0.0, 0
    model.expected_error_ = rehearsed.error if rehearsed else None
    model.temperature_ = 1.0
    if prior.features is None:
        model.n_features_in_ = prior.n_features
        if prior.feature_names is not None:
            model.feature_names_in_ = prior.feature_names
    return model


def _votes(prior: "Prior") -> tuple[list[Any], Floats]:
    """The shared classes, and each direction's signed say in each score: (k, directions)."""
    labels: dict[str, set[Any]] = {}
    skilled = _skilled_tasks(prior)
    for name, pair in zip(prior.names, prior.labels, strict=True):
        if name in skilled:
            labels.setdefault(name, set()).update(set(pair) - {None})
    if not labels or not all(labels.values()):
        raise InputError("The prior has no source with skill and labels: label a few rows and fit.")
    (first, shared), *others = labels.items()
    for name, own in others:
        if own != shared:
            raise InputError(
                f"A prior alone can predict only if its sources have the same labels, but "
                f"{first!r} has {listing(sorted(shared))} and {name!r} has "
                f"{listing(sorted(own))}. Label a few rows and fit."
            )
    classes = sorted(shared)
    positives = np.array([[pair[1] == label for pair in prior.labels] for label in classes])
    return classes, prior.skill * (
        np.diff(1.0 * positives, axis=0) if len(classes) == 2 else positives
    )


def _skilled_tasks(prior: "Prior") -> set[str]:
    return {name for name, skill in zip(prior.names, prior.skill, strict=True) if skill}


def _normalised(votes: Floats) -> Floats:
    return votes * reciprocal(np.abs(votes).sum(axis=1))[:, None]
