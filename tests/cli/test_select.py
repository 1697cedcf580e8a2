import json

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from kinsvm.cli.app import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def genes(tmp_path):
    sick = np.arange(8) % 2
    X = np.random.default_rng(0).normal(size=(8, 5)) + np.outer(sick, [8, 0, 0, -8, 0])
    table = pl.DataFrame(X, ["<b>up", "a", "b", "[red]down", "c"])
    table.with_columns(label=np.array(["well", "sick"])[sick]).write_csv(tmp_path / "genes.csv")
    return tmp_path / "genes.csv"


def test_the_model_predicts_from_the_selected_columns_alone(genes, tmp_path):
    result = run("select", genes, "-k", 2, "-o", tmp_path / "m", "--resamples", 5, "--no-assess")
    assert result.exit_code == 0, result.output
    lines = {line.split()[0]: line.split() for line in result.stdout.splitlines() if line.strip()}
    assert lines["<b>up"][1] == "sick"
    assert lines["<b>up"][3].endswith("%")
    assert lines["[red]down"][1] == "well"

    pl.read_csv(genes).select("[red]down", "<b>up").write_csv(tmp_path / "few.csv")
    whole, few = (run("predict", tmp_path / "m", path) for path in (genes, tmp_path / "few.csv"))
    assert few.stdout == whole.stdout
    assert pl.read_csv(few.stdout.encode())["prediction"].equals(pl.read_csv(genes)["label"])


def test_the_curve_the_page_and_json(genes, tmp_path):
    curve, page = tmp_path / "curve.csv", tmp_path / "page.html"
    result = run("select", genes, "-k", 2, "--curve", curve, "--report", page, "--json", "-j", 1)
    record = json.loads(result.stdout)
    assert record["error"]["value"] == 0
    assert record["curve"] == pl.read_csv(curve).to_dicts()
    assert [point["n_features"] for point in record["curve"]] == [1, 2, 5]
    assert "&lt;b&gt;up" in page.read_text(encoding="utf-8")
    assert "<b>up" not in page.read_text(encoding="utf-8")


def test_the_input_is_never_an_output(genes):
    before = genes.read_bytes()
    result = run("select", genes, "--curve", genes)
    assert (result.exit_code, genes.read_bytes()) == (2, before)
