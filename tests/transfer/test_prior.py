import copy
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from kinsvm import InputError, InputWarning, Prior, TextFeatures, TransferSVM
from kinsvm.transfer import source_models
from kinsvm.transfer.skill import RankTest, rank_test, skills
from tests.families import gaussian_task, related_family, reviews

SOURCES, draw = related_family(width=40)
PRIOR = Prior.from_tasks(SOURCES)
TARGET = draw(20)


def coef_under(prior):
    return TransferSVM(prior).fit(*TARGET).coef_


def test_order_label_names_and_jobs_change_nothing():
    swapped = {name: (X, 1 - y if name < "task 2" else y) for name, (X, y) in SOURCES.items()}
    other = Prior.from_tasks(dict(reversed(swapped.items())), n_jobs=2)
    np.testing.assert_array_equal(other.weights, PRIOR.weights)
    np.testing.assert_array_equal(coef_under(other), coef_under(PRIOR))


def test_is_immutable_and_never_copied():
    with pytest.raises(FrozenInstanceError):
        PRIOR.skill = None
    with pytest.raises(ValueError, match="read-only"):
        PRIOR.weights[0, 0] = 1
    assert clone(TransferSVM(PRIOR)).prior is PRIOR
    assert copy.deepcopy(PRIOR) is PRIOR


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_moments_in_closed_form(container):
    prior = Prior.from_weights(container([[3.0, -4.0, 0.0], [0.0, 2.0, 0.0]]))
    np.testing.assert_allclose(prior.moments(1), [0.3, 0.9, 0])
    np.testing.assert_allclose(prior.moments(2), [0.18, 0.82, 0])
    np.testing.assert_array_equal(prior.moments(0), [1, 1, 1])


def test_from_weights_takes_any_coef_and_skips_zero_ones():
    coefs = {"b": np.ones((3, 4)), "a": [1, 0, 0, 0], "empty": np.zeros(4)}
    with pytest.warns(InputWarning, match="'empty'"):
        prior = Prior.from_weights(coefs, feature_names=list("wxyz"))
    assert prior.names == ("a", "b", "b", "b")
    assert prior.tasks == ("a", "b")


def test_useless_sources_are_named_and_do_not_count():
    X, y = gaussian_task(np.random.default_rng(3), 80, np.zeros(40))
    useless = {"lone": (X, 0 * y), "noise": (X, y), "blank": (0 * X, y)}
    with pytest.warns(InputWarning) as caught:
        prior = Prior.from_tasks(SOURCES | useless)
    one_class, no_feature, no_skill = (str(warning.message) for warning in caught)
    assert "one class" in one_class
    assert "'lone'" in one_class
    assert "'blank'" in no_feature
    assert "no skill" in no_skill
    assert "'noise'" in no_skill
    assert prior.tasks == ("noise", *SOURCES)
    assert TransferSVM(prior).fit(*TARGET).source_shares_[0] == 0


def test_a_source_with_three_classes_gives_three_rows():
    rng = np.random.default_rng(0)
    y = np.array(["c", "a", "b"] * 30)
    X = rng.normal(size=(90, 40)) + 3 * np.eye(40)[np.arange(90) % 3]
    prior = Prior.from_tasks({"three": (X, y)})
    assert prior.labels == ((None, "c"), (None, "a"), (None, "b"))
    assert prior.directions.argmax(axis=1).tolist() == [0, 1, 2]
    assert prior.classifier().score(X, y) > 0.9


def test_a_large_source_is_tuned_on_a_sample(monkeypatch):
    monkeypatch.setattr(source_models, "TUNING_ROWS", 50)
    sampled = Prior.from_tasks(SOURCES)
    assert np.sum(sampled.weights * PRIOR.weights, axis=1).min() > 0.7
    assert sampled.skill.min() > 0.5


def test_rank_test_gives_the_auc_and_is_calibrated_on_noise():
    rng = np.random.default_rng(0)
    y, whole = np.where(np.arange(60) < 9, 1.0, -1.0), np.ones((1, 60), dtype=bool)
    scores = rng.integers(0, 5, (1, 60)) + y
    assert rank_test(scores, y, whole).auc == pytest.approx(roc_auc_score(y, scores[0]))
    z = [rank_test(rng.normal(size=(1, 60)), y, whole).z for _ in range(400)]
    assert np.std(z) == pytest.approx(2**-0.5, abs=0.07)


def test_a_middling_source_is_believed_only_in_good_company():
    middling = RankTest(auc=0.7, z=2.0)
    assert skills([middling] * 10)[0] > 0.3
    assert skills([middling] + [RankTest()] * 50)[0] == 0


def test_no_source_rehearses_with_itself_in_its_prior():
    rng = np.random.default_rng(0)
    unrelated = {
        str(i): gaussian_task(rng, 100, 0.5 * (np.arange(200) // 10 == i)) for i in range(4)
    }
    _, plain, transfer = Prior.from_tasks(unrelated)._rehearsal.forecast()[0]
    assert transfer > plain - 0.02
    _, plain, transfer = PRIOR._rehearsal.forecast()[0]
    assert transfer < plain - 0.05


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([TARGET], "must be a mapping"),
        ({"a": TARGET[0]}, "'a' must be a pair"),
        ({"a": TARGET, "b": (TARGET[0][:, 1:], TARGET[1])}, "'b' has 39 features, but 'a' has 40"),
        ({"a": (TARGET[0], TARGET[1][1:])}, "Source 'a': X has 20 rows"),
        ({"a": (TARGET[0], np.ones(20))}, "No source has rows of two classes"),
    ],
)
def test_bad_sources_are_named(tasks, message):
    with pytest.raises(InputError, match=message):
        Prior.from_tasks(tasks)


def test_a_prior_alone_predicts_where_labels_agree():
    tasks = {topic: reviews(seed, 100, topic) for seed, topic in enumerate(["dvd", "toy", "car"])}
    tasks["dvd"] = tasks["dvd"][0][1:], tasks["dvd"][1][1:]  # its first label is the other one
    model = Prior.from_tasks(tasks, features=TextFeatures()).classifier()
    error = 1 - model.score(*reviews(9, 300, "book"))
    assert error < 0.05
    assert model.expected_error_ == pytest.approx(error, abs=0.05)

    tasks["car"] = tasks["car"][0], np.char.upper(tasks["car"][1])
    with pytest.raises(InputError, match="'car' has 'BAD', 'GOOD' and 'dvd' has 'bad', 'good'"):
        Prior.from_tasks(tasks, features=TextFeatures()).classifier()


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(InputWarning, match="all 0") as caught:
        Prior.from_weights({"empty": [0.0, 0.0], "full": [1.0, 2.0]})
    assert caught[0].filename == __file__
