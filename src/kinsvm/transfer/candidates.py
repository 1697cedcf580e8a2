"""The regularisers that `TransferSVM` averages over."""

from dataclasses import dataclass

import numpy as np

from kinsvm.common.arrays import Bools, Floats
from kinsvm.transfer.terms import TERMS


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
    def plain(self) -> Bools:
        """Which mixes take nothing from the sources."""
        return np.array([set(mix) == {"identity"} for mix in self.mixes])


def default_candidates() -> Candidates:
    mixes = [
        {base: 1 - share, "directions": share} if share else {base: 1.0}
        for base in ("identity", "relevance")
        for share in (0, 0.003, 0.01, 0.03, 0.1, 0.3)
    ]
    mixes += [{"moments": 1.0}, {"moments": 0.9, "directions": 0.1}]
    return Candidates(mixes, np.array([0.01, 0.1, 0.3, 1, 10]))
