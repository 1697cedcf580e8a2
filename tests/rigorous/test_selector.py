import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import kinsvm
from benchmarks.selection_speed import clarabel_joint
from kinsvm import InputError, InputWarning, Prior, RigorousSelector, TextFeatures
from kinsvm.solvers.joint import Terms

METHODS = ["iterated", "convex", "alternating"]


def difference_of_two(n=100, width=20, seed=0):
    X = np.random.default_rng(seed).uniform(-5, 5, (n, width))
    return X, (X[:, 0] > X[:, 1]).astype(int)


def quick(**options):
    return RigorousSelector(**{"H": 9, "gamma": 0.7, "cv": []} | options)


@pytest.mark.filterwarnings("ignore::kinsvm.InputWarning", "ignore:No features were selected")
@parametrize_with_checks([RigorousSelector(H=9, gamma=0.05, cv=[])])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_default_finds_the_two_features():
    model = RigorousSelector().fit(*difference_of_two())
    assert model.get_support(indices=True).tolist() == [0, 1]
    assert model.score(*difference_of_two(2000, seed=1)) > 0.95
    assert len(model.cv_results_["param_H"]) > 1


def test_the_convex_method_is_the_stated_problem_and_its_linearisation():
    X, y = difference_of_two(60)
    model = quick(method="convex", gamma=0.02).fit(X, y)
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    lengths = np.linalg.norm(standard, axis=1)
    terms = Terms.uniform(9, 0.02, np.ones(60), 20)
    oracle = clarabel_joint(standard / lengths[:, None], 2.0 * y - 1, terms)
    u, b = np.array(oracle.x[:20]), oracle.x[60]
    assert model.history_["objective"] == pytest.approx([oracle.obj_val], rel=1e-6)
    assert model.dual_gap_ < 1e-6
    np.testing.assert_allclose(
        model.decision_function(X), standard @ u / lengths.mean() + b, atol=5e-3
    )


def test_the_alternating_history_has_the_slides_columns():
    X, y = difference_of_two(width=52)
    model = quick(method="alternating", gamma=0.02).fit(X, y)
    history, stages = model.history_, list(model.staged_predict(X))
    counts = history["n_features"]
    assert (counts[0], counts[-1]) == (52, model.get_support().sum())
    assert (np.diff(counts) <= 0).all()
    assert counts[-1] < 12
    np.testing.assert_array_equal(history["vc_dimension"], np.minimum(counts, 9) + 1)
    np.testing.assert_allclose(history["train_error"], [np.mean(each != y) for each in stages])
    np.testing.assert_array_equal(stages[-1], model.predict(X))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("size", [1, 2, 25])
def test_exactly_n_features_even_beyond_the_number_of_rows(size, container, method):
    X, y = difference_of_two(20, 60)
    X[np.abs(X) < 2] = 0
    model = RigorousSelector(n_features=size, method=method, cv=[]).fit(container(X), y)
    assert model.get_support().sum() == size
    assert model.transform(container(X)).shape == (20, size)


@pytest.mark.parametrize("method", METHODS)
def test_units_offsets_and_orders_decide_nothing(method):
    X, y = difference_of_two(50)
    rng = np.random.default_rng(1)
    units, rows, columns = 10 ** rng.uniform(-6, 6, 20), rng.permutation(50), rng.permutation(20)
    other = ((X + 100) * units)[:, columns]
    usual = quick(method=method, gamma=0.1).fit(X, y)
    model = quick(method=method, gamma=0.1).fit(other[rows], y[rows])
    np.testing.assert_array_equal(model.get_support(), usual.get_support()[columns])
    np.testing.assert_allclose(
        model.decision_function(other), usual.decision_function(X), atol=0.01
    )


def test_without_standardising_a_large_unit_is_cheap():
    X, y = difference_of_two()
    X[:, 1] /= 1000
    assert quick().fit(X, y).get_support()[1]
    assert not quick(standardize=False).fit(X, y).get_support()[1]


def test_a_very_wide_sparse_matrix_is_never_made_dense():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    columns = np.c_[rng.integers(10, 3_000_000, (300, 5)), 3 + y]
    X = sparse.csr_array((np.ones(1800), columns.ravel(), np.arange(0, 1801, 6)), (300, 3_000_000))
    model = quick().fit(X, y)
    assert set(model.get_support(indices=True)) <= {3, 4}
    assert model.score(X, y) == 1


@pytest.mark.parametrize("size", [None, 4])
def test_several_classes_share_one_selection(size):
    rng = np.random.default_rng(0)
    y = np.arange(80) % 4
    X = rng.normal(size=(80, 30)) + 5 * np.eye(4, 30)[y]
    model = quick(n_features=size, gamma=2, cv=2).fit(X, y)
    assert model.get_support()[:4].all()
    assert model.get_support().sum() <= (size or 6)
    assert model.score(X, y) > 0.95


def test_a_small_overlapping_class_gets_its_feature_and_its_weight_counts():
    X, _ = difference_of_two(200)
    y = X[:, 0] + np.random.default_rng(1).normal(0, 2, 200) > 4
    plain, balanced = (
        RigorousSelector(n_features=3, class_weight=weight, cv=[]).fit(X, y)
        for weight in (None, "balanced")
    )
    assert plain.get_support().sum() == 3
    assert np.abs(plain.coef_).argmax() == np.abs(quick().fit(X, y).coef_).argmax() == 0
    assert plain.predict(X)[y].mean() < balanced.predict(X)[y].mean() - 0.1


def test_a_class_without_weight_is_never_predicted():
    X, y = difference_of_two(60)
    y[:5] = 2
    for method in METHODS:
        model = quick(method=method, gamma=0.05).fit(X, y, sample_weight=y != 2)
        assert set(model.predict(X)) == {0, 1}


def weak_signal(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(40) % 2
    return rng.normal(size=(40, 500)) + 0.8 * np.outer(y, np.arange(500) < 5), y


def test_a_prior_finds_features_that_few_rows_cannot():
    weights = np.random.default_rng(0).normal(size=(4, 500)) * np.where(
        np.arange(500) < 20, 1, 0.05
    )
    found = [
        sum(
            RigorousSelector(n_features=5, prior=prior, cv=[])
            .fit(*weak_signal(seed))
            .get_support()[:5]
            .sum()
            for seed in range(4)
        )
        for prior in (None, Prior.from_weights(weights))
    ]
    assert found[1] >= found[0] + 5


def test_a_misleading_prior_is_set_aside():
    X, y = weak_signal(0)
    X[:, :5] += 0.8 * y[:, None]
    prior = Prior.from_weights((np.arange(500) >= 400)[None] * 1.0)
    model = RigorousSelector(n_features=5, H=2, prior=prior).fit(X, y)
    assert not model.prior_used_
    assert model.get_support()[:5].sum() >= 4


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_needs_only_the_selected_columns(frame):
    X, y = difference_of_two()
    table = frame({f"g{j}": X[:, j] for j in range(20)})
    model = quick(n_features=2).fit(table, y)
    assert model.get_feature_names_out().tolist() == ["g0", "g1"]
    few = table[["g1", "g5", "g0"]]
    np.testing.assert_allclose(model.decision_function(few), model.decision_function(table))
    np.testing.assert_array_equal(model.transform(few), X[:, :2])
    with pytest.raises(InputError, match="missing"):
        model.predict(table[["g1", "g5"]])


def test_text_in_a_pipeline_and_a_round_trip(tmp_path):
    texts = [f"{'good' if i % 2 else 'bad'} film number{i % 7}" for i in range(30)]
    y = np.arange(30) % 2
    pipeline = make_pipeline(quick(n_features=2, features=TextFeatures()), LogisticRegression())
    assert pipeline.fit(texts, y).score(texts, y) == 1
    kinsvm.save(pipeline[0], tmp_path / "m")
    loaded = kinsvm.load(tmp_path / "m")
    assert sorted(loaded.get_feature_names_out()) == ["bad", "good"]
    np.testing.assert_array_equal(loaded.predict_proba(texts), pipeline[0].predict_proba(texts))
    np.testing.assert_array_equal(list(loaded.staged_predict(texts))[-1], y)


def test_threads_change_nothing():
    X, y = difference_of_two(40)
    one, two = (RigorousSelector(H=4, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 2))
    np.testing.assert_array_equal(one.predict_proba(X), two.predict_proba(X))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [None, 1])
def test_constant_columns_select_nothing(method, size):
    with pytest.warns(InputWarning, match="No feature"):
        model = RigorousSelector(method=method, n_features=size).fit(np.ones((5, 3)), list("aabbb"))
    assert model.predict(np.zeros((1, 3))).tolist() == ["b"]


def test_too_few_usable_features_are_reported():
    X, y = difference_of_two(30, 4)
    X[:, 3] = 1
    with pytest.warns(InputWarning, match="only 3 of the 4"):
        RigorousSelector(n_features=10).fit(X, y)


def test_a_step_that_drops_everything_keeps_the_model_before_it():
    with pytest.warns(InputWarning, match="Lower gamma"):
        model = quick(method="alternating", gamma=1000).fit(*difference_of_two())
    assert model.get_support().all()


@pytest.mark.parametrize(
    "bad", [{"H": 0}, {"H": "srm"}, {"gamma": -1}, {"n_features": 0.5}, {"method": "lasso"}]
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} must be"):
        RigorousSelector(**bad).fit(*difference_of_two())
