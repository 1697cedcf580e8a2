"""Choosing the sources that play the target in a rehearsal, and hiding each from its own prior."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kinsvm.common.arrays import Floats, Ints, Matrix, drop_empty_columns
from kinsvm.common.parallel import map_jobs
from kinsvm.common.progress import track
from kinsvm.linear.folds import stratified_sample
from kinsvm.transfer.candidates import Candidates, default_candidates
from kinsvm.transfer.knowledge import Knowledge, Usage
from kinsvm.transfer.rehearsal import LABEL_COUNTS, Rehearsal, can_play, play
from kinsvm.transfer.sources import Source
from kinsvm.transfer.terms import Terms

if TYPE_CHECKING:
    from kinsvm.transfer.prior import Prior

MOST_ACTORS = 24
MOST_ROWS = 256


@dataclass(frozen=True)
class _Actor:
    """A sample of one source's rows, and the skill of all directions, with its own set to 0."""

    X: Matrix
    y: Floats
    skill: Floats
    seed: int


def rehearse(
    prior: "Prior", sources: list[Source], usage: Matrix, embedded: Ints, n_jobs: int | None
) -> Rehearsal | None:
    """None if no source with skill has enough rows and another such source to learn from."""
    actors = _cast(prior, {source.name: source for source in sources})
    if not actors:
        return None
    candidates = default_candidates(embeddings=len(embedded) > 0)
    job = partial(_perform, prior=prior, usage=usage, embedded=embedded, candidates=candidates)
    errors = map_jobs(job, actors, n_jobs=n_jobs, description="Rehearsing")
    return Rehearsal(candidates, np.array(LABEL_COUNTS, dtype=float), np.array(errors))


def _cast(prior: "Prior", sources: dict[str, Source]) -> list[_Actor]:
    names, rng = np.array(prior.names), np.random.default_rng(0)
    actors: list[_Actor] = []
    for row in track(rng.permutation(np.flatnonzero(prior.skill)), "Sampling the sources"):
        source = sources[prior.names[row]]
        y = np.where(source.codes == source.labels.index(prior.labels[row][1]), 1.0, -1.0)
        others = prior.skill * (names != source.name)
        if others.any() and can_play(y) and len(actors) < MOST_ACTORS:
            rows = stratified_sample((y > 0).astype(int), MOST_ROWS, rng)
            actors.append(_Actor(source.complete_rows(rows), y[rows], others, seed=len(actors)))
    return actors


def _perform(
    actor: _Actor, prior: "Prior", usage: Matrix, embedded: Ints, candidates: Candidates
) -> Floats:
    X, columns = drop_empty_columns(actor.X)
    knowledge = Knowledge.of(prior, columns, actor.skill, Usage.pooled(usage, actor.skill))
    terms = Terms(X, np.ones(len(actor.y)), knowledge, np.isin(columns, embedded))
    return play(terms, actor.y, candidates, np.random.default_rng(actor.seed))
