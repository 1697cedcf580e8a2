import numpy as np
import pytest
from scipy.special import ndtr, softmax
from sklearn.metrics import fbeta_score, log_loss, make_scorer, recall_score
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier

from kinsvm import InputError, LinearSVMCV, Prior, TextFeatures, TransferSVM
from kinsvm.linear.calibration import fit_temperature


def draw(n, seed, shares=(0.5, 0.5)):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), n, p=shares)
    return rng.normal(size=(n, 5)) + 1.5 * np.eye(5)[y], y


@pytest.mark.parametrize("n_classes", [2, 4])
def test_many_labels_recover_the_true_temperature(n_classes):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 10, (n_classes, 5000))
    codes = (softmax(logits / 7, axis=0).cumsum(axis=0) < rng.random(5000)).sum(axis=0)
    scores = np.diff(logits, axis=0) if n_classes == 2 else logits
    assert fit_temperature(scores, codes, np.ones(5000)) == pytest.approx(7, rel=0.12)


def test_few_labels_give_neither_certainty_nor_a_reversed_order():
    scores, ones = np.array([[-1.0, -1, -1, 1, 1, 1]]), np.ones(6)
    right = fit_temperature(scores, np.array([0, 0, 0, 1, 1, 1]), ones)
    wrong = fit_temperature(scores, np.array([1, 1, 1, 0, 0, 0]), ones)
    assert 0.25 < right < 1 < wrong < 10


def test_weights_act_as_repeats_and_the_scores_unit_does_not_matter():
    rng = np.random.default_rng(0)
    codes, counts = rng.integers(2, size=20), rng.integers(1, 4, size=20)
    scores = rng.normal(2 * codes - 1)[None]
    repeated = fit_temperature(
        scores.repeat(counts, 1), codes.repeat(counts), np.ones(counts.sum())
    )
    assert fit_temperature(100 * scores, codes, 1.0 * counts) == pytest.approx(100 * repeated)


@pytest.mark.parametrize("shares", [(0.95, 0.05), (0.9, 0.05, 0.05)])
def test_prevalence_is_bayes_rule_and_helps_where_it_is_true(shares):
    model = LinearSVMCV().fit(*draw(60, 0, np.full(len(shares), 1 / len(shares))))
    X, y = draw(2000, 1, shares)
    before, accuracy = model.predict_proba(X), model.score(X, y)
    after = model.set_params(prevalence=dict(enumerate(shares))).predict_proba(X)
    reweighted = before * shares / model.class_shares_
    assert after == pytest.approx(reweighted / reweighted.sum(axis=1, keepdims=True))
    assert after.argmax(axis=1).tolist() == model.predict(X).tolist()
    assert log_loss(y, after) < log_loss(y, before)
    assert model.score(X, y) > accuracy


@pytest.mark.parametrize("prevalence", [0, 1, 5, np.nan, {2: 0.1}, {0: 0.5, 1: 0.1}, {1: "rare"}])
def test_an_impossible_prevalence_is_refused(prevalence):
    with pytest.raises(InputError, match="prevalence"):
        LinearSVMCV(prevalence=prevalence).fit(*draw(20, 0))


def test_a_threshold_tuned_for_recall_raises_it():
    scorer = make_scorer(fbeta_score, beta=4)
    rows, (X, y) = draw(150, 0, (0.8, 0.2)), draw(500, 1, (0.8, 0.2))
    tuned = TunedThresholdClassifierCV(LinearSVMCV(Cs=[1]), scoring=scorer, cv=2, thresholds=15)
    plain = LinearSVMCV(Cs=[1]).fit(*rows)
    assert recall_score(y, tuned.fit(*rows).predict(X)) > recall_score(y, plain.predict(X)) + 0.1


def test_one_vs_rest_tags_raw_text():
    source = [f"{word} n{i}" for i in range(15) for word in ("fine", "awful")], [1, 0] * 15
    prior = Prior.from_tasks({"old": source}, features=TextFeatures())
    texts = [
        f"{a} {b} t{i}" for i in range(4) for a in ("fine", "awful") for b in ("late", "early")
    ]
    tags = np.array([["fine" in text, "late" in text] for text in texts])
    tagger = OneVsRestClassifier(TransferSVM(prior)).fit(texts, tags)
    assert tagger.predict(["fine but late", "awful early"]).tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize("distance", [0.5, 1.0, 1.5])
def test_a_true_forecast_brings_few_labels_nearer_the_true_temperature(distance):
    rng, codes, error = np.random.default_rng(0), np.arange(20) % 2, ndtr(-distance)
    draws = rng.normal(distance * (2 * codes - 1), size=(100, 1, 20))  # log-odds: 2·distance·score

    def miss(forecast):
        found = np.array([fit_temperature(s, codes, np.ones(20), forecast) for s in draws])
        return np.mean(np.log(found * 2 * distance) ** 2)

    assert miss(error) < miss(None)


def test_many_labels_overrule_a_wrong_forecast():
    codes = np.arange(2000) % 2
    scores = np.random.default_rng(0).normal(0.25 * (2 * codes - 1))[None]
    assert fit_temperature(scores, codes, np.ones(2000), 0.01) == pytest.approx(2, rel=0.2)
