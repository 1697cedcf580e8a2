"""The experiments of Bi and Vapnik's slides, as medians over seeds.

python -m benchmarks.slides DATA [--picture FILE.png]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from kinsvm import RigorousSelector
from kinsvm.common.arrays import Floats, Ints
from kinsvm.report.blocks import Plot
from kinsvm.report.plots import render_plot

TRUE_WEIGHTS = np.r_[1, -1, np.zeros(50)] / np.sqrt(2)
Split = tuple[Floats, Ints, Floats, Ints]


@dataclass(frozen=True)
class Experiment:
    name: str
    draw: Callable[[int], Split]
    H: float
    gamma: float


def synthetic(seed: int, sizes: tuple[int, int], gap: float) -> Split:
    """Uniform on [−5, 5]⁵², without the points within `gap` of the boundary; 2000 test rows."""
    X = np.random.default_rng(seed).uniform(-5, 5, (4000, 52))
    X = X[np.abs(X @ TRUE_WEIGHTS) > gap]
    y = (X @ TRUE_WEIGHTS > 0).astype(int)
    train = np.r_[np.flatnonzero(y == 1)[: sizes[0]], np.flatnonzero(y == 0)[: sizes[1]]]
    return X[train], y[train], X[-2000:], y[-2000:]


@cache
def digits(folder: Path) -> Floats:
    path = folder / "wide" / "mnist_5k.csv.gz"
    return pl.read_csv(path, has_header=False).to_numpy().astype(float)


def mnist(seed: int, folder: Path) -> Split:
    """1 to 5 against the other digits; 100 training rows and 1000 test rows."""
    rows = np.random.default_rng(seed).permutation(digits(folder))[:1100]
    X, y = rows[:, :-1], np.isin(rows[:, -1], [1, 2, 3, 4, 5]).astype(int)
    return X[:100], y[:100], X[100:], y[100:]


def measure(model: Any, split: Split) -> dict[str, float]:
    X, y, X_test, y_test = split
    model.fit(X, y)
    test_errors = [100 * np.mean(each != y_test) for each in model.staged_predict(X_test)]
    found = {
        "iterations": len(test_errors),
        "first train": 100 * model.history_["train_error"][0],
        "first test": test_errors[0],
        "features": model.get_support().sum(),
        "train": 100 * model.history_["train_error"][-1],
        "test": test_errors[-1],
        "h": model.history_["vc_dimension"][-1],
    }
    if X.shape[1] == len(TRUE_WEIGHTS):
        direction = model.coef_[0] / np.linalg.norm(model.coef_)
        found["distance"] = np.linalg.norm(direction - TRUE_WEIGHTS)
        found["both kept"] = model.get_support()[:2].all()
    return {name: float(value) for name, value in found.items()}


def summary(runs: list[dict[str, float]]) -> str:
    table = pl.DataFrame(runs)
    low, high = np.percentile(table["test"], [25, 75])
    cells = [f"{name} {np.median(table[name]):.3g}" for name in runs[0] if name != "both kept"]
    kept = [f"both kept {table['both kept'].sum():.0f}/{len(runs)}"] if "both kept" in table else []
    return ", ".join([*cells, f"test quartiles {low:.1f} to {high:.1f}", *kept])


def draw_pixels(split: Split, models: dict[str, Any], figure: Figure) -> None:
    """Each model's pixels over the mean training digit."""
    for axes, (name, model) in zip(figure.subplots(1, len(models)), models.items(), strict=True):
        axes.imshow(split[0].mean(axis=0).reshape(28, 28), cmap="Greys", vmax=350)
        weights = model.coef_[0] * split[0].std(axis=0)
        for sign, marker, label in ((1, "o", "for 1 to 5"), (-1, "s", "for 6 to 9 and 0")):
            pixels = np.flatnonzero(sign * weights > 0)
            areas = 8 + 55 * np.abs(weights[pixels]) / np.abs(weights).max()
            axes.scatter(pixels % 28, pixels // 28, areas, marker=marker, label=label)
        axes.set(title=f"{name}: {np.count_nonzero(weights)} pixels", xticks=[], yticks=[])
        axes.set_frame_on(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def selectors(experiment: Experiment) -> dict[str, Any]:
    fixed = partial(RigorousSelector, H=experiment.H, gamma=experiment.gamma, cv=[])
    return {
        "alternating": fixed(method="alternating"),
        "alternating, raw units": fixed(method="alternating", standardize=False),
        "convex": fixed(method="convex"),
        "default": RigorousSelector(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--picture", type=Path, help="draw the pixels selected at the first seed")
    options = parser.parse_args()
    experiments = [
        Experiment(
            f"Synthetic {name}, gap {gap}", partial(synthetic, sizes=sizes, gap=gap), 9, 0.02
        )
        for name, sizes in (("I", (50, 50)), ("II", (37, 13)))
        for gap in (0, 1)
    ] + [Experiment("MNIST", partial(mnist, folder=options.data), 16, 1e-5)]

    for experiment in experiments:
        print(experiment.name)
        splits = [experiment.draw(seed) for seed in range(options.seeds)]
        for name, model in selectors(experiment).items():
            print(f"  {name}: {summary([measure(model, split) for split in splits])}", flush=True)

    if options.picture:
        split, models = experiments[-1].draw(0), selectors(experiments[-1])
        fitted = {name: models[name].fit(*split[:2]) for name in ("alternating", "default")}
        plot = Plot(partial(draw_pixels, split, fitted), "", (6.4, 4.0))
        options.picture.write_bytes(render_plot(plot, "png"))


if __name__ == "__main__":
    main()
