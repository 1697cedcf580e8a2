import numpy as np
import pytest

from kinsvm.linear.folds import make_folds


@pytest.mark.parametrize(
    ("sizes", "needed"), [((100, 100), 1), ((100, 50), 2), ((100, 45), 3), ((1000, 10), 5)]
)
def test_folds_stop_when_every_class_has_been_tested_enough(sizes, needed):
    codes = np.repeat([0, 1], sizes)
    assert len(make_folds(5, codes, np.ones(len(codes))).until_tested(20, codes)) == needed
