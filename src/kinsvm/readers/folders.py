"""A folder of text files: one subfolder a class, or no subfolders and no labels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kinsvm.common.errors import InputError, listing, warn
from kinsvm.readers.lines import preview, read_text
from kinsvm.readers.request import Request
from kinsvm.readers.streams import open_stream
from kinsvm.readers.table import Table, as_frame

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


def read_class_folders(folder: Path, request: Request) -> Table:
    """The columns are `id` (the path within the folder), `label` and `text`."""
    rows, skipped = [], []
    for path in _files(folder):
        inner = Path(str(path.relative_to(folder)).encode(errors="replace").decode())
        with open_stream(path) as stream:
            try:
                preview(stream, request.options.encoding)
            except InputError:
                skipped.append(inner)
                continue
            text = "".join(read_text(stream, request.options.encoding))
        rows.append([inner.as_posix(), inner.parts[0] if len(inner.parts) > 1 else "", text])
    if skipped:
        warn(f"{folder}: left out files that are not text: {listing(skipped)}.")
    if not rows:
        raise InputError(f"{folder} holds no text files.")
    if not (request.streaming or request.options.label_file or any(row[1] for row in rows)):
        raise InputError(
            f"{folder} has no subfolders, one for each class. To read each file in it as a task, "
            f"name the files: {folder / '*'}"
        )
    cells = as_frame(rows, ["id", "label", "text"])
    return Table(str(folder), cells, np.arange(1, len(rows) + 1), "file")


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """In the order of their names, without hidden files and without circles of links."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in _CLUTTER:
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            yield from _files(path, (*above, folder.resolve()))
