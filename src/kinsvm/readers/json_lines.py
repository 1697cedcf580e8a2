"""JSON Lines, one object a row; or one JSON array of such objects."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from kinsvm.common.errors import InputError
from kinsvm.common.limits import UNPACKED_BYTES
from kinsvm.readers.lines import CODE_FENCE, read_lines
from kinsvm.readers.request import Request
from kinsvm.readers.streams import Stream
from kinsvm.readers.table import Table, as_frame, in_batches, plain_name


class _Number(str):
    """A number as it was written, like the cells of any other text file."""


_DECODER = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=_Number, strict=False
)


def read_json_lines(stream: Stream, request: Request) -> Iterator[Table]:
    numbered = enumerate(read_lines(stream, request.options.encoding), start=1)
    lines = ((number, line) for number, line in numbered if not _is_filler(line))
    if (first := next(lines, None)) is None:
        raise InputError(f"{stream.name} is empty.")
    unit = "record" if first[1].lstrip().startswith("[") else "line"
    if unit == "record":
        text = "\n" * (first[0] - 1) + "\n".join(line for _, line in chain([first], numbered))
        values: Any = enumerate(_decode(text, stream.name, 1), start=1)
    else:
        values = ((n, _decode(line, stream.name, n)) for n, line in chain([first], lines))

    positions: dict[str, int] = {}  # every key so far: a row may leave out what it lacks
    rows = ((n, _row(value, positions, f"{stream.name}, {unit} {n}")) for n, value in values)
    batches = in_batches(rows)
    for batch in chain([next(batches, [])], batches):
        UNPACKED_BYTES.check(16 * len(positions) * len(batch), f"{stream.name} unpacks to")
        even = [cells + [""] * (len(positions) - len(cells)) for _, cells in batch]
        places = np.array([place for place, _ in batch], dtype=np.int64)
        yield Table(stream.name, as_frame(even, list(positions)), places, unit)


def _is_filler(line: str) -> bool:
    start = line.lstrip()[:2]
    return not start or start.startswith(("#", "//")) or bool(CODE_FENCE.fullmatch(line))


def _decode(text: str, source: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {line + error.lineno - 1} is not valid JSON: {error.msg} at "
            f"character {error.colno}. Each line must hold one whole object."
        ) from None
    except RecursionError:
        raise InputError(f"{source}, line {line} is nested too deeply.") from None


def _row(value: Any, positions: dict[str, int], place: str) -> list[str]:
    if not isinstance(value, dict):
        raise InputError(f'{place} is not an object such as {{"text": "...", "label": "..."}}.')
    cells = [""] * len(positions)
    try:
        for key, cell in _flatten("", value):
            position = positions.setdefault(plain_name(_encodable(key)) or "_", len(positions))
            cells += [""] * (position + 1 - len(cells))
            cells[position] = _encodable(cell)
    except RecursionError:
        raise InputError(f"{place} is nested too deeply.") from None
    return cells


def _flatten(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """`{"a": {"b": 1}, "c": [2, 3]}` has the columns a.b, c.0 and c.1. A list of words is text."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list) and all(type(item) is str for item in value):
        yield key, " ".join(value)
    elif isinstance(value, dict | list):
        for part, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(f"{key}.{part}" if key else str(part), inner)
    else:
        yield key, "" if value is None else json.dumps(value)


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, as in a tweet cut short, but UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
