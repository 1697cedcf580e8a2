import errno
import io
import os

import polars as pl
import pytest

from kinsvm import InputError
from kinsvm.common.files import check_outputs, write_atomically, write_text
from kinsvm.common.spreadsheet import restore, to_csv


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_fault_leaves_the_earlier_file(tmp_path, fault):
    path = tmp_path / "out"
    path.write_text("earlier")

    def write():
        with write_atomically(path) as file:
            file.write(b"half")
            raise fault

    with pytest.raises(type(fault)):
        write()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "earlier")]


def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_an_output_is_no_input_under_any_name(tmp_path):
    data = tmp_path / "classes" / "a" / "data"
    data.parent.mkdir(parents=True)
    data.touch()
    (tmp_path / "soft").symlink_to(data)
    os.link(data, tmp_path / "hard")
    for output, source in [(data, data), ("soft", data), ("hard", data), (data, data.parents[1])]:
        with pytest.raises(InputError, match="is an input"):
            check_outputs(tmp_path / output, inputs=[source])
    with pytest.raises(InputError, match="two outputs"):
        check_outputs(tmp_path / "new", tmp_path / "new")


@pytest.mark.parametrize(("name", "reason"), [("no/such", "does not exist"), (".", "is a folder")])
def test_an_unwritable_output_is_named(tmp_path, name, reason):
    with pytest.raises(OSError, match=f"cannot be written.*{reason}.*{tmp_path.name}"):
        check_outputs(tmp_path / name)


def test_no_cell_becomes_a_formula():
    risky, safe = ["=1+1", "+A1", "-2+3", "@SUM(A1)"], ["-1", "+1.5e3", "-", "a=b", "007"]
    written = pl.read_csv(io.BytesIO(to_csv(pl.DataFrame({"=name": risky + safe}))))
    assert written.to_dict(as_series=False) == {"'=name": ["'" + cell for cell in risky] + safe}
    assert restore(written.to_series()).to_list() == risky + safe
