"""What a prior says about which features are worth selecting."""

import numpy as np

from kinsvm.common.arrays import Floats
from kinsvm.linear.training import Training

_FLOOR = 0.15


def prior_gains(training: Training) -> Floats:
    """For each column, the weight that a unit of capacity buys: about 1 for the prior's favourites.

    This is Rückert and Kloft's scaling by the sources' mean |w_j|, with a floor, so that a feature
    new to the prior can still be selected on strong evidence.
    """
    width = training.X.shape[1]
    if training.prior is None:
        return np.ones(width)
    moments = training.from_prior(training.prior.moments(1))
    if not moments.any():
        return np.ones(width)
    favourite = np.average(moments, weights=moments**3)
    return _FLOOR + (1 - _FLOOR) * moments / favourite
