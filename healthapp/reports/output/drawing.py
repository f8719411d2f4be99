"""Charts as SVG, in one style. Only numbers, dates and our own words go into the picture."""

import io
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import matplotlib
from matplotlib import dates, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from diagnostics.findings import Zone
from healthapp.palette import ZONE_COLOURS, zone_spans
from healthapp.reports.output.fonts import MAIN_FAMILY, main_font

WIDE, HALF = (7.0, 1.6), (3.4, 1.45)  # inches
GREY = "#8793a1"
_MARGINS = (0.42, 0.3, 0.08, 0.06)  # left, bottom, right and top, in inches
_STYLE: Any = {
    "font.family": MAIN_FAMILY,
    "font.size": 7.5,
    "axes.edgecolor": "#c5cdd6",
    "axes.labelcolor": "#566472",
    "axes.labelpad": 1,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e3e8ed",
    "grid.linewidth": 0.5,
    "lines.linewidth": 0.8,
    "xtick.color": "#566472",
    "ytick.color": "#566472",
    "xtick.major.size": 2,
    "xtick.major.pad": 2,
    "ytick.major.size": 0,
    "svg.hashsalt": "report",
}
_LOCK = threading.Lock()  # matplotlib's settings are shared by all threads


@cache
def _add_font() -> None:
    font_manager.fontManager.addfont(main_font())


def svg_of(draw: Callable[[Axes], object], size: tuple[float, float]) -> str:
    (width, height), (left, bottom, right, top) = size, _MARGINS
    frame = (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
    text = io.StringIO()
    with _LOCK, matplotlib.rc_context(_STYLE):
        _add_font()
        figure = Figure(figsize=size)
        axes = figure.add_axes(frame)
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.6g}".replace("-", "−"))
        draw(axes)
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def date_axis(axes: Axes) -> None:
    locator = dates.AutoDateLocator(minticks=3, maxticks=7)
    formatter = dates.ConciseDateFormatter(locator)
    formatter.formats[2] = formatter.zero_formats[2] = "%d %b"
    formatter.offset_formats = ["", "%Y", "%Y", *["%d %b %Y"] * 3]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(formatter)


def whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(ticker.MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))


def shade_zones(
    axes: Axes,
    lower: Mapping[Zone, float],
    upper: Mapping[Zone, float],
    spans: list[tuple[float, float]],
) -> None:
    """Over each (start, length) along the chart. Set the limits of both axes first."""
    for zone, bottom, top in zone_spans(lower, upper, *axes.get_ylim()):
        axes.broken_barh(
            spans, (bottom, top - bottom), color=ZONE_COLOURS[zone], alpha=0.15, linewidth=0
        )
