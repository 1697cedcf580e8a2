"""`read`: users' files to tasks."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kinsvm.common.errors import InputError, listing
from kinsvm.common.files import STANDARD_STREAM, PathLike
from kinsvm.common.progress import track
from kinsvm.common.task import Task
from kinsvm.features.columns import fold
from kinsvm.readers.assembly import assemble, assemble_for
from kinsvm.readers.hints import point_out
from kinsvm.readers.labelled import read_labelled
from kinsvm.readers.options import Names, Options
from kinsvm.readers.request import Request
from kinsvm.readers.roles import require_label
from kinsvm.readers.streams import unpacked
from kinsvm.readers.tasks import gather_tasks, join_tasks, select_tasks
from kinsvm.readers.techtc import techtc_tasks


class Dataset(Mapping[str, Task]):
    """The tasks that `read` found, by name.

    Attributes
    ----------
    features : an unfitted featuriser that suits the tasks
        None if they were read `like` a prior or a model, which has its own.
    """

    def __init__(self, tasks: dict[str, Task], features: Any, stated: Sequence[str] = ()) -> None:
        self._tasks = tasks
        self._stated = stated
        self.features = features

    def __getitem__(self, name: str) -> Task:
        return self._tasks[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tasks)

    def __len__(self) -> int:
        return len(self._tasks)

    def __repr__(self) -> str:
        return f"<Dataset of the tasks {listing(self)}>"

    def single(self) -> Task:
        """All rows as one task. Several files are joined; several named tasks are an error."""
        if len(self._stated) > 1:
            raise InputError(
                f"The data holds {len(self._stated)} tasks ({listing(self._stated)}), but one is "
                "needed here. Choose it with --only."
            )
        return join_tasks(list(self._tasks.values()))


def read(
    sources: PathLike | Sequence[PathLike],
    *,
    like: Any = None,
    label: Names = None,
    text: Names = None,
    smiles: Names = None,
    categories: Names = None,
    id: Names = None,
    task: str | int | None = None,
    group: str | int | None = None,
    columns: Names = None,
    ignore: Names = None,
    only: Names = None,
    exclude: Names = None,
    threshold: float | None = None,
    label_file: PathLike | None = None,
    standardize: bool | None = None,
    embeddings: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    missing: Names = None,
    skip: int | None = None,
    header: bool | None = None,
    quotes: bool | None = None,
    sheet: str | None = None,
    transpose: bool | None = None,
) -> Dataset:
    """Read labelled rows from files or folders. Each keyword is also a flag of the command.

    A file is one task, unless it has a task column or several label columns. A column is given by
    name, by pattern (`"assay*"`) or by number, from 1 or from -1. Those named `task`, `label`,
    `text`, `smiles` and `id` need no keyword. What was left out or filled in is said in an
    `InputWarning`; what cannot be read with certainty is an `InputError`.

    Parameters
    ----------
    sources : path or list of paths
        CSV, TSV, Excel, Parquet, JSON Lines, LIBSVM, SD, `.smi`, `.npz` or `.mat` files, also
        packed with gzip, bzip2 or xz; folders of class folders; TechTC folders; or `-` for standard
        input.
    like : Prior or fitted model, optional
        Find and type the columns, and spell the labels, as it expects them.
    label, text, smiles, categories, id, task, group : column or list of columns, optional
        The columns with that role. Several label columns are a task each.
    columns, ignore : column or list of columns, optional
        Use only these as features; leave these out.
    only, exclude : str or list of str, optional
        The tasks to read; the tasks to leave out.
    threshold : float, optional
        The label column is a measurement: above this is `"high"`, and the rest is `"low"`.
    label_file : path, optional
        A table of sample names and labels, for data that has none.
    standardize, embeddings : optional
        Passed to the featuriser.
    format, encoding, separator, decimal, skip, header, quotes, sheet, transpose : optional
        How the file was saved, where that should not be detected.
    missing : str or list of str, optional
        Further spellings of a missing number or label.

    Returns
    -------
    Dataset
        A mapping from names to tasks, with the featuriser that suits them.
    """
    keywords = {name: value for name, value in locals().items() if name not in ("sources", "like")}
    request = Request.of(Options.of(**keywords), like)
    paths = as_paths(sources)
    named = track(list(zip(paths, _task_names(paths), strict=True)), "Reading")
    files = [read_labelled(path, name, request) for path, name in named]
    require_label([file.table for file in files], request.options)
    files = select_tasks(files, request.options)
    tables, roles = [file.table for file in files], [file.roles for file in files]
    if request.expectation is None:
        inputs = assemble(tables, roles, request.options)
    else:
        inputs = assemble_for(request.expectation, tables, roles, request.options)
    tasks = gather_tasks(files, inputs, request.expectation.labels if request.expectation else ())
    if request.expectation is None or request.expectation.is_prior:
        point_out(tasks, inputs.kinds)
    stated = {fold(s.task) for file in files for s in file.shares if s.is_stated}
    return Dataset(tasks, inputs.features, [name for name in tasks if fold(name) in stated])


def as_paths(sources: PathLike | Sequence[PathLike]) -> list[Path]:
    """A folder of TechTC tasks stands for the tasks."""
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not given or not all(isinstance(source, str | os.PathLike) for source in given):
        raise InputError("Expected the path of a file or a folder, or a list of such paths.")
    paths = [path for source in map(Path, given) for path in techtc_tasks(source) or [source]]
    if twice := [p for p, count in Counter(map(os.path.realpath, paths)).items() if count > 1]:
        raise InputError(f"{Path(twice[0]).name} is given twice.")
    return paths


def _task_names(paths: list[Path]) -> list[str]:
    """The names of the files, or their paths where two names are the same."""
    stems = [path.resolve().name if path.is_dir() else unpacked(path).stem for path in paths]
    counts = Counter(map(fold, stems))
    names = [s if counts[fold(s)] == 1 else p.as_posix() for s, p in zip(stems, paths, strict=True)]
    return ["input" if n == STANDARD_STREAM else n.encode(errors="replace").decode() for n in names]
