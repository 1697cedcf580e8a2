import numpy as np
import polars as pl
import pytest
from sklearn.svm import SVC

import kinsvm
from kinsvm import InputError, LinearSVM, Prior, TableFeatures, TextFeatures, TransferSVM, explain


def reviews(seed, labels=("bad", "good"), words=("awful dull weak", "great fun fine"), n_rows=60):
    rng = np.random.default_rng(seed)
    codes = np.arange(n_rows) % len(labels)
    texts = [
        " ".join(
            [*rng.choice(words[code].split(), 2), *(f"n{n}" for n in rng.integers(25, size=4))]
        )
        for code in codes
    ]
    return texts, np.array(labels)[codes]


@pytest.fixture(scope="module")
def prior():
    tasks = {
        "films": reviews(1),
        "complaints": reviews(2, ("yes", "no")),
        "sport": reviews(3, ("golf", "tennis"), ("putt tee", "serve net")),
    }
    return Prior.from_tasks(tasks, features=TextFeatures())


@pytest.fixture(scope="module")
def model(prior):
    return TransferSVM(prior).fit(*reviews(4, n_rows=10))


def test_each_class_has_its_own_words(model):
    features = explain(model, n_features=3).features
    assert set(features.filter(pl.col("class") == "good")["feature"]) == {"great", "fun", "fine"}
    assert set(features.filter(pl.col("class") == "bad")["feature"]) == {"awful", "dull", "weak"}


def test_sources_count_with_the_sign_that_their_labels_imply(model):
    sources = explain(model).sources
    assert set(sources["source"][:2]) == {"films", "complaints"}
    assert sources["share"].sum() == pytest.approx(1)
    signs = sources[:2].select("source_class", "class", pl.col("coefficient").sign()).rows()
    assert sorted(signs) == [("good", "good", 1), ("yes", "good", -1)]


def test_the_priors_share_is_larger_on_a_task_that_it_knows(prior, model):
    other = TransferSVM(prior).fit(*reviews(5, words=("cat dog", "oak elm"), n_rows=40))
    assert 0 <= explain(other).prior_share < 0.2 < explain(model).prior_share < 1
    assert explain(LinearSVM().fit(np.eye(2), [0, 1])).prior_share is None
    assert explain(prior_of_one_kind().classifier()).prior_share == pytest.approx(1)


def prior_of_one_kind():
    return Prior.from_tasks({"a": reviews(1), "b": reviews(2)}, features=TextFeatures())


def test_a_prior_names_its_look_alikes_and_its_words(prior):
    found = explain(prior, n_features=10)
    closest = dict(found.tasks.select("task", "closest").rows())
    assert (closest["films"], closest["complaints"]) == ("complaints", "films")
    assert not any(word.startswith("n") and word != "net" for word in found.features["feature"])
    assert found.rehearsal["labels"][0] == 10
    assert found.rehearsal["gain"][0] > 0
    great = found.weights.filter(feature="great")
    assert great.select("class", pl.col("weight").sign()).rows() == [("yes", -1), ("good", 1)]
    norms = found.weights.group_by("task").agg((pl.col("weight") ** 2).sum())["weight"]
    np.testing.assert_allclose(norms, 1)


@pytest.mark.parametrize("bare", [Prior(), Prior.from_weights([[0.0, 2.0]])])
def test_a_prior_without_names_or_rehearsal_is_explained(bare):
    found = explain(bare)
    assert found.rehearsal.is_empty()
    assert (
        list(found.features["feature"])
        == list(found.weights["feature"])
        == ["x1"] * len(bare.names)
    )


def score_from_weights(weights, row, weight):
    """The recipe of docs/explain.md."""
    score = weights.filter(kind="intercept")[weight].item()
    for entry in weights.filter(kind="number").to_dicts():
        value = entry["fill"] if row[entry["column"]] is None else row[entry["column"]]
        score += entry[weight] * entry["factor"] * (value - entry["center"])
    for entry in weights.filter(kind="category").to_dicts():
        score += entry[weight] * entry["factor"] * (row[entry["column"]] == entry["feature"])
    for unlisted in weights.filter(kind="unlisted").to_dicts():
        words = set(row[unlisted["column"]].split())
        known = weights.filter(pl.col("feature").is_in(words), column=unlisted["column"])
        squares = (known["factor"] ** 2).sum() + (len(words) - len(known)) * unlisted["factor"] ** 2
        score += known["factor"].dot(known[weight]) / squares**0.5
    return score


def test_the_weights_alone_give_the_scores_of_a_mixed_table():
    def table(seed, words):
        texts, y = reviews(seed, list("abc"), words, n_rows=30)
        age = [None, *np.random.default_rng(seed).normal(40, 9, 29)]
        return pl.DataFrame(
            {"text": texts, "age": age, "shop": [f"s{seed + n % 2}" for n in range(30)]}
        ), y

    prior = Prior.from_tasks({"old": table(0, ("p q", "r s", "t u"))}, features=TableFeatures())
    model = TransferSVM(prior).fit(*table(1, ("p k", "r l", "t m")))
    weights, (X, _) = explain(model).weights, table(2, ("p new", "q l", "m other"))
    by_hand = [
        [score_from_weights(weights, row, f"weight_{c}") for c in "abc"] for row in X.to_dicts()
    ]
    np.testing.assert_allclose(by_hand, model.decision_function(X))


def test_a_rows_reasons_speak_for_its_own_prediction(model):
    reasons = kinsvm.explain_rows(model, ["great n1 fun", "unknown", "dull"], n_features=2)
    assert sorted(reasons.select("row", "feature").rows()) == [
        (0, "fun"),
        (0, "great"),
        (2, "dull"),
    ]
    assert reasons["contribution"][0] >= reasons["contribution"][1]
    score = model.decision_function(["dull"]) - model.intercept_
    assert reasons["contribution"][2] == pytest.approx(-score.item())


def test_reasons_with_many_classes_and_dense_rows(monkeypatch):
    monkeypatch.setattr("kinsvm.evaluation.explanation.reasons._ENTRIES_AT_ONCE", 6)
    reasons = kinsvm.explain_rows(LinearSVM(10).fit(np.eye(3), list("abc")), np.eye(3)[::-1])
    assert reasons.select("row", "feature").rows() == [(0, "x2"), (1, "x1"), (2, "x0")]


@pytest.mark.parametrize("subject", [LinearSVM(), SVC().fit(np.eye(2), [0, 1]), "a.model"])
def test_what_cannot_be_explained_is_refused(subject):
    with pytest.raises(InputError):
        explain(subject)
