"""A flight's panels as one plotly figure, so that they zoom together."""

import base64
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from diagnostics import units
from diagnostics.catalogue import label
from diagnostics.findings import Zone
from healthapp.health.findings import parameters_in
from healthapp.health.models import Finding
from healthapp.health.traces import Panel, Values, thin
from healthapp.pages.shared import charts

Window = tuple[float, float]  # seconds from the start
Scale = tuple[float, float]  # the lowest and highest value shown

PANEL_PIXELS, GAP_PIXELS = 135, 76
BUCKETS, BUCKETS_OUT_OF_VIEW = 500, 150
SUSPECT_COLOUR = "#8793a1"


def window_around(finding: Finding, seconds: float) -> Window | None:
    """None for a finding about the flight as a whole."""
    margin = max(finding.seconds / 20, 120)
    start, end = max(finding.offset - margin, 0), finding.offset + finding.seconds + margin
    return (start, min(end, seconds)) if finding.seconds or finding.offset else None


def flight_figure(
    panels: Sequence[Panel], window: Window | None, preferred: Mapping[str, str]
) -> charts.Figure:
    """The lines come first, and the marks last, in the order of `zoomed`."""
    height = len(panels) * (PANEL_PIXELS + GAP_PIXELS)
    shown = window or (0, float(panels[0].time[-1]))
    lines, shades, marks = [], [], []
    layout: dict[str, Any] = {"annotations": []}
    for number, panel in enumerate(panels, 1):
        suffix = str(number) if number > 1 else ""
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "legend": f"legend{suffix}"}
        top = 1 - ((number - 1) * (PANEL_PIXELS + GAP_PIXELS) + 46) / height
        lines += [trace | axes for trace in _lines(panel, window)]
        shades += [trace | axes for trace in _shades(panel, *panel.value_range())]
        scale = _scale(panel, window)
        marks += [_mark(finding, scale, preferred) | axes for finding in panel.findings]
        layout[f"xaxis{suffix}"] = {
            "anchor": f"y{suffix}",
            "range": [shown[0] / 60, shown[1] / 60],
            "ticksuffix": " min",
            "hoverformat": ".1f",
            "automargin": False,
            **({"matches": "x"} if suffix else {}),
        }
        layout[f"yaxis{suffix}"] = {
            "domain": [max(top - PANEL_PIXELS / height, 0), top],
            "range": scale,
            "fixedrange": True,
            "nticks": 5,
            "separatethousands": True,
            "exponentformat": "none",
        }
        layout[f"legend{suffix}"] = {
            "orientation": "h", "x": 0, "xanchor": "left", "y": top, "yanchor": "bottom",
        }  # fmt: skip
        layout["annotations"].append(_title(panel, top))
    return charts.figure(
        [*lines, *shades, *marks],
        height=height + 24,
        hovermode="x unified",
        margin={"l": 52, "r": 12, "t": 24, "b": 0, "autoexpand": False},
        **layout,
    )


def zoomed(panels: Sequence[Panel], window: Window | None) -> dict[str, list[Any]]:
    """What changes in the figure when its window does."""
    lines = [line for panel in panels for line in _lines(panel, window)]
    return {
        "lines": [{"x": line["x"], "y": line["y"]} for line in lines],
        "scales": [_scale(panel, window) for panel in panels],
        "marks": [_bar(_scale(panel, window)) for panel in panels for _ in panel.findings],
    }


def _scale(panel: Panel, window: Window | None) -> Scale:
    """A finding's panel fits what is in view. The others do not, as that would magnify noise."""
    return panel.value_range(window if panel.findings else None)


def _bar(scale: Scale) -> dict[str, list[float]]:
    low, high = scale
    return {"y": [high - (high - low) / 40] * 2}


def _lines(panel: Panel, window: Window | None) -> Iterator[dict[str, Any]]:
    hover = {"yhoverformat": ",.4~r"}
    at_fault = {label(name) for each in panel.findings for name in parameters_in(each.condition)}
    for index, line in enumerate(panel.lines):
        colour = charts.SERIES_COLOURS[index % len(charts.SERIES_COLOURS)]
        yield (
            _points(panel.time, line.values, window)
            | hover
            | {
                "name": line.label,
                "mode": "lines",
                "line": {"color": colour, "width": 2.4 if line.label in at_fault else 1.3},
                "showlegend": len(panel.lines) > 1,
            }
        )
        if line.suspect is not None:
            yield (
                _points(panel.time, line.suspect, window)
                | hover
                | {
                    "name": f"{line.label}, suspect",
                    "mode": "markers",
                    "marker": {"color": SUSPECT_COLOUR, "size": 4, "symbol": "x"},
                    "showlegend": any(finding.kind == "sensor" for finding in panel.findings),
                }
            )


def _points(time: Values, values: Values, window: Window | None) -> dict[str, Any]:
    first, last = np.searchsorted(time, window) if window else (0, len(time))
    parts = [
        thin(time[part], values[part], buckets)
        for part, buckets in (
            (slice(first), BUCKETS_OUT_OF_VIEW),
            (slice(first, last), BUCKETS),
            (slice(last, None), BUCKETS_OUT_OF_VIEW),
        )
    ]
    x, y = (np.concatenate(each) for each in zip(*parts, strict=True))
    return {"x": _packed(x / 60), "y": _packed(y)}


def _packed(values: Values) -> dict[str, str]:
    """Plotly's typed arrays: far quicker to write and to parse than lists of numbers."""
    return {"dtype": "f4", "bdata": base64.b64encode(values.astype("<f4").tobytes()).decode()}


def _shades(panel: Panel, low: float, high: float) -> Iterator[dict[str, Any]]:
    """Each zone, shaded only while its bound's condition held."""
    corners: dict[Zone, list[tuple[float | None, float | None]]] = {}
    for shading in panel.shadings:
        for zone, bottom, top in charts.zone_spans(shading.lower, shading.upper, low, high):
            for offset, seconds in shading.spans:
                left, right = round(offset / 60, 3), round((offset + seconds) / 60, 3)
                box = [(left, bottom), (right, bottom), (right, top), (left, top)]
                corners.setdefault(zone, []).extend([*box, box[0], (None, None)])
    for zone, points in corners.items():
        yield {
            "x": [x for x, _ in points],
            "y": [y for _, y in points],
            "mode": "none",
            "fill": "toself",
            "fillcolor": charts.ZONE_COLOURS[zone] + "26",
            "hoverinfo": "skip",
            "showlegend": False,
        }


def _mark(finding: Finding, scale: Scale, preferred: Mapping[str, str]) -> dict[str, Any]:
    words = textwrap.wrap(units.render(finding.message, preferred), 60)
    colour = charts.ZONE_COLOURS[finding.zone]
    return {
        "x": [finding.offset / 60, (finding.offset + finding.seconds) / 60],
        **_bar(scale),
        "mode": "lines+markers",
        "line": {"color": colour, "width": 4},
        "marker": {"color": colour, "size": 11, "symbol": "triangle-down"},
        "hovertext": format_html_join(SafeString("<br>"), "{}", zip(words)),
        "hoverinfo": "text",
        "showlegend": False,
        "cliponaxis": False,
    }


def _has_legend(panel: Panel) -> bool:
    return len(panel.lines) > 1 or any(finding.kind == "sensor" for finding in panel.findings)


def _title(panel: Panel, top: float) -> dict[str, Any]:
    return {
        "text": panel.title,
        "font": {"size": 13, "weight": 600},
        "showarrow": False,
        **{"xref": "paper", "x": 0, "xanchor": "left"},
        **{
            "yref": "paper",
            "y": top,
            "yanchor": "bottom",
            "yshift": 24 if _has_legend(panel) else 3,
        },
    }
