import inspect
from dataclasses import fields

import numpy as np
import pytest

from kinsvm import InputError, InputWarning, LinearSVM, TableFeatures, TextFeatures, read
from kinsvm.cli.options import with_reading
from kinsvm.readers.options import Options

TASKS = "task,label,text\nb,x,one\nb,y,two\nA,y,three\na ,x,four\nc,x,five\nc,y,six\n"


def labels(data):
    return {name: task.y.tolist() for name, task in data.items()}


def test_keywords_flags_and_options_agree():
    keywords = set(inspect.signature(read).parameters) - {"sources", "like"}
    flags = set(inspect.signature(with_reading()(lambda reading: None)).parameters)
    assert keywords == flags == {field.name for field in fields(Options)}


def test_task_column(file):
    data = read(file(TASKS))
    assert labels(data) == {"b": ["x", "y"], "A": ["y", "x"], "c": ["x", "y"]}
    assert isinstance(data.features, TextFeatures)
    with pytest.raises(InputError, match=r"3 tasks.*--only"):
        data.single()


def test_choosing_tasks(file):
    assert list(read(file(TASKS), exclude="a")) == ["b", "c"]
    assert read(file(TASKS), only="c").single().X["text"].to_list() == ["five", "six"]
    with pytest.raises(InputError, match="no task 'd' among 'b', 'A', 'c'"):
        read(file(TASKS), exclude="d")


def test_a_file_a_task_or_all_files_one_task(file):
    first = file("Text,label\none,Yes\ntwo,no\nsix,Yes\n", "may/train.csv")
    second = file("LABEL;text\nyes;three\n", "june.tsv")
    data = read([first, second])
    assert labels(data) == {"train": ["Yes", "no", "Yes"], "june": ["Yes"]}
    assert data.single().X["Text"].to_list() == ["one", "two", "six", "three"]
    assert len(read([first, file("text,label\nten,no\n", "july/train.csv")])) == 2
    with pytest.raises(InputError, match="given twice"):
        read([first, first])


def test_each_file_has_its_own_decimal_mark_and_all_decide_a_kind(file):
    first = file("a,b,label\n1.5,1,x\n", "1.csv")
    second = file("b;a;label\nhigh;2,5;y\nlow;3;x\n", "2.csv")
    assert read([first, second]).single().X.rows() == [(1.5, "1"), (2.5, "high"), (3, "low")]


def test_a_label_column_a_task(file):
    path = file("tox1,tox2,text\n1,,one\n0,1,two\n,0,three\n")
    data = read(path, label="tox*")
    assert labels(data) == {"tox1": [1, 0], "tox2": [1, 0]}
    assert data["tox2"].X.rows() == [("two",), ("three",)]
    with pytest.warns(InputWarning) as caught:
        assert read(path, label="tox1").single().X.columns == ["text"]
    assert "labels of other tasks" in str(caught[-1].message)


def test_threshold_and_bounds(file):
    cells = ["5", "10", "10.5", ">10", ">100", "<10", "<=1", ">5", "<50", ">=10", "n/a"]
    path = file("a,ic50\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells)))
    with pytest.warns(InputWarning) as caught:
        y = read(path, label="ic50", threshold=10).single().y
    assert y.tolist() == ["low", "low", "high", "high", "high", "low", "low"]
    assert "3 bounds such as '>5'" in str(caught[0].message)
    with pytest.raises(InputError, match="--threshold"):
        read(path, label="ic50")


GENES = "gene\tdescription\ts1\ts2\ts3\nTP53\ta suppressor\t1\t2\t3\nBRCA1\tfor repair\t4\t5\t6\n"


def test_samples_in_columns_are_matched_by_name(file):
    names = file("sample,diagnosis\nS3,ill\ns1,well\ns9,ill\n", "labels.csv")
    with pytest.warns(InputWarning) as caught:
        X, y = read(file(GENES), label_file=names).single()
    assert X.to_dict(as_series=False) == {"TP53": [1, 3], "BRCA1": [4, 6]}
    assert y.tolist() == ["well", "ill"]
    said = " ".join(str(warning.message) for warning in caught)
    assert all(part in said for part in ("'description'", "'s9'", "left out 1 of 3"))


def test_samples_in_rows_with_a_label_file(file):
    names = file("age,name,ill\n50,b,1\n60,a,0\n", "labels.csv")
    X, y = read(file("sample,g\na,1\nb,2\n"), label_file=names, label="ill").single()
    assert (X.to_dict(as_series=False), y.tolist()) == ({"g": [1, 2]}, [0, 1])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("sample,label\nx,a\ny,b\n", "none of its names"),
        ("s,label\ns1,a\ns2,a\ns1,b\n", "second time"),
    ],
)
def test_bad_label_files(file, names, message, recwarn):
    with pytest.raises(InputError, match=message):
        read(file(GENES), label_file=file(names, "labels.csv"))


def test_mixed_table_with_ids_and_groups(file):
    content = "ticket,patient,age,city,note,label\n" + "".join(
        f"{n},p{n // 2},{n * 7 % 5},{'ab'[n % 2]},they wrote note number {n},{n // 2 % 2}\n"
        for n in range(6)
    )
    data = read(file(content), id="ticket", group="patient")
    assert data.single().X.columns == ["age", "city", "note"]
    assert data.single().groups.tolist() == ["p0", "p0", "p1", "p1", "p2", "p2"]
    assert repr(data.features) == repr(TableFeatures(text=["note"], categories=["city"]))


def test_ids_and_leaks_are_pointed_out(file):
    rng = np.random.default_rng(0)
    rows = [
        f"{n + 100},k{n},{rng.normal()},{y + rng.random() / 2},{'pq'[y]},{n} kg,{y}\n"
        for n, y in enumerate(rng.integers(2, size=40))
    ]
    with pytest.warns(InputWarning) as caught:
        read(file("count,key,noise,refund,state,weight,label\n" + "".join(rows)))
    units, ids, leaks = (str(warning.message) for warning in caught)
    assert "Column 'weight' holds numbers with a unit" in units
    assert "columns 'key', 'count' looks like an id" in ids
    assert "columns 'state', 'refund' gives the label away" in leaks


@pytest.mark.filterwarnings("error")
def test_a_gene_that_separates_a_few_samples_by_chance_is_no_leak(file):
    X = np.random.default_rng(0).normal(size=(10, 1000))
    header = ",".join(f"g{n}" for n in range(1000))
    rows = "".join(",".join(map(str, row)) + f",{n % 2}\n" for n, row in enumerate(X))
    assert (X[::2].min(axis=0) > X[1::2].max(axis=0)).any()
    assert len(read(file(f"{header},label\n{rows}"))) == 1


def test_earlier_predictions_are_no_features_but_a_lone_score_is(file):
    with pytest.warns(InputWarning, match="are predictions"):
        X, _ = read(file("a,label,prediction,score,probability_x\n1,x,y,0.5,0.4\n")).single()
    assert X.columns == ["a"]
    assert read(file("a,score,label\n1,2,x\n")).single().X.columns == ["a", "score"]


def test_reading_like_a_model(file):
    data = read(file("zip,size,label\n10,1,Yes\nx1,2,No\nx2,3,No\n"))
    model = LinearSVM(features=data.features).fit(*data.single())
    other = read(file("label,extra,SIZE,zip\nyes,?,5,10\nNO,?,6,20\n"), like=model)
    assert other.single().X.to_dict(as_series=False) == {"size": [5, 6], "zip": ["10", "20"]}
    assert (other.single().y.tolist(), other.features) == (["Yes", "No"], None)
    with pytest.raises(InputError, match="lacks the column 'zip'"):
        read(file("size,label\n1,yes\n"), like=model)
    with pytest.raises(InputError, match="--embeddings comes too late"):
        read(file("size,zip,label\n1,2,yes\n"), like=model, embeddings="any")


def test_a_label_row_among_samples_in_columns(file):
    X, y = read(file("gene,s1,s2\nlabel,a,b\nTP53,1,2\n"), transpose=True).single()
    assert (X.rows(), y.tolist()) == ([(1,), (2,)], ["a", "b"])


def test_kinds_are_told_from_the_cells(file):
    pytest.importorskip("rdkit")
    data = read(
        file(
            "structure,key,code,share,标题,label\n"
            "CC(C)NCC(O)C,ab-cd-ef-1,C1,12.5%,包裹一直没有送到,a\n"
            "c1ccccc1Cl,ab-cd-ef-2,C2,7 %,请重新开一张发票,b\n"
        )
    )
    expected = TableFeatures(smiles=["structure"], categories=["key", "code"], text=["标题"])
    assert repr(data.features) == repr(expected)
    assert data.single().X["share"].to_list() == [0.125, 0.07]


def test_a_constant_category_is_left_out(file):
    with pytest.warns(InputWarning, match="the same in every labelled row: 'checked'"):
        assert read(file("text,checked,label\na,ok,1\nb,ok,0\n")).single().X.columns == ["text"]
