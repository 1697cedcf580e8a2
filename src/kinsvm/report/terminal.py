"""Results on stdout, for people or as JSON. Users' text is never read as markup."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from kinsvm.report.blocks import Block, Table, printable


def show(*blocks: Block) -> None:
    """Print paragraphs and tables, with a blank line around each table."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # a pipe gets whole lines
    after_table = False
    printed = [block for block in blocks if isinstance(block, str | Table)]
    for position, block in enumerate(printed):
        if position and (after_table or isinstance(block, Table)):
            console.print()
        after_table = isinstance(block, Table)
        if isinstance(block, Table):
            if block.caption:
                console.print(Text(printable(block.caption)))
            console.print(_grid(block))
        else:
            console.print(Text(printable(block)))


def show_json(record: Any) -> None:
    """Print a record as strict JSON: tables become lists of rows, and NaN becomes null."""
    print(json.dumps(_plain(record), indent=2, allow_nan=False))


def _grid(table: Table) -> rich.table.Table:
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
    for position, name in enumerate(table.columns):
        is_text = position < table.text_columns
        grid.add_column(_cell(name), justify="left" if is_text else "right", overflow="fold")
    grid.padding = (0, 1, 0, 0)
    for row in table.rows:
        grid.add_row(*map(_cell, row))
    return grid


def _cell(text: str) -> Text:
    return Text(printable(text))


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: _plain(getattr(value, name)) for name in names if not name.startswith("_")}
    if hasattr(value, "to_dicts"):
        return _plain(value.to_dicts())
    if hasattr(value, "to_list"):
        return _plain(value.to_list())
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
