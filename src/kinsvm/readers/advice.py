"""What to tell a user whose table has no column of labels that we can find."""

import re
from collections import Counter

from kinsvm.readers.roles import describe_columns
from kinsvm.readers.table import Table


def no_label_column(table: Table) -> str:
    if table.matrix is not None:
        return f"{table.source} holds no labels named y. Name another array with --label."
    return f"{table.source} has no column named 'label'. {describe_columns(table)} {_remedy(table)}"


def _remedy(table: Table) -> str:
    if table.cells.width == 1:
        return "Add a column with the class of each row."
    few = [c.name for c in table.cells if 2 <= c.n_unique() <= max(2, min(20, len(c) // 3))]
    if not table.has_header:
        return "Name the labels with --label, as in --label last."
    if _is_names_and_measurements(table):
        return (
            "If the labels are in a second file, give it with --label-file; the samples may then "
            "be rows or columns. If they are in this one, name them with --label."
        )
    remedy = f"Name the labels with --label, as in --label {repr(few[-1]) if few else 'COLUMN'}."
    if len(few) > 2:
        remedy += (
            f" Several label columns, or a pattern such as {_pattern(few)!r}, are a task each."
        )
    return remedy


def _is_names_and_measurements(table: Table) -> bool:
    """As an expression table is: distinct names, then many columns, and none of two classes."""
    counts = [column.n_unique() for column in table.cells]
    numeric = table.strings(table.cells.columns[-1]).str.contains("^-?[0-9.]").all()
    return len(counts) > 10 and counts[0] == len(table) and 2 not in counts[1:] and numeric


def _pattern(names: list[str]) -> str:
    """For the commonest start of the names, if several share it."""
    ((start, count),) = Counter(re.split("[0-9_ -]", name)[0] for name in names).most_common(1)
    return f"{start if start and count > 1 else 'assay'}*"
