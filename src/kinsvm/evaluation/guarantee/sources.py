"""What a prior fixes before any of the target's rows is seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kinsvm.common.arrays import Floats, Ints, Matrix, scale_columns, to_dense


@dataclass(frozen=True)
class Directions:
    """Linear classifiers: `weights` of shape (n_directions, width), and their intercepts."""

    weights: Matrix
    intercepts: Floats

    def __len__(self) -> int:
        return len(self.intercepts)

    def project(self, X: Matrix) -> Floats:
        return to_dense(X @ self.weights.T)

    def first(self, k: int) -> "Directions":
        return Directions(self.weights[:k], self.intercepts[:k])


@dataclass(frozen=True)
class Sources:
    """A prior on the sample's columns. `positions` holds the prior's column for each, or −1."""

    prior: Any
    positions: Ints

    def moments(self, q: float) -> Floats:
        return self.prior.moments(q)[self.positions] * (self.positions >= 0)

    def each(self) -> Directions:
        weights = self.prior.directions[:, np.maximum(self.positions, 0)]
        return Directions(scale_columns(weights, 1.0 * (self.positions >= 0)), self.prior._offsets)

    def principal(self, most: int) -> Directions:
        """Orthogonal directions, the most shared first, whatever the sign of each source."""
        each, skill = self.each(), self.prior.skill
        overlaps = each.project(each.weights) * np.outer(skill, skill)
        mixes = np.linalg.eigh(overlaps).eigenvectors.T[::-1][:most] * skill
        return Directions(mixes @ each.weights, mixes @ each.intercepts)
