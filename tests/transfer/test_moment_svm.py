import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from kinsvm import LinearSVMCV, MomentSVM, Prior
from tests.families import related_family

CS = np.logspace(-3, 4, 15)
PRINTED_QS = np.logspace(-1, 1, 11)


def algorithm_1(sources, train, validation, qs, Cs):
    """The paper's algorithm line by line, with μ̂ rescaled. Returns every setting's model."""
    vectors = []
    for X, y in sources.values():
        w = GridSearchCV(SVC(kernel="linear", tol=1e-7), {"C": CS}).fit(X, y).best_estimator_.coef_
        vectors.append(w[0] / np.linalg.norm(w))
    models = []
    for q in qs:
        moments = np.mean(np.abs(vectors) ** q, axis=0)
        moments /= np.sqrt(np.mean(moments**2))
        for C in Cs:
            svm = SVC(kernel="linear", C=C, tol=1e-7).fit(train[0] * moments, train[1])
            accuracy = svm.score(validation[0] * moments, validation[1])
            models.append((accuracy, {"q": q, "C": C}, moments * svm.coef_))
    return models


def test_matches_a_plain_transcription_of_the_paper():
    sources, draw = related_family(n_sources=3, width=60, n=50, random_signs=True)
    train, validation, Cs = draw(30), draw(40), CS[2:9]
    models = algorithm_1(sources, train, validation, PRINTED_QS, Cs)
    _, params, coef = max(models, key=lambda model: model[0])

    split = PredefinedSplit([-1] * 30 + [0] * 40)
    ours = MomentSVM(
        Prior.from_tasks(sources), qs=PRINTED_QS, Cs=Cs, cv=split, refit=False, tol=1e-8
    )
    ours.fit(np.vstack([train[0], validation[0]]), np.r_[train[1], validation[1]])
    assert ours.best_params_ == params
    np.testing.assert_allclose(ours.coef_, coef, atol=0.01 * np.abs(coef).max())
    differences = ours.cv_results_["mean_test_score"] - [model[0] for model in models]
    assert np.mean(np.abs(differences) < 1e-9) > 0.9


def test_wins_where_tasks_share_which_features_matter():
    sources, draw = related_family(n_sources=8, width=400, n=120, random_signs=True)
    train, test = draw(40), draw(1000)
    plain = LinearSVMCV().fit(*train).score(*test)
    assert (
        MomentSVM(Prior.from_tasks(sources, rehearse=False)).fit(*train).score(*test) > plain + 0.08
    )


def test_default_grid_falls_back_on_features_that_no_source_has():
    _, draw = related_family(width=20)
    prior = Prior.from_weights(np.r_[np.zeros(10), np.ones(10)][None])
    train, test = draw(60), draw(500)
    default = MomentSVM(prior).fit(*train)
    assert default.best_params_["q"] == 0
    assert default.score(*test) > 0.8
    assert MomentSVM(prior, qs=PRINTED_QS).fit(*train).score(*test) == pytest.approx(0.5, abs=0.07)


def test_threads_change_nothing():
    sources, draw = related_family(width=30)
    prior, train = Prior.from_tasks(sources, rehearse=False), draw(30)
    serial, threaded = (MomentSVM(prior, n_jobs=n).fit(*train) for n in (1, 2))
    np.testing.assert_array_equal(serial.coef_, threaded.coef_)
