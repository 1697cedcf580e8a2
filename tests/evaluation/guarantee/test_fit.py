import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_selection import SelectKBest

import kinsvm
from kinsvm import InputError, Prior, TextFeatures, certify, fit_certified

WORDS = np.array([f"w{j}" for j in range(60)])


def draw(n, seed, shift=(1.0, 1.0, 1.0), width=40):
    rng = np.random.default_rng(seed)
    y = rng.choice([-1, 1], n)
    return rng.normal(size=(n, width)) + np.outer(y, np.pad(shift, (0, width - len(shift)))), y


def texts(n, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(["bad", "good"], n)
    chances = np.where(np.equal.outer(y == "good", np.arange(60) % 2), 0.4, 0.2)
    return [" ".join(WORDS[rng.random(60) < row]) for row in chances], y


@pytest.fixture(scope="module")
def prior():
    return Prior.from_tasks({str(i): draw(150, 100 + i) for i in range(3)}, rehearse=False)


@pytest.fixture(scope="module")
def text_prior():
    tasks = {str(i): texts(150, 100 + i) for i in range(2)}
    return Prior.from_tasks(tasks, features=TextFeatures(), rehearse=False)


def test_sources_tighten_a_bound_that_stays_above_the_error(prior):
    X, y = draw(80, 0)
    (alone, loose), (helped, tight) = fit_certified(X, y), fit_certified(X, y, prior=prior)
    assert 1 - helped.score(*draw(5000, 1)) < tight.bound < loose.bound - 0.1
    assert 1 - alone.score(*draw(5000, 1)) < loose.bound
    assert tight.bound == min(helped.bounds_.values())
    assert tight.n_errors == np.sum(helped.predict(X) != y)
    assert not tight.vacuous
    assert "random sample" in tight.assumptions[0]


def test_sources_that_share_only_their_features_help_by_pac_bayes():
    shifts = np.random.default_rng(0).choice([-0.7, 0.7], (7, 8))
    tasks = {str(i): draw(200, i, shift, 300) for i, shift in enumerate(shifts[1:])}
    X, y = draw(300, 50, shifts[0], 300)
    _, certificate = fit_certified(X, y, prior=Prior.from_tasks(tasks, rehearse=False))
    assert certificate.method == "PAC-Bayes on the sources' features, top 8"
    assert certificate.bound < fit_certified(X, y)[1].bound - 0.05


def test_random_labels_are_called_vacuous(prior):
    _, certificate = fit_certified(*draw(100, 0, shift=(0.0,)), prior=prior)
    assert certificate.bound > 0.5
    assert "vacuous" in str(certificate)


def test_more_confidence_costs_a_higher_bound(prior):
    X, y = draw(80, 0)
    low, high = (fit_certified(X, y, prior=prior, confidence=c)[1] for c in (0.9, 0.999))
    assert low.bound < high.bound


def test_a_selector_pays_for_the_features_it_could_have_chosen():
    X, y = draw(300, 0, width=2000)
    model, wide = fit_certified(X, y, selector=SelectKBest(k=3))
    assert np.flatnonzero(model.coef_).tolist() == [0, 1, 2]
    assert fit_certified(X[:, :5], y, selector=SelectKBest(k=3))[1].bound < wide.bound - 0.05


def test_empty_sparse_columns_are_paid_for_like_dense_ones():
    X, y = draw(200, 0, width=5)
    X = np.hstack([np.zeros((200, 500)), X])
    dense, compressed = fit_certified(X, y)[0], fit_certified(sparse.csr_array(X), y)[0]
    assert compressed.certificate_.bound == pytest.approx(dense.certificate_.bound, rel=1e-3)
    assert compressed.coef_ == pytest.approx(dense.coef_, rel=1e-2)


def test_text_uses_only_the_sources_words_and_the_model_can_be_saved(text_prior, tmp_path):
    X, y = texts(150, 0)
    X = [f"{text} {label}" for text, label in zip(X, y, strict=True)]
    model, certificate = fit_certified(X, y, prior=text_prior)
    assert model.coef_.shape == (1, 62)
    assert not model.coef_[0, 60:].any()
    assert 1 - model.score(*texts(500, 1)) < certificate.bound < 0.3
    kinsvm.save(model, tmp_path / "m")
    loaded = kinsvm.load(tmp_path / "m")
    assert loaded.certificate_ == certificate
    assert loaded.predict(X).tolist() == model.predict(X).tolist()


def test_rows_of_the_sources_void_both_guarantees(text_prior, tmp_path):
    (X, y), (old, old_labels) = texts(40, 0), texts(150, 100)
    with pytest.raises(InputError, match="3 of the 43 rows were among the rows of the prior's"):
        fit_certified(X + old[:3], [*y, *old_labels[:3]], prior=text_prior)
    _, skipping = fit_certified(X + old[:3], [*y, *old_labels[:3]], prior=text_prior, seen="skip")
    assert skipping.bound == fit_certified(X, y, prior=text_prior)[1].bound
    kinsvm.save(kinsvm.TransferSVM(text_prior).fit([f"{x} new" for x in X], y), tmp_path / "m")
    for model in (kinsvm.load(tmp_path / "m"), text_prior):
        with pytest.raises(InputError, match="3 were among the rows of its prior's sources"):
            certify(model, X + old[:3], [*y, *old_labels[:3]])


def test_the_sources_rows_are_recognised_in_another_column_order():
    def frame(n, seed):
        X, y = draw(n, seed, width=4)
        return pl.DataFrame(X, schema=list("abcd")), y

    prior = Prior.from_tasks({"old": frame(50, 0)}, rehearse=False)
    X, y = frame(50, 0)
    with pytest.raises(InputError, match="50 of the 50 rows"):
        fit_certified(X.select(list("cadb")), y, prior=prior)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit_certified(*texts(20, 0)), "Text needs a prior"),
        (lambda: fit_certified(*draw(7, 0)), "needs 8 rows"),
        (lambda: fit_certified(draw(9, 0)[0], [0, 1, 2] * 3), "two classes"),
        (lambda: fit_certified(*draw(20, 0), selector=5), "get_support"),
        (lambda: fit_certified(*draw(20, 0), confidence=0), "confidence"),
    ],
)
def test_what_would_void_the_bound_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
