"""Reading a table for a prior or a model: finding the columns that it expects."""

from typing import Any

import polars as pl
from scipy import sparse

from kinsvm.common.arrays import Matrix, to_dense
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.features.columns import Kind, match_names, position_names
from kinsvm.readers.inputs import as_input, infer_kinds, read_numbers
from kinsvm.readers.numbers import NumberReader
from kinsvm.readers.options import Options
from kinsvm.readers.request import Expectation
from kinsvm.readers.roles import Roles, describe_columns
from kinsvm.readers.table import Table, numbered_name, with_width


def find_columns(table: Table, roles: Roles, expected: Expectation) -> dict[str, str]:
    """For each column that a prior or a model expects, the table's column."""
    if table.matrix is not None:
        return {}
    if expected.form == "indexed":
        raise InputError(
            f"{table.source} is a table, but the model or prior takes sparse features by index, "
            "as in a LIBSVM file. If it is one, give --format libsvm."
        )
    if expected.form == "column":
        ((name, kind),) = expected.kinds.items()
        return {name: _lone_column(table, roles, name, kind)}
    wanted = list(expected.kinds) or position_names(expected.width)
    # A file without a header may well lack its label, which shifts the numbers of the rest.
    if not table.has_header and len(roles.features) == len(wanted):
        if all(name.startswith("column_") for name in wanted):
            ascending = sorted(wanted, key=lambda name: (len(name), name))
            return dict(zip(ascending, roles.features, strict=True))
        if len(set(expected.kinds.values())) <= 1:
            if expected.kinds:
                warn(
                    f"{table.source} has no header, so its columns are taken as {listing(wanted)}."
                )
            return dict(zip(wanted, roles.features, strict=True))
    others = [name for name in table.cells.columns if name not in roles.labels]
    found = match_names(wanted, roles.features if expected.may_grow else others)
    missing = [name for name in wanted if name not in found and name not in expected.optional]
    if not missing or (found and expected.may_grow):
        return found
    if expected.form == "matrix":
        if len(roles.features) == len(wanted):
            return dict(zip(wanted, roles.features, strict=True))
        raise InputError(
            f"{table.source} has {len(roles.features)} feature columns, but {len(wanted)} are "
            "expected. Name any others with --label, --id or --ignore."
        )
    raise InputError(
        f"{table.source} lacks the column{'s' * (len(missing) > 1)} {listing(missing)} that the "
        f"model or prior needs. {describe_columns(table)}"
    )


def as_expected(
    table: Table, columns: dict[str, str], expected: Expectation, reader: NumberReader
) -> Any:
    """The table in the form that a prior or a model takes."""
    if table.matrix is not None:
        return _expected_matrix(table, expected)
    if expected.form == "matrix":
        return read_numbers(table, list(columns.values()), reader)
    kinds = {name: kind for name, kind in expected.kinds.items() if name in columns}
    return as_input(table, columns, kinds, reader)


def _expected_matrix(table: Table, expected: Expectation) -> Any:
    matrix: Matrix = table.matrix
    if expected.form == "indexed":
        return matrix
    numeric = all(kind == "number" for kind in expected.kinds.values())
    width = expected.width or len(expected.kinds)
    if not numeric or (sparse.issparse(matrix) and expected.form != "matrix"):
        raise InputError(
            f"{table.source} holds a bare matrix, but the model or prior needs the "
            f"columns {listing(expected.kinds)}."
        )
    if sparse.issparse(matrix) and matrix.shape[1] <= width:
        return with_width(matrix, width)
    if matrix.shape[1] != width:
        raise InputError(f"{table.source} has {matrix.shape[1]} columns, but {width} are expected.")
    if expected.form == "matrix":
        return matrix
    warn(f"{table.source} does not name its columns, so they are matched by position.")
    return pl.DataFrame(to_dense(matrix), list(expected.kinds), orient="row", nan_to_null=True)


def _lone_column(table: Table, roles: Roles, name: str, kind: Kind) -> str:
    """By its flag, by the name that it had, by the usual name, or as the only one that fits."""
    declared = [column for column, given in roles.declared.items() if given == kind]
    if len(declared) > 1:
        raise InputError(f"The model or prior takes one {kind} column, not {listing(declared)}.")
    named = match_names([name, kind] if table.has_header else [], roles.features)
    if candidates := declared or list(named.values()):
        return candidates[0]
    kinds = infer_kinds([table], roles.features, Options())
    strings = [column for column, found in kinds.items() if found in (kind, "categories")]
    fitting = [column for column in strings if kinds[column] == kind]
    if not fitting and len(strings) == 1 == len(roles.features):
        fitting = strings
    if len(fitting) != 1:
        raise InputError(
            f"{table.source} lacks the column {name!r} that the model or prior needs. Name "
            f"another with --{kind}. {describe_columns(table)}"
        )
    if fitting[0] != numbered_name(0) or table.cells.width > 1:
        may_be_row = table.has_header and (table.cells.width == 1 or not roles.labels)
        hint = " If that is a row and not a name, give --no-header." * may_be_row
        warn(f"{table.source} has no column {name!r}, so {fitting[0]!r} is read instead.{hint}")
    return fitting[0]
