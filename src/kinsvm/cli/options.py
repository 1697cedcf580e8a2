"""The arguments and flags that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

import kinsvm
from kinsvm.common.errors import InputError

Sources = Annotated[
    list[Path],
    typer.Argument(metavar="DATA", help="Data files or folders; - is standard input."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", metavar="N", help="Cores to use; -1 is all.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

# The reading flags that were given, as keyword arguments for `kinsvm.read`.
Reading: TypeAlias = dict[str, Any]
Command: TypeAlias = Callable[..., None]

# Keyword of `kinsvm.read`: type, placeholder, help. A flag of type list may be repeated.
_COLUMN_FLAGS: dict[str, tuple[Any, str, str]] = {
    "label": (list[str], "COLUMN", "The labels. Several columns, or 'assay*', are a task each."),
    "text": (list[str], "COLUMN", "Free text."),
    "smiles": (list[str], "COLUMN", "Molecules as SMILES."),
    "categories": (list[str], "COLUMN", "Categories, even if they look like numbers or text."),
    "id": (list[str], "COLUMN", "Copied to the predictions, and never a feature."),
    "task": (str, "COLUMN", "Says which task a row belongs to."),
    "group": (str, "COLUMN", "Rows with equal values stay on one side of any split."),
    "columns": (list[str], "COLUMN", "Use only these as features."),
    "ignore": (list[str], "COLUMN", "Leave these out."),
}
_ROW_FLAGS: dict[str, tuple[Any, str, str]] = {
    "only": (list[str], "TASK", "Read only this task."),
    "exclude": (list[str], "TASK", "Leave this task out."),
    "threshold": (float, "NUMBER", "Label a numeric outcome 'high' above this, or else 'low'."),
    "label_file": (Path, "FILE", "A second table, of sample names and their labels."),
}
_FILE_FLAGS: dict[str, tuple[Any, str, str]] = {
    "format": (str, "NAME", "csv, excel, parquet, jsonl, libsvm, sdf, smi, npz or mat."),
    "encoding": (str, "NAME", "Such as cp1251 or shift_jis."),
    "separator": (str, "CHARACTER", "Between cells; 'tab' and 'space' may be spelled out."),
    "decimal": (str, "MARK", "The decimal mark: . or ,"),
    "missing": (list[str], "TEXT", "A further spelling of a missing value, such as -999."),
    "skip": (int, "N", "Lines above the header."),
    "header": (bool, "", "Whether the first row names the columns."),
    "quotes": (bool, "", 'Whether " encloses cells.'),
    "sheet": (str, "NAME", "The sheet of a workbook."),
    "transpose": (bool, "", "Whether samples are in columns and features in rows."),
}
_FEATURE_FLAGS: dict[str, tuple[Any, str, str]] = {
    "standardize": (bool, "", "Give numeric columns mean 0 and variance 1 (the default)."),
    "embeddings": (str, "NAME_OR_FOLDER", "Add sentence embeddings from this model to the words."),
}
_PANELS = {
    "Columns, by name, pattern or number (task, label, text, smiles and id need no flag)": (
        _COLUMN_FLAGS
    ),
    "Tasks and labels": _ROW_FLAGS,
    "Features": _FEATURE_FLAGS,
    "How the file was saved (detected unless given)": _FILE_FLAGS,
}
# For a command that reads rows for a finished model.
FIXED_BY_MODEL = ("categories", "columns", *_FEATURE_FLAGS)


def open_prior(path: Path) -> "kinsvm.Prior":
    """The value of `--prior`."""
    prior = kinsvm.load(path)
    if not isinstance(prior, kinsvm.Prior):
        raise InputError(f"{path} is a model, but --prior takes a file from 'kinsvm prior'.")
    return prior


def with_reading(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command the reading flags. Its keyword-only parameter `reading` receives them."""
    flags = [
        _flag(name, *declaration, panel)
        for panel, declarations in _PANELS.items()
        for name, declaration in declarations.items()
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            values = {flag.name: arguments.pop(flag.name) for flag in flags}
            reading = {name: value for name, value in values.items() if value not in (None, [])}
            command(**arguments, reading=reading)

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [parameter for parameter in own if parameter.name != "reading"] + flags
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _flag(name: str, kind: Any, metavar: str, help: str, panel: str) -> inspect.Parameter:
    dashed = name.replace("_", "-")
    option = typer.Option(
        f"--{dashed}/--no-{dashed}" if kind is bool else f"--{dashed}",
        metavar=metavar or None,
        help=help,
        rich_help_panel=panel,
        show_default=False,
    )
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
