"""What a caller wants from the files: the user's options, and what a prior or a model expects."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

from sklearn.utils.validation import check_is_fitted

from kinsvm.common.errors import InputError
from kinsvm.features.categories import CategoryFeatures
from kinsvm.features.columns import Kind, fold, position_names
from kinsvm.features.indexed import IndexedFeatures
from kinsvm.features.molecules import MoleculeFeatures
from kinsvm.features.table import TableFeatures
from kinsvm.features.text import TextFeatures
from kinsvm.readers.options import Options

CONVENTIONAL_NAMES = frozenset({"task", "label", "text", "smiles", "id"})


@dataclass(frozen=True)
class Expectation:
    """The input that a prior or a model takes.

    Attributes
    ----------
    form : str
        "column" is one column of strings under any name, "table" is columns by name, "matrix" is
        numbers by position, and "indexed" is a sparse matrix of any width.
    kinds : dict from column to kind
    optional : the columns that may be absent
    may_grow : bool
        Whether it can take on columns that it does not know, as a prior's `TableFeatures` can.
    labels : the labels that it knows
    """

    form: Literal["column", "table", "matrix", "indexed"]
    kinds: dict[str, Kind] = field(default_factory=dict)
    width: int = 0
    optional: frozenset[str] = frozenset()
    is_prior: bool = False
    may_grow: bool = False
    labels: tuple[Any, ...] = ()

    @classmethod
    def of(cls, like: Any) -> Self:
        known: dict[str, Any]
        if hasattr(like, "moments"):
            known = {
                "labels": tuple(
                    label for pair in like.labels for label in pair if label is not None
                )
            }
            features, names, width = like.features, like.feature_names, like.n_features
            known |= {"is_prior": True, "may_grow": isinstance(features, TableFeatures)}
        elif hasattr(like, "fit"):
            check_is_fitted(like)
            known = {"labels": tuple(like.classes_.tolist())}
            features, width = getattr(like, "features_", None), getattr(like, "n_features_in_", 0)
            names = getattr(like, "feature_names_in_", None)
        else:
            raise InputError(f"like= takes a prior or a model, not a {type(like).__name__}.")
        return cls(**_input_of(features, names, width), **known)


@dataclass(frozen=True)
class Request:
    """`streaming` is for a caller that keeps no more than a batch of rows."""

    options: Options
    expectation: Expectation | None = None
    streaming: bool = False

    @classmethod
    def of(cls, options: Options, like: Any, *, streaming: bool = False) -> Self:
        if like is None:
            return cls(options, None, streaming)
        expectation = Expectation.of(like)
        features = like.features if expectation.is_prior else getattr(like, "features_", None)
        for name in ("standardize", "embeddings"):
            if getattr(options, name) not in (None, getattr(features, name, None)):
                raise InputError(
                    f"The prior or model has fixed its features, so --{name} comes too late. "
                    "Give it when that is built."
                )
        return cls(options, expectation, streaming)

    @cached_property
    def known_names(self) -> frozenset[str]:
        """Folded names that mark a row as the header. A number may be a column's position."""
        names = [*self.options.column_names, *(self.expectation.kinds if self.expectation else ())]
        words = (fold(name) for name in names if any(map(str.isalpha, name)))
        return CONVENTIONAL_NAMES.union(words) - {"first", "last"}


def _input_of(features: Any, names: Any, width: int) -> dict[str, Any]:
    if features is None:
        if names is None:
            return {"form": "matrix", "width": width}
        return {"form": "table", "kinds": dict.fromkeys(names, "number")}
    if isinstance(features, IndexedFeatures):
        return {"form": "indexed"}
    if isinstance(features, TableFeatures):
        if not features.named_ and features.numbers_ == position_names(len(features.numbers_)):
            return {"form": "matrix", "width": len(features.numbers_)}
        kinds = dict.fromkeys(features.numbers_, "number")
        kinds |= {name: _kind_of(block) for name, block in features.blocks_.items()}
        return {"form": "table", "kinds": kinds, "optional": frozenset(features.optional_)}
    kind = _kind_of(features)
    return {"form": "column", "kinds": {getattr(features, "feature_names_in_", [kind])[0]: kind}}


def _kind_of(features: Any) -> Kind:
    kinds: dict[type, Kind] = {
        TextFeatures: "text",
        MoleculeFeatures: "smiles",
        CategoryFeatures: "categories",
    }
    for featuriser, kind in kinds.items():
        if isinstance(features, featuriser):
            return kind
    raise InputError(f"Files cannot be read for a featuriser of type {type(features).__name__}.")
