"""The columns of a table: finding them by name, and telling text from categories."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from kinsvm.common.errors import InputError

Kind: TypeAlias = Literal["number", "categories", "text", "smiles"]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]*[\p{{L}}--[{_UNSPACED}]][^\s{_UNSPACED}]*"
SMILES = r"^(\[[^\]\s]+\]|Cl|Br|[BCNOPSFIbcnops0-9()=#+\-./\\@%:*])+$"


def fold(name: str) -> str:
    """A name or a value without what varies from typist to typist: case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def match_names(wanted: Iterable[str], present: Sequence[str]) -> dict[str, str]:
    """For each wanted name that is present, exactly or else after `fold`, its spelling there."""
    wanted = list(wanted)
    exact = set(present).intersection(wanted)
    if len(exact) == len(wanted):
        return {name: name for name in wanted}
    loose = {fold(name): name for name in reversed(present) if name not in exact}
    found = {name: name if name in exact else loose.pop(fold(name), None) for name in wanted}
    return {name: spelling for name, spelling in found.items() if spelling is not None}


def position_names(width: int) -> list[str]:
    """What the columns of a bare matrix are called, as in scikit-learn."""
    return [f"x{position}" for position in range(width)]


def kind_of_strings(column: pl.Series) -> Kind:
    """Texts and molecules mostly differ, and a text has several words; the rest are categories."""
    name = fold(column.name)
    if name in ("text", "smiles"):
        return "text" if name == "text" else "smiles"
    cells = column.drop_nulls().head(2000).str.strip_chars()
    cells = cells.filter(cells != "")
    if cells.n_unique() <= min(len(cells) / 2, 100):
        return "categories"
    is_smiles = cells.str.contains(SMILES) & cells.str.contains("[Cc]")
    if is_smiles.sum() >= 0.9 * len(cells) and cells.str.contains(r"[Cc].*[()=]|c1").any():
        return "smiles"
    return "text" if cells.str.count_matches(_WORD).sum() >= 2.5 * len(cells) else "categories"


def as_polars(X: Any) -> pl.DataFrame | None:
    """A Polars or pandas frame as a Polars frame, without needing PyArrow; None for the rest."""
    if isinstance(X, pl.DataFrame):
        return X
    if not (hasattr(X, "iloc") and hasattr(X, "columns")):
        return None
    names = [str(name) for name in X.columns]
    if len(set(names)) < len(names):
        raise InputError("Two columns of the table have the same name.")
    if all(dtype.kind in "biuf" for dtype in X.dtypes):
        return pl.DataFrame(X.to_numpy(float, na_value=np.nan), schema=names, orient="row")
    return pl.DataFrame([_from_pandas(X.iloc[:, i], name) for i, name in enumerate(names)])


def _from_pandas(column: Any, name: str) -> pl.Series:
    column = column.infer_objects()
    if column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy(float, na_value=np.nan), nan_to_null=True)
    cells = zip(column, column.isna(), strict=True)
    return pl.Series(name, [None if gap else str(cell) for cell, gap in cells], dtype=pl.String)
