"""A record to an HTML file."""

from functools import singledispatch
from os import PathLike
from pathlib import Path

from kinsvm.common.errors import InputError
from kinsvm.report.blocks import Page
from kinsvm.report.html import render_page


def write_report(record: object, path: str | PathLike[str]) -> None:
    """Write a record as one self-contained HTML page, with its plots inside.

    Parameters
    ----------
    record
        What `compare` or `explain` returned, or the record of a feature selection.
    path : str or path
        Replaced only once the whole page is written.
    """
    Path(path).write_bytes(render_page(_page(record)).encode())


@singledispatch
def _page(record: object) -> Page:
    raise InputError(
        f"There is no report for a {type(record).__name__}. "
        "For a model or a prior, pass what kinsvm.explain returns."
    )


_page.register(Page, lambda page: page)
