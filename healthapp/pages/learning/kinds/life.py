"""A component's remaining life over time, with its interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from healthapp.learning.kinds.life import COVERAGE, say_life
from healthapp.learning.models import Verdict, Version
from healthapp.pages.shared import charts


def life_figure(
    x: Sequence[Any], xaxis: dict[str, Any], verdicts: Sequence[Verdict], version: Version
) -> charts.Figure:
    numbers = [(each.value, each.low, each.high) for each in verdicts]
    life, low, high = np.array(numbers, dtype=float).round(1).T
    cap, horizon = version.details["max_life"], version.horizon
    colour, ticks = charts.SERIES_COLOURS[0], np.linspace(0, cap, 6).round()
    edge = {"x": x, "mode": "lines", "line": {"width": 0, "color": colour}}
    traces = [
        # With no verdict the life could be anything, and a gap would be filled across.
        edge | {"y": np.nan_to_num(high, nan=cap), "name": "High end", "showlegend": False},
        edge
        | {
            "y": np.nan_to_num(low),
            "name": f"{COVERAGE:.0%} interval",
            "fill": "tonexty",
            "fillcolor": "rgba(31, 95, 168, 0.17)",
            "hovertemplate": "Low end : %{y}<extra></extra>",
        },
        {
            "x": x,
            "y": life,
            "name": "Life left",
            "mode": "lines" if len(x) > 30 else "lines+markers",
            "line": {"color": colour},
        },
        {
            "x": [x[0], x[-1]],
            "y": [horizon, horizon],
            "name": f"Planning horizon, {horizon}",
            "mode": "lines",
            "line": {"color": charts.ZONE_COLOURS["notify"], "dash": "dash", "width": 1.5},
            "hoverinfo": "skip",
        },
    ]
    return charts.figure(
        traces,
        height=300,
        hovermode="x unified",
        shapes=charts.zone_bands({"notify": horizon}, {}, 0, cap),
        xaxis=xaxis,
        yaxis={
            "title": {"text": "Cycles left"},
            "range": [0, cap * 1.04],
            "tickvals": ticks,
            "ticktext": [say_life(tick, cap) for tick in ticks],
        },
    )
