"""A record to an HTML file."""

from functools import singledispatch

from kinsvm.common.errors import InputError
from kinsvm.common.files import PathLike, write_text
from kinsvm.evaluation.comparison.record import Comparison
from kinsvm.evaluation.evaluate import Evaluation
from kinsvm.evaluation.explanation.model import ModelExplanation
from kinsvm.evaluation.explanation.prior import PriorExplanation
from kinsvm.evaluation.selection import FeatureSelection
from kinsvm.report.blocks import Page
from kinsvm.report.comparison import comparison_page
from kinsvm.report.evaluation import evaluation_page
from kinsvm.report.explanation import model_page, prior_page
from kinsvm.report.html import render_page
from kinsvm.report.selection import selection_page


def write_report(record: object, path: PathLike) -> None:
    """Write a record as one self-contained HTML page, with its plots inside.

    Parameters
    ----------
    record
        What `compare` or `explain` returned, or the record of a feature selection.
    path : str or path
        Replaced only once the whole page is written.
    """
    write_text(path, render_page(_page(record)))


@singledispatch
def _page(record: object) -> Page:
    raise InputError(
        f"There is no report for a {type(record).__name__}. "
        "For a model or a prior, pass what kinsvm.explain returns."
    )


_page.register(Page, lambda page: page)
_page.register(Evaluation, evaluation_page)
_page.register(Comparison, comparison_page)
_page.register(ModelExplanation, model_page)
_page.register(PriorExplanation, prior_page)
_page.register(FeatureSelection, selection_page)
