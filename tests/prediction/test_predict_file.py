import gzip
import json
import tracemalloc

import numpy as np
import polars as pl
import pytest

import kinsvm
from kinsvm import InputError, InputWarning, LinearSVM, LinearSVMCV, predict_file, read
from kinsvm.readers import table

RNG = np.random.default_rng(0)
ROWS = pl.DataFrame(
    {"id": [f"{n:03}" for n in range(60)], "a": RNG.normal(size=60), "b": RNG.normal(size=60)}
)
LABELS = pl.Series("label", np.where(ROWS["a"] + RNG.normal(size=60) / 2 > 0, "yes", "no"))


@pytest.fixture(autouse=True)
def in_small_batches(monkeypatch, tmp_path):
    monkeypatch.setattr(table, "BATCH_ROWS", 7)
    monkeypatch.chdir(tmp_path)
    ROWS.write_csv("rows.csv")
    ROWS.with_columns(LABELS)[:20].write_csv("train.csv")


def fit(*paths, estimator=LinearSVMCV, **reading):
    data = read(paths, **reading)
    return estimator(features=data.features).fit(*data.single())


@pytest.fixture
def model():
    return fit("train.csv")


def test_one_row_for_each_row_whatever_the_columns(model):
    ROWS.select("b", "id", extra=pl.lit("x"), A="a").write_csv("other.csv", separator=";")
    found = predict_file(model, "other.csv", proba=True)
    assert found.columns == ["id", "prediction", "score", "probability_no", "probability_yes"]
    assert found["id"].to_list() == ROWS["id"].to_list()
    assert found["prediction"].to_list() == model.predict(ROWS).tolist()
    np.testing.assert_allclose(found["score"], model.decision_function(ROWS))
    np.testing.assert_allclose(found[:, -2:].to_numpy(), model.predict_proba(ROWS))


def test_many_classes():
    ROWS.with_columns(label=pl.col("a").rank() // 21).write_csv("three.csv")
    model = fit("three.csv")
    found = predict_file(model, "rows.csv")
    assert found["prediction"].to_list() == model.predict(ROWS).tolist()
    np.testing.assert_allclose(found["score"], model.decision_function(ROWS).max(axis=1))


def test_a_missing_column_is_named_and_a_late_fault_keeps_the_old_output(model, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    ROWS.drop("b").write_csv("narrow.csv")
    with pytest.raises(InputError, match="lacks the column 'b'"):
        predict_file(model, "narrow.csv", "out.csv")
    (tmp_path / "late.csv").write_text(ROWS.write_csv() + "x,1,oops\n")
    with pytest.raises(InputError, match="line 62"):
        predict_file(model, "late.csv", "out.csv")
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_formats_of_the_output(model, tmp_path):
    expected = predict_file(model, "rows.csv")
    for name in ("out.csv", "out.tsv.gz", "out.jsonl"):
        predict_file(model, "rows.csv", name)
    tsv = gzip.decompress((tmp_path / "out.tsv.gz").read_bytes())
    assert pl.read_csv("out.csv", schema=expected.schema).equals(expected)
    assert pl.read_csv(tsv, separator="\t", schema=expected.schema).equals(expected)
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == expected.to_dicts()


def test_a_header_alone_gives_a_header_alone(model, tmp_path):
    ROWS.clear().write_csv("none.csv")
    predict_file(model, "none.csv", "out.csv", proba=True, why=True)
    assert (tmp_path / "out.csv").read_text().count("\n") == 1


def test_no_header_and_no_label_in_front():
    ROWS.select(LABELS, "a", "b").write_csv("bare.csv", include_header=False)
    ROWS.select("a", "b").write_csv("new.csv", include_header=False)
    model = fit("bare.csv", label="first")
    assert predict_file(model, "new.csv").equals(predict_file(model, "bare.csv"))


def test_a_list_of_texts_loses_no_line(tmp_path):
    (tmp_path / "texts.csv").write_text("text,label\ngood,1\nbad,0\n")
    (tmp_path / "new.txt").write_text('very good\n"bad", sadly\n\ngood, good, good\n')
    found = predict_file(fit("texts.csv", estimator=LinearSVM), "new.txt")
    assert found["prediction"].gather([0, 1, 3]).to_list() == [1, 0, 1]


def test_samples_in_columns_are_recognised(model):
    ROWS.drop("id").transpose(include_header=True, column_names=ROWS["id"]).write_csv("wide.csv")
    found = predict_file(model, "wide.csv", header=True)
    assert found["prediction"].equals(predict_file(model, "rows.csv")["prediction"])


def test_a_molecule_that_does_not_parse(tmp_path):
    pytest.importorskip("rdkit")
    (tmp_path / "a.csv").write_text("smiles,label\nCCO,1\nc1ccccc1,0\n")
    (tmp_path / "b.csv").write_text("smiles\nCCO\nC(\nc1ccccc1\n")
    with pytest.warns(InputWarning, match="line 3: no molecule"):
        found = predict_file(fit("a.csv", estimator=LinearSVM), "b.csv", why=True)
    assert found["prediction"].to_list() == [1, None, 0]
    assert found.row(1) == (None, None, None)


def test_decisions_agree_with_those_in_memory(model):
    top = predict_file(model, "rows.csv", top=5, positive="no")
    assert (top["row"] - 1).to_list() == kinsvm.top_rows(model, ROWS, 5, label="no").tolist()
    sure = predict_file(model, "rows.csv", min_confidence=0.8)["prediction"]
    assert sure.to_list() == kinsvm.predict_confident(model, ROWS, 0.8).tolist()
    assert 0 < sure.null_count() < len(ROWS)
    rare = predict_file(model, "rows.csv", prevalence=0.05)["score"].to_numpy()
    assert (rare < model.decision_function(ROWS)).all()
    with pytest.raises(InputError, match="no probabilities"):
        predict_file(fit("train.csv", estimator=LinearSVM), "rows.csv", proba=True)


@pytest.mark.parametrize("why", [False, True])
def test_uncertain_rows_go_back_into_fit(model, why, recwarn):
    predict_file(model, "rows.csv", "ask.csv", uncertain=6, why=why, proba=why)
    asked = pl.read_csv("ask.csv", infer_schema=False)
    rows = kinsvm.uncertain_rows(model, ROWS, 6)
    assert (asked["id"].to_list(), asked["label"].null_count()) == (ROWS["id"][rows].to_list(), 6)
    asked.with_columns(LABELS[rows]).write_csv("ask.csv")
    X, y = read(["train.csv", "ask.csv"]).single()
    assert X.equals(ROWS[[*range(20), *rows]].drop("id"))
    assert len(y) == 26


def test_a_bare_prior_asks_for_the_rows_that_the_library_would(model):
    tasks = {"a": (ROWS[:30].drop("id"), LABELS[:30]), "b": (ROWS[30:].drop("id"), LABELS[30:])}
    cold = kinsvm.Prior.from_tasks(tasks, features=model.features).classifier()
    asked = predict_file(cold, "rows.csv", uncertain=6)
    assert asked["id"].equals(ROWS["id"][kinsvm.uncertain_rows(cold, ROWS, 6)])


def test_uncertain_sparse_rows_are_a_libsvm_file(tmp_path):
    (tmp_path / "a.svm").write_text("1 1:1\n0 2:1\n")
    (tmp_path / "b.svm").write_text("1:5\n1:1 2:1.25 9:3\n")
    predict_file(fit("a.svm", estimator=LinearSVM), "b.svm", "ask", uncertain=1)
    assert (tmp_path / "ask").read_text() == "? 1:1.0 2:1.25 9:3.0 # id=2\n"


def test_only_some_tasks(model):
    ROWS.with_columns(task=pl.Series(["p", "q"] * 30)).write_csv("tasks.csv")
    assert predict_file(model, "tasks.csv", only="Q")["id"].equals(ROWS["id"][1::2])


def test_memory_does_not_grow_with_the_file(model, monkeypatch):
    monkeypatch.setattr(table, "BATCH_ROWS", 2000)
    peaks = []
    for repeats in (300, 1200):
        pl.concat([ROWS] * repeats).write_csv("long.csv")
        tracemalloc.start()
        predict_file(model, "long.csv", "out.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
