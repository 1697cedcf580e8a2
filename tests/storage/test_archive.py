import contextlib
import inspect
import json
import os
import pickle
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

import kinsvm
from kinsvm import InputError, InputWarning, LinearSVM, LinearSVMCV, Prior, TransferSVM, load, save
from kinsvm.storage import classes, versions

pytestmark = pytest.mark.filterwarnings("ignore::kinsvm.InputWarning")


def task(seed, n_rows=24):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % 2
    X = pl.DataFrame(
        {
            "size": 2 * y + rng.normal(size=n_rows),
            "colour": rng.choice(["red", "blue"], n_rows),
            "text": [f"{['bad', 'good'][one]} {rng.choice(list('abcdefg'))} w{seed}" for one in y],
        }
    )
    return X, np.array(["no", "yes"])[y]


X, Y = task(0)
NUMBERS = np.column_stack([X["size"], np.arange(24) % 3])


@pytest.fixture(scope="module")
def prior():
    return Prior.from_tasks({"a": task(1), "b": task(2)}, features=kinsvm.TableFeatures())


@pytest.fixture(scope="module")
def saved(prior, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "a.model"
    save(TransferSVM(prior).fit(X, Y), path)
    return path


MODELS = {
    "LinearSVM": lambda prior: (LinearSVM(class_weight={"no": 2, "yes": 1}), NUMBERS),
    "LinearSVMCV": lambda prior: (LinearSVMCV(features=kinsvm.TextFeatures()), X["text"]),
    "MomentSVM": lambda prior: (kinsvm.MomentSVM(prior), X),
    "MultiTaskSVM": lambda prior: (kinsvm.MultiTaskSVM({"a": (NUMBERS, Y)}), NUMBERS),
    "RigorousSVM": lambda prior: (
        kinsvm.RigorousSVM(features=kinsvm.IndexedFeatures()),
        sparse.csr_array(NUMBERS),
    ),
    "RigorousSelector": lambda prior: (kinsvm.RigorousSelector(n_features=2, prior=prior), X),
    "TransferSVM": lambda prior: (TransferSVM(prior, prevalence={"yes": 0.1}), X),
}


def test_every_public_estimator_and_featuriser_is_listed():
    public = [getattr(kinsvm, name) for name in kinsvm.__all__]
    estimators = [cls for cls in public if inspect.isclass(cls) and issubclass(cls, BaseEstimator)]
    assert [cls for cls in (Prior, *estimators) if not classes.is_listed(cls)] == []
    assert {cls.__name__ for cls in estimators if hasattr(cls, "predict")} == set(MODELS)
    assert all(map(classes.class_named, classes._MODULES))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_comes_back_whole(name, prior, tmp_path):
    model, rows = MODELS[name](prior)
    save(model.fit(rows, Y), tmp_path / "first")
    loaded = load(tmp_path / "first")
    assert vars(loaded).keys() == vars(model).keys()
    np.testing.assert_array_equal(loaded.decision_function(rows), model.decision_function(rows))
    save(loaded, tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_loaded_prior_gives_the_same_model(prior, saved, tmp_path):
    save(prior, tmp_path / "a.prior")
    save(TransferSVM(load(tmp_path / "a.prior")).fit(X, Y), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(
    "labels", [[False, True], [-1, 1], [1.0, 2.0], ["é", "\ud83d"], np.array(["a", "b"], object)]
)
def test_labels_keep_their_type(labels, tmp_path):
    model = LinearSVM().fit(NUMBERS, np.tile(labels, 12))
    save(model, tmp_path / "a")
    np.testing.assert_array_equal(load(tmp_path / "a").classes_, model.classes_, strict=True)


def test_a_vocabulary_is_stored_once(tmp_path):
    words = [f"word{n}" for n in range(200)]
    texts, y = [" ".join(words[n::20]) + " ab"[n % 2 + 1] for n in range(20)], np.arange(20) % 2
    prior = Prior.from_tasks({"a": (texts, y)}, features=kinsvm.TextFeatures())
    save(TransferSVM(prior).fit([text + " new" for text in texts], y), tmp_path / "a")
    with zipfile.ZipFile(tmp_path / "a") as archive:
        assert b"".join(map(archive.read, archive.namelist())).count(b'"word7"') == 1


def test_what_cannot_be_saved(tmp_path):
    with pytest.raises(InputError, match="LinearSVM is neither"):
        save(LinearSVM(), tmp_path / "a")
    with pytest.raises(InputError, match=r"LinearSVM\.features cannot be saved.*StandardScaler"):
        save(LinearSVM(features=StandardScaler()).fit(NUMBERS, Y), tmp_path / "a")
    assert not list(tmp_path.iterdir())
    with pytest.warns(InputWarning, match="splitter"):
        save(LinearSVMCV(cv=KFold(3)).fit(NUMBERS, Y), tmp_path / "a")
    assert load(tmp_path / "a").cv == LinearSVMCV().cv


def edited(saved, path, edit):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        manifest = json.loads(old.read("kinsvm.json"))
        edit(manifest, manifest["content"]["object"][1])
        new.writestr("kinsvm.json", json.dumps(manifest))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    return path


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda file, model: file.update(version=99), "version 99.*newer kinsvm"),
        (lambda file, model: file.update(format="other"), "not a prior or a model"),
        (lambda file, model: file.update(content=[1]), "not a prior or a model"),
        (lambda file, model: model.update(cv={"object": ["Popen", {}]}), "'Popen'"),
        (lambda file, model: model.update(predict=1), "no parameter 'predict'"),
        (lambda file, model: model.update(coef_=model["class_shares_"]), "weights do not fit"),
        (lambda file, model: model.pop("classes_"), "damaged"),
        (lambda file, model: model.pop("temperature_"), "damaged"),
    ],
)
def test_edited_files_are_refused(saved, tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        load(edited(saved, tmp_path / "a", edit))


def test_foreign_files_are_refused(saved, tmp_path):
    np.savez(tmp_path / "a.npz", X=NUMBERS)
    for content in (b"", b"a,b\n", pickle.dumps(LinearSVM()), (tmp_path / "a.npz").read_bytes()):
        (tmp_path / "a").write_bytes(content)
        with pytest.raises(InputError, match="not a prior or a model"):
            load(tmp_path / "a")
    with pytest.raises(InputError, match="data belongs in this place"):
        kinsvm.read(saved)


def test_the_limit_on_size_counts_each_use_of_an_array(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("KINSVM_MAX_MODEL_BYTES", "1000")
    with pytest.raises(InputError, match="KINSVM_MAX_MODEL_BYTES"):
        load(saved)
    save(LinearSVM().fit(np.eye(2, 10_000), [0, 1]), tmp_path / "wide")
    monkeypatch.setenv("KINSVM_MAX_MODEL_BYTES", "1e6")
    assert load(tmp_path / "wide").n_features_in_ == 10_000
    with pytest.raises(InputError, match="KINSVM_MAX_MODEL_BYTES"):
        load(edited(tmp_path / "wide", tmp_path / "a", lambda _, m: m.update(a_=[m["coef_"]] * 99)))


def test_upgrades_reach_older_files_only(saved, tmp_path, monkeypatch):
    def count(stored):
        name, parts = stored
        return name, parts | {
            "steps_": parts.get("steps_", 0) + 1
        } if name == "TransferSVM" else parts

    monkeypatch.setattr(versions, "UPGRADES", [*versions.UPGRADES, count])
    save(load(saved), tmp_path / "newer")
    assert load(tmp_path / "newer").steps_ == 1


quickly = settings(
    max_examples=int(os.environ.get("KINSVM_TEST_EXAMPLES", 40)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@quickly
@given(
    share=st.floats(0, 1), length=st.sampled_from([1, 2, 50, 10**6]), insert=st.binary(max_size=2)
)
def test_damage_is_refused_or_harmless(saved, tmp_path, share, length, insert):
    content = bytearray(saved.read_bytes())
    start = int(share * len(content))
    content[start : start + length] = insert
    (tmp_path / "a").write_bytes(content)
    with contextlib.suppress(InputError):
        save(load(tmp_path / "a"), tmp_path / "b")
        assert (tmp_path / "b").read_bytes() == saved.read_bytes()


@quickly
@given(data=st.data())
def test_any_edit_gives_an_error_or_a_model_that_predicts(saved, tmp_path, data):
    def edit(_, node):
        while True:
            key = data.draw(
                st.sampled_from(list(node) if isinstance(node, dict) else range(len(node)))
            )
            if not (
                isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4))
            ):
                node[key] = data.draw(st.sampled_from([None, 0, 3, -1, "x", [], {"array": 1}]))
                return
            node = node[key]

    with contextlib.suppress(InputError):
        model = load(edited(saved, tmp_path / "a", edit))
        assert np.isfinite(model.predict_proba(X)).all()
