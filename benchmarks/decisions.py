"""Cold start, what to label next, probabilities, and a rare class.

    python -m benchmarks.decisions DATA [--repeats 3] [--targets 16] [--families A,B]

Each task in turn is the target, and all rows of the other tasks make its prior. A standard error
is that of the mean over tasks, of a difference paired by task.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss

from kinsvm import InputError, LinearSVMCV, Prior, TransferSVM, read, uncertain_rows
from kinsvm.common.arrays import Ints
from kinsvm.common.rows import join_rows

MOST_TEST_ROWS = 400
BATCH, FIRST_LABELS, LAST_LABELS = 20, 20, 80
PREVALENCE = 0.05

# A table's title, a row's name, and the row's figures by column.
Figures = Iterator[tuple[str, str, dict[str, float]]]


@dataclass(frozen=True)
class Target:
    X: Any
    y: Any
    prior: Prior

    def rows(self, positions: Ints) -> tuple[Any, Any]:
        return self.X[positions], self.y[positions]

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """n/2 rows of each class, and the others in random order."""
        order = rng.permutation(len(self.y))
        train = np.hstack([order[self.y[order] == label][: n // 2] for label in np.unique(self.y)])
        return train, order[~np.isin(order, train)]


def targets(path: Path, most: int = 16) -> Iterator[tuple[str, Target]]:
    """Rows are featurised once, as an estimator would: the sources alone weigh the features."""
    data = read(path)
    for name, task in list(data.items())[:most]:
        sources = {other: source for other, source in data.items() if other != name}
        features = clone(data.features)
        stacked = features.fit_transform(join_rows([source.X for source in sources.values()]))
        X = features.extend(task.X).transform(task.X)
        stacked.resize(stacked.shape[0], X.shape[1])
        ends = np.cumsum([len(source.y) for source in sources.values()])
        matrices = {
            other: (stacked[end - len(source.y) : end], source.y)
            for end, (other, source) in zip(ends, sources.items(), strict=True)
        }
        yield name, Target(X, task.y, Prior.from_tasks(matrices))


def cold_start(target: Target) -> Figures:
    try:
        model = target.prior.classifier()
    except InputError:
        return
    yield "Cold start", "no labels", {"error %": 100 * (1 - model.score(target.X, target.y))}


def labelling(target: Target, rng: np.random.Generator) -> Figures:
    """Grow one random start by batches; half the rest, at most 400 rows, is the test."""
    start, rest = target.draw(FIRST_LABELS, rng)
    test, pool = np.split(rest, [min(len(rest) // 2, MOST_TEST_ROWS)])
    first = TransferSVM(target.prior).fit(*target.rows(start))
    errors: dict[int, dict[str, float]] = defaultdict(dict)
    for way in ("random", "uncertain"):
        model, labelled, left = first, start, pool
        while len(labelled) < LAST_LABELS:
            batch: Ints = np.arange(BATCH)
            if way == "uncertain":
                batch = uncertain_rows(model, target.rows(left)[0], BATCH)
            labelled, left = np.append(labelled, left[batch]), np.delete(left, batch)
            model = TransferSVM(target.prior).fit(*target.rows(labelled))
            errors[len(labelled)][way] = 100 * (1 - model.score(*target.rows(test)))
    for n, figures in errors.items():
        yield "What to label next: error %", f"{n} labels", figures


def first_labels(target: Target, rng: np.random.Generator) -> Figures:
    """The very first batch, chosen by the bare prior."""
    test, pool = np.split(rng.permutation(len(target.y)), [min(len(target.y) // 2, MOST_TEST_ROWS)])
    try:
        uncertain = uncertain_rows(target.prior, target.rows(pool)[0], BATCH)
    except InputError:
        return
    errors = {}
    for way, batch in {"random": np.arange(BATCH), "uncertain": uncertain}.items():
        model = TransferSVM(target.prior).fit(*target.rows(pool[batch]))
        errors[way] = 100 * (1 - model.score(*target.rows(test)))
    yield "What to label next: error %", f"first {BATCH}, from the prior", errors


def probabilities(target: Target, rng: np.random.Generator) -> Figures:
    for n in (20, 100):
        train, rest = target.draw(n, rng)
        X, y = target.rows(rest[:MOST_TEST_ROWS])
        for estimator in (TransferSVM(target.prior), LinearSVMCV()):
            models = {
                "predict_proba": estimator,
                "CalibratedClassifierCV": CalibratedClassifierCV(estimator, method="temperature"),
                "with ensemble=False": CalibratedClassifierCV(
                    estimator, method="temperature", ensemble=False
                ),
            }
            fitted = {name: clone(model).fit(*target.rows(train)) for name, model in models.items()}
            losses = {name: log_loss(y, model.predict_proba(X)) for name, model in fitted.items()}
            name = f"{type(estimator).__name__}, {n} labels"
            yield "Log loss", name, losses
            yield from rare_class(fitted["predict_proba"], X, y, name)


def rare_class(model: Any, X: Any, y: Any, name: str) -> Figures:
    """The test rows are weighted so that the second class makes 5% of them."""
    is_rare = y == model.classes_[1]
    weights = np.where(is_rare, PREVALENCE / is_rare.sum(), (1 - PREVALENCE) / np.sum(~is_rare))
    figures: dict[str, dict[str, float]] = defaultdict(dict)
    for setting, prevalence in {"unset": None, "prevalence=0.05": PREVALENCE}.items():
        chances = model.set_params(prevalence=prevalence).predict_proba(X)
        flagged = chances[:, 1] > 0.5
        figures["log loss"][setting] = log_loss(y, chances, sample_weight=weights)
        figures["error %"][setting] = 100 * weights @ (flagged != is_rare)
        figures["flagged %"][setting] = 100 * weights @ flagged
        figures["recall %"][setting] = 100 * float(flagged[is_rare].mean())
    for figure, by_setting in figures.items():
        yield f"At 5% prevalence: {figure}", name, by_setting


def run(target: Target, repeats: int, rng: np.random.Generator) -> Figures:
    yield from cold_start(target)
    for experiment in (first_labels, labelling, probabilities):
        for _ in range(repeats):
            yield from experiment(target, rng)


def print_table(title: str, rows: dict[tuple[str, str], dict[str, list]]) -> None:
    """Each row holds, for each task, the figures of its repeats."""
    columns = list(next(iter(next(iter(rows.values())).values()))[0])
    print(f"\n{title} (in brackets: less the first column)\n\n| | | " + " | ".join(columns) + " |")
    print("|---" * (len(columns) + 2) + "|")
    digits = 4 if title.lower().endswith("log loss") else 1
    for (family, name), tasks in rows.items():
        means = np.array([np.mean([list(r.values()) for r in runs], 0) for runs in tasks.values()])
        cells = [f"{means[:, 0].mean():.{digits}f}"]
        for column in means.T[1:]:
            gap = column - means[:, 0]
            change = f"{gap.mean():+.{digits}f} ± {gap.std(ddof=1) / len(gap) ** 0.5:.{digits}f}"
            cells.append(f"{column.mean():.{digits}f} ({change})")
        print(f"| {family} | {name} | " + " | ".join(cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--targets", type=int, default=16, help="the most in one family")
    parser.add_argument("--families", default="reviews,topics-overlap")
    arguments = parser.parse_args()
    tables: Any = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for family in arguments.families.split(","):
        rng = np.random.default_rng(0)
        for name, target in targets(arguments.data / f"{family}.csv.gz", arguments.targets):
            for title, row, figures in run(target, arguments.repeats, rng):
                tables[title][family, row][name].append(figures)
    for title, rows in tables.items():
        print_table(title, rows)


if __name__ == "__main__":
    main()
