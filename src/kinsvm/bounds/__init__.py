"""Risk bounds as pure functions of counts, rates and norms.

Each docstring states the assumptions, which the caller must meet; an argument outside a theorem's
range raises `InputError`. `delta` is the probability that a bound fails. Values are not clipped at
1, so that one can see how far from useful a vacuous bound is. Where a source prints a formula
that is false, the function is the corrected one, and docs/guarantees.md lists the differences.
"""

from kinsvm.bounds.binomial import clopper_pearson, labels_needed
from kinsvm.bounds.moments import (
    approximation_bound,
    empirical_rademacher_bound,
    estimation_bound,
    excess_loss_bound,
    moment_deviation,
    moment_norm_bound,
    rademacher_bound,
    uniform_deviation,
)
from kinsvm.bounds.pac_bayes import gaussian_margin_bound, gibbs_bound, kl_inverse
from kinsvm.bounds.vapnik import sparse_vc_bound, srm_score, support_cost, vc_bound, vc_dimension

__all__ = [
    "approximation_bound",
    "clopper_pearson",
    "empirical_rademacher_bound",
    "estimation_bound",
    "excess_loss_bound",
    "gaussian_margin_bound",
    "gibbs_bound",
    "kl_inverse",
    "labels_needed",
    "moment_deviation",
    "moment_norm_bound",
    "rademacher_bound",
    "sparse_vc_bound",
    "srm_score",
    "support_cost",
    "uniform_deviation",
    "vc_bound",
    "vc_dimension",
]
