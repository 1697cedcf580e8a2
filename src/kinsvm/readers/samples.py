"""Tables with a column for each sample, and labels that come in a second file."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from kinsvm.common.errors import InputError, listing, warn
from kinsvm.features.columns import fold, match_names
from kinsvm.readers.formats import read_tables
from kinsvm.readers.numbers import NumberReader
from kinsvm.readers.options import Options
from kinsvm.readers.request import Request
from kinsvm.readers.roles import require_label
from kinsvm.readers.table import Table, as_frame, concatenate, distinct_names


def read_samples(path: Path, request: Request) -> Iterator[Table]:
    """Batches with a row for each sample, and with the columns of any label file."""
    options = request.options
    if (options.transpose or options.label_file) and options.header is None:
        request = replace(request, options=replace(options, header=True))
    labels = _read_label_file(options)
    batches = read_tables(path, request)
    first = next(batches)
    batches = chain([first], batches)
    if first.matrix is None and _is_transposed(first, labels, request):
        batches = iter([_transpose(concatenate(list(batches)), options)])
    if labels is not None:
        batches = iter([_join(concatenate(list(batches)), labels, options)])
    return batches


def _read_label_file(options: Options) -> Table | None:
    if options.label_file is None:
        return None
    request = Request(Options(label=options.label, id=options.id, encoding=options.encoding))
    return concatenate(list(read_tables(Path(options.label_file), request)))


def _is_transposed(table: Table, labels: Table | None, request: Request) -> bool:
    """Yes if the header names the labelled samples, or the first column the expected features."""
    if request.options.transpose is not None or table.cells.width < 2:
        return bool(request.options.transpose)
    header = set(map(fold, table.cells.columns))
    if labels is not None:
        in_header = max(len(header & _folded(labels, name)) for name in labels.cells.columns)
        return in_header > _best_keys(table, labels)[0]
    if request.expectation is None or len(request.expectation.kinds) < 2:
        return False
    features = set(map(fold, request.expectation.kinds))
    in_column = len(features & _folded(table, table.cells.columns[0]))
    return not features & header and 2 * in_column > min(len(features), len(table))


def _folded(table: Table, column: str) -> set[str]:
    return set(map(fold, table.strings(column))) - {""}


def _transpose(table: Table, options: Options) -> Table:
    """The first column names the features. Columns of words beside it describe them."""
    if table.cells.width < 2 or not len(table):
        raise InputError(f"{table.source} should have a column of names, and one for each sample.")
    first, *others = table.cells.columns
    ignored = set(match_names(options.ignore, others).values())
    samples = [name for name in others if name not in ignored]
    numbers = NumberReader(options, table).read([table.cells[name] for name in samples], len(table))
    are_words = numbers.others.sum(axis=0) > np.isfinite(numbers.values).sum(axis=0)
    if are_words.any() and not are_words.all():
        notes = [name for name, is_words in zip(samples, are_words, strict=True) if is_words]
        warn(f"{table.source}: the columns {listing(notes)} hold words, and are not samples.")
        samples = [name for name in samples if name not in notes]
    names = distinct_names(["id", *table.strings(first)], table.source)
    cells = as_frame([[name, *table.strings(name)] for name in samples], names)
    positions = {name: position for position, name in enumerate(table.cells.columns, start=1)}
    places = np.array([positions[name] for name in samples], dtype=np.int64)
    return replace(table, cells=cells, places=places, unit="column")


def _best_keys(table: Table, labels: Table) -> tuple[int, str, str]:
    """The column of each table in which they share the most names, and how many."""
    keys = [name for n, name in enumerate(table.cells.columns) if n < 3 or fold(name) == "id"]
    theirs = {name: _folded(labels, name) for name in labels.cells.columns}
    pairs = [(len(_folded(table, a) & b), a, name) for a in keys for name, b in theirs.items()]
    return max(pairs, key=lambda pair: pair[0], default=(0, "", ""))


def _join(table: Table, labels: Table, options: Options) -> Table:
    """Rows are matched by name, never by position."""
    shared, key, label_key = _best_keys(table, labels)
    if not shared or labels.cells.width < 2:
        raise InputError(
            f"{labels.source} should hold names of samples and their labels, but none of its "
            f"names occurs in the header or the first columns of {table.source}."
        )
    rows: dict[str, int] = {}
    for row, name in enumerate(map(fold, labels.strings(label_key))):
        if name and labels.cells.row(rows.setdefault(name, row)) != labels.cells.row(row):
            raise InputError(f"{labels.place(row)} names the sample {name!r} a second time.")
    samples = list(map(fold, table.strings(key)))
    present, spelled = set(samples), labels.strings(label_key)
    if unmatched := [spelled[row] for name, row in rows.items() if name not in present]:
        warn(f"{labels.source} names samples that {table.source} lacks: {listing(unmatched)}.")
    matches = pl.Series([rows.get(name) for name in samples], dtype=pl.UInt32)
    joined = labels.cells.drop(label_key).select(pl.all().gather(matches))
    if not options.label:
        joined = _with_label(joined, table, labels.source, options)
    require_label([labels, table], options)
    own = table.cells.drop(match_names(joined.columns, table.cells.columns).values())
    features = [name for name in table.features or own.columns if name != key]
    cells = pl.DataFrame([*own, *joined])
    return replace(
        table, cells=cells, features=features if table.matrix is None else [], ids=(key,)
    )


def _with_label(joined: pl.DataFrame, table: Table, source: str, options: Options) -> pl.DataFrame:
    """A lone column beside the names holds the labels. Among several, the user must choose."""
    if joined.width == 1:
        return joined.rename({joined.columns[0]: "label"})
    if "label" in map(fold, [*joined.columns, *table.cells.columns]):
        return joined
    flagged = match_names([*options.group, *options.task, *options.ignore], joined.columns)
    others = [name for name in joined.columns if name not in flagged.values()] or joined.columns
    if len(others) == 1:
        return joined.rename({others[0]: "label"})
    likeliest = min(others, key=lambda name: joined[name].n_unique())
    raise InputError(
        f"{source} has the columns {listing(others, 12)} beside the samples' names. Say which "
        f"holds the labels, as in --label {likeliest!r}."
    )
