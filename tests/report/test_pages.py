"""The pages in a real browser, with markup and dollar signs in every name that a user chooses."""

import html
import os
import re
import shutil
import subprocess

import numpy as np
import polars as pl
import pytest

import kinsvm

TASKS = ["<script>document.title='run'</script>", "$\\oops$ & <b>bold</b>"]
LABELS = np.array(["<img src=x> $5", "_日本 $x^$"])
SMILES = ["CCO", "CCCO", "OCC1CC1", "CC(C)O"], ["c1ccccc1N", "c1ccncc1", "Clc1ccccc1", "c1cc[nH]c1"]
# Beside the pages, since their own policy forbids scripts.
INSPECTOR = """<body onload="document.body.textContent = [...document.querySelectorAll('iframe')]
  .map(frame => { const page = frame.contentDocument, images = [...page.images];
    return [images.length, images.filter(image => image.naturalWidth > 0).length,
      page.querySelectorAll('script, b').length,
      +(page.documentElement.scrollWidth > frame.clientWidth),
      page.body.innerText].join('|') }).join('@@')">"""


def molecules(n_rows):
    codes = np.arange(n_rows) % 2
    rows = [
        SMILES[code][row // 2 % 4] + "." + "C" * (1 + row // 8) for row, code in enumerate(codes)
    ]
    return pl.DataFrame({"smiles": rows}), LABELS[codes]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """For each record: its images, those that loaded, injected tags, overflow, and its text."""
    pytest.importorskip("rdkit")
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("Chromium is not on the PATH")
    tasks, features = dict.fromkeys(TASKS, molecules(40)), kinsvm.MoleculeFeatures()
    prior = kinsvm.Prior.from_tasks(tasks, features=features)
    X, y = molecules(8)
    model = kinsvm.TransferSVM(prior).fit(X.select(pl.col("smiles") + ".O"), y)
    records = {
        "comparison": kinsvm.compare(tasks, features=features, labels=[4, 8], repeats=2),
        "model": kinsvm.explain(model, n_features=4),
        "prior": kinsvm.explain(prior, n_features=5),
    }
    folder = tmp_path_factory.mktemp("pages")
    for name, record in records.items():
        kinsvm.write_report(record, folder / f"{name}.html")
    frames = "".join(f'<iframe width="900" src="{name}.html"></iframe>' for name in records)
    (folder / "all.html").write_text(INSPECTOR + frames)

    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder / 'x'}"]
    command.append((folder / "all.html").as_uri())
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    body = html.unescape(re.search(r"""'@@'\)">(.*)</body>""", dom, re.DOTALL)[1])
    return dict(zip(records, (page.split("|", 4) for page in body.split("@@")), strict=True))


@pytest.mark.parametrize(("name", "n_images"), [("comparison", 4), ("model", 9), ("prior", 7)])
def test_a_page_shows_every_image_and_names_as_text(pages, name, n_images):
    *counts, text = pages[name]
    assert list(map(int, counts)) == [n_images, n_images, 0, 0]
    assert all(task in text for task in TASKS)


def test_a_models_page_shows_its_labels_as_text(pages):
    assert all(f"Features that speak for {label}" in pages["model"][-1] for label in LABELS)
