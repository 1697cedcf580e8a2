import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from kinsvm import LinearSVM, LinearSVMCV
from kinsvm.linear.folds import make_folds
from tests.families import gaussian_task
from tests.oracle import hinge_objective, optimal_objective


@pytest.fixture
def task():
    return gaussian_task(np.random.default_rng(0), 63, np.r_[0.5, 0.5, 0.5, np.zeros(12)])


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3}])
def test_matches_svc(task, class_weight):
    X, y = task
    ours = LinearSVM(0.3, class_weight=class_weight, tol=1e-9).fit(X, y)
    theirs = SVC(C=0.3, kernel="linear", class_weight=class_weight, tol=1e-9).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    assert ours.dual_gap_ <= 1e-9


def test_many_classes_are_one_against_the_rest():
    X, y = load_iris(return_X_y=True)
    theirs = OneVsRestClassifier(SVC(kernel="linear", tol=1e-9)).fit(X, y)
    ours = LinearSVM(tol=1e-9).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-2)


def test_raw_clinical_measurements_reach_the_optimum():
    X, y = load_breast_cancer(return_X_y=True)
    model = LinearSVM(100).fit(X, y)
    signs, costs = 2.0 * y - 1, np.full(len(y), 100.0)
    reached = hinge_objective(X, signs, costs, model.coef_[0], model.intercept_[0])
    assert reached == pytest.approx(optimal_objective(X, signs, costs), rel=1e-4)


def test_feature_scale_is_a_change_of_variables(task):
    X, y = task
    scale = np.linspace(0, 2, X.shape[1])
    scaled = LinearSVM(feature_scale=scale, tol=1e-9).fit(X, y)
    np.testing.assert_allclose(
        scaled.coef_, scale * LinearSVM(tol=1e-9).fit(X * scale, y).coef_, atol=1e-6
    )
    assert scaled.coef_[0, 0] == 0


def test_running_out_of_iterations_warns_once_with_gap_and_remedy():
    X, y = load_iris(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="Raise max_iter") as caught:
        model = LinearSVMCV(max_iter=1).fit(X, y)
    assert len(caught) == 1
    assert f"gap of {model.dual_gap_:.2g}" in str(caught[0].message)


@pytest.mark.parametrize("cv", [5, GroupKFold(3)])
def test_search_matches_grid_search(task, cv):
    X, y = task
    Cs, groups = [0.02, 0.1, 1.0, 10.0], None if cv == 5 else np.arange(len(y)) // 7
    ours = LinearSVMCV(Cs=Cs, cv=cv, tol=1e-9).fit(X, y, groups=groups)
    theirs = GridSearchCV(SVC(kernel="linear", tol=1e-9), {"C": Cs}, cv=cv).fit(X, y, groups=groups)
    assert ours.best_params_ == theirs.best_params_
    for key in ("split1_test_score", "mean_test_score", "std_test_score", "rank_test_score"):
        np.testing.assert_allclose(ours.cv_results_[key], theirs.cv_results_[key])


def test_without_refit_the_model_is_that_of_the_training_part(task):
    X, y = task
    split = PredefinedSplit(np.where(np.arange(len(y)) < 40, -1, 0))
    model = LinearSVMCV(cv=split, refit=False, tol=1e-9).fit(X, y)
    expected = LinearSVM(model.C_, tol=1e-9).fit(X[:40], y[:40])
    np.testing.assert_allclose(model.coef_, expected.coef_, atol=1e-6)


def test_default_folds_are_stratified_k_fold():
    codes = np.random.default_rng(1).integers(0, 3, 47)
    folds = make_folds(5, codes, np.ones(47))
    for test, (_, rows) in zip(folds.test, StratifiedKFold(5).split(codes, codes), strict=True):
        assert np.flatnonzero(test).tolist() == rows.tolist()


def test_a_class_s_only_row_is_never_held_out():
    folds = make_folds(5, np.array([0, 0, 0, 1, 1, 1, 2]), np.ones(7))
    assert folds.test.sum(axis=0).tolist() == [1, 1, 1, 1, 1, 1, 0]
