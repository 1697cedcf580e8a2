import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import kinsvm
from kinsvm.cli.app import app


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def tickets(task, n_rows):
    rng = np.random.default_rng(list(task.encode()))
    codes = np.arange(n_rows) % 2
    words = [[f"w{30 * code + rng.integers(40)}" for _ in range(4)] for code in codes]
    labels = np.array(["calm", "=urgent"])[codes]
    return pl.DataFrame({"task": task, "label": labels, "text": list(map(" ".join, words))})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tickets")
    pl.concat(tickets(task, 100) for task in ("=billing", "[red]login")).write_csv(
        folder / "old.csv"
    )
    tickets("new", 16).write_csv(folder / "new.csv")
    data = kinsvm.read(folder / "old.csv")
    kinsvm.save(kinsvm.Prior.from_tasks(data, features=data.features), folder / "old.prior")
    return folder


@pytest.fixture(autouse=True)
def _in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_fit_says_what_it_did_and_saves_the_librarys_model():
    text = run("fit", "new.csv", "--prior", "old.prior", "-o", "a.model").stdout
    assert "Rows: 8 of '=urgent', 8 of 'calm'." in text
    assert "[red]login" in text
    assert len(re.findall(r"(with the prior|without it|gain) +\S+ +\S+ to \S+", text)) == 3
    expected = kinsvm.TransferSVM(kinsvm.load("old.prior")).fit(*kinsvm.read("new.csv").single())
    np.testing.assert_array_equal(kinsvm.load("a.model").coef_, expected.coef_)


@pytest.mark.parametrize(
    ("method", "estimator"),
    [("moment", "MomentSVM"), ("svm", "LinearSVMCV"), ("rigorous", "RigorousSVM")],
)
def test_fit_methods(method, estimator):
    options = ["--method", method, "--class-weight", "balanced", "--no-assess", "--json"]
    result = run("fit", "new.csv", "--prior", "old.prior", "-o", "b.model", *options)
    model = kinsvm.load("b.model")
    assert (type(model).__name__, model.class_weight) == (estimator, "balanced")
    assert json.loads(result.stdout)["settings"] == model.best_params_
    assert ("is not used" in result.stderr) == (method != "moment")


def test_fit_keeps_a_model_that_it_cannot_assess():
    pl.read_csv("new.csv").head(3).write_csv("three.csv")
    result = run("fit", "three.csv", "--prior", "old.prior", "-o", "c.model")
    assert "at least two rows each" in result.stderr
    assert len(kinsvm.load("c.model").classes_) == 2


def test_fit_notices_rows_of_the_priors_sources():
    arguments = ["old.csv", "--only", "=billing", "--prior", "old.prior", "--no-assess"]
    assert "also rows of the prior" in run("fit", *arguments, "-o", "d.model").stderr


def test_explain_writes_weights_that_no_spreadsheet_runs():
    run("fit", "new.csv", "--prior", "old.prior", "-o", "e.model", "--no-assess")
    assert "=billing" in run("explain", "e.model", "--weights", "w.csv").stdout
    weights, model = pl.read_csv("w.csv"), kinsvm.load("e.model")
    np.testing.assert_allclose(weights["weight_calm"][:-1], [*model.intercept_, *model.coef_[0]])

    found = json.loads(run("explain", "old.prior", "--weights", "w.csv", "--json").stdout)
    assert [row["task"] for row in found["tasks"]] == ["=billing", "[red]login"]
    assert set(pl.read_csv("w.csv")["task"]) == {"[red]login", "'=billing"}
    assert "rehearsal expects a gain" in run("explain", "old.prior").stdout


def test_compare_writes_every_run_and_a_verdict():
    options = [
        "--labels",
        "6",
        "--repeats",
        "2",
        "--metric",
        "auc",
        "--methods",
        "transfer, pooled",
    ]
    text = run("compare", "old.csv", *options, "-j", "1", "-o", "runs.csv").stdout
    runs = pl.read_csv("runs.csv")
    assert len(runs) == 2 * 2 * 3
    mean = runs.filter(method="transfer")["auc"].mean()
    assert re.search(f"With 6 labels, transfer .*: ROC AUC {mean:.1%}", text)


def test_compare_splits_by_scaffold():
    pytest.importorskip("rdkit")
    rings = [f"C1{'C' * size}C1" for size in range(1, 9)]
    rows = [
        (task, end, ring + chain + end)
        for task, chain in [("a", "C"), ("b", "CC")]
        for ring in rings
        for end in ("N", "O", "CN", "CO")
    ]
    table = pl.DataFrame(rows, ["task", "label", "smiles"], orient="row")
    table.with_columns(pl.col("label").str.tail(1)).write_csv("molecules.csv")
    options = ["--labels", "4", "--repeats", "5", "--methods", "svm", "--json", "-j", "1"]
    found = json.loads(run("compare", "molecules.csv", "--scaffolds", *options).stdout)
    assert {row["test_rows"] % 4 for row in found["runs"]} == {0}
    assert max(row["test_rows"] for row in found["runs"]) <= 28
    assert min(row["test_rows"] for row in found["runs"]) < 28


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit new.csv --method transfer -o x.model", "needs --prior"),
        ("fit new.csv -o new.csv", "is an input"),
        ("fit old.csv -o x.model", "--only"),
        ("compare new.csv", "at least one other task"),
        ("compare old.csv --labels many", "whole numbers"),
        ("compare old.csv --report nowhere/a.html", "cannot be written"),
        ("explain new.csv", "new.csv"),
    ],
)
def test_bad_input_is_one_message(command, message):
    assert message in run(*command.split(), status=2).stderr
    assert not Path("x.model").exists()


def test_the_demo_runs_its_commands_on_separate_images(monkeypatch):
    monkeypatch.setattr("kinsvm.cli.demo.DRAWS", 12)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    text = run("demo", "demo").stdout
    assert re.findall(r"\$ kinsvm (\w+)", text) == ["prior", "fit", "fit", "predict", "compare"]
    assert float(re.search(r"With 10 labels, transfer .* a gain of (\S+)", text)[1]) > 0
    older, new = (pl.read_csv(f"demo/digits-{name}.csv") for name in ("older-tasks", "new-task"))
    assert not set(older["id"]) & set(new["id"])
    assert "3-vs-8" not in older["task"]
    assert len(pl.read_csv("demo/digits-predicted.csv")) == len(new) - 10
