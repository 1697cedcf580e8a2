import math

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as reference

from kinsvm.evaluation.metrics import enrichment, measure


def test_two_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y = (rng.random(200) < 0.2).astype(int)
    scores = y + rng.normal(-0.5, 1, 200)
    metrics = measure(y, scores)
    assert metrics.error == pytest.approx(1 - reference.accuracy_score(y, scores > 0))
    assert metrics.balanced_error == pytest.approx(
        1 - reference.balanced_accuracy_score(y, scores > 0)
    )
    assert metrics.auc == pytest.approx(reference.roc_auc_score(y, scores))
    assert metrics.average_precision == pytest.approx(reference.average_precision_score(y, scores))


def test_many_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(1)
    y = rng.choice(4, 300, p=[0.5, 0.3, 0.1, 0.1])
    scores = softmax(np.eye(4)[y] + rng.normal(size=(300, 4)), axis=1)
    metrics = measure(y, scores)
    assert metrics.balanced_error == pytest.approx(
        1 - reference.balanced_accuracy_score(y, scores.argmax(axis=1))
    )
    assert metrics.auc == pytest.approx(reference.roc_auc_score(y, scores, multi_class="ovr"))
    assert metrics.average_precision == pytest.approx(reference.average_precision_score(y, scores))


def test_rows_of_one_class_have_an_error_but_no_ranking():
    metrics = measure(np.ones(4, dtype=int), np.array([1.0, 2.0, 0.0, 3.0]))
    assert metrics.error == metrics.balanced_error == 0.25
    assert math.isnan(metrics.auc)
    assert math.isnan(metrics.average_precision)


def test_enrichment_counts_the_top_of_the_list():
    is_member = np.array([1, 0, 1, 0, 0, 0, 0, 0, 0, 0], dtype=bool)
    assert enrichment(is_member, -np.arange(10.0), 1) == pytest.approx(5)
    assert enrichment(is_member, -np.arange(10.0), 4) == pytest.approx(2.5)


def test_tied_scores_are_not_enriched_by_the_order_of_the_rows():
    assert enrichment(np.arange(100) < 10, np.zeros(100), 10) == pytest.approx(1)
