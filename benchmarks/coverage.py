"""How often each guarantee fails, where the true error is known exactly.

    python -m benchmarks.coverage [--trials 1000]

The distribution is uniform over a finite population, so a classifier's true error is its error on
the population, and sampling with replacement is i.i.d. Tuning and selection happen inside each
trial. The controls misuse a bound on purpose, to show that the simulation can catch one.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import train_test_split

from kinsvm import LinearSVM, LinearSVMCV, Prior, bounds, certify, fit_certified
from kinsvm.common.arrays import Floats
from kinsvm.evaluation.guarantee.routes import Sample, candidates
from kinsvm.evaluation.guarantee.sources import Sources

DELTA = 0.05
N_ROWS, N_FEATURES, N_RELEVANT, N_SOURCES, POPULATION = 200, 16, 3, 3, 5000
CS = (0.03, 0.3, 3.0)
# The target's class separation, its share of positives, and whether sources share its direction.
CASES = {
    "related sources": (1.2, 0.5, True),
    "rare positives": (1.2, 0.2, False),
    "random labels": (0.0, 0.5, False),
}

# A bound's name, its value, and the true value of what it bounds.
Claims = Iterator[tuple[str, float, float]]


@dataclass(frozen=True)
class World:
    X: Floats
    y: Floats
    prior: Prior

    def error(self, coef: Floats, intercept: Floats | float) -> float:
        return float(np.mean(self.mistakes(coef, intercept)))

    def mistakes(self, coef: Floats, intercept: Floats | float) -> Floats:
        return (self.X @ coef.ravel() + intercept > 0) != (self.y > 0)


def make_world(case: str, rng: np.random.Generator) -> World:
    shift, share, related = CASES[case]

    def task(n_rows: int, direction: Floats, shift: float = 1.2) -> tuple[Floats, Floats]:
        y = np.where(rng.random(n_rows) < share, 1.0, -1.0)
        mean = shift * np.pad(direction / np.linalg.norm(direction), (0, N_FEATURES - N_RELEVANT))
        return np.tanh(rng.normal(size=(n_rows, N_FEATURES)) + np.outer(y, mean)), y

    shared = np.ones(N_RELEVANT)
    sources = {
        str(i): task(200, shared if related else rng.normal(size=N_RELEVANT))
        for i in range(N_SOURCES)
    }
    return World(*task(POPULATION, shared, shift), Prior.from_tasks(sources, rehearse=False))


def held_out(world: World, X: Floats, y: Floats) -> Claims:
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.25, shuffle=False)
    model = LinearSVMCV(Cs=CS).fit(X, y)
    certificate = certify(model, X_test, y_test, seen="keep")
    wrong = world.mistakes(model.coef_, model.intercept_)
    by_class = [float(wrong[world.y == label].mean()) for label in model.classes_]
    yield "certify", certificate.bound, float(wrong.mean())
    yield "certify, positive class", certificate.classes[1].bound, by_class[1]
    yield "certify, balanced", certificate.balanced_bound or 1.0, sum(by_class) / 2

    # The held-out rows choose among one-feature classifiers of either sign.
    choices = np.vstack([np.eye(N_FEATURES), -np.eye(N_FEATURES)])
    errors = np.sum((X_test @ choices.T > 0) != (y_test[:, None] > 0), axis=0)
    true = world.error(choices[errors.argmin()], 0.0)
    paid = bounds.clopper_pearson(errors.min(), len(y_test), n_candidates=len(choices))
    yield "clopper_pearson, best of 32", paid, true
    yield "control: best of 32, unpaid", bounds.clopper_pearson(errors.min(), len(y_test)), true


def no_held_out(world: World, X: Floats, y: Floats) -> Claims:
    sources = Sources(world.prior, np.arange(N_FEATURES))
    found = [model for _, model in candidates(Sample(X, y), sources, None, DELTA)]
    claims = [(model.bound, world.error(model.coef, model.intercept)) for model in found]
    yield "fit_certified", *min(claims, key=lambda claim: claim[0])
    yield "fit_certified, worst of all tried", *min(claims, key=lambda claim: claim[0] - claim[1])
    model, certificate = fit_certified(X, y, selector=SelectKBest(k=N_RELEVANT))
    yield "fit_certified, selector", certificate.bound, world.error(model.coef_, model.intercept_)


def uniform(world: World, X: Floats, y: Floats) -> Claims:
    model = LinearSVMCV(Cs=CS).fit(X, y)
    n_errors, true = int(np.sum(model.predict(X) != y)), world.error(model.coef_, model.intercept_)
    yield "vc_bound", bounds.vc_bound(n_errors / N_ROWS, N_FEATURES + 1, N_ROWS), true
    yield "control: certify on training rows", bounds.clopper_pearson(n_errors, N_ROWS), true

    kept = SelectKBest(k=N_RELEVANT).fit(X, y).get_support()
    model = LinearSVM(model.C_).fit(X * kept, y)
    error = 1 - model.score(X * kept, y)
    true = world.error(model.coef_ * kept, model.intercept_)
    yield "sparse_vc_bound", bounds.sparse_vc_bound(error, N_RELEVANT, N_FEATURES, N_ROWS), true

    # The vector of the ball ‖w/μ̂‖ ≤ 1 with the widest mean margin on the rows.
    moments = world.prior.moments(0.5)
    direction = moments * (y @ X)
    w = moments * direction / np.linalg.norm(direction)
    deviation = bounds.estimation_bound(1, N_ROWS, moment_norm=float(np.linalg.norm(moments)))
    yield "estimation_bound", deviation, abs(_ramp(world.X, world.y, w) - _ramp(X, y, w))


def _ramp(X: Floats, y: Floats, w: Floats) -> float:
    return float(np.clip(1 - y * (X @ w), 0, 1).mean())


def simulate(case: str, n_trials: int, checks: tuple = (held_out, no_held_out, uniform)) -> dict:
    """For each bound, an array of shape (n_trials, 2): its values and the true ones."""
    rng = np.random.default_rng(list(CASES).index(case))
    world = make_world(case, rng)
    claims = defaultdict(list)
    for _ in range(n_trials):
        rows = rng.integers(POPULATION, size=N_ROWS)
        for check in checks:
            for name, bound, true in check(world, world.X[rows], world.y[rows]):
                claims[name].append((bound, true))
    return {name: np.array(pairs) for name, pairs in claims.items()}


def failure_rate(claims: Floats) -> float:
    return float(np.mean(claims[:, 0] < claims[:, 1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    results = {case: simulate(case, trials) for case in CASES}
    print(f"Failure rate (median bound / median true value) over {trials} trials, δ = {DELTA}\n")
    print("| Bound | " + " | ".join(CASES) + " |\n|---" + "|---" * len(CASES) + "|")
    for name in results[next(iter(CASES))]:
        cells = [
            "{:.1%} ({:.2f} / {:.2f})".format(failure_rate(found[name]), *np.median(found[name], 0))
            for found in results.values()
        ]
        print(f"| {name} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
