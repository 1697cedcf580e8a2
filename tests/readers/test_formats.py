import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import pytest
import xlsxwriter
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import load_svmlight_file

from kinsvm import InputError, InputWarning, LinearSVM, read

X = np.arange(12.0).reshape(4, 3)
Y = np.array([1, 2, 1, 2])


def test_libsvm_with_comments_qid_and_unsorted_indices(file):
    content = "# header\n+1 qid:3 7:0.5 2:1 # why\n\n-1 qid:4 1:-2e-1\n1.0 qid:4\n"
    task = read(file(content, "train"), group="qid").single()
    expected = np.zeros((3, 8))
    expected[[0, 0, 1], [7, 2, 1]] = 0.5, 1, -0.2
    np.testing.assert_array_equal(task.X.toarray(), expected)
    assert (task.y.tolist(), task.groups.tolist()) == ([1, -1, 1], ["3", "4", "4"])


def test_an_index_means_the_same_in_every_file(file):
    data = read([file("1 0:1 5:1\n0 2:1\n", "a.svm"), file("1 5:1\n0 2:1 9:1\n", "b.svm")])
    model = LinearSVM(features=data.features).fit(*data["a"])
    assert model.predict(data["b"].X).tolist() == [1, 0]
    narrow = read(file("0 2:1\n", "c.svm"), like=model).single().X
    assert model.decision_function(narrow) == model.decision_function(data["a"].X[[1]])


def test_64_bit_indices_take_no_memory(file):
    path = file(f"1 {2**62}:1 3:1\n0 {2**62 + 1}:1\n", "a.svm")
    tracemalloc.start()
    data = read(path)
    model = LinearSVM(features=data.features).fit(*data.single())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.features_.get_feature_names_out().tolist() == ["3", str(2**62), str(2**62 + 1)]
    assert model.predict(data.single().X).tolist() == [1, 0]
    assert peak < 2**26


@pytest.mark.parametrize("pairs", ["1:x", "-1:1", "1.5:1", "7", "1:nan", "2:1 2:1", f"{2**64}:1"])
def test_libsvm_errors_give_file_and_line(file, pairs):
    with pytest.raises(InputError, match=r"train.txt, line 3: "):
        read(file(f"1 1:1\n# note\n0 {pairs}\n", "train.txt"))


def test_times_of_day_are_not_libsvm(file):
    assert read(file("time,label\n10:30,a\n11:45,b\n")).single().X.columns == ["time"]


@pytest.mark.parametrize("matrix", [X, X.T, X.astype(np.int16), sparse.csc_array(X)])
def test_mat(tmp_path, matrix):
    savemat(tmp_path / "a.mat", {"X": matrix, "Y": Y[:, None]}, do_compression=True)
    task = read(tmp_path / "a.mat").single()
    np.testing.assert_array_equal(sparse.csr_array(task.X).toarray(), X)
    assert task.y.tolist() == Y.tolist()


def test_mat_with_a_cell_array_of_labels(tmp_path):
    savemat(tmp_path / "a.mat", {"fea": X, "gnd": np.array(["a", "bb", "a", "bb"], dtype=object)})
    assert read(tmp_path / "a.mat").single().y.tolist() == ["a", "bb", "a", "bb"]


def test_npz(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, X=X, y=Y, other=list("abab"))
    np.testing.assert_array_equal(read(path).single().X, X)
    assert read(path, label="other").single().y.tolist() == list("abab")
    np.savez(path, X=X, y=Y[:2])
    with pytest.raises(InputError, match="4 rows and y has 2"):
        read(path)
    np.savez(path, X=X, y=Y.astype(object))
    with pytest.raises(InputError, match="Python objects"):
        read(path)


def test_folder_of_classes(file, tmp_path):
    file("good", "mail/ham/1.txt")
    file(gzip.compress("très bon".encode("utf-16")), "mail/ham/2.txt.gz")
    file("buy now", "mail/spam/deep/3")
    file(bytes(range(256)), "mail/spam/logo.png")
    file("hidden", "mail/spam/.DS_Store")
    with pytest.warns(InputWarning, match="logo.png"):
        texts, y = read(tmp_path / "mail")["mail"]
    assert texts["text"].to_list() == ["good", "très bon", "buy now"]
    assert y.tolist() == ["ham", "ham", "spam"]


def test_techtc_tasks_are_joined_by_word(file, tmp_path):
    file("# words\n1 cat\n2 dog\n", "techtc/Exp_1_2/features.idx")
    file("# doc 1\n+1 1:3\n# doc 2\n-1 2:1\n", "techtc/Exp_1_2/vectors.dat")
    file("# words\n1 dog\n2 fish\n3 cat\n", "techtc/Exp_3_4/features.idx")
    file("+1 3:2\n-1 1:1 2:4\n", "techtc/Exp_3_4/vectors.dat")
    data = read(tmp_path / "techtc")
    texts = {name: task.X["text"].to_list() for name, task in data.items()}
    assert texts == {"Exp_1_2": ["cat", "dog"], "Exp_3_4": ["cat", "dog fish"]}
    file("+1 9:2\n", "techtc/Exp_3_4/vectors.dat")
    with pytest.raises(InputError, match=r"line 1: features.idx has no word 9"):
        read(tmp_path / "techtc" / "Exp_3_4")


def test_sd_file(file):
    Chem = pytest.importorskip("rdkit.Chem")
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(smiles)) for smiles in ("OCC", "c1ccccc1")]
    records = zip([blocks[0], "broken\nM  END\n", blocks[1]], [">100", "1", "0.5"], strict=True)
    content = "".join(f"{block}> <IC50>\n{ic50}\n\n> <set>\n1\n\n$$$$\n" for block, ic50 in records)
    with pytest.warns(InputWarning, match=r"1 of 3 molecules.*record 2"):
        molecules, y = read(file(content, "a"), label="ic50", threshold=1).single()
    assert molecules.rows() == [("CCO",), ("c1ccccc1",)]
    assert y.tolist() == ["high", "low"]


@pytest.mark.parametrize(
    ("variable", "content"),
    [
        ("KINSVM_MAX_UNPACKED_BYTES", gzip.compress(b"a,label\n" + b"1,x\n" * 300)),
        ("KINSVM_MAX_LINE_LENGTH", "text,label\n" + "a" * 200 + ",x\n"),
        ("KINSVM_MAX_CLASSES", "a,label\n" + "".join(f"1,c{n}\n" for n in range(200))),
    ],
)
def test_limits_can_be_raised(file, monkeypatch, variable, content):
    monkeypatch.setenv(variable, "100")
    with pytest.raises(InputError, match=f"more than 100 .*{variable}"):
        read(file(content))
    monkeypatch.setenv(variable, "1e4")
    assert len(read(file(content))) == 1


def test_a_bomb_is_refused_before_it_takes_memory(file, monkeypatch):
    monkeypatch.setenv("KINSVM_MAX_UNPACKED_BYTES", "3e7")
    path = file(gzip.compress(b"1,x\n" * 2**18) * 40)
    tracemalloc.start()
    with pytest.raises(InputError, match="unpacks to more than"):
        read(path, label="last")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_declared_sizes_are_not_trusted(file, tmp_path):
    header = io.BytesIO()
    shape = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(header, shape)
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("X.npy", header.getvalue())
    with pytest.raises(InputError, match="size that it declares"):
        read(tmp_path / "a.npz")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "label")
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["heart_scale", "agaricus.txt.test"])
def test_published_libsvm_files_read_as_in_scikit_learn(real_data, name):
    ours, y = read(real_data / "formats" / name).single()
    theirs, their_y = load_svmlight_file(real_data / "formats" / name, zero_based=True)
    np.testing.assert_array_equal(ours.toarray(), theirs.toarray())
    np.testing.assert_array_equal(y, their_y)
