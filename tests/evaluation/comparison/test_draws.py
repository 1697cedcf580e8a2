import numpy as np
import pytest

from kinsvm.evaluation.comparison.draws import check_protocol


def draws(codes, groups=None, *, name="few", labels=None, task="a", prevalence=None, seed=0):
    protocol = check_protocol(name, labels, 20, 30, prevalence, seed)
    groups = np.arange(len(codes)) if groups is None else groups
    return protocol.draws(task, protocol.labels[0], np.asarray(codes), groups)


@pytest.mark.parametrize(
    ("n_classes", "labels", "prevalence", "counts"),
    [(2, 20, None, [10, 10]), (3, 11, None, [4, 4, 3]), (2, 50, 0.1, [45, 5])],
)
def test_few_draws_so_many_rows_of_each_class(n_classes, labels, prevalence, counts):
    codes = np.arange(120) % n_classes
    found = draws(codes, labels=labels, prevalence=prevalence)
    assert len({tuple(draw.train) for draw in found}) == 20
    for draw in found:
        assert list(np.bincount(codes[draw.train])) == counts
        assert len(set(draw.test) - set(draw.train)) == 30


def test_every_row_is_as_likely_to_be_drawn():
    codes = np.arange(20) // 10
    found = [draw for seed in range(50) for draw in draws(codes, labels=4, seed=seed)]
    counts = np.bincount(np.concatenate([draw.train for draw in found]))
    assert np.abs(counts - 200).max() < 4 * np.sqrt(1000 * 0.2 * 0.8)


def test_split_takes_a_half_and_two_quarters():
    for draw in draws(np.arange(100) % 2, name="split"):
        parts = [draw.train, draw.validation, draw.test]
        assert list(map(len, parts)) == [50, 25, 25]
        assert len(np.unique(np.concatenate(parts))) == 100


@pytest.mark.parametrize("options", [{"name": "split"}, {"labels": 12}])
def test_a_group_stays_on_one_side(options):
    rng = np.random.default_rng(0)
    codes, groups = rng.integers(2, size=90), rng.integers(9, size=90)
    found = draws(codes, groups, **options)
    assert len(found) == 20
    for draw in found:
        train, validation, test = (set(groups[p]) for p in (draw.train, draw.validation, draw.test))
        assert len(train | validation | test) == len(train) + len(validation) + len(test)
        assert set(codes[draw.test]) == {0, 1}


def test_a_task_without_rows_to_spare_has_no_draws():
    assert draws([0] * 50 + [1] * 10, labels=20) == []
    assert len(draws([0] * 11 + [1] * 11, labels=20)) == 20
