"""Independent jobs through joblib, with results that do not depend on how they were run."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import ThreadpoolController

from kinsvm.common.errors import InputError
from kinsvm.common.progress import track

T = TypeVar("T")
R = TypeVar("R")


def map_jobs(
    function: Callable[[T], R],
    items: Sequence[T],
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
        if _count_workers(n_jobs) == 1:
            return [function(item) for item in track(items, description)]
        parallel = Parallel(
            n_jobs=n_jobs,
            prefer=prefer,
            require="sharedmem" if share_memory else None,
            return_as="generator_unordered",
        )
        jobs = (delayed(_run_numbered)(function, *numbered) for numbered in enumerate(items))
        results = dict(track(parallel(jobs), description, total=len(items)))
    return [results[number] for number in range(len(results))]


def deal_to_threads(
    function: Callable[[Sequence[T]], list[R]], items: Sequence[T], *, n_jobs: int | None
) -> list[R]:
    """`function(items)`, with the items dealt out like cards to threads, the caller's among them.

    For work of milliseconds on shared arrays, where joblib's own overhead would eat the gain.
    """
    n_hands = min(_count_workers(n_jobs), len(items))
    if n_hands == 1:
        return function(items)
    pool = ThreadPoolExecutor(n_hands - 1)
    try:
        others = pool.map(function, [items[hand::n_hands] for hand in range(1, n_hands)])
        hands = [function(items[::n_hands]), *others]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [hands[index % n_hands][index // n_hands] for index in range(len(items))]


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Threaded BLAS would compete with our own jobs, and its rounding varies with its threads."""
    blas = _blas()
    if all(library.num_threads == 1 for library in blas.lib_controllers):
        yield
        return
    with blas.limit(limits=1):
        yield


def _count_workers(n_jobs: int | None) -> int:
    if n_jobs == 0:
        raise InputError("The number of jobs cannot be 0: give 1 or more, or -1 for all cores.")
    return int(effective_n_jobs(n_jobs))


def _run_numbered(function: Callable[[T], R], number: int, item: T) -> tuple[int, R]:
    with single_threaded_blas():
        return number, function(item)


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)

    return ThreadpoolController().select(user_api="blas")
