"""Files of each released version must open, and mean what they meant, in every later release.

A folder `version-N` is written once, before the first release of that version, by

    KINSVM_WRITE_SAMPLES=1 pytest tests/storage/test_released_files.py
"""

import json
import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import kinsvm
from kinsvm.storage.versions import current_version

FOLDER = Path(__file__).parent
ROWS = pl.DataFrame(
    {
        "size": [2.5, -0.5, None, 1.0],
        "colour": ["red", "blue", "green", None],
        "text": ["good and quick", "bad, slow", "très good 好", "unheard of"],
    }
)
LABELS = ["yes", "no", "yes", "no"]
SMILES = ["CCO", "c1ccccc1C(=O)N", "CC(C)O", "c1ccncc1"]


def rows_for(name):
    inputs = {"text": ROWS["text"], "molecules": SMILES, "indexed": np.eye(4, 9, 3)}
    return inputs.get(name.split(".")[0].split("-")[0], ROWS)


def task(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(30) % 2
    words = [["bad", "slow", "poor", "and"], ["good", "quick", "fine", "and"]]
    texts = [" ".join(rng.choice(words[one], 2)) for one in y]
    columns = {"size": 2 * y + rng.normal(size=30), "colour": rng.choice(["red", "blue"], 30)}
    return pl.DataFrame(columns | {"text": texts}), np.array(["no", "yes"])[y]


def samples():
    tasks = {"a": task(1), "b": task(2), "c": task(3)}
    texts = {name: (X["text"], y) for name, (X, y) in tasks.items()}
    prior = kinsvm.Prior.from_tasks(tasks, features=kinsvm.TableFeatures())
    yield "table.prior", prior
    yield "text.prior", kinsvm.Prior.from_tasks(texts, features=kinsvm.TextFeatures())
    for name, model in {
        "table-transfer.model": kinsvm.TransferSVM(prior),
        "table-moment.model": kinsvm.MomentSVM(prior),
        "table-selector.model": kinsvm.RigorousSelector(n_features=2, prior=prior),
        "text-multitask.model": kinsvm.MultiTaskSVM(texts, features=kinsvm.TextFeatures()),
        "text-rigorous.model": kinsvm.RigorousSVM(features=kinsvm.TextFeatures()),
        "molecules.model": kinsvm.LinearSVMCV(features=kinsvm.MoleculeFeatures()),
        "indexed.model": kinsvm.LinearSVM(features=kinsvm.IndexedFeatures()),
    }.items():
        yield name, model.fit(rows_for(name), LABELS)


def outcome(loaded, name):
    model = loaded.classifier() if isinstance(loaded, kinsvm.Prior) else loaded
    rows = rows_for(name)
    return {
        "labels": model.predict(rows).tolist(),
        "scores": model.decision_function(rows).tolist(),
    }


if os.environ.get("KINSVM_WRITE_SAMPLES"):
    folder = FOLDER / f"version-{current_version()}"
    folder.mkdir(exist_ok=True)
    outcomes = {}
    for name, sample in samples():
        kinsvm.save(sample, folder / name)
        outcomes[name] = outcome(sample, name)
    (folder / "expected.json").write_text(json.dumps(outcomes, indent=1) + "\n")

FILES = sorted([*FOLDER.glob("version-*/*.prior"), *FOLDER.glob("version-*/*.model")])


def test_every_version_has_files():
    wanted = {f"version-{version}" for version in range(1, current_version() + 1)}
    assert {path.parent.name for path in FILES} == wanted


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_file_predicts_as_it_did(path):
    if path.name.startswith("molecules"):
        pytest.importorskip("rdkit")
    expected = json.loads((path.parent / "expected.json").read_text())[path.name]
    loaded = kinsvm.load(path)
    found = outcome(loaded, path.name)
    assert found["labels"] == expected["labels"]
    np.testing.assert_allclose(found["scores"], expected["scores"], atol=1e-9)
    if isinstance(loaded, kinsvm.Prior):
        rows = rows_for(path.name)
        assert kinsvm.TransferSVM(loaded).fit(rows, LABELS).predict(rows)[:2].tolist() == LABELS[:2]
