"""An `Evaluation` as paragraphs and tables."""

import math

from kinsvm.evaluation.certificate import Certificate, percent_above
from kinsvm.evaluation.evaluate import TOP_PERCENTS, Evaluation
from kinsvm.report.blocks import Block, Page, Section, Table

_MOST_CONFUSED = 10


def evaluation_blocks(evaluation: Evaluation) -> list[Block]:
    """For the terminal, where the last lines are read first: so the guarantee comes last."""
    return [_headline(evaluation), *_figures(evaluation), *_guarantee(evaluation)]


def evaluation_page(evaluation: Evaluation) -> Page:
    sections = [Section("Figures", _figures(evaluation))]
    if evaluation.certificate:
        sections.append(Section("Guarantee", _guarantee(evaluation)))
    return Page("How good is this model?", [_headline(evaluation), evaluation.guarantee], sections)


def _figures(evaluation: Evaluation) -> list[Block]:
    return [_confusion(evaluation), *_by_class(evaluation)]


def _headline(evaluation: Evaluation) -> str:
    return (
        f"On {evaluation.n_rows} rows: error {evaluation.error:.1%}, balanced error "
        f"{evaluation.balanced_error:.1%}, AUC {_cell(evaluation.auc, '.3f')}."
    )


def _confusion(evaluation: Evaluation) -> Table:
    names = [str(entry.label) for entry in evaluation.classes]
    if len(names) <= _MOST_CONFUSED:
        rows = [
            [name, *map(str, row)] for name, row in zip(names, evaluation.confusion, strict=True)
        ]
        return Table(["true \\ predicted", *names], rows, "Confusion matrix")
    mistakes = [
        (count, names[i], names[j])
        for i, row in enumerate(evaluation.confusion)
        for j, count in enumerate(row)
        if count and i != j
    ]
    commonest = sorted(mistakes, key=lambda mistake: -mistake[0])[:_MOST_CONFUSED]
    return Table(
        ["true", "predicted", "rows"],
        [[true, predicted, str(count)] for count, true, predicted in commonest],
        "Commonest confusions (--json has the whole matrix)",
        text_columns=2,
    )


def _by_class(evaluation: Evaluation) -> list[Block]:
    rows = [
        [
            str(entry.label),
            str(entry.n_rows),
            _cell(entry.precision, ".1%"),
            _cell(entry.recall, ".1%"),
            _cell(entry.average_precision, ".3f"),
            *(_cell(entry.enrichment[percent], ".1f", "×") for percent in TOP_PERCENTS),
        ]
        for entry in evaluation.classes
    ]
    tops = [f"top {percent}%" for percent in TOP_PERCENTS]
    columns = ["class", "rows", "precision", "recall", "average precision", *tops]
    return [Table(columns, rows, "Each class, and its enrichment at the top of the ranked list")]


def _guarantee(evaluation: Evaluation) -> list[Block]:
    certificate = evaluation.certificate
    if certificate is None:
        return [f"No guarantee. {evaluation.guarantee}"]
    assumptions = " ".join(["Assumptions:", *certificate.assumptions])
    return [_class_bounds(certificate), evaluation.guarantee, assumptions]


def _class_bounds(certificate: Certificate) -> Table:
    rows = [
        [str(entry.label), f"{entry.n_errors} of {entry.n_rows}", percent_above(entry.bound)]
        for entry in certificate.classes
    ]
    if certificate.balanced_bound is not None:
        rows.append(["(balanced)", "", percent_above(certificate.balanced_bound)])
    return Table(["class", "missed", "true error at most"], rows, "Bounds for each class")


def _cell(value: float, style: str, unit: str = "") -> str:
    return "n/a" if math.isnan(value) else format(value, style) + unit
