"""TechTC: a folder a task, with word counts in `vectors.dat` and the words in `features.idx`.

Each task numbers its words in its own way, so a row becomes the text of its words. Tasks are then
joined by word, like any other texts.
"""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import polars as pl

from kinsvm.common.errors import InputError
from kinsvm.readers.libsvm import read_libsvm
from kinsvm.readers.lines import read_lines
from kinsvm.readers.request import Request
from kinsvm.readers.streams import open_stream, unpacked
from kinsvm.readers.table import Table, concatenate

_VECTORS, _WORDS = "vectors.dat", "features.idx"


def is_techtc(folder: Path) -> bool:
    return _find(folder, _VECTORS) is not None


def techtc_tasks(path: Path) -> list[Path]:
    """The task folders directly within `path`."""
    return sorted(filter(is_techtc, path.iterdir())) if path.is_dir() else []


def read_techtc(folder: Path, request: Request) -> Table:
    words = _read_words(folder, request)
    with open_stream(_find(folder, _VECTORS) or folder) as stream:
        table = concatenate(list(read_libsvm(stream, request)))
    counts = table.matrix
    assert counts is not None
    counts.eliminate_zeros()
    texts = []
    for row, (start, end) in enumerate(pairwise(counts.indptr)):
        try:
            texts.append(" ".join(words[index] for index in counts.indices[start:end].tolist()))
        except KeyError as error:
            raise InputError(f"{table.place(row)}: {_WORDS} has no word {error}.") from None
    cells = table.cells.select("label", text=pl.Series(texts, dtype=pl.String))
    return replace(table, cells=cells, matrix=None, features=None)


def _find(folder: Path, name: str) -> Path | None:
    return next(
        (path for path in sorted(folder.glob(name + "*")) if unpacked(path).name == name), None
    )


def _read_words(folder: Path, request: Request) -> dict[int, str]:
    words = {}
    with open_stream(_find(folder, _WORDS) or folder / _WORDS) as stream:
        for number, line in enumerate(read_lines(stream, request.options.encoding), start=1):
            match line.split(maxsplit=1):
                case [index, word] if index.isdecimal() and len(index) < 20:
                    words[int(index)] = word.strip()
                case [first, *_] if not first.startswith("#"):
                    raise InputError(f"{stream.name}, line {number} is not an id and a word.")
    return words
