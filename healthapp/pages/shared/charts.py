"""Figures for plotly, as plain dicts in one style. `{% chart figure "label" %}` draws one."""

import html
import math
from collections.abc import Mapping
from typing import Any

from django.utils.safestring import SafeString

from diagnostics.findings import Zone
from healthapp.palette import SERIES_COLOURS, ZONE_COLOURS, zone_spans

Figure = dict[str, Any]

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
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"},
    "hoverlabel": {"bgcolor": "#fff", "bordercolor": "#c5cdd6", "font": {"color": "#1b2733"}},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}
_MARKUP_KEYS = ("hovertemplate", "texttemplate")


def figure(traces: list[dict[str, Any]], *, height: int = 320, **layout: Any) -> Figure:
    return {"data": traces, "layout": {"template": {"layout": _STYLE}, "height": height, **layout}}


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
