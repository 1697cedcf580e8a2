"""The joint problem by column generation, against Clarabel on all of it at once.

python -m benchmarks.selection_speed DATA
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import clarabel
import numpy as np
import polars as pl
from scipy import sparse

from kinsvm import TextFeatures
from kinsvm.common.arrays import Floats, Matrix, squared
from kinsvm.common.parallel import single_threaded_blas
from kinsvm.solvers.joint import JointProblem, Terms
from kinsvm.solvers.solution import Settings


def clarabel_joint(X: Matrix, y: Floats, terms: Terms) -> clarabel.DefaultSolution:
    """The whole problem as a second-order cone programme over (u, s, t, b, ξ)."""
    X = sparse.csr_array(X)
    n, m = X.shape
    rows, features = sparse.eye_array(n), sparse.eye_array(m, format="csr")
    capped = np.flatnonzero(np.isfinite(terms.caps))
    linear = [
        [-X * y[:, None], None, None, -y[:, None], -rows],
        [None, None, None, None, -rows],
        [None, squared(X), None, None, None],
        [None, terms.loads[None], None, None, None],
        [None, None, terms.gains[None] ** -2, None, None],
        [None, features[capped], None, None, None],
    ]
    limits = [-np.ones(n), np.zeros(n), np.ones(n + 1), [terms.H], terms.caps[capped]]
    # Three rows for each feature: ‖(2u, s − t)‖ ≤ s + t.
    cones = [sparse.kron(features, -np.c_[part]) for part in ([0, 2, 0], [1, 0, 1], [1, 0, -1])]
    A = sparse.block_array([*linear, [*cones, None, None]], format="csc")
    A.eliminate_zeros()
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    return clarabel.DefaultSolver(
        sparse.csc_array((A.shape[1], A.shape[1])),
        np.concatenate([np.zeros(m), terms.costs, np.zeros(m + 1), terms.weights]),
        A,
        np.concatenate([*limits, np.zeros(3 * m)]),
        [clarabel.NonnegativeConeT(A.shape[0] - 3 * m)] + [clarabel.SecondOrderConeT(3)] * m,
        settings,
    ).solve()


def newsgroups(folder: Path, n_rows: int) -> tuple[Matrix, Floats]:
    """Random texts with their whole vocabulary: the first ten groups by name against the rest."""
    table = pl.read_csv(folder / "newsgroups-all.csv.gz")
    first_half = table["label"].unique().sort()[:10].to_list()
    table = table[np.random.default_rng(0).choice(len(table), n_rows, replace=False)]
    X = TextFeatures().fit_transform(table["text"].to_list())
    return sparse.csr_array(X), np.where(table["label"].is_in(first_half), 1.0, -1.0)


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--H", type=float, default=200.0)
    parser.add_argument("--gamma", type=float, default=0.02)
    options = parser.parse_args()
    X, y = newsgroups(options.data, options.rows)
    terms = Terms.uniform(options.H, options.gamma, np.ones(len(y)), X.shape[1])
    print(f"{X.shape[0]} rows, {X.shape[1]} words, H = {options.H:g}, γ = {options.gamma:g}")

    # Processor time, so that other work on the machine counts against neither side.
    with single_threaded_blas():
        start = time.process_time()
        ours = JointProblem(X).solve(y, terms, Settings(tol=1e-6))
        our_time = time.process_time() - start
        print(
            f"kinsvm    {our_time:7.2f} s  objective {ours.primal:.6f}  {peak_megabytes():.0f} MB  "
            f"gap {ours.gap:.0e}, {len(ours.support)} features",
            flush=True,
        )
        start = time.process_time()
        theirs = clarabel_joint(X, y, terms)
        their_time = time.process_time() - start
    print(
        f"Clarabel  {their_time:7.2f} s  objective {theirs.obj_val:.6f}  "
        f"{peak_megabytes():.0f} MB  {theirs.status}"
    )
    print(f"{their_time / our_time:.0f} times faster")


if __name__ == "__main__":
    main()
