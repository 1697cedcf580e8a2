"""Bytes to lines of text, whatever the encoding and the line ending."""

import codecs
import io
import re
from collections.abc import Iterator

from kinsvm.common.errors import InputError, warn
from kinsvm.common.limits import LINE_LENGTH
from kinsvm.readers.streams import Stream

# What a chat or a web page puts around a table.
CODE_FENCE = re.compile(r"```\w*\s*")

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_ASCII = bytes(range(128))
_RUN_BEYOND_ASCII = re.compile(rb"[\x80-\xff]{3,}")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a]")


def read_lines(stream: Stream, encoding: str | None) -> Iterator[str]:
    """The lines, without their ends."""
    count, pending, pending_length = 0, [], 0
    for text in read_text(stream, encoding):
        first, *lines = text.split("\n")
        pending.append(first)
        pending_length += len(first)
        longest = max(pending_length, max(map(len, lines), default=0))
        LINE_LENGTH.check(longest, f"{stream.name} has a line, from line {count + 1} on, of")
        if lines:
            count += len(lines)
            yield "".join(pending)
            pending = [lines.pop()]
            pending_length = len(pending[0])
            yield from lines
    if last := "".join(pending).removesuffix("\x1a"):
        yield last


def read_text(stream: Stream, encoding: str | None) -> Iterator[str]:
    """The text in pieces, with each line ending as \\n."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = _Decoder(stream.name, encoding or _evident_encoding(stream.head))
    for number, chunk in enumerate(stream.chunks()):
        text = decoder.decode(chunk)
        yield newlines.decode(text.lstrip("\ufeff") if number == 0 else text)
    yield newlines.decode(decoder.decode(b""), final=True)


def preview(stream: Stream, encoding: str | None) -> str:
    """The start of the text, good enough to tell its format."""
    encoding = encoding or _evident_encoding(stream.head) or "utf-8"
    try:
        text = stream.head.decode(encoding, "replace").lstrip("\ufeff")
    except UnicodeError:
        raise InputError(f"{stream.name} is not {encoding} text.") from None
    if len(_CONTROLS.findall(text[:4096])) > max(4, len(text[:4096]) / 25):
        raise InputError(f"{stream.name} is neither text nor in a format that kinsvm reads.")
    return text


def _evident_encoding(head: bytes) -> str | None:
    """From a byte-order mark, or from the zero in every other byte of UTF-16."""
    if marked := next((name for mark, name in _MARKS.items() if head.startswith(mark)), None):
        return marked
    even, odd = head[:4096:2].count(0), head[1:4096:2].count(0)
    if max(even, odd) > max(len(head[:4096]) / 20, 4 * min(even, odd), 2):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


class _Decoder:
    """Without a known encoding: UTF-8, or else Windows-1252 if the text looks Western."""

    def __init__(self, name: str, encoding: str | None) -> None:
        self._name = name
        self._encoding = encoding or "utf-8"
        self._undecided = encoding is None
        self._decoder = codecs.getincrementaldecoder(self._encoding)()
        self._line = 1

    def decode(self, chunk: bytes) -> str:
        """An empty chunk is the end."""
        try:
            text = self._decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            data = bytes(error.object)
            line = self._line + data.count(b"\n", 0, error.start)
            if not (self._undecided and data[: error.start].isascii() and _looks_western(data)):
                raise self._refusal(line) from None
            warn(f"{self._name} is not UTF-8, and was read as Windows-1252 (see --encoding).")
            self._encoding, self._undecided = "cp1252", False
            self._decoder = codecs.getincrementaldecoder("cp1252")()
            return self.decode(data)
        except UnicodeError:
            raise self._refusal(self._line) from None
        self._undecided &= text.isascii()
        self._line += text.count("\n")
        return text

    def _refusal(self, line: int) -> InputError:
        return InputError(
            f"{self._name}, line {line} is not {self._encoding} text. Save the file as UTF-8, or "
            "name its encoding, as in --encoding cp1251 or --encoding shift_jis."
        )


def _looks_western(data: bytes) -> bool:
    """Accented letters stand among plain ones, while other scripts come in runs."""
    beyond_ascii = len(data.translate(None, _ASCII))
    return sum(map(len, _RUN_BEYOND_ASCII.findall(data))) <= beyond_ascii / 4
