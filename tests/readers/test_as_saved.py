"""However a table was saved, it reads as the clean file does, or the message says what to give."""

import bz2
import csv
import gzip
import io
import json
import lzma

import polars as pl
import pytest
import xlsxwriter

from kinsvm import InputError, InputWarning, read

HEADER = ["id", "amount", "colour", "text", "label"]
ROWS = [
    ["007", 1234.5, "red", 'Crème brûlée, "twice"; fine', "yes"],
    ["008", -0.25, "blue", "NA", "no"],
    ["009", 3.0, "red", "two\nlines", "yes"],
    ["010", 0.123456789012, "blue", "null", "no"],
    ["011", 12.0, "red", "the last one", "yes"],
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def respelled(column, spell):
    return [HEADER, *([*row[:column], spell(row[column]), *row[column + 1 :]] for row in ROWS)]


def continental(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def as_workbook(rows, first_row=0):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows, start=first_row):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def as_parquet():
    content = io.BytesIO()
    pl.DataFrame(ROWS, schema=HEADER, orient="row").write_parquet(content)
    return content.getvalue()


CLEAN = as_csv()
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED = {
    "clean": CLEAN,
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "semicolons and decimal commas": as_csv(respelled(1, continental), delimiter=";"),
    "quoted decimal commas": as_csv(respelled(1, continental)),
    "thousands": as_csv(respelled(1, "{:,}".format)),
    "currency": as_csv(respelled(1, "${:,}".format)),
    "typeset minus": CLEAN.replace("-0.25", "−0.25"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "separator hint": "sep=;\n" + as_csv(delimiter=";"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Orders, by week\nExported today\n\n" + CLEAN,
    "padded title": "Orders,,,,\n,,,,\n" + CLEAN,
    "empty rows": as_csv([HEADER, [], ROWS[0], [""] * 5, ["  "], *ROWS[1:], []]),
    "trailing separator": as_csv([[*row, ""] for row in (HEADER, *ROWS)]),
    "two files in one": as_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "padded header": as_csv([[" ID", "amount ", "colour", " Text ", "LABEL"], *ROWS]),
    "padded labels": CLEAN.replace("one,yes", "one, Yes "),
    "row numbers": as_csv([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "code fence": f"```csv\n{CLEAN}```\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode("utf-16")),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON array": json.dumps(RECORDS, indent=2),
    "Excel": as_workbook([HEADER, *ROWS]),
    "Excel with a title": as_workbook([["Orders"], [], HEADER, *ROWS], first_row=2),
    "Parquet": as_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_reads_as_the_clean_file(file, way, recwarn):
    X, y = read(file(SAVED[way], "no-telling-name"), text="text").single()
    assert X.rows() == [tuple(row[1:4]) for row in ROWS]
    assert y.tolist() == [row[4] for row in ROWS]
    assert ["1252" in str(w.message) for w in recwarn] == [True] * (way == "Windows-1252")


def test_numeric_labels_have_one_spelling(file):
    y = read(file("a,label\n1,1\n2,1.0\n3,+1\n4,-1\n5,-1.00\n")).single().y
    assert y.tolist() == [1, 1, 1, -1, -1]


def test_codes_with_leading_zeros_stay_text(file):
    assert read(file("a,label\n1,007\n2,07\n3,7\n")).single().y.tolist() == ["007", "07", "7"]


def test_no_header(file):
    X, y = read(file("1.5,2,a\n3,4,b\n5,6,a\n"), label="last").single()
    assert (X.rows(), y.tolist()) == ([(1.5, 2), (3, 4), (5, 6)], ["a", "b", "a"])
    X, y = read(
        file("ham\tsee you at eight\nspam\twin a prize now\nham\ton my way\n"), label=1
    ).single()
    assert y.tolist() == ["ham", "spam", "ham"]
    with pytest.raises(InputError, match=r"no header.*--label last"):
        read(file("1,2,0\n3,4,1\n"))


def test_numbers_parted_by_spaces(file):
    X, y = read(file(" 1.0   2  0\n-3.5  4  1\n", "a.dat"), label=-1).single()
    assert (X.rows(), y.tolist()) == ([(1, 2), (-3.5, 4)], [0, 1])


def test_a_header_of_wavelengths_is_a_header(file):
    assert read(file("400,410,label\n1,2,a\n3,4,b\n")).single().X.columns == ["400", "410"]


def test_very_long_field(file):
    text = "word " * 400_000 + "end"
    assert read(file(f"text,label\n{text},a\nshort,b\n")).single().X["text"][0] == text


def test_stray_quotation_marks_swallow_no_rows_of_a_tsv(file):
    texts = ['"it starts here', "plain", 'and ends there"', "more"]
    content = "label\ttext\n" + "".join(f"{n % 2}\t{text}\n" for n, text in enumerate(texts))
    assert read(file(content, "a.tsv")).single().X["text"].to_list() == texts


def test_windows_1252_that_shows_late(file):
    content = "text,label\n" + "plain words,a\n" * 30_000 + "café,b\n"
    with pytest.warns(InputWarning, match="Windows-1252"):
        assert read(file(content.encode("cp1252"))).single().X["text"][-1] == "café"


@pytest.mark.parametrize(
    ("content", "message", "remedy", "first"),
    [
        ('a,label\n"1,234",x\n"2,500",y\n', "line 2.*two ways.*--decimal", {"decimal": "."}, 1234),
        ("a;label\n1,234;x\n2,500;y\n", "line 2.*--decimal", {"decimal": "comma"}, 1.234),
        ("a,label\n1,x\n2,y\nlots,x\n", "line 4.*'lots'.*--missing", {"missing": "lots"}, 1),
        ("a,label\n1,x\n2,y\n2b,x\n", "line 4.*--categories", {"categories": "a"}, "1"),
        ("a;label\n1.234;x\n980;y\n", "line 2.*--decimal", {"decimal": ","}, 1234),
        ("a,label\n1,x\ninf,y\n", "line 3.*infinite", {"missing": "inf"}, 1),
        ('text,label\n"oh,x\nno,y\n', "line 2.*--no-quotes", {"quotes": False}, '"oh'),
        (
            "text,label\nпривет,x\n".encode("cp1251"),
            "line 2.*--encoding",
            {"encoding": "cp1251"},
            "привет",
        ),
        (
            "text,label\n日本語,x\n".encode("shift_jis"),
            "--encoding",
            {"encoding": "sjis"},
            "日本語",
        ),
        ("a,kind\n1,x\n2,y\n", "no column named 'label'.*'kind'", {"label": "Kind"}, 1),
    ],
)
def test_ambiguity_names_the_flag_that_settles_it(file, content, message, remedy, first, recwarn):
    path = file(content)
    with pytest.raises(InputError, match=message):
        read(path)
    assert read(path, **remedy).single().X[0, 0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("text,label\n", "no rows"),
        ("label\na\nb\n", "no columns left"),
        ("text,label\n,a\n,b\n", "all empty"),
        ("text,label\na,\nb,\n", "No row"),
        ("text,label\nfine,a\nwell, no,b\nfine,a\n", "line 3 has 3 cells"),
        ("a,label,Label\n1,x,y\n", "several columns named 'label'"),
        ("a,label\n1,x\n2,y\n3,x\n$4,y\n€5,x\n", "line 5.*not a number"),
        ('{"a": 1, "label": 1}\n{"a": 2,\n', "line 2 is not valid JSON"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged or cut short"),
        (bytes(range(256)) * 4, "neither text"),
        (as_parquet()[:-9], "damaged"),
    ],
)
def test_refusals(file, content, message, recwarn):
    with pytest.raises(InputError, match=message):
        read(file(content))


def test_unlabelled_rows_are_counted_and_gaps_are_said(file):
    with pytest.warns(InputWarning) as caught:
        X, y = read(file("a,label\n1,yes\nNA,no\n3,\n4,NA\n5,no\n")).single()
    assert (X["a"].to_list(), y.tolist()) == ([1, None, 5], ["yes", "no", "no"])
    assert "left out 2 of 5 rows" in str(caught[0].message)
    assert "1 missing number is filled" in str(caught[1].message)


def test_na_among_other_names_is_a_class_until_told(file):
    path = file("a,label\n1,EU\n2,NA\n3,Asia\n")
    with pytest.warns(InputWarning, match="--missing 'NA'"):
        assert len(read(path).single().y) == 3
    with pytest.warns(InputWarning, match="left out 1"):
        assert len(read(path, missing="NA").single().y) == 2


def test_sheets(file):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for value, name in enumerate(("May", "June")):
            sheet = book.add_worksheet(name)
            for number, row in enumerate([["a", "label"], [value, True], [9, False]]):
                sheet.write_row(number, 0, row)
    path = file(content.getvalue(), "a.xlsx")
    with pytest.raises(InputError, match=r"'May', 'June'.*--sheet"):
        read(path)
    X, y = read(path, sheet="june").single()
    assert (X["a"].to_list(), y.tolist()) == ([1, 9], ["true", "false"])


def test_nested_json(file):
    line = '{"label": "a", "user": {"age": 3}, "vector": [0.5, 2], "text": ["two", "words"]}'
    X, _ = read(file(line, "a.jsonl")).single()
    assert X.to_dicts() == [{"user.age": 3, "vector.0": 0.5, "vector.1": 2, "text": "two words"}]


def test_a_class_named_like_a_column_makes_no_header(file):
    content = "fix the door,task\nit crashed,bug\npaint it,task\nsweep up,task\n"
    assert len(read(file(content), label="last").single().y) == 4


def test_a_mistyped_label_does_not_fall_back_on_the_usual_name(file):
    with pytest.raises(InputError, match="no column 'knid' for --label"):
        read(file("a,kind,label\n1,x,y\n"), label="knid")
