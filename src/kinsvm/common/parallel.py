"""Independent jobs through joblib, with results that do not depend on how they were run."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import ThreadpoolController

from kinsvm.common.progress import track

T = TypeVar("T")
R = TypeVar("R")


def map_jobs(
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    n_jobs: int | None,
    description: str,
    prefer: Literal["threads", "processes"] = "threads",
    share_memory: bool = False,
) -> list[R]:
    """`[function(item) for item in items]`, on the active joblib backend.

    The solvers release the GIL, so threads are the default. A worker process cannot raise a
    warning in the caller: jobs return what there is to say. `share_memory` insists on threads.
    """
    with single_threaded_blas():
        if effective_n_jobs(n_jobs) == 1:
            return [function(item) for item in track(items, description)]
        parallel = Parallel(
            n_jobs=n_jobs,
            prefer=prefer,
            require="sharedmem" if share_memory else None,
            return_as="generator_unordered",
        )
        total = len(items) if isinstance(items, Sized) else None
        jobs = (delayed(_run_numbered)(function, *numbered) for numbered in enumerate(items))
        results = dict(track(parallel(jobs), description, total))
    return [results[number] for number in range(len(results))]


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Threaded BLAS would compete with our own jobs, and its rounding varies with its threads."""
    blas = _blas()
    if all(library.num_threads == 1 for library in blas.lib_controllers):
        yield
        return
    with blas.limit(limits=1):
        yield


def _run_numbered(function: Callable[[T], R], number: int, item: T) -> tuple[int, R]:
    with single_threaded_blas():
        return number, function(item)


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)

    return ThreadpoolController().select(user_api="blas")
