"""Labelled tables to one input for each, with the same columns, and the featuriser that suits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
from scipy import sparse

from kinsvm.common.errors import InputError, listing, warn
from kinsvm.features.columns import Kind, match_names
from kinsvm.features.indexed import IndexedFeatures
from kinsvm.features.table import TableFeatures, featuriser_for
from kinsvm.readers.expected import as_expected, find_columns
from kinsvm.readers.inputs import as_input, infer_kinds, matrix_as_cells
from kinsvm.readers.numbers import NumberReader
from kinsvm.readers.options import Options
from kinsvm.readers.request import Expectation
from kinsvm.readers.roles import Roles
from kinsvm.readers.table import Table, to_one_width


@dataclass(frozen=True)
class Inputs:
    """An X for each table. `kinds` is empty if they are matrices."""

    parts: list[Any]
    kinds: dict[str, Kind]
    features: Any = None


def assemble(tables: Sequence[Table], roles: Sequence[Roles], options: Options) -> Inputs:
    matrices = [table.matrix for table in tables if table.matrix is not None]
    if len(matrices) == len(tables):
        return _of_matrices(tables, options)
    if any(map(sparse.issparse, matrices)):
        raise InputError("Files of sparse features, such as LIBSVM, cannot be mixed with tables.")
    renamed, names, declared = _under_shared_names(tables, roles)
    found = declared | infer_kinds(renamed, [n for n in names if n not in declared], options)
    kinds = {name: found[name] for name in names if name in found}
    if not kinds:
        raise InputError(f"The feature columns of {tables[0].source} are all empty.")
    _warn_of_unused(renamed, names, kinds)
    constant = [n for n in kinds if kinds[n] == "categories" and _is_constant(renamed, n)]
    if 0 < len(constant) < len(kinds):
        warn(f"Left out columns that are the same in every labelled row: {listing(constant)}.")
        kinds = {name: kind for name, kind in kinds.items() if name not in constant}
    parts = []
    for table in renamed:
        columns = {name: name for name in table.cells.columns if name in kinds}
        parts.append(as_input(table, columns, kinds, NumberReader(options, table)))
    return Inputs(parts, kinds, _featuriser(kinds, options))


def assemble_for(
    expected: Expectation, tables: Sequence[Table], roles: Sequence[Roles], options: Options
) -> Inputs:
    """For a prior or a model, which brings its own featuriser."""
    parts, kinds = [], dict(expected.kinds)
    for table, role in zip(tables, roles, strict=True):
        columns = find_columns(table, role, expected)
        used = set(columns.values())
        rest = [name for name in role.features if name not in used]
        if expected.may_grow and expected.form == "table":
            new = [name for name in rest if name not in kinds]
            kinds |= infer_kinds([table], new, options)
            kinds |= {name: role.declared[name] for name in new if name in role.declared}
            columns |= {name: name for name in rest if name in kinds}
        elif rest and expected.is_prior:
            warn(f"{table.source}: the prior has no use for the columns {listing(rest)}.")
        grown = replace(expected, kinds=kinds)
        parts.append(as_expected(table, columns, grown, NumberReader(options, table)))
    if expected.form == "indexed":
        return Inputs(to_one_width(parts), {})
    if not isinstance(parts[0], pl.DataFrame):
        return Inputs(parts, {})
    # A column that only some files have is missing in the others.
    empty = pl.concat([part.clear() for part in parts], how="diagonal")
    parts = [pl.concat([empty, part], how="diagonal") for part in parts] if parts[1:] else parts
    return Inputs(parts, {name: kinds[name] for name in empty.columns})


def _under_shared_names(
    tables: Sequence[Table], roles: Sequence[Roles]
) -> tuple[list[Table], list[str], dict[str, Kind]]:
    """The tables' features, each spelled as the first table to have it does; and declared kinds."""
    declared: dict[str, Kind] = {}
    names: dict[str, None] = {}
    renamed = []
    for table, role in zip(tables, roles, strict=True):
        if table.matrix is None and not role.features:
            raise InputError(f"{table.source} has no columns left to use as features.")
        cells = table.cells[role.features] if table.matrix is None else matrix_as_cells(table)
        spelled = {given: name for name, given in match_names(names, cells.columns).items()}
        cells.columns = [spelled.get(name, name) for name in cells.columns]
        declared |= {spelled.get(name, name): kind for name, kind in role.declared.items()}
        names |= dict.fromkeys(cells.columns)
        renamed.append(replace(table, cells=cells))
    return renamed, list(names), declared


def _of_matrices(tables: Sequence[Table], options: Options) -> Inputs:
    matrices: list[Any] = [table.matrix for table in tables]
    if options.embeddings:
        raise InputError("--embeddings needs a column of text.")
    if any(map(sparse.issparse, matrices)):
        if options.standardize:
            raise InputError("Sparse features are used as they are; leave out --standardize.")
        return Inputs(to_one_width(matrices), {}, IndexedFeatures())
    for table, matrix in zip(tables, matrices, strict=True):
        if matrix.shape[1] != matrices[0].shape[1]:
            raise InputError(
                f"{table.source} has {matrix.shape[1]} columns, but {tables[0].source} has "
                f"{matrices[0].shape[1]}."
            )
    return Inputs(matrices, {}, TableFeatures(standardize=options.standardize is not False))


def _is_constant(tables: Sequence[Table], name: str) -> bool:
    """Such a column tells nothing, and every file to predict would have to have it."""
    cells = [table.strings(name) for table in tables if name in table.cells]
    return len(cells) == len(tables) and pl.concat(cells).n_unique() == 1 < sum(map(len, cells))


def _warn_of_unused(tables: Sequence[Table], names: list[str], kinds: dict[str, Kind]) -> None:
    if empty := [name for name in names if name not in kinds and not name.startswith("column_")]:
        warn(f"Left out columns that are empty in every labelled row: {listing(empty)}.")
    for table in tables:
        present = set(table.cells.columns)
        if absent := [name for name in kinds if name not in present]:
            others = (other.cells.columns for other in tables if other is not table)
            if all(map(present.isdisjoint, others)):
                raise InputError(
                    f"{table.source} has none of the other files' columns, {listing(absent)}. "
                    "Give a column the same name in every file."
                )
            warn(f"{table.source} lacks the columns {listing(absent)}, which count as missing.")


def _featuriser(kinds: dict[str, Kind], options: Options) -> Any:
    of_kind = {
        kind: [name for name in kinds if kinds[name] == kind] or None
        for kind in ("text", "smiles", "categories")
    }
    if options.embeddings and not of_kind["text"]:
        raise InputError("--embeddings needs a column of text; name one with --text.")
    if list(kinds.values()) in (["text"], ["smiles"]):
        return featuriser_for(next(iter(kinds.values())), options.embeddings)
    standardize = options.standardize is not False
    return TableFeatures(**of_kind, standardize=standardize, embeddings=options.embeddings)
