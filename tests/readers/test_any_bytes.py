"""Any bytes give data or an `InputError`, and any table that is written comes back."""

import contextlib
import csv
import io
import os

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from kinsvm import InputError, LinearSVM, TableFeatures, predict_file, read

pytestmark = pytest.mark.filterwarnings("ignore::kinsvm.InputWarning")
quickly = settings(
    max_examples=int(os.environ.get("KINSVM_TEST_EXAMPLES", 25)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

FRAME = pl.DataFrame({"id": ["1", "2"], "a": [1.5, 2], "text": ["x y", "z"], "label": ["p", "q"]})
ARRAYS = {"X": np.eye(3), "y": np.array([0, 1, 1])}
PIECES = [
    *',;\t| "\n\r\0:#{}[]-.>',
    *("label", "text", "id", "task", "a", "1", "2", "1,5", "1e999", "NA", "é", "\ufeff", "qid:"),
    *("prediction,score", "$$$$", "M  END", "sep=", "null", "9" * 30, "*", "^a$"),
]


def written(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


SAMPLES = {
    "csv": FRAME.write_csv().encode(),
    "jsonl": FRAME.write_ndjson().encode(),
    "xlsx": written(FRAME.write_excel),
    "svm": b"1 qid:1 1:0.5 3:1\n-1 2:1 # note\n",
    "npz": written(lambda file: np.savez(file, **ARRAYS)),
    "mat": written(lambda file: savemat(file, ARRAYS)),
    "sdf": b"m\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n"
    b"    0.0000    0.0000    0.0000 C   0  0\nM  END\n> <label>\n1\n\n$$$$\n",
}
pieces = st.sampled_from(PIECES).map(str.encode)
edits = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 4, 9]), pieces | st.binary(max_size=4)),
    max_size=4,
)


@pytest.fixture(scope="module")
def model():
    data = FRAME.select("a", "text")
    return LinearSVM(features=TableFeatures()).fit(data, FRAME["label"])


def damage(content, edits):
    content = bytearray(content)
    for share, length, insert in edits:
        start = int(share * len(content))
        content[start : start + length] = insert
    return bytes(content)


def try_both(path, model, **options):
    with contextlib.suppress(InputError):
        data = read(path, **options)
        for X, y in data.values():
            assert data.features.fit_transform(X).shape[0] == len(y)
    with contextlib.suppress(InputError):
        assert "prediction" in predict_file(model, path, **options)


@pytest.mark.parametrize("suffix", SAMPLES)
@quickly
@given(edits=edits)
def test_damaged_files(file, model, suffix, edits):
    if suffix == "sdf":
        pytest.importorskip("rdkit")
    try_both(file(damage(SAMPLES[suffix], edits), f"a.{suffix}"), model)


@settings(quickly, max_examples=4)  # each starts a process
@given(edits=edits)
def test_damaged_parquet(file, edits):
    with contextlib.suppress(InputError):
        assert read(file(damage(written(FRAME.write_parquet), edits), "a.parquet"))


@quickly
@given(
    header=st.sampled_from([b"", b"a,text,label\n", b"label\n"]),
    body=st.binary() | st.lists(pieces, max_size=40).map(b"".join),
    options=st.sampled_from(
        [{}, {"label": "last"}, {"threshold": 1}, {"transpose": True}, {"label": "*", "skip": 1}]
    ),
)
def test_arbitrary_files(file, model, header, body, options):
    try_both(file(header + body, "a"), model, **options)


@quickly
@given(
    rows=st.lists(
        st.tuples(
            st.text(st.characters(exclude_categories=["Cs", "Cc"], include_characters="\n")),
            st.floats(allow_nan=False, allow_infinity=False),
            st.sampled_from(["yes", "no"]),
        ),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_is_written_comes_back(file, rows, separator, ending, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerows([("text", "a", "label"), *rows])
    X, y = read(file(text.getvalue().encode(encoding)), text="text").single()
    texts, numbers, labels = zip(*rows, strict=True)
    assert [one.lstrip("'").split() for one in X["text"]] == [
        one.strip().lstrip("'").split() for one in texts
    ]
    assert (tuple(X["a"]), tuple(y)) == (numbers, labels)
