"""The list of commands, and what they share: warnings, errors and exit statuses."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer

import kinsvm
from kinsvm.cli.help import PlainCommand, PlainGroup
from kinsvm.common.errors import InputError, InputWarning, MissingExtraError
from kinsvm.common.progress import show_progress

# Each is the function of that name in the module of that name, in the order of the help.
COMMANDS: list[str] = [
    "demo",
    "prior",
    "fit",
    "select",
    "predict",
    "evaluate",
    "explain",
    "compare",
]

BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(PlainGroup):
    def invoke(self, ctx: Any) -> Any:
        with _faults_as_messages(), _warnings_as_lines(), show_progress():
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    app.command(_name, cls=PlainCommand, no_args_is_help=_name != "demo")(
        getattr(import_module(f"kinsvm.cli.{_name}"), _name)
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"kinsvm {kinsvm.__version__}")
        raise typer.Exit


@app.callback()
def _kinsvm(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Train a classifier from few labels, with what related tasks can teach.

    Example:

        kinsvm prior older-tasks.csv -o tasks.prior
        kinsvm fit twenty-rows.csv --prior tasks.prior -o new.model
        kinsvm predict new.model more-rows.csv
    """


@contextmanager
def _faults_as_messages() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None
    except KeyboardInterrupt:
        _stop("Interrupted.", INTERRUPTED)
    except (InputError, MissingExtraError) as error:
        _stop(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _stop(f"Error: {place}{error.strerror or error}.")
    except MemoryError:
        _stop("Error: there is not enough memory for this data.")


@contextmanager
def _warnings_as_lines() -> Iterator[None]:
    """Show each distinct warning once, however many folds or batches raise it."""
    shown: set[str] = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if (line := " ".join(str(message).split())) not in shown:
            shown.add(line)
            _say(f"Warning: {line}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show
        yield


def _stop(message: str, status: int = BAD_INPUT) -> NoReturn:
    _say(message)
    raise typer.Exit(status) from None


def _say(line: str) -> None:
    print(line, file=sys.stderr)
