"""Figures for plotly, as plain dicts in one style. `{% chart figure "label" %}` draws one."""

import html
import math
from collections.abc import Mapping
from typing import Any

from django.utils.safestring import SafeString

from diagnostics.findings import ZONES, Zone

Figure = dict[str, Any]

# No amber or red among the series: those colours mean zones.
SERIES_COLOURS = (
    "#1f5fa8",
    "#0f8b8d",
    "#7b4fb5",
    "#4c8c2b",
    "#b5509c",
    "#36454f",
    "#56a5d8",
    "#8a6f47",
)
ZONE_COLOURS = {"safe": "#2b7a4b", "notify": "#c99700", "alarm": "#d9600f", "auto": "#b3202c"}

_AXIS = {
    "gridcolor": "#e9edf1",
    "linecolor": "#c5cdd6",
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 8, "font": {"size": 12}},
}
_STYLE = {
    "font": {"family": "system-ui, 'Segoe UI', Roboto, sans-serif", "size": 12, "color": "#33404d"},
    "colorway": SERIES_COLOURS,
    "paper_bgcolor": "#fff",
    "plot_bgcolor": "#fff",
    "margin": {"l": 48, "r": 16, "t": 28, "b": 36},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    "hoverlabel": {"bgcolor": "#fff", "bordercolor": "#c5cdd6", "font": {"color": "#1b2733"}},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}
_MARKUP_KEYS = ("hovertemplate", "texttemplate")


def figure(traces: list[dict[str, Any]], *, height: int = 320, **layout: Any) -> Figure:
    return {"data": traces, "layout": {"template": {"layout": _STYLE}, "height": height, **layout}}


def zone_spans(
    lower: Mapping[Zone, float], upper: Mapping[Zone, float], low: float, high: float
) -> list[tuple[Zone, float, float]]:
    """Each zone other than safe, with its lower and upper end, as seen between `low` and `high`."""
    spans = []
    for edges, end in ((lower, low), (upper, high)):
        zones = [zone for zone in ZONES if zone in edges]
        ends = [min(max(edges[zone], low), high) for zone in zones] + [end]
        for zone, near, far in zip(zones, ends, ends[1:], strict=False):
            if near != far:
                spans.append((zone, min(near, far), max(near, far)))
    return spans


def zone_bands(
    lower: Mapping[Zone, float],
    upper: Mapping[Zone, float],
    low: float,
    high: float,
    axis: str = "y",
) -> list[dict[str, Any]]:
    """Shapes that shade the zones across a chart whose `axis` runs from `low` to `high`."""
    return [
        {
            "type": "rect",
            "layer": "below",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "yref": axis,
            "y0": bottom,
            "y1": top,
            "fillcolor": ZONE_COLOURS[zone],
            "opacity": 0.13,
            "line": {"width": 0},
        }
        for zone, bottom, top in zone_spans(lower, upper, low, high)
    ]


def plain(value: Any) -> Any:
    """A figure as strict JSON values: arrays as lists, NaN as a gap, and text as text.

    Plotly reads tags, links among them, in any label. So every string is escaped, except hover
    and text templates, and those made by `format_html`.
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str) and not isinstance(value, SafeString):
        return html.escape(value, quote=False)
    if isinstance(value, Mapping):
        return {key: item if key in _MARKUP_KEYS else plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return value
