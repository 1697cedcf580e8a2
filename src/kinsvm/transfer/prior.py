"""What related tasks have taught: weight vectors, and how well they transfer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kinsvm.common._scan import fingerprint_rows
from kinsvm.common.arrays import (
    Floats,
    Matrix,
    reciprocal,
    row_norms,
    scale_rows,
    stack_rows,
    take_columns,
)
from kinsvm.common.errors import InputError, listing, warn
from kinsvm.common.ranges import check_number
from kinsvm.common.task import Tasks, as_tasks
from kinsvm.features.text import embedding_columns
from kinsvm.linear.alignment import Alignment, Names, names_out
from kinsvm.linear.validation import as_input_error, check_matrix
from kinsvm.transfer import casting
from kinsvm.transfer.cold_start import ColdStart, mean_model, rehearse_cold_start
from kinsvm.transfer.knowledge import Usage
from kinsvm.transfer.learning import learn
from kinsvm.transfer.rehearsal import Rehearsal
from kinsvm.transfer.sources import prepare_sources
from kinsvm.transfer.transfer_svm import TransferSVM


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Prior:
    """Immutable knowledge from source tasks. Build one with `from_tasks` or `from_weights`.

    It holds no training rows. It does hold their vocabulary, and a hash of each row, by which
    kinsvm notices a source's rows among a target's.

    A two-class source gives one row of the arrays below, and a source with more classes one row
    for each class against the rest.

    Attributes
    ----------
    names : tuple of str
        The task of each row, in sorted order.
    labels : tuple of pairs
        The labels on the negative and the positive side of each row; None stands for the rest.
    weights : array or sparse array of shape (len(names), n_features)
        Unit-norm SVM weight vectors, as Rückert & Kloft's Algorithm 1 fits them.
    directions : the same shape
        Unit-norm vectors fitted to transfer better, which `TransferSVM` uses.
    skill : array of shape (len(names),)
        From 0 to 1: how well the source predicts its own labels in cross-validation.
    feature_names : array of shape (n_features,), or None
    features : the fitted featuriser, or None
    """

    names: tuple[str, ...] = ()
    labels: tuple[tuple[Any, Any], ...] = ()
    weights: Matrix = field(default_factory=lambda: np.zeros((0, 0)))
    directions: Matrix = field(default_factory=lambda: np.zeros((0, 0)))
    skill: Floats = field(default_factory=lambda: np.zeros(0))
    feature_names: Names | None = None
    features: Any = None
    fingerprints: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    _offsets: Floats = field(default_factory=lambda: np.zeros(0))
    _usage: Usage | None = None
    _rehearsal: Rehearsal | None = None
    _cold_start: ColdStart | None = None

    def __post_init__(self) -> None:
        for value in vars(self).values():
            array = value.data if sparse.issparse(value) else value
            if isinstance(array, np.ndarray):
                array.flags.writeable = False

    @classmethod
    def from_tasks(
        cls, tasks: Tasks, *, features: Any = None, rehearse: bool = True, n_jobs: int | None = None
    ) -> Self:
        """Fit each source task, and rehearse transfer between them.

        Parameters
        ----------
        tasks : mapping from name to (X, y)
            Matrices or frames with the same columns, or raw input for `features`. Neither the
            order of the tasks nor the names of their labels change what is learned.
        features : transformer, optional
            Such as `TextFeatures()`. A copy is fitted on the rows of all the tasks.
        rehearse : bool
            `MomentSVM` has no use for the rehearsal; `TransferSVM` is less accurate without it.
        n_jobs : int, optional
            Jobs on the active joblib backend; −1 uses all cores. The prior does not depend on it.
        """
        named = as_tasks(tasks)
        if not named:
            return cls()
        sources, fitted, feature_names = prepare_sources(named, features)
        fields, usage = learn(sources, n_jobs)
        bare = cls(**fields, _usage=Usage.pooled(usage, fields["skill"]))
        if rehearse:
            bare = replace(
                bare,
                _rehearsal=casting.rehearse(
                    bare, sources, usage, embedding_columns(fitted), n_jobs
                ),
                _cold_start=rehearse_cold_start(bare, sources),
            )
        return replace(
            bare,
            features=fitted,
            feature_names=feature_names,
            fingerprints=np.unique(np.concatenate([fingerprint_rows(s.X) for s in sources])),
        )

    @classmethod
    def from_weights(cls, weights: Any, *, feature_names: Sequence[str] | None = None) -> Self:
        """A prior from the coefficients of any linear models. It has no rehearsal.

        Parameters
        ----------
        weights : mapping from name to `coef_`, or a matrix with a row for each source
            Their lengths and signs do not matter.
        feature_names : sequence of str, optional
            With them, a target's columns are matched by name.
        """
        names, rows = _named_rows(weights)
        norms = row_norms(rows)
        if not norms.all():
            warn(
                f"These sources' weights are all 0, and are left out: {listing(names[norms == 0])}."
            )
        kept, width = np.flatnonzero(norms), rows.shape[1]
        if feature_names is not None and not len(set(feature_names)) == len(feature_names) == width:
            raise InputError(f"feature_names must be {width} different names, one for each weight.")
        unit = scale_rows(rows, reciprocal(norms))[kept]
        usage = scale_rows((unit != 0) * 1.0, reciprocal((unit != 0) @ np.ones(width)))
        return cls(
            names=tuple(names[kept]),
            labels=((None, None),) * len(kept),
            weights=unit,
            directions=unit,
            skill=np.ones(len(kept)),
            feature_names=None if feature_names is None else np.array(feature_names, dtype=object),
            _offsets=np.zeros(len(kept)),
            _usage=Usage.pooled(usage, np.ones(len(kept))),
        )

    @property
    def n_features(self) -> int:
        return int(self.weights.shape[1])

    @property
    def tasks(self) -> tuple[str, ...]:
        """The sources' names, each once."""
        return tuple(dict.fromkeys(self.names))

    def moments(self, q: float) -> Floats:
        """μ̂ of shape (n_features,): the mean over the rows of `weights` of |w|^q, with 0⁰ = 1."""
        if check_number("q", q, zero=True) == 0 or not self.names:
            return np.ones(self.n_features)
        magnitudes = self.weights
        if not sparse.issparse(magnitudes):
            return np.mean(np.abs(magnitudes) ** q, axis=0)
        totals = np.bincount(magnitudes.indices, np.abs(magnitudes.data) ** q, self.n_features)
        return totals / len(self.names)

    def classifier(self) -> TransferSVM:
        """A fitted model for a task with no labels yet: the mean of the sources' models.

        The sources' labels must have the same names, and the classes are taken as equally likely.
        Its `expected_error_` is the balanced error that each source met under the mean of the
        others, or None without a rehearsal.
        """
        return mean_model(self)

    def _extended(self, X: Any) -> Self:
        """This prior with columns for what is new in X, so that X need be featurised only once."""
        if not hasattr(self.features, "extend"):
            return self
        features = self.features.extend(X)
        names = names_out(features)
        assert names is not None
        assert self._usage is not None
        positions = Alignment(len(names), self.n_features).in_prior(np.arange(len(names)))
        return replace(
            self,
            weights=take_columns(self.weights, positions),
            directions=take_columns(self.directions, positions),
            feature_names=names,
            features=features,
            _usage=replace(self._usage, shares=take_columns(self._usage.shares, positions)),
        )

    def __repr__(self) -> str:
        return f"Prior({len(self.tasks)} tasks, {self.n_features} features)"

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _named_rows(weights: Any) -> tuple[Names, Matrix]:
    if not isinstance(weights, Mapping):
        rows = check_matrix(weights)
        return np.array([f"source {row + 1}" for row in range(rows.shape[0])], dtype=object), rows
    if not weights:
        return np.array([], dtype=object), np.zeros((0, 0))
    blocks = {}
    for name in sorted(weights, key=str):
        coef = weights[name]
        with as_input_error(f"Source {name!r}: "):
            shaped = (
                coef.reshape(-1, coef.shape[-1]) if sparse.issparse(coef) else np.atleast_2d(coef)
            )
            blocks[str(name)] = check_matrix(shaped)
    widths = {block.shape[1]: name for name, block in blocks.items()}
    if len(widths) > 1:
        found = ", ".join(f"{name!r} has {width}" for width, name in widths.items())
        raise InputError(f"The sources differ in their numbers of weights: {found}.")
    names = [name for name, block in blocks.items() for _ in range(block.shape[0])]
    return np.array(names, dtype=object), stack_rows(list(blocks.values()))
