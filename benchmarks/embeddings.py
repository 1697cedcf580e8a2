"""Words, sentence embeddings and both, at 20 labels.

python -m benchmarks.embeddings DATA [--model NAME] [--repeats N]

Embedding is slow, so of each review domain only the first 100 texts of each class are used, as a
source too. All of topics-overlap is.
"""

import argparse
from pathlib import Path

import numpy as np

import kinsvm
from benchmarks.accuracy import summarise
from kinsvm.common.rows import take_rows

ROWS_PER_CLASS = {"topics-overlap": 120, "reviews": 100}


def first_rows(task: kinsvm.Task, count: int) -> kinsvm.Task:
    rows = np.sort(np.concatenate([np.flatnonzero(task.y == c)[:count] for c in np.unique(task.y)]))
    return kinsvm.Task(take_rows(task.X, rows), task.y[rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()

    for family, count in ROWS_PER_CLASS.items():
        data = kinsvm.read(arguments.data / f"{family}.csv.gz")
        tasks = {name: first_rows(task, count) for name, task in data.items()}
        for model, methods in ((None, ["transfer"]), (arguments.model, ["transfer", "embeddings"])):
            with kinsvm.show_progress():
                comparison = kinsvm.compare(
                    tasks,
                    features=kinsvm.TextFeatures(embeddings=model),
                    methods=methods,
                    labels=20,
                    repeats=arguments.repeats,
                )
            print(f"{family}, {'words and embeddings' if model else 'words only'}")
            print(summarise(comparison).write_csv(), flush=True)


if __name__ == "__main__":
    main()
