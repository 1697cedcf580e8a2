import gzip
import io
import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import kinsvm
from kinsvm.cli.app import COMMANDS, app


def run(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    rng = np.random.default_rng(0)
    words = {"bad": ["awful", "dull", "poor"], "good": ["great", "fine", "fun"]}
    rows = [
        (f"{task}{n:02}", task, label, f"{rng.choice(words[label])} {task} {rng.integers(30)}")
        for task in ("books", "[b]films", "games")
        for n, label in enumerate(["bad", "good"] * 15)
    ]
    frame = pl.DataFrame(rows, schema=["id", "task", "label", "text"], orient="row")
    frame.write_csv(folder / "all.csv")
    frame.filter(task="books").write_csv(folder / "books.csv")
    result = run(
        "prior", folder / "all.csv", "--exclude", "books", "-o", folder / "a.prior", "-j", 1
    )
    (folder / "said").write_text(result.stdout)
    return folder


@pytest.fixture(autouse=True)
def within(folder, monkeypatch):
    monkeypatch.chdir(folder)


def table(result):
    return pl.read_csv(io.StringIO(result.stdout))


def test_prior_says_what_it_holds(folder):
    assert kinsvm.load("a.prior").tasks == ("[b]films", "games")
    assert "[b]films" in (folder / "said").read_text()
    said = json.loads(run("prior", "books.csv", "-o", "b.prior", "--json", "--no-rehearse").stdout)
    assert said["tasks"][0]["classes"] == {"bad": 15, "good": 15}


def test_a_prior_predicts_alone_from_standard_input(folder):
    result = run(
        "predict", "a.prior", "-", input=gzip.compress((folder / "books.csv").read_bytes())
    )
    assert table(result).columns == ["id", "prediction", "score"]
    assert table(result)["prediction"].to_list() == ["bad", "good"] * 15
    assert "Rehearsal expects" in result.stderr


def test_a_prior_with_other_labels_refuses(folder):
    (folder / "toys.csv").write_text("text,label\n" + "great,up\nawful,down\n" * 15)
    run("prior", "books.csv", "toys.csv", "-o", "c.prior", "-j", 1)
    result = run("predict", "c.prior", "books.csv")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "same labels" in result.stderr


def test_top_and_prevalence_speak_of_the_positive_class():
    top = run("predict", "a.prior", "books.csv", "--top", 3)
    assert table(top)["prediction"].to_list() == ["good"] * 3
    assert "positive class is 'good'" in top.stderr
    scores = [
        table(run("predict", "a.prior", "books.csv", "--prevalence", *given))["score"]
        for given in (["0.05"], ["Good=5%"], ["0.95", "--positive", "bad"], ["0.5"])
    ]
    np.testing.assert_allclose(scores[:2], scores[1:3])
    assert (scores[0] < scores[3]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("prior missing.csv -o x", "missing.csv does not exist"),
        ("prior missing.csv -o no/x", "no/x: cannot be written"),
        ("prior all.csv -o all.csv", "is an input"),
        ("prior all.csv -o x --exclude toys", "no task 'toys'"),
        ("predict books.csv a.prior", "not a prior or a model"),
        ("predict a.prior books.csv -o a.prior", "is an input"),
        ("predict a.prior books.csv --prevalence great=0.1", "classes are 'bad', 'good'"),
        ("predict a.prior books.csv --top 1 --uncertain 1", "not both"),
    ],
)
def test_bad_input_is_a_message_and_status_2(arguments, message):
    result = run(*arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]


def test_an_interrupt_leaves_the_earlier_output(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (folder / "out.csv").write_text("earlier")
    monkeypatch.setattr(kinsvm.TransferSVM, "decision_function", interrupt)
    assert run("predict", "a.prior", "books.csv", "-o", "out.csv").exit_code == 130
    assert (folder / "out.csv").read_text() == "earlier"


def test_a_closed_pipe_ends_it_quietly(folder):
    (folder / "long.csv").write_text("text\n" + "great fun\n" * 30_000)
    command = [sys.executable, "-m", "kinsvm", "predict", "a.prior", "long.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"prediction,score\n"
        process.stdout.close()
        assert len(process.stderr.read().splitlines()) == 1  # that this is a prior
    assert process.returncode == 0


def test_help_and_version_import_nothing_heavy():
    script = "import sys, kinsvm.cli.app; print(*{'numpy', 'polars', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""
    assert run("--version").stdout == f"kinsvm {kinsvm.__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example(command):
    assert f"kinsvm {command}" in run(command, "--help").stdout.partition("Example")[2]
