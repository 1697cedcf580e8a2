"""Progress bars: the library marks long loops, and the caller decides whether they show."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_showing = ContextVar("showing", default=False)


@contextmanager
def show_progress(enabled: bool = True) -> Iterator[None]:
    """Within this block, long work draws a progress bar on stderr if that is a terminal."""
    token = _showing.set(enabled)
    try:
        yield
    finally:
        _showing.reset(token)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, advancing a bar. Only the outermost tracked loop draws one."""
    if not _showing.get():
        yield from items
        return

    from rich.console import Console
    from rich.progress import Progress

    if total is None and isinstance(items, Sized):
        total = len(items)
    console = Console(stderr=True)
    hidden = not (console.is_terminal or console.is_jupyter)
    bar = Progress(console=console, transient=True, redirect_stdout=False, disable=hidden)
    _showing.set(False)
    try:
        with bar:
            yield from bar.track(items, total=total, description=description)
    finally:
        _showing.set(True)
