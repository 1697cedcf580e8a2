from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC

from kinsvm import InputWarning, LinearSVMCV, Prior, TextFeatures, TransferSVM
from kinsvm.solvers.solution import Settings
from kinsvm.transfer import terms, transfer_svm
from kinsvm.transfer.candidates import Candidates
from kinsvm.transfer.knowledge import Knowledge
from tests.families import related_family, reviews

SOURCES, draw = related_family(n_sources=6, width=200, n=100)
PRIOR = Prior.from_tasks(SOURCES)
DRAWS, TEST = [draw(12) for _ in range(8)], draw(1000)
TEXT_SOURCES = {topic: reviews(i, 100, topic) for i, topic in enumerate(["dvd", "toy", "car"])}
TEXT_PRIOR = Prior.from_tasks(TEXT_SOURCES, features=TextFeatures())


def mean_error(model):
    return np.mean([1 - model.fit(*train).score(*TEST) for train in DRAWS])


@pytest.mark.parametrize(
    "prior", [PRIOR, Prior.from_weights(PRIOR.weights)], ids=["rehearsed", "bare"]
)
def test_related_sources_lower_the_error(prior):
    assert mean_error(TransferSVM(prior)) < mean_error(LinearSVMCV()) - 0.1


def test_unrelated_sources_do_little_harm():
    prior = Prior.from_weights(np.random.default_rng(0).normal(size=(6, 200)))
    assert mean_error(TransferSVM(prior)) < mean_error(LinearSVMCV()) + 0.02


@pytest.mark.parametrize("prior", [None, Prior(), Prior.from_tasks({}), Prior.from_weights({})])
def test_no_prior_means_the_plain_tuned_svm(prior):
    expected = LinearSVMCV().fit(*DRAWS[0]).coef_
    np.testing.assert_array_equal(TransferSVM(prior).fit(*DRAWS[0]).coef_, expected)


@pytest.mark.parametrize("by_gram", [True, False], ids=["gram", "rows"])
def test_a_mix_is_the_svm_under_its_explicit_sigma(monkeypatch, by_gram):
    monkeypatch.setattr(terms, "has_few_rows", lambda X: by_gram)
    X, y = DRAWS[0]
    knowledge = Knowledge.of(PRIOR, np.arange(200), PRIOR.skill, PRIOR._usage)
    built = terms.Terms(X, np.ones(len(y)), knowledge, np.zeros(200, dtype=bool))
    W = knowledge.directions * built.direction_scales[:, None]
    parts = [np.eye(200), np.diag(knowledge.relevance), np.diag(knowledge.moments**2), W.T @ W]
    covariance = np.cov(X.T, bias=True)
    mix = {"identity": 0.4, "relevance": 0.3, "moments": 0.2, "directions": 0.1}
    sigma = sum(
        s * part / np.sum(part * covariance) for s, part in zip(mix.values(), parts, strict=True)
    )
    expected = SVC(kernel="precomputed", C=2, tol=1e-9).fit(X @ sigma @ X.T, y)

    (shares,) = Candidates([mix], np.array([2.0])).shares
    (fits,) = built.solve(
        shares, 2.0 * y[None] - 1, np.ones((1, 12)), np.array([2.0]), Settings(tol=1e-9)
    )
    own, borrowed = built.primal(shares[:, None, None] * fits.dual_coef[0])
    coef = sigma @ X[expected.support_].T @ expected.dual_coef_[0]
    np.testing.assert_allclose((own + borrowed @ knowledge.directions)[0], coef, atol=1e-5)


def test_a_prior_s_own_candidates_are_the_ones_fitted():
    rehearsal = PRIOR._rehearsal
    only_plain = Candidates(rehearsal.candidates.mixes[:1], rehearsal.candidates.Cs)
    older = replace(rehearsal, candidates=only_plain, errors=rehearsal.errors[:, :, :1])
    assert not TransferSVM(replace(PRIOR, _rehearsal=older)).fit(*DRAWS[0]).source_coef_.any()


def test_many_classes_gain_too():
    rng = np.random.default_rng(0)
    means = np.zeros((4, 300))
    means[:, :12] = rng.choice([-0.7, 0.7], (4, 12))

    def rows(classes, n):
        y = np.resize(classes, n)
        return means[y] + rng.normal(size=(n, 300)), y

    prior = Prior.from_tasks(
        {"a": rows([0, 1, 2], 240), "b": rows([1, 3], 160), "c": rows([0, 3], 160)}
    )
    train, test = rows([0, 1, 2, 3], 16), rows([0, 1, 2, 3], 800)
    plain = LinearSVMCV().fit(*train).score(*test)
    assert TransferSVM(prior).fit(*train).score(*test) > plain + 0.15


@pytest.mark.parametrize(
    "model",
    [
        TransferSVM(TEXT_PRIOR),
        TransferSVM(TEXT_PRIOR, features=TextFeatures()),
        TransferSVM(Prior.from_tasks(TEXT_SOURCES, features=TfidfVectorizer())),
        TransferSVM(
            Prior.from_weights(TEXT_PRIOR.directions, feature_names=TEXT_PRIOR.feature_names),
            features=TextFeatures(),
        ),
    ],
)
def test_raw_text_gains_from_words_that_the_few_rows_lack(model):
    train, test = reviews(7, 6, "book"), reviews(8, 400, "book")
    plain = LinearSVMCV(features=TextFeatures()).fit(*train).score(*test)
    assert model.fit(*train).score(*test) > plain + 0.1


def test_words_that_no_source_has_seen_count():
    texts = ["猫が好き w1", "犬が好き w1", "黒い猫 w2", "白い犬 w2", "猫です", "犬です"]
    model = TransferSVM(TEXT_PRIOR).fit(texts, ["cat", "dog"] * 3)
    assert model.predict(["小さな猫", "大きな犬"]).tolist() == ["cat", "dog"]
    assert len(TEXT_PRIOR.features.vocabulary_) == TEXT_PRIOR.n_features


def test_rows_that_a_source_had_are_pointed_out():
    texts, labels = TEXT_SOURCES["dvd"]
    with pytest.warns(InputWarning, match="10 of the 10 rows are also rows of the prior's sources"):
        TransferSVM(TEXT_PRIOR).fit(texts[:10], labels[:10])


def test_chance_imbalance_among_the_labels_costs_little():
    def error(n_negative, n_positive):
        rows = np.r_[0 : 2 * n_negative : 2, 1 : 2 * n_positive : 2]
        fits = (TransferSVM(PRIOR).fit(X[rows], y[rows]) for X, y in pools)
        return np.mean([1 - model.score(*TEST) for model in fits])

    pools = [draw(30) for _ in range(10)]
    assert error(6, 14) < error(10, 10) + 0.02


def test_screening_on_a_sample_keeps_the_accuracy_of_trying_everything(monkeypatch):
    X, y = draw(400)
    everything = TransferSVM(PRIOR).fit(X, y)
    monkeypatch.setattr(transfer_svm, "SCREENING_ROWS", 100)
    screened = TransferSVM(PRIOR).fit(X, y)
    assert not np.array_equal(screened.coef_, everything.coef_)
    assert screened.score(*TEST) == pytest.approx(everything.score(*TEST), abs=0.015)
