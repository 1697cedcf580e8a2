"""Independent jobs through joblib, with results that do not depend on how they were run."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from itertools import count
from threading import Event, Lock, Thread
from typing import Any, Literal, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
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
) -> list[R]:
    """`[function(item) for item in items]`, on the active joblib backend.

    The solvers release the GIL, so threads are the default. A worker process cannot raise a
    warning in the caller: jobs return what there is to say.
    """
    backend, _ = get_active_backend(prefer=prefer)
    if _count_workers(n_jobs) == 1 or getattr(backend, "uses_threads", False):
        return map_threads(function, items, n_jobs=n_jobs, description=description)
    parallel = Parallel(n_jobs=n_jobs, prefer=prefer, return_as="generator_unordered")
    jobs = (delayed(_run_numbered)(function, *numbered) for numbered in enumerate(items))
    with single_threaded_blas():
        results = dict(track(parallel(jobs), description, total=len(items)))
    return [results[number] for number in range(len(items))]


def map_threads(
    function: Callable[[Any], R],
    items: Sequence[T],
    *,
    n_jobs: int | None,
    description: str,
    prepare: Callable[[Sequence[T]], Iterable[Any]] = iter,
) -> list[R]:
    """`[function(item) for item in prepare(items)]` on threads, the caller's among them.

    The items are dealt out like cards, and `prepare` may share work across a hand. A thread that
    has played its own hand draws from the others. joblib's threads poll, at a cost of 10 ms.
    """
    n_hands = max(1, min(_count_workers(n_jobs), len(items)))
    hands = [(Lock(), _hand(items, first, n_hands, prepare)) for first in range(n_hands)]
    results: dict[int, R] = {}
    stopped = Event()

    def play(own: int) -> Iterator[None]:
        try:
            for lock, hand in hands[own:] + hands[:own]:
                while not stopped.is_set():
                    with lock:
                        card = next(hand, None)
                    if card is None:
                        break
                    results[card[0]] = function(card[1])
                    yield
        finally:
            stopped.set()  # the cards are all drawn, or this thread has failed

    with single_threaded_blas():
        others = [_in_background(play(own)) for own in range(1, n_hands)]
        list(track(play(0), description, total=math.ceil(len(items) / n_hands)))
        for other in others:
            other.result()
    return [results[number] for number in range(len(items))]


def _hand(
    items: Sequence[T], first: int, step: int, prepare: Callable[[Sequence[T]], Iterable[Any]]
) -> Iterator[tuple[int, Any]]:
    yield from zip(count(first, step), prepare(items[first::step]))


def _in_background(steps: Iterator[None]) -> Future[Any]:
    """On a daemon thread, which does not hold the program up after Ctrl-C as an executor's does."""
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(list(steps))
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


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
