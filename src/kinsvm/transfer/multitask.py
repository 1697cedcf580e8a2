"""Evgeniou & Pontil's regularised multi-task SVM. Task t has the weights w₀ + v_t:

    minimise  ‖w₀‖² / (2·coupling) + ½ Σ_t ‖v_t‖² + C Σ_t Σ_i hinge(y_ti ((w₀ + v_t)·x_ti + b)).

That is one SVM with the kernel (coupling + [s = t])·x·x', and so a linear SVM on the rows
(√coupling·x, 0, …, 0, x, 0, …, 0), which have twice the non-zeros of x.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from kinsvm.common.arrays import Bools, Floats, Matrix, drop_empty_columns, stack_rows
from kinsvm.common.errors import listing, warn
from kinsvm.common.ranges import check_number
from kinsvm.common.rows import count_rows, join_rows
from kinsvm.common.task import Task, Tasks, as_tasks
from kinsvm.linear.base import LinearClassifier
from kinsvm.linear.training import Fit, Training
from kinsvm.linear.validation import (
    as_input_error,
    check_labels,
    check_sample_weight,
    weigh_classes,
)
from kinsvm.solvers.hinge import Solver


class MultiTaskSVM(LinearClassifier):
    """Fit the target together with its sources' rows (Evgeniou & Pontil, 2004).

    Each task's weights are a shared part plus its own, and all tasks share one intercept. The
    fitted model is the target's.

    Labels are matched by name: a source takes part if it has one of the target's labels. Where
    both have two classes and no name in common, the source is turned so that the difference of its
    class means points the way of the target's. Any other source is left out, with a warning.

    Parameters
    ----------
    sources : mapping from names to (X, y) pairs, optional
    C : float
    coupling : float
        The tasks' kernel is `(coupling + [s = t])·x·x'`. At 0 they share only the intercept.
        `math.inf` pools all rows into one task, with the kernel `x·x'`.
    class_weight : "balanced" or dict from class to weight, optional
        A dict weighs the target's rows; "balanced" balances every task.
    features : transformer, optional
        It is fitted on the rows of all tasks, and must not depend on their labels.
    fit_intercept, tol, max_iter
        As in `LinearSVM`.

    Attributes
    ----------
    coef_ : array of shape (1, n_features), or (n_classes, n_features) for more than two classes
    intercept_ : array of shape (len(coef_),)
    matching_ : dict from each source to "name", "direction" or "left out"
    """

    def __init__(
        self,
        sources: Tasks | None = None,
        *,
        C: float = 1.0,
        coupling: float = 1.0,
        fit_intercept: bool = True,
        class_weight: Any = None,
        features: Any = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
    ) -> None:
        self.sources = sources
        self.C = C
        self.coupling = coupling
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.features = features
        self.tol = tol
        self.max_iter = max_iter

    def _prepare(self, X: Any, y: Any, sample_weight: ArrayLike | None, groups: Any) -> Training:
        """The sources' rows follow the target's without weight, to be featurised and checked."""
        if not self.sources:
            return super()._prepare(X, y, sample_weight, groups)
        classes, codes = check_labels(y, count_rows(X))
        weights = check_sample_weight(sample_weight, len(codes))
        with as_input_error("The sources' rows do not fit together with X: "):
            rows = join_rows([X, *(task.X for task in as_tasks(self.sources).values())])
        padding = (0, count_rows(rows) - len(codes))
        return super()._prepare(
            rows, classes[np.pad(codes, padding)], np.pad(weights, padding), None
        )

    def _fit(self, training: Training) -> Fit:
        C, coupling = check_number("C", self.C), self.coupling
        if coupling != math.inf:
            coupling = check_number("coupling", coupling, zero=True)
        tasks = as_tasks(self.sources or {})
        ends = np.cumsum([0, *(count_rows(task.X) for task in tasks.values())])
        own = slice(len(training.codes) - ends[-1])
        sources = {
            name: Task(training.X[start:stop], task.y)
            for (name, task), (start, stop) in zip(
                tasks.items(), pairwise(ends + own.stop), strict=True
            )
        }
        self.matching_ = match_labels(sources, self.classes_)
        if unused := [name for name, how in self.matching_.items() if how == "left out"]:
            warn(f"Sources that share no label with the target are left out: {listing(unused)}.")

        target = Task(training.X[own], self.classes_[training.codes[own]])
        coefs, intercepts = [], []
        for joint in join_tasks(target, training.weights[own], sources, self.class_weight):
            X, to_target = joint.matrix(coupling)
            solution = Solver(X, training.settings).path(joint.signs, joint.weights, [C])
            solution = training.convergence.watch(solution)[0]
            coefs.append(to_target @ solution.coef)
            intercepts.append(solution.intercept)
        return Fit(training.widen(np.array(coefs)), np.array(intercepts))


@dataclass(frozen=True)
class JointProblem:
    """One class against the rest in several tasks at once. The first block is the target's."""

    blocks: list[Matrix]
    signs: Floats
    weights: Floats

    def matrix(self, coupling: float) -> tuple[Matrix, Matrix]:
        """The rows for a plain SVM, and the matrix that takes its weights to the target's."""
        width = self.blocks[0].shape[1]
        identity = sparse.eye_array(width, format="csc")
        if coupling == math.inf:
            return stack_rows(self.blocks), identity
        blocks = [sparse.csr_array(block) for block in self.blocks]
        own = [drop_empty_columns(block) for block in blocks]
        private = sparse.block_diag([block for block, _ in own], format="csr")
        X = sparse.hstack([math.sqrt(coupling) * stack_rows(blocks), private], format="csr")
        to_target = sparse.hstack([math.sqrt(coupling) * identity, identity[:, own[0][1]]])
        to_target.resize(width, X.shape[1])
        return X, to_target


def match_labels(sources: dict[str, Task], classes: NDArray[Any]) -> dict[str, str]:
    """How each source's labels are matched with these classes."""

    def match(name: str, source: Task) -> str:
        with as_input_error(f"Source {name!r}: "):
            labels = check_labels(source.y, count_rows(source.X))[0]
        if len(labels) > 1 and set(labels.astype(str)) & set(classes.astype(str)):
            return "name"
        return "direction" if len(labels) == len(classes) == 2 else "left out"

    return {name: match(name, source) for name, source in sources.items()}


def join_tasks(
    target: Task, weights: Floats, sources: dict[str, Task], class_weight: Any
) -> list[JointProblem]:
    """One problem for a target with two classes, and otherwise one for each class."""
    classes = np.unique(target.y)
    problems = []
    for positive in classes[1:] if len(classes) == 2 else classes:
        negative = classes[0] if len(classes) == 2 else None
        is_positive = target.y == positive
        direction = _mean_difference(target.X, is_positive, weights)
        parts = [(target.X, is_positive, weights)]
        for source in sources.values():
            if sided := _take_sides(source, positive, negative, direction):
                X, side = sided
                balance = class_weight if isinstance(class_weight, str) else None
                codes, ones = side.astype(int), np.ones(len(side))
                parts.append((X, side, weigh_classes(balance, np.arange(2), codes, ones)))
        blocks, sides, row_weights = zip(*parts, strict=True)
        signs = np.where(np.concatenate(sides), 1.0, -1.0)
        problems.append(JointProblem(list(blocks), signs, np.concatenate(row_weights)))
    return problems


def _take_sides(
    source: Task, positive: Any, negative: Any, direction: Floats
) -> tuple[Matrix, Bools] | None:
    """The source's rows that bear on a problem, and which of them count as positive."""
    labels = np.asarray(source.y).ravel().astype(str)
    names = np.unique(labels)
    is_positive = labels == str(positive)
    is_negative = np.zeros_like(is_positive) if negative is None else labels == str(negative)
    if len(names) < 2:
        return None
    if is_positive.any() and is_negative.any():
        rows = is_positive | is_negative
        return source.X if rows.all() else source.X[rows], is_positive[rows]
    if is_positive.any() or is_negative.any():
        return source.X, is_positive if is_positive.any() else ~is_negative
    if negative is None or len(names) > 2:
        return None
    side = labels == labels[0]
    agrees = _mean_difference(source.X, side, np.ones(len(side))) @ direction >= 0
    return source.X, side if agrees else ~side


def _mean_difference(X: Matrix, side: Bools, weights: Floats) -> Floats:
    totals = np.bincount(side, weights, minlength=2).clip(min=1e-300)
    return (weights * np.where(side, 1 / totals[1], -1 / totals[0])) @ X
