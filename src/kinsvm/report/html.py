"""A page of blocks to one HTML file that loads nothing and runs nothing."""

from base64 import b64encode

import jinja2

from kinsvm import __version__
from kinsvm.report.blocks import Gallery, Page, Plot, Table, printable
from kinsvm.report.plots import render_plot


def render_page(page: Page) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kinsvm.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        printable=printable,
        svg_url=lambda svg: _data_url(svg.encode()),
        plot_url=lambda plot: _data_url(render_plot(plot)),
    )
    environment.tests.update(
        table=lambda block: isinstance(block, Table),
        plot=lambda block: isinstance(block, Plot),
        gallery=lambda block: isinstance(block, Gallery),
    )
    return environment.get_template("page.html.jinja").render(page=page, version=__version__)


def _data_url(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg).decode()
