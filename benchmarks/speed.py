"""kinsvm beside its peers, in one run: interleaved, medians, one thread unless stated.

python -m benchmarks.speed DATA [--cases A B C C-soft D E F G start] [--rounds N]
"""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

import kinsvm
from benchmarks import peers
from benchmarks.timing import print_race, race
from kinsvm.common.arrays import Floats, Matrix, scale_columns, to_dense
from kinsvm.common.parallel import map_threads
from kinsvm.common.rows import join_rows
from kinsvm.linear.search import PAPER_CS
from kinsvm.linear.validation import check_matrix
from kinsvm.solvers.hinge import Solver
from kinsvm.solvers.solution import Settings
from kinsvm.transfer.moment_svm import PAPER_QS

TARGET_GAP = 1e-3
TOLERANCES = (1, 0.5, 0.3, 0.2, 0.1, 0.05, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4)
PEERS = {"LinearSVC": peers.linear_svc, "LIBLINEAR": peers.liblinear, "ReHLine": peers.rehline}


@cache
def family(path: Path) -> dict[str, tuple[Matrix, Floats]]:
    """TF-IDF matrices and labels ±1. Featurising is outside every timing."""
    tasks = kinsvm.read(path)
    features = kinsvm.TextFeatures().fit(join_rows([task.X for task in tasks.values()]))
    return {
        name: (features.transform(X), np.where(y == y[0], 1.0, -1.0))
        for name, (X, y) in sorted(tasks.items())
    }


@cache
def newsgroups(data: Path) -> tuple[Matrix, Floats]:
    X, y = kinsvm.read(data / "newsgroups-all.csv.gz").single()
    signs = np.array([1.0 if label.startswith(("comp.", "sci.")) else -1.0 for label in y])
    return kinsvm.TextFeatures().fit_transform(X), signs


def tuned(model: Any, X: Matrix, y: Floats) -> str:
    model.fit(X, y)
    gap = f", gap ≤ {model.dual_gap_:.0e}" if hasattr(model, "dual_gap_") else ""
    return f"mean accuracy over the grid {model.cv_results_['mean_test_score'].mean():.4f}{gap}"


def grid_by_hand(matrices: Callable[[], Any], y: Floats, make: Callable[..., Any]) -> str:
    """Every C on every fold of each matrix, without the overhead of `GridSearchCV`."""
    accuracies = []
    for matrix in matrices():
        for train, test in StratifiedKFold(5).split(y, y):
            fitted, tested = matrix[train], matrix[test]
            if getattr(make(), "kernel", None) == "precomputed":
                fitted, tested = fitted[:, train], tested[:, train]
            for C in PAPER_CS:
                accuracies.append(
                    np.mean(make(C=C).fit(fitted, y[train]).predict(tested) == y[test])
                )
    return f"mean accuracy over the grid {np.mean(accuracies):.4f}"


def algorithm_1(data: Path) -> tuple[kinsvm.Prior, Matrix, Floats]:
    sources = dict(family(data / "topics-overlap.csv.gz"))
    X, y = sources.pop(next(iter(sources)))
    return kinsvm.Prior.from_tasks(sources, rehearse=False), X, y


def case_a(data: Path, rounds: int) -> None:
    prior, X, y = algorithm_1(data)
    used = np.unique(X.indices)

    def rescaled() -> Any:
        for moments in map(prior.moments, PAPER_QS):
            yield scale_columns(X, moments / np.sqrt(np.mean(moments**2)))[:, used]

    def grams() -> Any:
        return (to_dense(Z @ Z.T) for Z in rescaled())

    entrants = {
        "kinsvm MomentSVM": partial(tuned, kinsvm.MomentSVM(prior, qs=PAPER_QS), X, y),
        "SVC, cached Gram": partial(grid_by_hand, grams, y, partial(SVC, kernel="precomputed")),
        "LinearSVC": partial(grid_by_hand, rescaled, y, partial(LinearSVC, loss="hinge")),
        "SVC, linear kernel": partial(grid_by_hand, rescaled, y, partial(SVC, kernel="linear")),
    }
    print_race("A. 11 q × 15 C × 5 folds, 240 rows", race(entrants, rounds))


class Judge:
    """Relative distances to the optimum of one problem, known from a much tighter dual bound."""

    def __init__(self, X: Matrix, y: Floats, Cs: Floats, *, free_intercept: bool) -> None:
        settings = Settings(fit_intercept=free_intercept, tol=TARGET_GAP / 20, max_iter=5000)
        self.X, self.y, self.Cs = X, y, Cs
        self.bounds = Solver(X, settings).path(y, np.ones(len(y)), Cs).dual

    def worst_gap(self, coef: Floats, intercept: Floats | float = 0.0) -> float:
        loss = np.maximum(
            1 - self.y * ((self.X @ coef.T).T + np.reshape(intercept, (-1, 1))), 0
        ).sum(axis=1)
        return float(np.max(1 - self.bounds / ((coef**2).sum(axis=1) / 2 + self.Cs * loss)))


def many_rows(data: Path, Cs: Floats, intercept: bool) -> dict[str, Any]:
    """Each entrant as a function from a tolerance to its models, and the judge of those."""
    X, y = newsgroups(data)
    ours = Judge(X, y, Cs, free_intercept=intercept)
    theirs = Judge(peers.with_constant(X), y, Cs, free_intercept=False) if intercept else ours

    def kinsvm_fit(tol: float) -> tuple[Floats, Floats]:
        if len(Cs) == 1:
            model = kinsvm.LinearSVM(Cs[0], tol=tol, fit_intercept=intercept).fit(X, y)
            return model.coef_, model.intercept_
        settings = Settings(fit_intercept=intercept, tol=tol)
        path = Solver(check_matrix(X), settings).path(y, np.ones(len(y)), Cs)
        return path.coef, path.intercept

    def peer_fit(peer: peers.Peer, tol: float) -> tuple[Floats]:
        return (peer(Cs, tol),)

    fits = {
        name: (partial(peer_fit, make(X, y, intercept)), theirs) for name, make in PEERS.items()
    }
    return {"kinsvm": (kinsvm_fit, ours), **fits}


def race_at(
    entrants: dict[str, Any], tolerances: dict[str, float], rounds: int, title: str
) -> None:
    times = race(
        {name: partial(fit, tolerances[name]) for name, (fit, _) in entrants.items()}, rounds
    )
    notes = {
        name: (seconds, f"tol {tolerances[name]:g}, gap {entrants[name][1].worst_gap(*fit):.1e}")
        for name, (seconds, fit) in times.items()
    }
    print_race(title, notes)


@cache
def calibrated(
    data: Path, intercept: bool, Cs: tuple[float, ...] = (1.0,)
) -> tuple[dict[str, Any], dict[str, float]]:
    """Each peer's loosest tolerance that reaches the gap at these Cs. Ours certifies it."""
    entrants = many_rows(data, np.array(Cs), intercept)
    tolerances = {"kinsvm": TARGET_GAP}
    for name in PEERS:
        fit, judge = entrants[name]
        reaching = (tol for tol in TOLERANCES if judge.worst_gap(*fit(tol)) <= TARGET_GAP)
        tolerances[name] = next(reaching, TOLERANCES[-1])
    return entrants, tolerances


def case_b(data: Path, rounds: int) -> None:
    for intercept in (True, False):
        title = f"B. One fit on {newsgroups(data)[0].shape}, intercept={intercept}"
        race_at(*calibrated(data, intercept), 2 * rounds, title)


def case_c(data: Path, rounds: int) -> None:
    for intercept in (True, False):
        entrants, tolerances = many_rows(data, PAPER_CS, intercept), calibrated(data, intercept)[1]
        race_at(entrants, tolerances, rounds, f"C. 15 values of C, intercept={intercept}")


def case_c_soft(data: Path, rounds: int) -> None:
    """No peer converges at the paper's largest Cs, so this grid compares equal accuracy."""
    for intercept in (True, False):
        title = f"C. 15 values of C from 0.01 to 3, intercept={intercept}"
        race_at(*calibrated(data, intercept, tuple(np.geomspace(0.01, 3, 15))), rounds, title)


def case_d(data: Path, rounds: int) -> None:
    y = np.resize([1.0, -1.0], 100)
    X = np.random.default_rng(0).normal(size=(100, 20_000))
    X[:, :100] += 0.4 * y[:, None]
    X /= np.sqrt(X.shape[1])  # rows of norm 1, so that the grid spans soft and hard margins
    svc = partial(SVC, kernel="precomputed")
    entrants = {
        "kinsvm LinearSVMCV": partial(tuned, kinsvm.LinearSVMCV(), X, y),
        "SVC, cached Gram": partial(grid_by_hand, lambda: [X @ X.T], y, svc),
        "the matrix product alone": lambda: (X @ X.T).shape,
    }
    print_race("D. Dense 100 × 20,000, 15 C × 5 folds", race(entrants, 3 * rounds))


def peer_search() -> GridSearchCV:
    return GridSearchCV(LinearSVC(), {"C": PAPER_CS})


def case_e(data: Path, rounds: int) -> None:
    sources = dict(family(data / "reviews.csv.gz"))
    X, y = sources.pop("books")
    train = np.concatenate([np.flatnonzero(y == sign)[:50] for sign in (1, -1)])
    test = np.setdiff1d(np.arange(len(y)), train)
    models = {
        "kinsvm TransferSVM": kinsvm.TransferSVM(kinsvm.Prior.from_tasks(sources)),
        "GridSearchCV(LinearSVC)": peer_search(),
    }
    times = race(
        {name: partial(m.fit, X[train], y[train]) for name, m in models.items()}, 3 * rounds
    )
    notes = {
        name: (seconds, f"test error {1 - model.score(X[test], y[test]):.3f}")
        for name, (seconds, model) in times.items()
    }
    print_race("E. 100 labels, 15 sources", notes)


def case_f(data: Path, rounds: int) -> None:
    sources = family(data / "reviews.csv.gz")
    entrants = {
        "kinsvm Prior.from_tasks": partial(kinsvm.Prior.from_tasks, sources),
        "GridSearchCV(LinearSVC) on each": lambda: len(
            [peer_search().fit(*t) for t in sources.values()]
        ),
    }
    print_race("F. 16 sources of 1000 rows", race(entrants, rounds))


def case_g(data: Path, rounds: int) -> None:
    prior, X, y = algorithm_1(data)
    grids = {
        f"n_jobs={jobs}": partial(tuned, kinsvm.MomentSVM(prior, qs=PAPER_QS, n_jobs=jobs), X, y)
        for jobs in (2, 1)
    }
    print_race("G. Case A on two cores", race(grids, 50 * rounds))
    build = partial(kinsvm.Prior.from_tasks, family(data / "reviews.csv.gz"))
    priors = {f"n_jobs={jobs}": partial(build, n_jobs=jobs) for jobs in (2, 1)}
    print_race("G. Case F on two cores", race(priors, 5 * rounds))

    def solve(_: int) -> None:
        Solver(X, Settings()).cross_fit(y, np.ones((100, len(y))), PAPER_CS)

    def twice(jobs: int) -> int:
        return len(map_threads(solve, range(2), n_jobs=jobs, description=""))

    ceiling = {f"n_jobs={jobs}": partial(twice, jobs) for jobs in (2, 1)}
    print_race("The machine's ceiling: two equal calls of the solver", race(ceiling, 10 * rounds))


def start_up(data: Path, rounds: int) -> None:
    def run(*command: str | Path) -> int:
        return subprocess.run(command, capture_output=True, check=True).returncode

    entrants = {
        "kinsvm --help": partial(run, Path(sys.executable).with_name("kinsvm"), "--help"),
        "import sklearn.svm": partial(run, sys.executable, "-c", "import sklearn.svm"),
    }
    print_race("Start-up", race(entrants, 2 * rounds))


CASES = {
    "A": case_a,
    "B": case_b,
    "C": case_c,
    "C-soft": case_c_soft,
    "D": case_d,
    "E": case_e,
    "F": case_f,
    "G": case_g,
    "start": start_up,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # peers that stop early show it in their gap or accuracy
    with threadpool_limits(1):
        for case in arguments.cases:
            CASES[case](arguments.data, arguments.rounds)


if __name__ == "__main__":
    main()
