import threading

import pytest

from kinsvm import InputError
from kinsvm.common.parallel import map_jobs, map_threads


@pytest.mark.parametrize("n_jobs", [None, 2, 3, 20])
def test_results_keep_the_order_of_the_items(n_jobs):
    items, expected = range(7), [0, -1, -2, -3, -4, -5, -6]
    assert map_jobs(lambda item: -item, items, n_jobs=n_jobs, description="") == expected
    doubled = map_threads(
        lambda item: -item // 2,
        items,
        prepare=lambda hand: [2 * item for item in hand],
        n_jobs=n_jobs,
        description="",
    )
    assert doubled == expected


def test_an_idle_thread_draws_from_the_hand_of_a_busy_one():
    last_is_done = threading.Event()

    def job(item):
        if item == 4:  # in the same hand as item 0
            last_is_done.set()
        return item > 0 or last_is_done.wait(timeout=30)

    assert all(map_threads(job, range(5), n_jobs=2, description=""))


@pytest.mark.parametrize("failing", range(4))
def test_a_failure_on_any_thread_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda item: 1 / (item - failing), range(4), n_jobs=2, description="")


def test_no_jobs_is_refused():
    with pytest.raises(InputError, match="cannot be 0"):
        map_jobs(abs, [1], n_jobs=0, description="")
