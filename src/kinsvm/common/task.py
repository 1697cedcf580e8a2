"""One classification task: the record that readers return and that priors are built from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from kinsvm.common.errors import InputError


@dataclass(frozen=True, eq=False)
class Task:
    """Labelled rows. It unpacks as `X, y = task`.

    Attributes
    ----------
    X : matrix, data frame or sequence of strings
        One entry a row, as an estimator's `fit` takes it.
    y : array of shape (n_rows,)
    groups : array of shape (n_rows,), optional
        Rows with equal values belong on one side of any split.
    """

    X: Any
    y: Any
    groups: Any = None

    def __iter__(self) -> Any:
        return iter((self.X, self.y))


Tasks: TypeAlias = Mapping[str, Task | tuple[Any, Any]]


def as_tasks(tasks: Tasks) -> dict[str, Task]:
    """The tasks in the order of their names, so that the order given changes no result."""
    if not isinstance(tasks, Mapping):
        raise InputError(
            f"Tasks must be a mapping from names to (X, y) pairs, not a {type(tasks).__name__}."
        )
    named = {str(name): _as_task(name, task) for name, task in tasks.items()}
    if len(named) < len(tasks):
        raise InputError("Two tasks have names that are equal as text.")
    return dict(sorted(named.items(), key=lambda item: item[0]))


def _as_task(name: object, task: Iterable[Any]) -> Task:
    if isinstance(task, Task):
        return task
    if not isinstance(task, tuple | list) or len(task) != 2:
        raise InputError(f"Task {name!r} must be a pair (X, y).")
    return Task(*task)
