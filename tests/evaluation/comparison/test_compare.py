import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from typer.testing import CliRunner

import kinsvm
from kinsvm import InputError, InputWarning, Prior, Task, TextFeatures, compare
from kinsvm.cli.app import app
from kinsvm.common.cluster import on_cluster
from kinsvm.evaluation.comparison.draws import check_protocol

WIDTH = 30


def family(n_tasks=3, n_rows=80, signal=0.3, seed=0):
    """Tasks that all separate along the same direction."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % 2
    shift = signal * np.outer(2 * y - 1, np.ones(WIDTH))
    return {f"t{t}": (shift + rng.normal(size=shift.shape), y) for t in range(n_tasks)}


def texts(task, n_rows=40):
    rng = np.random.default_rng(task)
    y = np.arange(n_rows) % 2
    words = [[f"w{5 * label + rng.integers(9)}" for _ in range(3)] for label in y]
    return [" ".join([*row, f"own{task}x{rng.integers(30)}"]) for row in words], y


def first_draw(task, y, name="few", labels=None):
    protocol = check_protocol(name, labels, 1, 400, None, 0)
    return protocol.draws(task, labels, y, np.arange(len(y)))[0]


def error_of(comparison, method):
    return comparison.runs.filter(method=method)["error"].item()


def test_related_tasks_gain_with_every_method_that_borrows_directions():
    methods = ["transfer", "multitask", "pooled", "forest", GaussianNB()]
    found = compare(family(4), labels=6, repeats=2, methods=methods)
    gains = dict(found.summary.select("method", "gain").rows())
    assert list(gains) == ["svm", "transfer", "multitask", "pooled", "forest", "GaussianNB"]
    assert min(gains["transfer"], gains["multitask"], gains["pooled"]) > 0.05
    assert "transfer helps" in found.verdict[0]
    assert "12 by the labels' names" in found.notes[1]
    assert found.runs.shape == (4 * 2 * 6, 10)


def test_noise_shows_no_gain():
    with pytest.warns(InputWarning, match="no skill") as caught:
        found = compare(family(signal=0), labels=10, repeats=3, methods=["transfer"])
    assert len(caught) == 1
    assert "shows no gain" in found.verdict[0]


def test_a_run_is_what_a_user_would_get_from_raw_text():
    tasks = {f"t{t}": texts(t) for t in range(3)}
    found = compare(tasks, features=TextFeatures(), labels=8, repeats=1, targets=["t0"])
    (X, y), draw = tasks.pop("t0"), first_draw("t0", texts(0)[1], labels=8)
    prior, X = Prior.from_tasks(tasks, features=TextFeatures()), np.array(X)
    for method, estimator in [("transfer", kinsvm.TransferSVM), ("moment", kinsvm.MomentSVM)]:
        model = estimator(prior).fit(X[draw.train], y[draw.train])
        assert error_of(found, method) == pytest.approx(1 - model.score(X[draw.test], y[draw.test]))


def test_a_target_is_absent_from_its_prior_and_featuriser():
    seen = []

    def spy(prior):
        idf = prior.features.weights_
        learned = prior.feature_names[(prior.moments(1) > 0) | (idf < idf.max())]
        seen.append((prior.tasks, {name[:4] for name in learned if "own" in name}))
        return kinsvm.LinearSVM()

    tasks = {f"t{t}": texts(t) for t in range(2)}
    compare(tasks, sources=tasks, features=TextFeatures(), labels=4, repeats=1, methods={"a": spy})
    assert seen == [(("t1",), {"own1"}), (("t0",), {"own0"})]


def test_split_tunes_on_the_validation_rows_and_trains_without_them():
    tasks = family(2, signal=0.15)
    found = compare(tasks, protocol="split", repeats=1, targets="t0")
    assert list(found.runs["method"]) == [
        "svm",
        "moment-printed",
        "moment",
        "transfer",
        "multitask",
    ]
    (X, y), draw = tasks.pop("t0"), first_draw("t0", tasks["t1"][1], "split")

    def best_test_error(models):
        fitted = [model.fit(X[draw.train], y[draw.train]) for model in models]
        best = max(fitted, key=lambda model: model.score(X[draw.validation], y[draw.validation]))
        return pytest.approx(1 - best.score(X[draw.test], y[draw.test]), abs=0.051)

    Cs = np.logspace(-3, 4, 15)
    assert error_of(found, "svm") == best_test_error(map(kinsvm.LinearSVM, Cs))
    joint = [kinsvm.MultiTaskSVM(tasks, C=C, coupling=10.0**k) for k in range(-2, 3) for C in Cs]
    assert error_of(found, "multitask") == best_test_error(joint)


def test_rows_shared_with_a_source_are_counted():
    tasks = {"a": texts(0), "b": texts(1), "c": texts(2)}
    tasks["b"][0][:6] = [text.upper() for text in tasks["a"][0][:6]]
    found = compare(tasks, features=TextFeatures(), labels=4, repeats=1, methods=[])
    assert found.overlap.rows() == [("a", 40, 6), ("b", 40, 6), ("c", 40, 0)]
    assert "12 of the targets' 120 rows" in found.verdict[-1]


@pytest.mark.filterwarnings("ignore::kinsvm.InputWarning")
def test_disjoint_rows_take_away_a_gain_that_was_only_memory():
    memorable = [f"only{row}" for row in range(200)], np.arange(200) % 2
    options = {"features": TextFeatures(), "labels": 4, "repeats": 2, "methods": ["pooled"]}
    assert compare(dict.fromkeys("ab", memorable), **options).summary["mean"][-1] < 0.1
    found = compare(dict.fromkeys("ab", memorable), disjoint=True, **options)
    assert found.summary["mean"][-1] > 0.35
    assert found.overlap["in_sources"].sum() == 0
    assert 70 < found.overlap["rows"][0] < 130


def test_correlations_are_those_of_the_tasks_weights():
    found = compare(family(), labels=4, repeats=1, methods=[])
    weights = Prior.from_tasks(family(), rehearse=False).weights
    np.testing.assert_allclose(found.correlations, np.abs(np.corrcoef(weights)))


def test_groups_stop_a_model_from_scoring_on_twins():
    rng = np.random.default_rng(0)
    twins = np.repeat(np.arange(30), 10)
    X, y = rng.normal(size=(30, WIDTH))[twins], twins % 2
    options = {
        "sources": family(1),
        "labels": 80,
        "repeats": 8,
        "methods": [KNeighborsClassifier(1)],
    }
    assert compare({"a": Task(X, y)}, **options).summary["mean"][-1] < 0.15
    assert compare({"a": Task(X, y, twins)}, **options).summary["mean"][-1] > 0.35


def test_frames_are_matched_by_name_and_a_target_may_have_many_classes():
    names = [f"c{column}" for column in range(WIDTH)]
    tasks = {name: (pl.DataFrame(X, schema=names), y) for name, (X, y) in family().items()}
    X, y = tasks["t0"][0], tasks["t0"][1] + 2 * (tasks["t0"][0]["c0"].to_numpy() > 0.5)
    options = {"labels": 12, "repeats": 1, "targets": ["t0"], "methods": ["transfer", "pooled"]}
    straight = compare(tasks | {"t0": (X, y)}, **options)
    assert_frame_equal(compare(tasks | {"t0": (X[names[::-1]], y)}, **options).runs, straight.runs)
    assert error_of(straight, "transfer") < 0.6


def test_a_small_task_is_left_out_where_it_is_too_small():
    tasks = family(2) | {"small": family(1, n_rows=30, seed=1)["t0"]}
    with pytest.warns(InputWarning, match="40 labels.*'small'"):
        found = compare(tasks, labels=[40, 10], repeats=1, methods=[])
    assert found.summary.select("labels", "tasks").rows() == [(10, 3), (40, 2)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": 800}, "fewer labels"),
        ({"labels": [1]}, "at least 2"),
        ({"labels": []}, "at least one"),
        ({"protocol": "split", "labels": 20}, "takes no labels"),
        ({"methods": ["svn"]}, "no method 'svn'"),
        ({"methods": [GaussianNB(), GaussianNB()]}, "Two methods"),
        ({"metric": "f1"}, "no metric"),
        ({"targets": ["t9"]}, "no task 't9'"),
        ({"sources": family(1)}, "at least one other task"),
        ({"scaffolds": True}, "column named smiles"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        compare(family(), **options)


def test_a_dask_cluster_gives_the_serial_results(tmp_path):
    distributed = pytest.importorskip("distributed")
    tasks = {f"t{t}": texts(t) for t in range(3)}

    def work(n_jobs):
        options = {"features": TextFeatures(), "n_jobs": n_jobs}
        return Prior.from_tasks(tasks, **options), compare(tasks, labels=8, repeats=2, **options)

    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "scheduler_port": 0}
    cluster = distributed.LocalCluster(
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **settings,
    )
    with cluster:
        with on_cluster(cluster.scheduler_address):
            prior, comparison = work(-1)
        jobs_so_far = cluster.scheduler.n_tasks
        table = [
            (name, *row)
            for name, (X, y) in tasks.items()
            for row in zip(X, y.tolist(), strict=True)
        ]
        pl.DataFrame(table, ["task", "text", "label"], orient="row").write_csv(tmp_path / "a.csv")
        flags = [
            "--labels",
            "8",
            "--repeats",
            "2",
            "--json",
            "--scheduler",
            cluster.scheduler_address,
        ]
        printed = CliRunner().invoke(app, ["compare", str(tmp_path / "a.csv"), *flags]).stdout
        assert cluster.scheduler.n_tasks > jobs_so_far > 0
    serial_prior, serial = work(None)
    assert_frame_equal(comparison.runs, serial.runs, check_exact=True)
    assert json.loads(printed)["runs"] == serial.runs.to_dicts()
    assert (prior.directions != serial_prior.directions).nnz == 0
    np.testing.assert_array_equal(prior._rehearsal.errors, serial_prior._rehearsal.errors)
