"""Which column of a table is the label, the task, an id or a feature."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from kinsvm.common.errors import InputError, listing, warn
from kinsvm.features.columns import Kind, fold
from kinsvm.readers.options import Options
from kinsvm.readers.table import Table, numbered_name

# What pandas, R and Parquet call the row numbers that they save.
_ROW_NAMES = re.compile(r"unnamed: 0(\.\d)?|index level 0|\.\.\.1")
_PREDICTIONS = re.compile(r"row|prediction|why|score|probability_.*")


@dataclass(frozen=True)
class Roles:
    """`declared` has the kinds that flags give to features."""

    labels: list[str]
    task: str | None
    group: str | None
    ids: list[str]
    features: list[str]
    declared: dict[str, Kind]


def assign_roles(table: Table, options: Options, *, need_labels: bool) -> Roles:
    """A flag decides; a column that no flag names may have a role by its own name."""
    columns = _Columns(table)
    labels = columns.named(options.label, "--label", required=False)
    flagged = {
        role: columns.named(
            getattr(options, role), f"--{role}", required=need_labels or role == "id"
        )
        for role in ("id", "task", "group")
    }
    declared: dict[str, Kind] = {}
    chosen: list[str] = []
    if table.matrix is None:
        for kind in ("categories", "smiles", "text"):
            declared |= dict.fromkeys(columns.named(getattr(options, kind), f"--{kind}"), kind)
        chosen = columns.named(options.columns, "--columns")
    ignored = columns.named(options.ignore, "--ignore", required=False)
    if options.ignore and not ignored and need_labels and table.unit != "column":
        warn(f"{table.source} has no column {listing(options.ignore)} to ignore.")
    if both := [name for name in (*labels, *flagged["id"]) if name in declared]:
        raise InputError(f"Column {both[0]!r} cannot be a feature as well as a label or an id.")

    taken = {*labels, *declared, *chosen, *ignored, *flagged["id"], *flagged["task"]}
    by_name = {role: columns.conventional(role, taken) for role in ("label", "task", "id")}
    labels = labels or by_name["label"]
    tasks = flagged["task"] or by_name["task"]
    row_names = [name for name in (*table.ids, *_row_names(table)) if name not in taken]
    ids = {*flagged["id"], *by_name["id"], *row_names}
    reserved = {*labels, *tasks, *ids, *flagged["group"], *ignored}.union(*by_name.values())
    if not chosen:
        chosen = table.cells.columns if table.features is None else table.features
        reserved |= _own_predictions(table, need_labels) - taken
    wanted = {*chosen, *declared} - reserved
    return Roles(
        labels=labels,
        task=_at_most_one(tasks, "--task"),
        group=_at_most_one(flagged["group"], "--group"),
        ids=[name for name in table.cells.columns if name in ids],
        features=[name for name in table.cells.columns if name in wanted],
        declared=declared,
    )


class _Columns:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._folded = {name: fold(name) for name in table.cells.columns}

    def named(self, wanted: Iterable[str], flag: str, *, required: bool = True) -> list[str]:
        found: list[str] = []
        for one in wanted:
            matches = self._matching(one)
            if not matches and "," in one:
                parts = one.split(",")
                is_list = required or any(map(self._matching, parts))
                matches = self.named(parts, flag, required=is_list)
            if not matches and required:
                is_file = flag == "--label" and os.path.isfile(one)  # noqa: PTH113
                raise InputError(
                    f"{self._table.source} has no column {one!r} for {flag}. "
                    f"{'For a file of labels, use --label-file. ' * is_file}"
                    f"{describe_columns(self._table)}"
                )
            found += matches
        return list(dict.fromkeys(found))

    def conventional(self, role: str, taken: Iterable[str] = ()) -> list[str]:
        found = [n for n, folded in self._folded.items() if folded == role and n not in taken]
        if role != "id" and (len(found) > 1 or (found and f"{role} (2)" in self._folded.values())):
            raise InputError(
                f"{self._table.source} has several columns named {role!r}. Rename one of them."
            )
        return found

    def _matching(self, wanted: str) -> list[str]:
        """By exact name, by folded name, by position or by pattern, whichever first finds any."""
        if wanted in self._folded:
            return [wanted]
        key = fold(wanted)
        if loose := [name for name, folded in self._folded.items() if folded == key]:
            return loose[:1]
        key = {"first": "1", "last": "-1"}.get(key, key)
        if re.fullmatch(r"-?[1-9][0-9]{0,8}", key) and abs(int(key)) <= len(self._folded):
            return [list(self._folded)[int(key) - (int(key) > 0)]]
        return [name for name, folded in self._folded.items() if fnmatchcase(folded, key)]


def require_label(tables: Sequence[Table], options: Options) -> None:
    """Some file has what `--label` names. Others may say `label`, as a list to fill in does."""
    for wanted in options.label:
        if not any(_Columns(table).named([wanted], "--label", required=False) for table in tables):
            _Columns(tables[0]).named([wanted], "--label")


def describe_columns(table: Table) -> str:
    if table.has_header:
        return f"Its columns are {listing(table.cells.columns, 12) or 'none'}."
    return (
        f"It seems to have no header (else give --header), so its {table.cells.width} columns go "
        "by number, or as first and last."
    )


def _row_names(table: Table) -> list[str]:
    """A first column without a name holds the names or numbers of the rows."""
    unnamed = table.has_header and numbered_name(0) in table.cells.columns[:1]
    if unnamed and numbered_name(1) not in table.cells.columns[1:2]:
        return [numbered_name(0)] if (table.strings(numbered_name(0)) != "").any() else []
    ends = {*table.cells.columns[:2], *table.cells.columns[-1:]}
    return [name for name in ends if _ROW_NAMES.fullmatch(fold(name))]


def _own_predictions(table: Table, say_so: bool) -> set[str]:
    """The columns that `kinsvm predict` wrote, in a file that has since been labelled."""
    names = table.cells.columns
    if "prediction" not in names[:-1] or names[names.index("prediction") + 1] != "score":
        return set()
    ours = [name for name in names if _PREDICTIONS.fullmatch(name)]
    if say_so:
        warn(f"{table.source}: {listing(ours)} are predictions, and are not used as features.")
    return set(ours)


def _at_most_one(names: list[str], flag: str) -> str | None:
    if len(names) > 1:
        raise InputError(f"{flag} takes one column, not {listing(names)}.")
    return names[0] if names else None
