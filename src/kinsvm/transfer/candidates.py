"""The regularisers that `TransferSVM` averages over."""

from dataclasses import dataclass

import numpy as np

from kinsvm.common.arrays import Bools, Floats
from kinsvm.transfer.terms import TERMS

_DIRECTION_SHARES = (0, 0.003, 0.01, 0.03, 0.1, 0.3)
_EMBEDDING_SHARES = (0.25, 0.5, 0.85)


@dataclass(frozen=True)
class Candidates:
    """Every mix with every C. A mix maps names in `TERMS` to their shares of Σ.

    A prior keeps the candidates that it rehearsed, so the defaults can change under old priors.
    """

    mixes: list[dict[str, float]]
    Cs: Floats

    @property
    def shares(self) -> Floats:
        """The mixes as an array of shape (mixes, terms)."""
        return np.array([[mix.get(term, 0.0) for term in TERMS] for mix in self.mixes])

    @property
    def use_embeddings(self) -> bool:
        return any("embedding" in mix for mix in self.mixes)

    @property
    def plain(self) -> Bools:
        """Which mixes take nothing from the sources."""
        return np.array([set(mix) <= {"identity", "embedding"} for mix in self.mixes])


def default_candidates(*, embeddings: bool = False) -> Candidates:
    bases = [{"identity": 1.0}, {"relevance": 1.0}]
    if embeddings:
        bases += [{"identity": 1 - share, "embedding": share} for share in _EMBEDDING_SHARES]
    mixes = [_with_directions(base, share) for base in bases for share in _DIRECTION_SHARES]
    mixes += [_with_directions({"moments": 1.0}, share) for share in (0, 0.1)]
    return Candidates(mixes, np.array([0.1, 0.3, 1, 10]))


def _with_directions(base: dict[str, float], share: float) -> dict[str, float]:
    rest = {term: (1 - share) * part for term, part in base.items()}
    return rest | {"directions": share} if share else rest
