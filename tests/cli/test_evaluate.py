import json

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import kinsvm
from kinsvm.cli.app import app


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    is_ill = rng.random(140) < 0.4
    table = pl.DataFrame(
        {
            "label": np.where(is_ill, "<b>[red]ill", "well"),
            "a": rng.normal(2 * is_ill),
            "b": rng.normal(size=140),
        }
    )
    table[:40].write_csv("train.csv")
    table[40:].write_csv("test.csv")
    table[30:].write_csv("mixed.csv")
    data = kinsvm.read("train.csv")
    model = kinsvm.LinearSVM(features=data.features).fit(*data.single())
    kinsvm.save(model, "m.model")
    return model, table


def run(*arguments):
    return CliRunner().invoke(app, ["evaluate", "m.model", *arguments])


def test_the_command_prints_what_python_finds(files):
    model, table = files
    expected = kinsvm.evaluate(model, table[40:].drop("label"), table[40:]["label"], confidence=0.9)
    printed = run("test.csv", "--confidence", "0.9").stdout
    assert f"On 100 rows: error {expected.error:.1%}" in printed
    assert "With 90% confidence the true error is at most" in expected.guarantee
    assert expected.guarantee in printed
    assert "<b>[red]ill" in printed
    found = json.loads(run("test.csv", "--confidence", "0.9", "--json").stdout)
    assert found["confusion"] == expected.confusion
    assert found["certificate"]["bound"] == expected.certificate.bound


def test_training_rows_are_counted_and_earn_no_guarantee(files):
    result = run("mixed.csv")
    assert result.exit_code == 0
    assert "10 were among the model's training rows" in result.stdout
    assert "at most" not in result.stdout
    skipped = json.loads(run("mixed.csv", "--seen", "skip", "--json").stdout)
    assert skipped["guarantee"] == json.loads(run("test.csv", "--json").stdout)["guarantee"]


def test_the_page_keeps_labels_as_text(files, tmp_path):
    assert run("test.csv", "--report", "page.html").exit_code == 0
    page = (tmp_path / "page.html").read_text()
    assert "With 95% confidence" in page
    assert "&lt;b&gt;[red]ill" in page
    assert "<b>[red]" not in page


def test_many_classes_show_the_commonest_confusions(files):
    def write(name, rows):
        pl.DataFrame(rows, schema=["label", "text"], orient="row").write_csv(name)

    write("train.csv", [(f"c{k}", f"word{k}") for k in range(12)])
    write("test.csv", [("c3", "word7 new")] + [(f"c{k}", f"word{k} too") for k in range(12)])
    data = kinsvm.read("train.csv")
    kinsvm.save(kinsvm.LinearSVM(features=data.features).fit(*data.single()), "m.model")
    lines = [line.split() for line in run("test.csv").stdout.splitlines()]
    assert ["c3", "c7", "1"] in lines


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["test.csv", "--confidence", "95"], "such as 0.95"),
        (["test.csv", "--seen", "hide"], "seen must be one of"),
        (["test.csv", "--report", "test.csv"], "test.csv"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_exits_with_status_2(files, arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
