"""A file, a pipe or standard input as bytes, unpacked if it is gzip, bzip2 or xz."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from kinsvm.common.errors import InputError
from kinsvm.common.files import STANDARD_STREAM
from kinsvm.common.limits import UNPACKED_BYTES

_CHUNK = 2**18
_PACKED: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): lambda file: gzip.GzipFile(fileobj=file),
    tuple(b"BZh%d%s" % (size, start) for size in range(1, 10) for start in (b"1AY", b"\x17rE")): (
        bz2.BZ2File
    ),
    (b"\xfd7zXZ\x00",): lzma.LZMAFile,
}
_PACKED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")
# Real tables shrink up to about this much. A file that shrank more is measured before it is read.
_USUAL_RATIO = 30


class Stream:
    """Bytes that can be read once, of which the first can be looked at beforehand."""

    def __init__(self, name: str, file: Any, *, limited: bool = False) -> None:
        self.name = name
        self._file = file
        self._limited = limited
        self.head = self._unread = self._next(_CHUNK)

    def chunks(self) -> Iterator[bytes]:
        size = 0
        while chunk := self.read(_CHUNK):
            size += len(chunk)
            if self._limited:
                UNPACKED_BYTES.check(size, f"{self.name} unpacks to")
            yield chunk

    def read(self, size: int) -> bytes:
        if not self._unread:
            return self._next(size)
        chunk, self._unread = self._unread[:size], self._unread[size:]
        return chunk

    def whole(self) -> io.BytesIO:
        """All the bytes, for a format that is not read from front to back."""
        self._limited = True
        content = io.BytesIO()
        content.writelines(self.chunks())
        content.seek(0)
        return content

    def _next(self, size: int) -> bytes:
        try:
            return self._file.read(size)
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            raise InputError(f"{self.name} is damaged or cut short: {error}.") from None


@contextmanager
def open_stream(path: Path, *, limited: bool = True) -> Iterator[Stream]:
    """`limited` is for a caller that keeps all it reads, and so needs the limit on its size."""
    name = display_name(path)
    with ExitStack() as stack:
        is_file = str(path) != STANDARD_STREAM
        file = stack.enter_context(_open(path)) if is_file else sys.stdin.buffer
        stream = Stream(name, file)
        unpack = next((_PACKED[magic] for magic in _PACKED if stream.head.startswith(magic)), None)
        if unpack is None:
            yield stream
            return
        if limited and is_file and file.seekable():
            _refuse_early(path, unpack)
        yield Stream(name, stack.enter_context(unpack(stream)), limited=limited)


def display_name(path: Path) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def unpacked(path: Path) -> Path:
    """The path without a suffix such as `.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _PACKED_SUFFIXES else path


def check_archive(content: io.BytesIO, name: str) -> list[str]:
    """The members of a zip archive, if their sizes are within the limit."""
    with decoding(name, "zip"), zipfile.ZipFile(content) as archive:
        members = archive.infolist()
    UNPACKED_BYTES.check(sum(member.file_size for member in members), f"{name} unpacks to")
    content.seek(0)
    return [member.filename for member in members]


@contextmanager
def decoding(name: str, format: str) -> Iterator[None]:
    """Around another library's parser, which may raise anything on a damaged file."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in Rust is not an Exception
        reason = str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise InputError(f"{name} is damaged, or is no {format} file: {reason}.") from None


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _refuse_early(path: Path, unpack: Callable[[Any], Any]) -> None:
    """Unpack and discard while the ratio is suspect, so that a bomb takes no memory."""
    with _open(path) as file, unpack(file) as content:
        size, packed_size = 0, path.stat().st_size
        for chunk in Stream(str(path), content, limited=True).chunks():
            size += len(chunk)
            if size > 16 * _CHUNK and size < _USUAL_RATIO * file.tell():
                return
            if size > 256 * _CHUNK:  # long enough to judge the rest by
                UNPACKED_BYTES.check(size * packed_size // file.tell(), f"{path} unpacks to")
