import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import kinsvm
from kinsvm import InputError, RigorousSVM
from kinsvm.bounds import srm_score


def noisy(n=80, d=6, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, (X[:, 0] - X[:, 1] + noise * rng.normal(size=n) > 0).astype(int)


@parametrize_with_checks([RigorousSVM(10.0, cv=[], tol=1e-9)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_is_the_penalised_svm_of_the_same_norm():
    X, y = noisy()
    svc = SVC(kernel="linear", C=0.3, tol=1e-9).fit(X, y)
    model = RigorousSVM((svc.coef_**2).sum(), normalize=False, tol=1e-8).fit(X, y)
    np.testing.assert_allclose(model.coef_, svc.coef_, atol=1e-4)
    np.testing.assert_allclose(model.intercept_, svc.intercept_, atol=1e-4)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_radius_folds_exactly_into_the_weights(factor, container):
    X, y = noisy()
    radius = np.linalg.norm(X - X.mean(axis=0), axis=1).max()
    unit = RigorousSVM(9, normalize=False, tol=1e-8).fit(X / radius, y)
    model = RigorousSVM(9, tol=1e-8).fit(container(X * factor), y)
    assert model.radius_ == pytest.approx(radius * factor)
    assert (model.coef_**2).sum() * model.radius_**2 == pytest.approx(9)
    assert (model.H_, model.vc_dimension_) == (9, 7)
    np.testing.assert_allclose(model.coef_ * factor * radius, unit.coef_, atol=1e-5)


def test_feature_scale_gives_the_constrained_estimator_of_the_moments():
    X, y = noisy()
    scale = np.array([2, 0.5, 0, 1, 0.1, 0.1])
    model = RigorousSVM(0.5, feature_scale=scale, normalize=False).fit(X, y)
    scaled = RigorousSVM(0.5, normalize=False).fit(X * scale, y)
    np.testing.assert_allclose(model.coef_, scaled.coef_ * scale)
    assert model.coef_[0, 2] == 0
    assert ((model.coef_[0, scale > 0] / scale[scale > 0]) ** 2).sum() == pytest.approx(0.5)


def test_cv_agrees_with_scikit_learns_cross_validation():
    X, y = noisy()
    model = RigorousSVM(normalize=False, tol=1e-7).fit(X, y)
    results = model.cv_results_
    for H, score in zip(results["param_H"][2::3], results["mean_test_score"][2::3], strict=True):
        fixed = RigorousSVM(H, normalize=False, tol=1e-7, cv=[])
        assert cross_val_score(fixed, X, y).mean() == pytest.approx(score)
    assert results["param_H"][results["mean_test_score"].argmax()] == model.H_


def test_srm_takes_the_least_score_of_the_margin_errors():
    X, y = noisy(n=600, d=3, noise=0.3)
    model = RigorousSVM("srm", cv=[]).fit(X, y)
    inside = np.mean((2 * y - 1) * model.decision_function(X) < 0.999)
    assert model.srm_score_ == pytest.approx(srm_score(inside, model.H_, 600, 3))
    for H in (1, 10, 50):
        assert RigorousSVM(H, cv=[]).fit(X, y).srm_score_ > model.srm_score_


def test_several_classes_and_a_round_trip(tmp_path):
    X, y = make_blobs(60, centers=3, n_features=4, random_state=1)
    model = RigorousSVM().fit(X, y)
    kinsvm.save(model, tmp_path / "m")
    assert model.score(X, y) == 1
    np.testing.assert_array_equal(
        kinsvm.load(tmp_path / "m").predict_proba(X), model.predict_proba(X)
    )


def test_rows_that_are_all_alike_give_the_larger_class():
    model = RigorousSVM().fit(np.ones((5, 2)), list("aabbb"))
    assert model.predict(np.ones((1, 2))).tolist() == ["b"]


@pytest.mark.parametrize("H", [0, -1, np.inf, "auto", None])
def test_a_bad_capacity_is_named(H):
    with pytest.raises(InputError, match="H must be"):
        RigorousSVM(H).fit(*noisy())
