"""What a set of sources says about some columns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy import sparse

from kinsvm.common.arrays import Floats, Ints, Matrix, reciprocal, scale_rows, squared, take_columns

if TYPE_CHECKING:
    from kinsvm.transfer.prior import Prior

_DOUBT = 3  # typical features' worth of evidence that a feature is ordinary


@dataclass(frozen=True)
class Usage:
    """Each feature's share of the sources' variance, as one sparse row; and their median."""

    shares: Matrix
    typical: float

    @classmethod
    def pooled(cls, by_source: Matrix, skill: Floats) -> Self:
        pooled = sparse.csr_array(sparse.csr_array(_as_shares(skill)[None]) @ by_source)
        used = pooled.data[pooled.data > 0]
        return cls(pooled, float(np.median(used)) if len(used) else 1.0)


@dataclass(frozen=True)
class Knowledge:
    """Two diagonals over the columns, and the directions, each as long as its source's skill.

    `relevance` is the weight that the sources put on a feature for how much they use it, and 1
    where they do not. The raw weight, as in `moments`, also grows with a word's frequency.
    """

    relevance: Floats
    moments: Floats
    directions: Matrix

    @classmethod
    def of(cls, prior: "Prior", positions: Ints, skill: Floats, usage: Usage) -> Self:
        """About the prior's columns at these positions; −1 is a column that it lacks."""
        shares = _as_shares(skill)
        directions = take_columns(prior.directions, positions)
        doubt = _DOUBT * usage.typical
        used = np.ones(1) @ take_columns(usage.shares, positions)
        return cls(
            relevance=np.sqrt((shares @ squared(directions) + doubt) / (used + doubt)),
            moments=shares @ abs(take_columns(prior.weights, positions)),
            directions=scale_rows(directions, skill),
        )


def _as_shares(skill: Floats) -> Floats:
    return skill * reciprocal(skill.sum())
