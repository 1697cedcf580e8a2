import math

import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.datasets import make_classification
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB

from kinsvm import LinearSVM, certify, evaluate


def data(n_classes=2):
    weights = [0.8] if n_classes == 2 else None
    return make_classification(
        400, n_informative=5, n_classes=n_classes, weights=weights, random_state=0
    )


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("model", [LinearSVM(), GaussianNB()])
def test_the_figures_are_scikit_learns(model, n_classes):
    X, y = data(n_classes)
    model.fit(X[:100], y[:100])
    X, y = X[100:], y[100:]
    found, predicted = evaluate(model, X, y), model.predict(X)
    assert found.error == pytest.approx(reference.zero_one_loss(y, predicted))
    assert 1 - found.balanced_error == pytest.approx(
        reference.balanced_accuracy_score(y, predicted)
    )
    assert found.confusion == reference.confusion_matrix(y, predicted).tolist()
    precision, recall, _, support = reference.precision_recall_fscore_support(y, predicted)
    assert [entry.precision for entry in found.classes] == pytest.approx(precision)
    assert [entry.recall for entry in found.classes] == pytest.approx(recall)
    assert [entry.n_rows for entry in found.classes] == support.tolist()
    assert found.certificate == certify(model, X, y)

    scores = getattr(model, "decision_function", None) or model.predict_proba
    last, is_last = scores(X).reshape(300, -1)[:, -1], y == n_classes - 1
    entry = found.classes[-1]
    assert entry.auc == pytest.approx(reference.roc_auc_score(is_last, last))
    assert entry.average_precision == pytest.approx(
        reference.average_precision_score(is_last, last)
    )
    top = np.argsort(-last)[:30]
    assert entry.enrichment[10] == pytest.approx(is_last[top].mean() / is_last.mean())


def test_a_moved_threshold_changes_the_recall_and_not_the_ranking():
    X, y = data()
    plain = evaluate(LinearSVM().fit(X[:100], y[:100]), X[100:], y[100:])
    eager = FixedThresholdClassifier(LinearSVM(), threshold=-2).fit(X[:100], y[:100])
    moved = evaluate(eager, X[100:], y[100:])
    assert moved.classes[1].recall > plain.classes[1].recall
    assert moved.auc == plain.auc


def test_a_model_without_scores_has_no_ranking():
    X, y = data(4)
    model = OutputCodeClassifier(GaussianNB(), random_state=0).fit(X[:100], y[:100])
    found = evaluate(model, X[100:], y[100:])
    assert math.isnan(found.auc)
    assert found.error < found.certificate.bound


def test_training_rows_are_counted_and_void_the_guarantee():
    X, y = data()
    model = LinearSVM().fit(X[:100], y[:100])
    found = evaluate(model, X[70:], y[70:])
    assert (found.n_rows, found.n_seen_in_training, found.certificate) == (330, 30, None)
    assert "30 were among the model's training rows" in found.guarantee
    skipped, fresh = evaluate(model, X[70:], y[70:], seen="skip"), evaluate(model, X[100:], y[100:])
    assert skipped.classes == fresh.classes
    assert skipped.guarantee == fresh.guarantee
