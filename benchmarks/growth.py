"""How time and memory grow with the rows, the non-zeros, the columns and the sources.

python -m benchmarks.growth [--axes ...]

Rows are unit vectors of Zipf-distributed words, and every task turns on the same common words.
Memory is the peak of what the call allocates, from a second run under `tracemalloc`.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import kinsvm
from kinsvm.common.arrays import Ints, Matrix, reciprocal, row_norms, scale_rows


@dataclass(frozen=True)
class Size:
    """`rows` is the size of each source, of the target, and of what is predicted."""

    rows: int = 200
    words: int = 30
    columns: int = 100_000
    sources: int = 2


AXES = {
    "rows": [Size(rows=rows) for rows in (200, 2000, 20_000, 200_000)],
    "words": [Size(rows=2000, words=words) for words in (10, 100, 1000)],
    "columns": [Size(columns=columns) for columns in (10**5, 10**6, 10**7)],
    "few-rows": [Size(rows=rows) for rows in (100, 1000)],
    "sources": [Size(sources=sources) for sources in (10, 100, 1000)],
}


def make_task(size: Size, seed: int) -> tuple[Matrix, Ints]:
    rng = np.random.default_rng(seed)
    words = np.exp(rng.uniform(np.log(10), np.log(size.columns), (size.rows, size.words)))
    starts = np.arange(size.rows + 1, dtype=np.int32) * size.words
    entries = (np.ones(words.size), words.astype(np.int32).ravel(), starts)
    X = sparse.csr_array(entries, shape=(size.rows, size.columns))
    X.sum_duplicates()
    X = scale_rows(X, reciprocal(row_norms(X)))
    score = X[:, :40] @ np.resize([1.0, -1.0], 40)
    return X, (score + 0.3 * score.std() * rng.normal(size=size.rows) > 0).astype(int)


def cost(call: Callable[[], Any]) -> tuple[Any, float, float]:
    """The result, seconds (the least of up to five runs) and megabytes."""
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < 1:
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return result, min(seconds), peak / 1e6


def measure(size: Size) -> list[float]:
    sources = {str(seed): make_task(size, seed + 1) for seed in range(size.sources)}
    X, y = make_task(size, 0)
    prior, *building = cost(partial(kinsvm.Prior.from_tasks, sources))
    model, *fitting = cost(partial(kinsvm.TransferSVM(prior).fit, X, y))
    _, *predicting = cost(partial(model.predict, X))
    return [*building, *fitting, *predicting]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--axes", nargs="+", choices=AXES, default=AXES)
    print("| | from_tasks, s | MB | fit, s | MB | predict, s | MB |")
    with threadpool_limits(1):
        for axis in parser.parse_args().axes:
            before, unit = None, axis.removeprefix("few-")
            for size in AXES[axis]:
                now = measure(size)
                factors = (
                    [""] * 6
                    if before is None
                    else [f" (×{a / b:.1f})" for a, b in zip(now, before, strict=True)]
                )
                cells = " | ".join(
                    f"{value:.3g}{factor}" for value, factor in zip(now, factors, strict=True)
                )
                print(f"| {getattr(size, unit):,} {unit} | {cells} |", flush=True)
                before = now


if __name__ == "__main__":
    main()
