"""The methods that train on the sources' rows themselves: multi-task learning and pooling."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kinsvm.common.arrays import Bools, Floats, row_norms, stack_rows
from kinsvm.common.task import Task
from kinsvm.evaluation.comparison.draws import Draw
from kinsvm.evaluation.comparison.target import Target
from kinsvm.linear.search import PAPER_CS
from kinsvm.linear.training import Convergence, predicted_codes
from kinsvm.linear.validation import weigh_classes
from kinsvm.solvers.gram import gram_matrix
from kinsvm.solvers.hinge import Solver, solve_gram
from kinsvm.solvers.solution import Settings, Solution
from kinsvm.transfer.multitask import JointProblem, join_tasks

PAPER_COUPLINGS = (0.01, 0.1, 1.0, 10.0, 100.0)
_SETTINGS = Settings(tol=1e-2)  # rough, since each fit is over all the sources' rows
_STAND_INS = 4
_GRAM_ROWS = 4500
_STAND_IN_CS = np.array([0.3, 3.0])  # for a kernel with a mean diagonal of 1


def joint_scores(target: Target, draw: Draw, *, couplings: Sequence[float]) -> Floats:
    """Scores of the test rows by a `MultiTaskSVM` whose coupling and C were tuned."""
    problems = _join(target, draw)
    if len(draw.validation):
        coef, intercept = _fit(problems, couplings, PAPER_CS)
        best = _most_accurate(coef, intercept, target, draw)
        return _scores(target.X[draw.test], coef[:, best], intercept[:, best])

    key = (len(draw.train), tuple(couplings))
    if key not in target.settings:
        target.settings[key] = _tune_on_sources(problems[0], len(draw.train), couplings)
    coupling, C = target.settings[key]
    coef, intercept = _fit(problems, [coupling], np.array([C]))
    return _scores(target.X[draw.test], coef[:, 0], intercept[:, 0])


def _join(target: Target, draw: Draw) -> list[JointProblem]:
    codes = target.codes[draw.train]
    weights = weigh_classes(target.class_weight, target.classes, codes, np.ones(len(codes)))
    rows = Task(target.X[draw.train], target.y[draw.train])
    return join_tasks(rows, weights, target.sources, target.class_weight)


def _fit(
    problems: list[JointProblem], couplings: Sequence[float], Cs: Floats
) -> tuple[Floats, Floats]:
    """The target's weights (problems, couplings × Cs, features) and their intercepts."""
    coef, intercept, convergence = [], [], Convergence()
    for problem in problems:
        # Coordinate descent crawls at the large values of C in a grid.
        by_gram = len(Cs) > 1 and len(problem.signs) <= _GRAM_ROWS
        paths = list((_paths_by_gram if by_gram else _paths_by_rows)(problem, couplings, Cs))
        coef.append(np.vstack([weights for weights, _ in paths]))
        intercept.append(np.hstack([convergence.watch(path).intercept for _, path in paths]))
    convergence.warn_if_unfinished(_SETTINGS, "A fit on the sources' rows")
    return np.array(coef), np.array(intercept)


def _paths_by_rows(
    problem: JointProblem, couplings: Sequence[float], Cs: Floats
) -> Iterator[tuple[Floats, Solution]]:
    for coupling in couplings:
        X, to_target = problem.matrix(coupling)
        path = Solver(X, _SETTINGS).path(problem.signs, problem.weights, Cs)
        yield path.coef @ to_target.T, path


def _paths_by_gram(
    problem: JointProblem, couplings: Sequence[float], Cs: Floats
) -> Iterator[tuple[Floats, Solution]]:
    rows = stack_rows(problem.blocks)
    task = np.repeat(np.arange(len(problem.blocks)), [block.shape[0] for block in problem.blocks])
    gram, same_task = gram_matrix(rows), task[:, None] == task
    for coupling in couplings:
        within, between = (1.0, 1.0) if coupling == math.inf else (coupling + 1, coupling)
        kernel = np.where(same_task, within, between)
        kernel *= gram
        path = solve_gram(kernel, problem.signs, problem.weights[None], Cs, _SETTINGS)[0]
        yield (path.dual_coef * np.where(task == 0, within, between)) @ rows, path


def _scores(X: Floats, coef: Floats, intercept: Floats) -> Floats:
    scores = X @ coef.T + intercept
    return scores[:, 0] if len(coef) == 1 else scores


def _most_accurate(coef: Floats, intercept: Floats, target: Target, draw: Draw) -> int:
    X, codes = target.X[draw.validation], target.codes[draw.validation]
    scores = np.array([(X @ w.T + b).T for w, b in zip(coef, intercept, strict=True)])
    weights = weigh_classes(target.class_weight, target.classes, codes, np.ones(len(codes)))
    return int(((predicted_codes(scores) == codes) @ weights).argmax())


def _tune_on_sources(
    problem: JointProblem, n_labels: int, couplings: Sequence[float]
) -> tuple[float, float]:
    """The best coupling and C when a few sources are cut down to as many labels as the target.

    The target's few labels cannot choose, and cross-validating every draw would take hours.
    """
    held_out = _hold_out(problem, n_labels)
    weights = np.where(held_out, 0.0, problem.weights)
    if not held_out.any():
        return couplings[len(couplings) // 2], 1.0
    accuracy = {}
    for coupling in couplings:
        X = problem.matrix(coupling)[0]
        Cs = _STAND_IN_CS / (np.mean(row_norms(X) ** 2) or 1)
        scores = Solver(X, _SETTINGS).cross_fit(problem.signs, weights[None], Cs).scores[0]
        right = (scores * problem.signs > 0) @ (problem.weights * held_out)
        accuracy.update({(coupling, float(C)): value for C, value in zip(Cs, right, strict=True)})
    return max(accuracy, key=accuracy.__getitem__)


def _hold_out(problem: JointProblem, n_labels: int) -> Bools:
    """All but `n_labels` rows of up to a third of the sources."""
    rng = np.random.default_rng(0)
    starts = np.cumsum([block.shape[0] for block in problem.blocks])
    n_sources = len(starts) - 1
    held_out = np.zeros(starts[-1], dtype=bool)
    for source in rng.permutation(n_sources)[: min(_STAND_INS, (n_sources + 1) // 3)]:
        held_out[rng.permutation(np.arange(starts[source], starts[source + 1]))[n_labels:]] = True
    return held_out
