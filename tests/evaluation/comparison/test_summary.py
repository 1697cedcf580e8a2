import numpy as np
import polars as pl
import pytest
from scipy import stats

from kinsvm.evaluation.comparison.summary import judge, summarise_family, summarise_tasks


def table(svm, transfer, metric="error", labels=20):
    """Runs from two arrays of shape (tasks, repeats)."""
    return pl.DataFrame(
        {"labels": labels, "task": f"t{t}", "repeat": r, "method": method, metric: values[t, r]}
        for t, r in np.ndindex(svm.shape)
        for method, values in [("svm", svm), ("transfer", transfer)]
    )


def verdict(runs, metric="error"):
    return " ".join(judge(summarise_family(runs, metric), summarise_tasks(runs, metric), metric))


@pytest.fixture
def errors():
    rng = np.random.default_rng(0)
    svm = rng.uniform(0.3, 0.4, (5, 8))
    return svm, svm - rng.normal(0.05, 0.02, svm.shape)


def test_standard_errors_are_paired(errors):
    svm, transfer = errors
    own = summarise_tasks(table(svm, transfer), "error").filter(method="transfer")
    np.testing.assert_allclose(own["se"], stats.sem(transfer, axis=1))
    np.testing.assert_allclose(own["gain_se"], stats.sem(svm - transfer, axis=1))


@pytest.mark.parametrize(("n_tasks", "averaged"), [(5, 1), (2, 0)])
def test_the_interval_is_that_of_a_paired_t_test(errors, n_tasks, averaged):
    svm, transfer = (values[:n_tasks] for values in errors)
    family = summarise_family(table(svm, transfer), "error").filter(method="transfer")
    expected = stats.ttest_rel(svm.mean(averaged), transfer.mean(averaged)).confidence_interval()
    np.testing.assert_allclose(family.select("gain_low", "gain_high").row(0), expected)


def test_the_verdict_follows_the_evidence(errors):
    svm, transfer = errors
    assert "transfer helps" in verdict(table(svm, transfer))
    assert "better on 5 of 5 tasks and worse on none" in verdict(table(svm, transfer))
    assert "transfer does harm" in verdict(table(transfer, svm))
    assert "transfer does harm" in verdict(table(svm, transfer, "auc"), "auc")
    assert "shows no gain" in verdict(table(svm, svm[::-1]))
    assert "cannot be judged" in verdict(table(svm[:1, :1], transfer[:1, :1]))


def test_the_verdict_counts_the_labels_saved(errors):
    svm, transfer = errors
    gains = {20: 0, 50: 0.02, 100: 0.1}
    runs = pl.concat(table(svm - gain, transfer - gain, labels=n) for n, gain in gains.items())
    assert "at least as well as the plain SVM with 50." in verdict(runs)
