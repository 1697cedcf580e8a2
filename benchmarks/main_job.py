"""The three commands on ten draws of 10 + 10 book reviews, with and without the prior.

python -m benchmarks.main_job DATA
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from typer.testing import CliRunner

from kinsvm.cli.app import app


def kinsvm(*arguments: object) -> None:
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        raise SystemExit(result.output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    reviews = parser.parse_args().data / "reviews.csv.gz"
    books = pl.read_csv(reviews, infer_schema=False).filter(task="books").drop("task")
    is_labelled = pl.int_range(pl.len()).over("label") < 10

    with tempfile.TemporaryDirectory() as folder:
        prior, model, twenty, more, predicted = (
            Path(folder, name) for name in ("a.prior", "a.model", "20.csv", "more.csv", "out.csv")
        )
        kinsvm("prior", reviews, "--exclude", "books", "-o", prior)
        for flags in (["--prior", prior], ["--method", "svm"]):
            errors = []
            for draw in range(10):
                shuffled = books[np.random.default_rng(draw).permutation(len(books))]
                shuffled.filter(is_labelled).write_csv(twenty)
                test = shuffled.filter(~is_labelled)
                test.drop("label").write_csv(more)
                kinsvm("fit", twenty, *flags, "--no-assess", "-o", model)
                kinsvm("predict", model, more, "-o", predicted)
                errors.append((pl.read_csv(predicted)["prediction"] != test["label"]).mean())
            print(f"fit {flags[0]}: {np.mean(np.array(errors)):.1%} error")


if __name__ == "__main__":
    main()
