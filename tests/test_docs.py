"""The documentation is true: its examples run, its links lead somewhere, its reference is whole.

A page's `python` blocks, and the `kinsvm` lines of its `sh` and `console` blocks, run from top to
bottom in one namespace and an empty folder. Any other block, such as `py` or `text`, is only shown.
"""

import inspect
import re
import shlex
from pathlib import Path

import joblib
import pytest
import typer.main
from typer.testing import CliRunner

import kinsvm
from kinsvm.cli.app import COMMANDS, app
from kinsvm.common.errors import MissingExtraError

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PUBLIC = {
    **{name: getattr(kinsvm, name) for name in kinsvm.__all__ if name != "bounds"},
    **{name: getattr(kinsvm.bounds, name) for name in kinsvm.bounds.__all__},
}
# Users get these from a function or a class method, and never call the constructor.
RETURNED = {"Certificate", "Comparison", "Dataset", "Prior"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def command_lines(language, block):
    """In a `console` block, commands follow a prompt and the rest is their output."""
    prompt = "$ " if language == "console" else ""
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith(f"{prompt}kinsvm "):
            yield shlex.split(line.removeprefix(prompt), comments=True)[1:]


def run_page(page):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for match in BLOCK.finditer(text):
        language, block = match.groups()
        if language == "python":
            above = "\n" * text.count("\n", 0, match.start(2))  # so that a traceback finds the line
            exec(compile(above + block, page, "exec"), namespace)
        elif language in ("sh", "console"):
            for arguments in command_lines(language, block):
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, f"kinsvm {shlex.join(arguments)}\n{result.output}"


@each_page
@pytest.mark.filterwarnings("ignore::kinsvm.InputWarning")
def test_examples_run(page, tmp_path, monkeypatch):
    if page.name == "assays.md":
        pytest.importorskip("rdkit")
    monkeypatch.chdir(tmp_path)
    try:
        with joblib.parallel_config(backend="sequential"):
            run_page(page)
    except MissingExtraError as error:
        pytest.skip(str(error))


def test_a_broken_example_fails(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("page.md").write_text("```console\n$ kinsvm explain \\\n  absent.model\noutput\n```\n")
    with pytest.raises(AssertionError, match=r"absent\.model does not exist"):
        run_page(Path("page.md"))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_links_and_images_exist(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def signature(name, function):
    """As the reference writes it: with defaults, and without types."""
    full = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in full.parameters.values() if p.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def entry(name):
    subject = PUBLIC[name]
    is_exception = inspect.isclass(subject) and issubclass(subject, Exception)
    return f"`{name}`" if is_exception or name in RETURNED else signature(name, subject)


def test_the_reference_has_every_public_name_with_its_signature():
    entries = [entry(name) for name in PUBLIC]
    for name, method in inspect.getmembers(kinsvm.Prior, inspect.isroutine):
        if not name.startswith("_"):
            entries.append(signature(f"Prior.{name}", method))
    assert [each for each in entries if f"| {each} |" not in REFERENCE] == []


def test_the_reference_has_no_name_that_is_gone():
    python = REFERENCE.partition("\n## Python")[2]
    assert set(re.findall(r"^\| `(\w+)", python, re.MULTILINE)) == set(PUBLIC)


def flags_in(heading):
    """Those in the first column of the table under the heading."""
    section = REFERENCE.partition(f"### {heading}\n")[2].partition("\n#")[0]
    cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", cells))


def flags_of(name, *, reading):
    """The reading flags are those that the help shows in panels of their own."""
    return {
        flag
        for parameter in typer.main.get_command(app).commands[name].params
        if bool(parameter.rich_help_panel) == reading
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag.startswith("-")
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_each_command_with_exactly_its_flags(name):
    assert f"### kinsvm {name}\n" in REFERENCE
    assert flags_in(f"kinsvm {name}") == flags_of(name, reading=False)


def test_the_reference_has_exactly_the_reading_flags():
    assert flags_in("Reading flags") == flags_of("fit", reading=True)
