"""`kinsvm fit`"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import kinsvm
from kinsvm.cli.options import Jobs, Json, Reading, Sources, open_prior, with_reading
from kinsvm.common.errors import InputError, warn
from kinsvm.common.files import check_outputs

Method = Literal["transfer", "moment", "svm", "rigorous"]


@with_reading()
def fit(
    sources: Sources,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to save the model.")
    ],
    prior_path: Annotated[
        Path | None, typer.Option("--prior", metavar="FILE", help="What 'kinsvm prior' wrote.")
    ] = None,
    method: Annotated[
        Method | None,
        typer.Option(
            metavar="NAME",
            help="With a prior, transfer or moment (Rückert & Kloft); without, svm or rigorous.",
            show_default="transfer, or svm without a prior",
        ),
    ] = None,
    class_weight: Annotated[
        Literal["balanced"] | None,
        typer.Option(help="Let each class count equally, however few its rows."),
    ] = None,
    assess: Annotated[
        bool, typer.Option(help="Estimate the error by repeating the fit on 5 to 10 folds.")
    ] = True,
    jobs: Jobs = -1,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Train a classifier on labelled rows, and say how well it does.

    Several files are joined as one task.

    Example:

        kinsvm fit twenty-rows.csv --prior tasks.prior -o new.model
    """
    from kinsvm.report.fit import fit_blocks, summarise_fit
    from kinsvm.report.terminal import show, show_json

    check_outputs(output, inputs=[*sources, prior_path, reading.get("label_file")])
    method = method or ("svm" if prior_path is None else "transfer")
    prior = _prior_for(prior_path, method)
    data = kinsvm.read(sources, like=prior, **reading)
    task = data.single()
    model = _estimator(method, prior, features=data.features, class_weight=class_weight)
    model.fit(task.X, task.y, groups=task.groups)
    kinsvm.save(model, output)

    assessment = None
    if assess:
        try:
            assessment = kinsvm.assess(model, task.X, task.y, groups=task.groups, n_jobs=jobs)
        except InputError as error:  # the model itself is sound, and saved
            warn(str(error))
    summary = summarise_fit(method, model, task, assessment, output)
    if as_json:
        show_json(summary)
    elif output != Path("-"):
        show(*fit_blocks(summary))


def _prior_for(path: Path | None, method: Method) -> Any:
    if method in ("svm", "rigorous"):
        if path is not None:
            warn(f"--method {method} learns from the labelled rows alone: {path} is not used.")
        return None
    if path is None:
        raise InputError(f"--method {method} needs --prior. Make one with 'kinsvm prior'.")
    return open_prior(path)


def _estimator(method: Method, prior: Any, **options: Any) -> Any:
    if prior is None:
        return (kinsvm.LinearSVMCV if method == "svm" else kinsvm.RigorousSVM)(**options)
    return (kinsvm.TransferSVM if method == "transfer" else kinsvm.MomentSVM)(prior, **options)
