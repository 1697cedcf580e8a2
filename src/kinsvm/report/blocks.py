"""What a report is made of. The same blocks go to the terminal and to the HTML page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Table:
    """Rows of formatted cells. The first `text_columns` are aligned left, the others right."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    text_columns: int = 1


@dataclass(frozen=True)
class Plot:
    """`draw` fills an empty figure of `size` inches. The terminal leaves plots out."""

    draw: Callable[["Figure"], object]
    caption: str
    size: tuple[float, float] = (8.0, 3.6)


@dataclass(frozen=True)
class Gallery:
    """Small pictures, each an SVG document and its label. The terminal leaves them out."""

    pictures: Sequence[tuple[str, str]]
    caption: str = ""


# A string is a paragraph of plain text, never markup.
Block: TypeAlias = str | Table | Plot | Gallery


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """`summary` holds the findings in a few sentences, and stands out at the top."""

    title: str
    summary: Sequence[str]
    sections: Sequence[Section]


def printable(text: object) -> str:
    """The text with control characters shown as escapes, so that no terminal obeys them."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def shorten(text: object, limit: int = 28) -> str:
    """A user's name for something, cut to fit the label of a plot."""
    label = printable(text)
    return label if len(label) <= limit else label[: limit - 1] + "…"
