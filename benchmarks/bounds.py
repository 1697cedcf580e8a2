"""Each bound's value beside the measured test error.

    python -m benchmarks.bounds DATA [--repeats 3]

Rows are drawn at random, not by class, and the test rows are the rest. On reviews each task in
turn is the target and the others are its sources.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.preprocessing import normalize

from kinsvm import LinearSVMCV, Prior, TransferSVM, bounds, certify, fit_certified, read
from kinsvm.common.arrays import row_norms, to_dense
from kinsvm.common.rows import take_rows

SIZES = (100, 400, 1600)
Problem = tuple[Any, Any, Prior | None]


def reviews(folder: Path, repeats: int) -> Iterator[Problem]:
    data = read(folder / "reviews.csv.gz")
    for target, task in data.items():
        sources = {name: source for name, source in data.items() if name != target}
        yield task.X, task.y, Prior.from_tasks(sources, features=data.features)


def mnist(folder: Path, repeats: int) -> Iterator[Problem]:
    """The slides' task: digits 1 to 5 against the rest."""
    table = pl.read_csv(folder / "wide" / "mnist_5k.csv.gz", has_header=False).to_numpy()
    for _ in range(repeats):
        yield normalize(table[:, :-1]), np.isin(table[:, -1], range(1, 6)), None


def synthetic(folder: Path, repeats: int) -> Iterator[Problem]:
    """Tasks that share 20 relevant features of 1000, each with its own weights on them."""
    rng = np.random.default_rng(0)

    def task(n_rows: int) -> tuple[Any, Any]:
        mean = np.pad(2.5 * normalize(rng.normal(size=(1, 20)))[0], (0, 980))
        y = rng.choice([-1, 1], n_rows)
        return rng.normal(size=(n_rows, 1000)) + np.outer(y, mean), y

    for _ in range(repeats):
        yield *task(5000), Prior.from_tasks({str(i): task(200) for i in range(9)})


def measure(X: Any, y: Any, prior: Prior | None, train: Any, test: Any) -> dict[str, float]:
    def rows(positions: Any) -> tuple[Any, Any]:
        return take_rows(X, positions), y[positions]

    def error(model: Any) -> float:
        return 1 - model.score(*rows(test))

    fitted, held_out = np.split(train, [3 * len(train) // 4])
    tuned = (LinearSVMCV() if prior is None else TransferSVM(prior)).fit(*rows(fitted))
    model, certificate = fit_certified(*rows(train), prior=prior, seen="skip")
    return {
        "Test error, 3/4 of the labels": error(tuned),
        "`certify` on the other 1/4": certify(tuned, *rows(held_out), seen="skip").bound,
        "Test error, `fit_certified`": error(model),
        "Its bound": certificate.bound,
        "PAC-Bayes alone": min(b for name, b in model.bounds_.items() if "PAC-Bayes" in name),
        **papers_bounds(tuned, *rows(fitted)),
    }


def papers_bounds(model: Any, X: Any, y: Any) -> dict[str, float]:
    """For the tuned model, as if its norm and the rows' radius had been fixed beforehand."""
    margins = np.where(y == model.classes_[1], 1, -1) * model.decision_function(X)
    norms = row_norms(X if model.features_ is None else model.features_.transform(X))
    b, (_, width), n = float(np.linalg.norm(to_dense(model.coef_))), model.coef_.shape, len(y)
    complexity = bounds.empirical_rademacher_bound(b, norms)
    ramp = float(np.clip(1 - margins, 0, 1).mean())
    return {
        "Rademacher": ramp + bounds.uniform_deviation(complexity, n, empirical=True),
        "VC": bounds.vc_bound(float(np.mean(margins <= 0)), width + 1, n),
        "SRM score": bounds.srm_score(
            float(np.mean(margins < 1 - 1e-3)), b**2, n, width, radius=float(norms.max())
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="for the data with one task")
    arguments = parser.parse_args()
    results = defaultdict(list)
    for family in (reviews, mnist, synthetic):
        rng = np.random.default_rng(0)
        for X, y, prior in family(arguments.data, arguments.repeats):
            for n in (size for size in SIZES if size < len(y)):
                found = measure(X, y, prior, *np.split(rng.permutation(len(y)), [n]))
                results[family.__name__, n].append(found)

    columns = list(found)
    print("Mean %, and in brackets the highest\n\n| Data | Labels | " + " | ".join(columns) + " |")
    print("|---" * (len(columns) + 2) + "|")
    for (name, n), runs in results.items():
        values = 100 * np.array([list(run.values()) for run in runs])
        cells = [f"{column.mean():.1f} ({column.max():.0f})" for column in values.T]
        print(f"| {name} | {n} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
