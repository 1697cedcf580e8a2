"""How often the intervals that `kinsvm fit` prints hold, on draws of book reviews.

python -m benchmarks.assessment DATA [--draws N]
"""

import argparse
from pathlib import Path

import numpy as np

import kinsvm
from kinsvm.report.blocks import Table
from kinsvm.report.terminal import show


def measure(
    prior: kinsvm.Prior, X: np.ndarray, y: np.ndarray, n: int, shuffled: bool, draws: int
) -> list[str]:
    """The truth is the error, on all other rows, of the model fitted on the drawn ones."""
    counts = np.zeros(3, dtype=int)
    for draw in range(draws):
        rng = np.random.default_rng([n, draw])
        labels = rng.permutation(y) if shuffled else y
        by_class = [rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(y)]
        train = rng.permutation(np.concatenate([rows[: n // 2] for rows in by_class]))
        test = np.setdiff1d(np.arange(len(y)), train)
        error, plain_error = (
            1 - model.fit(X[train], labels[train]).score(X[test], labels[test])
            for model in (kinsvm.TransferSVM(prior), kinsvm.LinearSVMCV())
        )
        found = kinsvm.assess(kinsvm.TransferSVM(prior), X[train], labels[train])
        assert found.gain is not None
        counts += [
            found.error.low <= error <= found.error.high,
            found.gain.low <= plain_error - error <= found.gain.high,
            found.verdict == "The prior helps.",
        ]
    return [
        "shuffled" if shuffled else "true",
        str(n),
        *(f"{count} of {draws}" for count in counts),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=40)
    arguments = parser.parse_args()

    sources = dict(kinsvm.read(arguments.data / "reviews.csv.gz"))
    texts, y = sources.pop("books")
    prior = kinsvm.Prior.from_tasks(sources, features=kinsvm.TextFeatures())
    X = prior.features.transform(texts)
    rows = [
        measure(prior, X, y, n, shuffled, arguments.draws)
        for shuffled in (False, True)
        for n in (20, 100)
    ]
    show(Table(["labels", "n", "error covered", "gain covered", '"The prior helps"'], rows))


if __name__ == "__main__":
    main()
