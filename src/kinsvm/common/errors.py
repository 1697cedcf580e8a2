"""How kinsvm says that something is wrong with its input."""

import importlib
import sys
import warnings
from collections.abc import Iterable
from itertools import takewhile
from traceback import walk_stack
from types import ModuleType


class InputError(ValueError):
    """Data, a file or an option that cannot be used. The message names the cause and the place."""


class InputWarning(UserWarning):
    """Input that was usable, but not wholly or not as the user may expect."""


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in kinsvm the cause was found."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    depth = len(list(takewhile(lambda module: module.startswith("kinsvm."), modules)))
    warnings.warn(message, InputWarning, stacklevel=depth + 1)


def listing(names: Iterable[object], limit: int = 5) -> str:
    """The first few names, quoted, for a message."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the package {module.partition('.')[0]}. "
            f'In a clone of kinsvm, run: pip install ".[{extra}]"'
        ) from error
