"""Cross-validation splits as the solvers take them: a row of weights for each fold."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, check_cv

from kinsvm.common.arrays import Bools, Floats, Ints
from kinsvm.common.errors import InputError
from kinsvm.common.ranges import check_count
from kinsvm.linear.validation import as_input_error


@dataclass(frozen=True)
class Folds:
    """`train` holds each row's weight in each fold's fit, and `test` marks the rows it scores."""

    train: Floats
    test: Bools

    def __len__(self) -> int:
        return len(self.train)

    def held_out(self, scores: Floats) -> Floats:
        """Scores of shape (folds, ..., rows) as each row's mean out-of-fold score, NaN if none."""
        counts = self.test.sum(axis=0)
        totals = np.einsum("f...r,fr->...r", scores, self.test.astype(float))
        return totals / np.where(counts > 0, counts, np.nan)

    def until_tested(self, rows_per_class: int, codes: Ints) -> "Folds":
        """The first folds that together test this many rows of every class, or else all."""
        by_class = self.test.astype(int) @ (codes[:, None] == np.unique(codes))
        needed = 1 + np.sum(by_class.cumsum(axis=0).min(axis=1) < rows_per_class)
        return Folds(self.train[:needed], self.test[:needed])


def make_folds(cv: Any, codes: Ints, weights: Floats, groups: Any = None) -> Folds:
    """Folds from a count, a splitter or a list of splits. There may be none.

    A count means stratified folds without shuffling, and fewer of them where classes are smaller.
    A split that trains on one class, or tests on nothing, is left out.
    """
    n_rows = len(codes)
    if groups is not None and len(groups) != n_rows:
        raise InputError(f"groups has {len(groups)} entries, but X has {n_rows} rows.")
    if cv is None or isinstance(cv, Integral):
        count = check_count("cv", 5 if cv is None else cv, least=2)
        if groups is None:
            return _stratified(count, codes, weights)
        count = min(count, len(np.unique(groups)), np.bincount(codes).max())
        cv = StratifiedGroupKFold(count) if count > 1 else []

    with as_input_error("cv: "):
        splits = list(check_cv(cv, codes, classifier=True).split(np.zeros(n_rows), codes, groups))
    train = np.zeros((len(splits), n_rows))
    test = np.zeros((len(splits), n_rows), dtype=bool)
    for fold, (train_rows, test_rows) in enumerate(splits):
        train[fold] = np.bincount(np.arange(n_rows)[train_rows], minlength=n_rows) * weights
        test[fold, test_rows] = weights[test_rows] > 0
    usable = test.any(axis=1) & np.array([len(set(codes[row > 0])) > 1 for row in train], bool)
    return Folds(train[usable], test[usable])


def stratified_sample(codes: Ints, most: int, rng: np.random.Generator) -> Ints:
    """About `most` rows in their order, with classes as near to equal as their sizes allow."""
    shuffled = rng.permutation(len(codes))
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    rank_in_class = np.arange(len(codes)) - np.searchsorted(codes[by_class], codes[by_class])
    return np.sort(by_class[np.argsort(rank_in_class, kind="stable")[:most]])


def _stratified(count: int, codes: Ints, weights: Floats) -> Folds:
    """The folds of `StratifiedKFold`, but a class's only row is never held out."""
    present = np.flatnonzero(weights)
    classes, first_rows, sizes = np.unique(codes[present], return_index=True, return_counts=True)
    splittable = [c for c in np.argsort(first_rows) if sizes[c] > 1]
    count = min(count, np.sort(sizes)[-2]) if len(splittable) > 1 else 0

    fold_of = np.full(len(codes), -1)
    dealt = 0
    for c in splittable if count else ():
        fold_of[present[codes[present] == classes[c]]] = np.sort(
            np.arange(dealt, dealt + sizes[c]) % count
        )
        dealt += sizes[c]
    test = fold_of == np.arange(count)[:, None]
    return Folds(np.where(test, 0.0, weights), test)
