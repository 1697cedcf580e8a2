"""The one style of all plots. Nothing here touches pyplot or Matplotlib's global settings."""

import io
import warnings
from typing import Any, Literal

import matplotlib
import matplotlib.rcsetup
from matplotlib.figure import Figure

from kinsvm.report.blocks import Plot

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, GREY = "#cc79a7", "#56b4e9", "#6b7280"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY)

_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#9ca3af",
    "axes.grid": True,
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "font.size": 9.5,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser draws the text, so any script shows
    "svg.hashsalt": "kinsvm",
    "text.parse_math": False,  # a $ in a user's label is a dollar sign
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
}


def render_plot(plot: Plot, kind: Literal["svg", "png"] = "svg") -> bytes:
    """The plot as an image file.

    Mathematical text is off, so a logarithmic axis needs a plain formatter, such as `"{x:g}"`.
    """
    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=plot.size, layout="constrained")
        plot.draw(figure)
        blank = ("Creator", "Date", "Format", "Type") if kind == "svg" else ("Software",)
        figure.savefig(image, format=kind, dpi=110, metadata=dict.fromkeys(blank))
    return image.getvalue()
