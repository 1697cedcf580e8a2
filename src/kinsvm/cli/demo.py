"""`kinsvm demo`"""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from kinsvm.common.files import write_text

TARGET = (3, 8)
LABELS = 10
DRAWS = 50
# Standardising would magnify pixels that are nearly always blank, and handicap the plain SVM most.
AS_THEY_ARE = "--no-standardize"


def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="For the demo's files.")] = Path(
        "kinsvm-demo"
    ),
) -> None:
    """Tell a handwritten 3 from an 8 with ten labels, with and without a prior.

    Writes task files from the digits that come with scikit-learn, and runs commands on them.

    Example:

        kinsvm demo
    """
    folder.mkdir(parents=True, exist_ok=True)
    older, whole, labelled, new = _write_tasks(folder)
    prior, model, plain, predictions = (
        folder / f"digits{ending}"
        for ending in (".prior", ".model", "-plain.model", "-predicted.csv")
    )

    def run(remark: str, *arguments: object) -> None:
        words = list(map(str, arguments))
        typer.secho(f"\n# {remark}", dim=True)
        typer.secho(f"$ kinsvm {shlex.join(words)}", bold=True)
        group: Any = context.find_root().command
        command = group.get_command(context, words[0])
        command.main(words[1:], prog_name=f"kinsvm {words[0]}", standalone_mode=False)

    typer.echo(
        f"The new task is to tell a handwritten 3 from an 8, given {LABELS} labelled images.\n"
        "The older tasks set a 3 or an 8 against some other digit, on different images."
    )
    run("Learn from the older tasks.", "prior", older, AS_THEY_ARE, "-o", prior)
    run("Train with the prior.", "fit", labelled, "--prior", prior, "-o", model)
    run("Train without it.", "fit", labelled, "--method", "svm", AS_THEY_ARE, "-o", plain)
    run("Classify new images.", "predict", model, new, "-o", predictions)
    run(
        f"One draw of {LABELS} labels proves little, so compare over {DRAWS} draws.",
        *("compare", older, whole, "--target", _name(*TARGET), "--methods", "transfer"),
        *("--labels", f"{LABELS},{4 * LABELS}", "--repeats", DRAWS, AS_THEY_ARE),
    )


def _write_tasks(folder: Path) -> list[Path]:
    """The older tasks; the new task; and the new task as a few labelled rows and the rest."""
    import numpy as np
    import polars as pl
    from sklearn.datasets import load_digits

    digits = load_digits()
    images = pl.DataFrame(digits.data.astype(int), schema=digits.feature_names).select(
        pl.row_index("id"), pl.Series("label", digits.target), pl.all()
    )
    shuffled = images[np.random.default_rng(0).permutation(len(images))]
    earlier, later = shuffled[: len(images) // 2], shuffled[len(images) // 2 :]

    def task(rows: pl.DataFrame, *pair: int) -> pl.DataFrame:
        return rows.filter(pl.col("label").is_in(pair)).select(
            pl.lit(_name(*pair)).alias("task"), pl.all()
        )

    others = [digit for digit in range(10) if digit not in TARGET]
    whole = task(later, *TARGET)
    is_labelled = pl.int_range(pl.len()).over("label") < LABELS // 2
    tables = {
        "older-tasks": pl.concat(task(earlier, one, other) for one in TARGET for other in others),
        "new-task": whole,
        "labelled": whole.filter(is_labelled).drop("task"),
        "unlabelled": whole.filter(~is_labelled).drop("task", "label"),
    }
    paths = [folder / f"digits-{name}.csv" for name in tables]
    for path, table in zip(paths, tables.values(), strict=True):
        write_text(path, table.write_csv())
    return paths


def _name(one: int, other: int) -> str:
    return f"{one}-vs-{other}"
