import base64
import json
import re
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from kinsvm import InputError, write_report
from kinsvm.report.blocks import Page, Plot, Section, Table, shorten
from kinsvm.report.terminal import show, show_json

AWKWARD = "<b>[red]$\\x_$ :smile: 日本\x1b[2J"


def test_the_terminal_prints_users_text_as_it_is(capsys):
    show(AWKWARD, Table([AWKWARD, "n"], [[AWKWARD, "1"]], caption=AWKWARD))
    assert capsys.readouterr().out.count(AWKWARD.replace("\x1b", "\\x1b")) == 4


def test_json_is_strict_and_holds_tables_as_rows(capsys):
    @dataclass
    class Record:
        table: pl.DataFrame
        values: np.ndarray
        _private: int = 0

    show_json(Record(pl.DataFrame({"a": [1.5, np.nan]}), np.array([1, np.inf])))
    expected = {"table": [{"a": 1.5}, {"a": None}], "values": [1, None]}
    assert json.loads(capsys.readouterr().out) == expected


def test_a_page_escapes_text_and_a_plot_keeps_it(tmp_path):
    plot = Plot(lambda figure: figure.subplots().set_title(shorten(AWKWARD, 50)), AWKWARD)
    table = Table([AWKWARD], [[AWKWARD]])
    write_report(Page(AWKWARD, [AWKWARD], [Section(AWKWARD, [plot, table])]), tmp_path / "a.html")
    html = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<b>" not in html
    assert html.count("&lt;b&gt;") == 8
    svg = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]*)', html)[1]))
    assert AWKWARD.replace("\x1b", "\\x1b") in "".join(svg.itertext())


def test_a_record_without_a_report_is_refused(tmp_path):
    with pytest.raises(InputError, match="no report for a dict"):
        write_report({}, tmp_path / "a.html")
    assert not list(tmp_path.iterdir())
