"""The charts of one capture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from healthapp.pages.shared import charts
from healthapp.recordings.captures.queries import DIAGNOSES

Curve = NDArray[np.float64]

HARMONICS_MARKED = 4
MODES_SHOWN = 6
_DASHES = ("dash", "dot", "dashdot", "longdash")
_INK = "#36454f"


def line_figure(curve: Curve, x_title: str, y_title: str, height: int = 240) -> charts.Figure:
    return charts.figure(
        [_line(curve[0], curve[1], charts.SERIES_COLOURS[0])],
        height=height,
        xaxis={"title": {"text": x_title}},
        yaxis={"title": {"text": y_title}},
    )


def envelope_figure(curve: Curve, frequencies: Mapping[str, float], named: str) -> charts.Figure:
    """Each fault's harmonics are upright lines. Where a fault is named, the others start hidden."""
    figure = line_figure(curve[:, 2:], "Frequency (Hz)", "Depth of modulation (%)", 320)
    figure["data"][0]["line"]["color"] = _INK
    top = round(max(1.1 * curve[1, 2:].max(), 10), 1)
    for place, fault in enumerate(name for name in DIAGNOSES if name in frequencies):
        marks = [round(frequencies[fault] * (each + 1), 2) for each in range(HARMONICS_MARKED)]
        figure["data"].insert(
            place,
            {
                "x": [x for mark in marks for x in (mark, mark, None)],
                "y": [0, top, None] * len(marks),
                "name": f"{DIAGNOSES[fault]}, {frequencies[fault]:,.1f} Hz",
                "mode": "lines",
                "hoverinfo": "x+name",
                "line": {
                    "color": charts.SERIES_COLOURS[place],
                    "dash": _DASHES[place],
                    "width": 1.5,
                },
                "visible": "legendonly" if named in frequencies and fault != named else True,
            },
        )
    figure["layout"]["yaxis"]["range"] = [0, top]
    figure["layout"]["showlegend"] = True
    return figure


def modes_figure(modes: Curve, sample_rate: float) -> charts.Figure:
    rows = [modes.sum(axis=0), *modes[:MODES_SHOWN], modes[MODES_SHOWN:].sum(axis=0)]
    names = ["Signal", *range(1, MODES_SHOWN + 1), "Rest"]
    traces, axes = [], {}
    for place, row in enumerate(rows):
        number = str(place + 1) if place else ""
        trace = _line(None, row, charts.SERIES_COLOURS[0])
        traces.append(trace | {"dx": 1000 / sample_rate, "yaxis": f"y{number}"})
        axes[f"yaxis{number}"] = {
            "domain": [1 - (place + 0.85) / len(rows), 1 - place / len(rows)],
            "title": {"text": f"{names[place]} (g)"},
            "nticks": 3,
        }
    bottom = {"title": {"text": "Time (ms)"}, "anchor": f"y{len(rows)}"}
    return charts.figure(traces, height=80 * len(rows), xaxis=bottom, **axes)


def _line(x: Curve | None, y: Curve, colour: str) -> dict[str, Any]:
    decimals = 3 - int(np.log10(max(np.abs(y).max(), 1e-12)))
    return {
        **({} if x is None else {"x": x.round(6)}),
        "y": y.round(decimals),
        "mode": "lines",
        "line": {"width": 1, "color": colour},
        "showlegend": False,
        "hoverinfo": "x+y",
    }
