"""What the user said about the data. `read` documents each field."""

import codecs
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

from kinsvm.common.errors import InputError
from kinsvm.common.files import PathLike

Names: TypeAlias = str | int | Sequence[str | int] | None

_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "point": "."}


@dataclass(frozen=True)
class Options:
    label: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    smiles: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    task: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    threshold: float | None = None
    label_file: PathLike | None = None
    standardize: bool | None = None
    embeddings: str | None = None
    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skip: int | None = None
    header: bool | None = None
    quotes: bool | None = None
    sheet: str | None = None
    transpose: bool | None = None

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From keyword arguments, in which one name may stand for a list of them."""
        plural = {field.name for field in fields(cls) if field.default == ()}
        for name, value in given.items():
            if name in plural:
                names = [value] if isinstance(value, str | int | float) else value
                given[name] = () if value is None else tuple(map(str, names))
            elif name in ("separator", "decimal"):
                given[name] = _SPELLED.get(value, value)
        return cls(**given)

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"--separator must be one character, not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be . or , and not {self.decimal!r}.")
        if self.skip is not None and self.skip < 0:
            raise InputError("--skip cannot be negative.")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError("--threshold must be a finite number.")
        if self.encoding is not None:
            try:
                "a".encode(codecs.lookup(self.encoding).name)
            except (LookupError, ValueError):
                raise InputError(f"--encoding {self.encoding} is not a text encoding.") from None

    @property
    def column_names(self) -> tuple[str, ...]:
        """Every column that a flag names."""
        roles = (self.label, self.text, self.smiles, self.categories, self.id, self.task)
        return sum((*roles, self.group, self.columns, self.ignore), ())
