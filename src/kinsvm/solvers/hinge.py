"""The linear SVM, by whichever method suits the shape of the data:

    minimise  ½‖w‖² + C Σ weight_i · max(0, 1 − y_i (w·x_i + b)),    y_i = ±1,  b unpenalised.

Few rows go to SMO on their Gram matrix, and many to coordinate descent. A fit that the first
choice leaves unfinished goes to the next method that the shape can afford.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from kinsvm.common.arrays import Floats, Matrix, reciprocal, scale_columns
from kinsvm.solvers._coordinate import RowDual
from kinsvm.solvers._smo import GramDual, MixedGramDual
from kinsvm.solvers.gram import centre, gram_matrix, scaled_grams
from kinsvm.solvers.interior import solve_interior
from kinsvm.solvers.solution import Settings, Solution, Status

_FEW_ROWS = 500
_FEW_WIDE_ROWS = 2000
_AFFORDABLE_ROWS = 4000  # three matrices of this order take 400 MB
_AFFORDABLE_COLUMNS = 1500

# (y, fold_weights, ascending Cs, settings, with_coef)
Method = Callable[[Floats, Floats, Floats, Settings, bool], Solution]


def has_few_rows(X: Matrix) -> bool:
    """Whether a Gram matrix is the quickest way to fit X."""
    n_rows, width = X.shape
    is_dense_and_wide = not sparse.issparse(X) and 10 * width > n_rows
    return bool(n_rows <= (_FEW_WIDE_ROWS if is_dense_and_wide else _FEW_ROWS))


def solve_gram(
    gram: Floats, y: Floats, fold_weights: Floats, Cs: Floats, settings: Settings
) -> Solution:
    """Fits of shape (folds, Cs) from a Gram matrix alone, for ascending Cs."""
    most_rows = int(np.count_nonzero(fold_weights, axis=1).max())
    dual = GramDual(gram, most_rows, settings.fit_intercept, settings.portable)
    arrays = dual.solve(y, fold_weights, Cs, settings.tol, settings.max_iter)
    return Solution.judged(settings, **arrays)


def solve_mixes(
    grams: Floats, mixes: Floats, y: Floats, fold_weights: Floats, Cs: Floats, settings: Settings
) -> Solution:
    """Fits of shape (mixes, folds, Cs) on weighted sums of `grams`, in one call without the GIL."""
    n_folds, most_rows = len(fold_weights), int(np.count_nonzero(fold_weights, axis=1).max())
    dual = MixedGramDual(
        grams, mixes, n_folds, most_rows, settings.fit_intercept, settings.portable
    )
    runs = np.tile(fold_weights, (len(mixes), 1))
    arrays = dual.solve(y, runs, Cs, settings.tol, settings.max_iter)
    by_mix = {name: a.reshape(len(mixes), n_folds, *a.shape[1:]) for name, a in arrays.items()}
    return Solution.judged(settings, **by_mix)


class Solver:
    """One matrix, prepared once for any labels, weights and values of C."""

    def __init__(self, X: Matrix, settings: Settings) -> None:
        self.settings = settings
        self._unscaled = X
        self._scale: Floats | None = None
        self._gram: Floats | None = None
        self._offsets: Floats = np.zeros(X.shape[1])
        if settings.fit_intercept:
            self._unscaled, self._offsets = centre(X)

    def path(self, y: Floats, weights: Floats, Cs: ArrayLike) -> Solution:
        """One fit for each C, with `coef`; each starts from the next smaller C."""
        return self._solve(y, np.atleast_2d(weights), Cs, with_coef=True)[0]

    def cross_fit(self, y: Floats, fold_weights: Floats, Cs: ArrayLike) -> Solution:
        """Fits of shape (folds, Cs), without `coef`. A row of weight 0 is scored but not fitted."""
        return self._solve(y, fold_weights, Cs, with_coef=False)

    def rescaled(self, scales: Floats) -> Iterator["Solver"]:
        """A solver for the columns multiplied by each row of `scales`, sharing what work can be."""
        grams = scaled_grams(self._rows, scales) if has_few_rows(self._rows) else None
        for scale in scales:
            solver = copy(self)
            solver._unscaled, solver._scale, solver._offsets = (
                self._rows,
                scale,
                self._offsets * scale,
            )
            solver._gram = None if grams is None else next(grams)
            yield solver

    @property
    def _rows(self) -> Matrix:
        """Scaled at first need, which a Gram matrix may spare them."""
        if self._scale is not None:
            self._unscaled, self._scale = scale_columns(self._unscaled, self._scale), None
        return self._unscaled

    def _solve(self, y: Floats, fold_weights: Floats, Cs: ArrayLike, with_coef: bool) -> Solution:
        y = np.ascontiguousarray(y, dtype=float)
        fold_weights = np.ascontiguousarray(fold_weights, dtype=float)
        wanted = np.asarray(Cs, dtype=float).tolist()
        ascending = np.array(sorted(set(wanted)))

        (first, settings), *fallbacks = self._methods()
        best = first(y, fold_weights, ascending, settings, with_coef)
        for method, settings in fallbacks:
            for fold in np.flatnonzero((best.status != Status.SOLVED).any(axis=1)):
                unsolved = np.flatnonzero(best.status[fold] != Status.SOLVED)
                again = method(y, fold_weights[[fold]], ascending[unsolved], settings, with_coef)[0]
                better = again.gap <= best.gap[fold, unsolved]
                best[fold, unsolved[better]] = again[better]

        if self._offsets.any():
            scaled = self._offsets if self._scale is None else self._offsets * self._scale
            best.intercept[...] -= (
                best.coef @ self._offsets
                if with_coef
                else best.dual_coef @ (self._unscaled @ scaled)
            )
        return best if ascending.tolist() == wanted else best[:, np.searchsorted(ascending, wanted)]

    def _methods(self) -> list[tuple[Method, Settings]]:
        (n_rows, width), few_rows = self._unscaled.shape, has_few_rows(self._unscaled)
        methods: list[tuple[Method, Settings]] = []
        if n_rows <= _AFFORDABLE_ROWS:
            methods.append((self._by_gram, self.settings))
        if width <= _AFFORDABLE_COLUMNS:
            # Its steps are cheap for narrow data, where SMO is at its slowest.
            place = 0 if not few_rows and width**2 < 16 * n_rows else len(methods)
            methods.insert(place, (self._by_interior_point, self.settings))
        if not few_rows:
            # About as many passes as cost what the next method would.
            passes = min(self.settings.max_iter, max(50, min(n_rows // 20, 200)))
            settings = replace(self.settings, max_iter=passes) if methods else self.settings
            methods.insert(0, (self._by_coordinates, settings))
        return methods

    def _by_coordinates(
        self, y: Floats, fold_weights: Floats, Cs: Floats, settings: Settings, with_coef: bool
    ) -> Solution:
        dual = RowDual(self._rows, settings.fit_intercept, settings.portable)
        n_coef = self._rows.shape[1] if with_coef else 0
        has_fallback = settings is not self.settings
        arrays = dual.solve(
            y, fold_weights, Cs, settings.tol, settings.max_iter, n_coef, has_fallback
        )
        return Solution.judged(settings, **arrays)

    def _by_gram(
        self, y: Floats, fold_weights: Floats, Cs: Floats, settings: Settings, with_coef: bool
    ) -> Solution:
        if self._gram is None:
            self._gram = gram_matrix(self._rows)
        found = solve_gram(self._gram, y, fold_weights, Cs, settings)
        if not with_coef:
            return found
        # A Gram matrix squares the columns' scales and may round small ones away, so it cannot
        # be the judge of a model that is handed out.
        fold = found[0]
        fits = (fold.dual_coef @ self._rows, fold.intercept, fold.dual_coef, fold.iterations)
        return self._judged_on_rows(y, fold_weights[0], Cs, *fits)

    def _by_interior_point(
        self, y: Floats, fold_weights: Floats, Cs: Floats, settings: Settings, with_coef: bool
    ) -> Solution:
        weights = fold_weights[0]
        fits = [solve_interior(self._rows, y, C * weights, settings) for C in Cs]
        found = self._judged_on_rows(y, weights, Cs, *map(np.array, zip(*fits, strict=True)))
        return found if with_coef else replace(found, coef=found.coef[..., :0])

    def _judged_on_rows(
        self,
        y: Floats,
        weights: Floats,
        Cs: Floats,
        coef: Floats,
        intercept: Floats,
        dual_coef: Floats,
        iterations: Floats,
    ) -> Solution:
        """One fold's fits, with both objectives computed from the rows."""
        scores = (self._rows @ coef.T).T + intercept[:, None]
        overshoot = (np.abs(dual_coef) * reciprocal(weights)).max(axis=1) / Cs
        feasible = dual_coef / np.maximum(overshoot, 1)[:, None]
        return Solution.judged(
            self.settings,
            coef=coef,
            dual_coef=dual_coef,
            intercept=intercept,
            scores=scores,
            primal=(coef**2).sum(axis=1) / 2 + Cs * (np.maximum(1 - y * scores, 0) @ weights),
            dual=feasible @ y - ((feasible @ self._rows) ** 2).sum(axis=1) / 2,
            iterations=iterations.astype(float),
        )[None]
