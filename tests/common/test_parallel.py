import pytest

from kinsvm import InputError
from kinsvm.common.parallel import deal_to_threads, map_jobs


@pytest.mark.parametrize("n_jobs", [None, 2, 3, 20])
def test_results_keep_the_order_of_the_items(n_jobs):
    items, expected = range(7), [0, -1, -2, -3, -4, -5, -6]
    assert map_jobs(lambda item: -item, items, n_jobs=n_jobs, description="") == expected
    assert deal_to_threads(lambda hand: [-item for item in hand], items, n_jobs=n_jobs) == expected


def test_no_jobs_is_refused():
    with pytest.raises(InputError, match="cannot be 0"):
        map_jobs(abs, [1], n_jobs=0, description="")
