"""CSV that is safe to open: a spreadsheet must not take a user's text for a formula."""

import polars as pl

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^[+-]+$|^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"


def to_csv(frame: pl.DataFrame, *, header: bool = True, separator: str = ",") -> bytes:
    """The frame as UTF-8 CSV, with an apostrophe before any text that starts like a formula."""
    names = _defuse(pl.Series(frame.columns, dtype=pl.String))
    columns = [_defuse(column) if column.dtype == pl.String else column for column in frame]
    rows = pl.DataFrame(columns).write_csv(include_header=False, separator=separator)
    if header:
        top = names.to_frame().transpose()
        rows = top.write_csv(include_header=False, separator=separator) + rows
    return rows.encode()


def restore(cells: pl.Series) -> pl.Series:
    """Take off the apostrophes of `to_csv`."""
    return cells.str.replace(r"^'([=+\-@])", "${1}")


def _defuse(cells: pl.Series) -> pl.Series:
    is_formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
    return ("'" + cells).zip_with(is_formula, cells).alias(cells.name)
