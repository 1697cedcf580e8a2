"""What every format is read into: cells as text, before any column has a meaning."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self, TypeAlias

import numpy as np
import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Bools, Ints, Matrix, stack_rows
from kinsvm.common.errors import listing, warn

# A row's number in its file, and its cells.
Row: TypeAlias = tuple[int, list[str]]

# A batch ends at whichever of these it reaches first.
BATCH_ROWS = 10_000
BATCH_CELLS = 1_000_000
BATCH_CHARACTERS = 8_000_000


@dataclass(frozen=True)
class Table:
    """Consecutive rows of one file.

    Attributes
    ----------
    source : str
        The file's name, for messages.
    cells : frame
        Columns of text, in which a gap is "" or null; or of numbers, where the format has types.
    places : array of shape (n_rows,)
        The line or record of each row, in `unit`s.
    matrix : matrix, optional
        The features, if the format keeps them apart from the cells.
    features : list of str, optional
        The columns that are features unless the user says otherwise; by default, all.
    has_header : bool
        False if the names of the columns were made up.
    has_semicolons : bool
        Between its cells, as where a point may group thousands.
    ids : tuple of str
        Columns that are known to name the rows.
    """

    source: str
    cells: pl.DataFrame
    places: Ints
    unit: str = "line"
    matrix: Matrix | None = None
    features: list[str] | None = None
    has_header: bool = True
    has_semicolons: bool = False
    ids: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.places)

    def place(self, row: int) -> str:
        return f"{self.source}, {self.unit} {self.places[row]}"

    def list_places(self, rows: Ints, limit: int = 20) -> str:
        rest = f" and {len(rows) - limit} more" if len(rows) > limit else ""
        numbers = ", ".join(map(str, self.places[rows[:limit]]))
        return f"{self.unit}{'s' * (len(rows) > 1)} {numbers}{rest}"

    def strings(self, column: str) -> pl.Series:
        """The column as text without padding, with "" for a gap."""
        cells = self.cells[column]
        if cells.dtype.is_float():
            cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return cells.cast(pl.String).fill_null("").str.strip_chars()

    def filter(self, keep: Bools) -> Self:
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        cells = self.cells[rows] if self.cells.width else self.cells
        matrix = None if self.matrix is None else self.matrix[rows]
        return replace(self, cells=cells, places=self.places[rows], matrix=matrix)


def concatenate(batches: Sequence[Table]) -> Table:
    """The batches of one file as one table."""
    first = batches[0]
    if len(batches) == 1:
        return first
    cells = pl.concat([batch.cells for batch in batches], how="diagonal_relaxed", rechunk=True)
    places = np.concatenate([batch.places for batch in batches])
    matrices = [batch.matrix for batch in batches]
    matrix = None if first.matrix is None else stack_rows(to_one_width(matrices))
    return replace(first, cells=cells, places=places, matrix=matrix)


def to_one_width(matrices: Sequence[Matrix]) -> list[Matrix]:
    """Sparse matrices, each widened to the widest."""
    width = max(matrix.shape[1] for matrix in matrices)
    return [with_width(matrix, width) for matrix in matrices]


def with_width(matrix: Matrix, width: int) -> Matrix:
    matrix = sparse.csr_array(matrix)
    return sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))


def in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    cells = characters = 0
    for row in rows:
        batch.append(row)
        cells += len(row[1])
        characters += len("".join(row[1]))
        if len(batch) >= BATCH_ROWS or cells >= BATCH_CELLS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, cells, characters = [], 0, 0
    if batch:
        yield batch


def as_frame(rows: Sequence[Sequence[str | None]], names: Sequence[str]) -> pl.DataFrame:
    """Rows that are as long as `names`, as columns of text."""
    cells = pl.Series(list(chain.from_iterable(zip(*rows, strict=True))), dtype=pl.String)
    height = len(rows)
    return pl.DataFrame(
        [cells.slice(n * height, height).alias(name) for n, name in enumerate(names)]
    )


def numbered_name(position: int) -> str:
    return f"column_{position + 1}"


def plain_name(given: str) -> str:
    """Without padding, and in brackets if Polars would take it for a pattern."""
    name = " ".join(given.split())
    return f"[{name}]" if name == "*" or (name[:1], name[-1:]) == ("^", "$") else name


def distinct_names(names: Iterable[str], source: str) -> list[str]:
    """Names without padding. An empty one gets its column's number, and a repeat gets a count."""
    seen: Counter[str] = Counter()
    distinct: dict[str, None] = {}
    for position, given in enumerate(names):
        name = stem = plain_name(given) or numbered_name(position)
        seen[stem] += 1
        while name in distinct:
            name = f"{stem} ({seen[stem]})"
            seen[stem] += name in distinct
        distinct[name] = None
    if repeats := [name for name, count in seen.items() if count > 1]:
        warn(f"{source} has several columns named {listing(repeats)}; the second gets ' (2)'.")
    return list(distinct)
