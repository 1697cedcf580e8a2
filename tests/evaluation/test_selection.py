import numpy as np
import pytest

from kinsvm import InputError, InputWarning, LinearSVM, RigorousSelector, select_features


def two_of_many(n=40, width=40, seed=0):
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, width))
    X[:, :2] += np.outer(y, [5, -3])
    return X, np.array(["no", "yes"])[y]


def test_true_features_lead_and_are_chosen_again():
    X, y = two_of_many()
    selector = RigorousSelector(n_features=4, cv=[])
    found = select_features(selector, X * np.r_[100, np.ones(39)], y, n_resamples=20, curve=[1, 4])
    table = found.features
    assert table["feature"][:2].to_list() == ["x0", "x1"]
    assert table["favours"][:2].to_list() == ["yes", "no"]
    assert table["weight"][0] == found.model.coef_[0, 0]
    assert table["frequency"][:2].to_list() == [1, 1]
    assert table["frequency"][2:].max() < 0.8
    assert not set(found.runners_up["feature"]) & set(table["feature"])
    assert found.error.high < found.error.chance
    assert found.curve["error"][1] == found.error.value
    assert not hasattr(selector, "coef_")


def test_shuffled_labels_come_out_at_chance_though_the_fit_is_nearly_perfect():
    errors, fits = [], []
    for seed in range(5):
        X, y = two_of_many(30, 300, seed)
        y = np.random.default_rng(seed).permutation(y)
        found = select_features(RigorousSelector(n_features=5, cv=[]), X, y, n_resamples=0)
        errors.append(found.error.value)
        fits.append(found.model.score(X, y))
    assert np.mean(fits) > 0.9
    assert np.mean(errors) == pytest.approx(0.5, abs=0.12)


def test_groups_keep_repeated_rows_from_flattering_the_result():
    X = np.repeat(np.random.default_rng(0).normal(size=(16, 100)), 4, axis=0)
    groups = np.repeat(np.arange(16), 4)
    alone, grouped = (
        select_features(
            RigorousSelector(n_features=5, cv=[]), X, groups % 2, groups=given, n_resamples=10
        )
        for given in (None, groups)
    )
    assert grouped.error.value > alone.error.value + 0.2
    assert grouped.features["frequency"].mean() < alone.features["frequency"].mean()


def test_a_class_of_one_row_still_gets_a_selection():
    X, _ = two_of_many(6)
    with pytest.warns(InputWarning, match="two rows each"):
        found = select_features(RigorousSelector(n_features=2), X, np.arange(6) == 1, n_resamples=2)
    assert (len(found.features), found.error) == (2, None)


def test_another_estimator_is_refused():
    with pytest.raises(InputError, match="RigorousSelector"):
        select_features(LinearSVM(), *two_of_many())
