"""What newcomers try first, with files as they have them."""

import io
import json
import os
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import kinsvm
from kinsvm.cli.app import COMMANDS, app

TOPICS = {"billing": "invoice", "refund": "money", "login": "password", "parcel": "late"}


def run(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def table(line):
    return pl.read_csv(io.StringIO(run(line).stdout))


@pytest.fixture(scope="module", autouse=True)
def files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("first-steps"))
        rows = [(f"T{n}", c, f"about my {TOPICS[c]} {n}") for n, c in enumerate([*TOPICS] * 12)]
        tickets = pl.DataFrame(rows, schema=["Ticket ID", "Category", "Body"], orient="row")
        tickets.write_csv("old.csv")
        tickets.with_columns(
            pl.col("Body") + " again", label=pl.col("Category").is_in(["billing", "refund"])
        ).select("label", "Body").write_csv("new.csv")
        run("prior old.csv --label Category --id 'Ticket ID' -o old.prior -j 1")
        run("fit new.csv -o new.model --no-assess")

        rng, samples = np.random.default_rng(0), [f"S{n}" for n in range(12)]
        genes = {"gene": [f"G{n}" for n in range(30)]} | {s: rng.normal(size=30) for s in samples}
        pl.DataFrame(genes).write_csv("genes.csv")
        lines = [f"S{n},P{n // 2},{'ab'[n % 2]}\n" for n in range(13)]
        Path("samples.csv").write_text("sample,patient,tissue\n" + "".join(lines))
        Path("assays.csv").write_text("TOX1,TOX2,TOX3,smiles\n0,1,0,C\n1,0,1,CC\n1,1,0,CCO\n")
        Path("unlabelled.csv").write_text("text\nmy invoice\nmy password\n")
        yield


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_shows_what_one_types(command):
    shown = run(f"{command} --help").stdout
    assert "--help" in shown
    assert "<bool>" not in shown
    assert "{" not in shown


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("select genes.csv", "give it with --label-file"),
        ("select genes.csv --label samples.csv", "use --label-file"),
        ("select genes.csv --label-file samples.csv", "'patient', 'tissue' beside"),
        ("select genes.csv --label-file samples.csv", "as in --label 'tissue'"),
        ("select genes.csv --label-file samples.csv --label tisue", "'patient', 'tissue'."),
        ("prior assays.csv -o x", "such as 'TOX*'"),
        ("fit unlabelled.csv -o x", "Add a column"),
        ("fit new.csv --prior old.csv -o x", "a file that 'kinsvm prior'"),
        ("compare old.csv --label Category", "One label column is one task"),
    ],
)
def test_a_mistake_is_answered_with_its_remedy(line, advice):
    result = run(line)
    assert result.exit_code == 2
    assert advice in result.stderr


def test_a_label_file_needs_no_flag_for_the_one_column_that_is_left():
    with pytest.warns(kinsvm.InputWarning, match="lacks: 'S12'"):
        task = kinsvm.read("genes.csv", label_file="samples.csv", group="patient").single()
    assert task.y.tolist() == ["a", "b"] * 6
    assert task.groups[:3].tolist() == ["P0", "P0", "P1"]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("Body,Ticket ID\nmy invoice,7\nmy password,8\n", ["Ticket ID"]),
        ("Case,Body\nA-7,my invoice\nA-8,my password\n", ["Case"]),
        ("Case,Body\n007,my invoice\n008,my password\n", ["Case"]),
        ("Team,Body\nA,my invoice\nA,my password\n", []),
        ("Amount,Body\n1.5,my invoice\n2.5,my password\n", []),
        ("Case,Body,id\nA-7,my invoice,1\nA-8,my password,2\n", ["id"]),
    ],
)
def test_an_unused_column_that_names_the_rows_reaches_the_predictions(content, ids):
    Path("inbox.csv").write_text(content)
    assert table("predict new.model inbox.csv").columns == [*ids, "prediction", "score"]


def test_a_shortlist_without_ids_shows_the_rows_themselves():
    best = table("predict new.model unlabelled.csv --top 1")
    assert best.select("text", "row").rows() == [("my invoice", 1)]


def test_the_categories_of_one_table_are_named_as_sources():
    said = json.loads(run("fit new.csv --prior old.prior -o x --no-assess --json").stdout)
    assert set(said["sources"]) == set(TOPICS)
    assert sum(said["sources"].values()) == pytest.approx(1)


def test_a_prior_of_one_task_says_why_it_forecasts_nothing():
    said = run("explain old.prior").stdout
    assert "Rehearsal needs several tasks" in said
    assert "most like" not in said


def test_rows_to_label_come_with_the_next_step():
    said = run("predict new.model unlabelled.csv --uncertain 1 -o next.csv").stderr
    assert "Wrote next.csv. Fill in its labels" in said


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_four_digits():
    screen, terminal = os.openpty()
    model = kinsvm.load("new.model")
    kinsvm.predict_file(model, "unlabelled.csv", os.ttyname(terminal))
    shown = pl.read_csv(os.read(screen, 1000))["score"]
    os.close(terminal)
    os.close(screen)
    scores = kinsvm.predict_file(model, "unlabelled.csv")["score"]
    assert shown.to_list() == [float(f"{score:.4g}") for score in scores] != scores.to_list()


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("a.smi", "CCO ethyl alcohol\nc1ccccc1 Z2\nCC(=O)O\n", ["ethyl alcohol", "Z2", ""]),
        ("a.smi", "CCO\t007\nc1ccccc1\t8\nCC(=O)O\t9\n", ["007", "8", "9"]),
        ("a.smi", "SMILES ID\nCCO Z1\nc1ccccc1 Z2\nCC(=O)O Z3\n", ["Z1", "Z2", "Z3"]),
        ("a.smi", "CCO\nc1ccccc1\nCC(=O)O\n", None),
        ("a.tsv", "CCO\tZ1\nc1ccccc1\tZ2\nCC(=O)O\tZ3\n", None),
        ("a.csv", "Structure,Vendor\nCCO,A\nc1ccccc1,B\nCC(=O)O,C\n", None),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is read instead")
def test_a_list_of_molecules_loses_no_row_to_a_header(name, content, ids):
    pytest.importorskip("rdkit")
    molecules = ["CCO", "c1ccccc1", "CC(=O)O"]
    model = kinsvm.LinearSVM(features=kinsvm.MoleculeFeatures()).fit(molecules, [0, 1, 0])
    Path(name).write_text(content)
    found = kinsvm.predict_file(model, name)
    np.testing.assert_allclose(found["score"], model.decision_function(molecules))
    assert ids is None or found[:, 0].to_list() == ids
