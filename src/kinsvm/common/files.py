"""Writing a file so that a fault costs nothing: neither an earlier output nor an input."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from kinsvm.common.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_STREAM = "-"


def check_outputs(*outputs: PathLike | None, inputs: Iterable[PathLike | None] = ()) -> None:
    """Before the long work: each output can be written, and is no input and no other output."""
    sources = [Path(source) for source in inputs if source is not None]
    taken: set[Path] = set()
    for path in (Path(output) for output in outputs if output is not None):
        if _is_stream(path):
            continue
        target = _resolve(path)
        if any(_would_change(source, target) for source in sources):
            raise InputError(f"{path} is an input, or lies in one. Choose another output.")
        if target in taken:
            raise InputError(f"{path} is named for two outputs.")
        taken.add(target)
        with _naming(path), _draft_of(target):
            pass


@contextmanager
def write_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` only if the block ends without an error.

    `-` is standard output. A pipe or a device cannot be replaced, and is written directly.
    """
    path = Path(path)
    if str(path) == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif _is_stream(path):
        with _naming(path), path.open("wb") as stream:
            yield stream
    else:
        target = _resolve(path)
        with _naming(path), _draft_of(target) as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, atomically."""
    with write_atomically(path) as file:
        file.write(text.encode(errors="replace"))


def _is_stream(path: Path) -> bool:
    return str(path) == STANDARD_STREAM or (path.exists() and not (path.is_file() or path.is_dir()))


def _resolve(path: Path) -> Path:
    """The file behind any links, so that writing keeps them."""
    return Path(os.path.realpath(path))


def _would_change(source: Path, target: Path) -> bool:
    if str(source) == STANDARD_STREAM:
        try:
            return os.path.samestat(os.fstat(sys.stdin.fileno()), target.stat())
        except (OSError, ValueError):
            return False
    if source.is_dir():  # a new file beside a folder's classes is harmless; one among them is not
        folder = _resolve(source)
        return target.is_relative_to(folder) and (target.parent != folder or target.exists())
    return source.exists() and target.exists() and source.samefile(target)


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """An empty file in the target's folder, which is gone afterwards."""
    if target.is_dir():
        raise OSError("it is a folder")
    if not target.parent.is_dir():
        raise OSError("its folder does not exist")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    draft = target.with_name(f".kinsvm-{secrets.token_hex(6)}.part")
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Report a fault in writing under the user's name for the file, and not the draft's."""
    try:
        yield
    except OSError as error:
        if error.filename and not str(error.filename).endswith(".part"):
            raise
        reason = f"cannot be written: {error.strerror or error}"
        raise OSError(error.errno, reason, str(path)) from error
