"""One line of a trend as a chart, in the reader's units."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from diagnostics import units
from diagnostics.flight.positions import members
from diagnostics.history.bands import Band
from healthapp.fleet.models import BaselineReset
from healthapp.health.trends import Line, Trend, TrendPoint
from healthapp.pages.shared import charts
from healthapp.pages.shared.display import ZONE_WORDS
from healthapp.pages.shared.links import detail_url

Shape = dict[str, Any]

SYMBOLS = {"safe": "circle", "notify": "diamond", "alarm": "triangle-up", "auto": "square"}
# A bound further from the readings than this many times their spread would flatten them.
NEAR = 2.5


def trend_figure(
    trend: Trend, line: Line, preferred: Mapping[str, str], height: int
) -> charts.Figure:
    unit = units.shown_unit(trend.parameter.unit, preferred)

    def shown(value: float) -> float:
        return float(f"{units.convert(value, trend.parameter.unit, unit):.6g}")

    places, axis = _places(line.points)
    low, high = (shown(end) for end in _extent(trend, line))
    traces = [
        *_fleet(line.fleet, places, shown),
        *_expected(line.points, places, shown),
        *_readings(
            line.points,
            places,
            shown,
            lambda value: units.format_quantity(value, trend.parameter.unit, preferred),
        ),
    ]
    marks = [*_edges(trend, shown, low, high), *_maintenance(trend.resets, line, places)]
    return charts.figure(
        traces,
        height=height,
        shapes=marks,
        showlegend=True,
        margin={"l": 8, "r": 8, "t": 24, "b": 8},
        hovermode="closest",
        xaxis={"title": {"text": axis}},
        yaxis={"title": {"text": units.symbol(unit)}, "range": [low, high]},
    )


def _places(points: Sequence[TrendPoint]) -> tuple[list[Any], str]:
    if all(point.time for point in points):
        return [point.time for point in points], ""
    if all(point.cycle is not None for point in points):
        return [point.cycle for point in points], "Cycle"
    return list(range(1, len(points) + 1)), "In order"


def _all_edges(trend: Trend) -> list[tuple[float, str, str]]:
    sides = [(bound, side) for bound in trend.bounds for side in (bound.lower, bound.upper)]
    return [(edge, zone, bound.name) for bound, side in sides for zone, edge in side.items()]


def _extent(trend: Trend, line: Line) -> Band:
    values = [point.value for point in line.points]
    # The first bands of a table are wide, while its scatter is still unknown.
    settled = line.points[len(line.points) // 3 :]
    values += [end for point in settled for end in point.expected or ()]
    low, high = min(values), max(values)
    reach = NEAR * (high - low)
    edges = [edge for edge, *_ in _all_edges(trend) if low - reach < edge < high + reach]
    nearest = (
        min((e for e in edges if e > high), default=high),
        max((e for e in edges if e < low), default=low),
    )
    values = [low, high, *nearest, *(line.fleet or ())]
    margin = (max(values) - min(values)) / 10 or abs(high) / 20 or 1
    return min(values) - margin, max(values) + margin


def _area(name: str, places: list[Any], bands: list[Band], colour: str) -> Shape:
    return {
        "name": name,
        "x": places + places[::-1],
        "y": [low for low, _ in bands] + [high for _, high in reversed(bands)],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": colour,
        "line": {"width": 1, "color": colour},
        "hoverinfo": "skip",
    }


def _fleet(band: Band | None, places: list[Any], shown: Callable[[float], float]) -> list[Shape]:
    if band is None:
        return []
    ends = (shown(band[0]), shown(band[1]))
    return [_area("Fleet", [places[0], places[-1]], [ends, ends], "rgba(110, 120, 130, 0.14)")]


def _expected(
    points: Sequence[TrendPoint], places: list[Any], shown: Callable[[float], float]
) -> list[Shape]:
    known = [
        (at, point.expected) for at, point in zip(places, points, strict=True) if point.expected
    ]
    bands = [(shown(low), shown(high)) for _, (low, high) in known]
    area = _area("Expected", [at for at, _ in known], bands, "rgba(31, 95, 168, 0.16)")
    return [area] if known else []


def _readings(
    points: Sequence[TrendPoint],
    places: list[Any],
    shown: Callable[[float], float],
    written: Callable[[float], str],
) -> list[Shape]:
    colours = charts.ZONE_COLOURS | {"safe": charts.SERIES_COLOURS[0]}
    traces: list[Shape] = [
        {
            "x": places,
            "y": [shown(point.value) for point in points],
            "mode": "lines",
            "line": {"width": 1, "color": colours["safe"]},
            "showlegend": False,
            "hoverinfo": "skip",
        }
    ]
    for zone, symbol in SYMBOLS.items():
        if own := [
            (at, each) for at, each in zip(places, points, strict=True) if each.zone == zone
        ]:
            size = (5 if zone == "safe" else 7) + 2 * (len(points) < 60)
            traces.append(
                {
                    "name": "No finding" if zone == "safe" else ZONE_WORDS[zone],
                    "x": [at for at, _ in own],
                    "y": [shown(point.value) for _, point in own],
                    "text": [written(point.value) for _, point in own],
                    "customdata": [detail_url("recording", point.recording) for _, point in own],
                    "mode": "markers",
                    "showlegend": zone != "safe",
                    "marker": {"color": colours[zone], "symbol": symbol, "size": size},
                    "hovertemplate": "%{x}<br>%{text}<extra></extra>",
                }
            )
    return traces


def _mark(text: str, colour: str, dash: str, label: Shape, **ends: Any) -> Shape:
    return {
        "type": "line",
        "line": {"color": colour, "width": 1.2, "dash": dash},
        "label": {"text": text, "font": {"size": 11}, **label},
        **ends,
    }


def _edges(trend: Trend, shown: Callable[[float], float], low: float, high: float) -> list[Shape]:
    edges = {
        shown(edge): (zone, f"{name}: {ZONE_WORDS[zone]}") for edge, zone, name in _all_edges(trend)
    }
    label = {"textposition": "end", "yanchor": "bottom"}
    return [
        _mark(name, charts.ZONE_COLOURS[zone], "dash", label, xref="paper", x0=0, x1=1, y0=y, y1=y)
        for y, (zone, name) in edges.items()
        if low < y < high
    ]


def _maintenance(resets: Sequence[BaselineReset], line: Line, places: list[Any]) -> list[Shape]:
    column = line.name.partition(".")[0]
    label = {"textposition": "start", "textangle": 0, "xanchor": "right", "yanchor": "bottom"}
    marks = []
    for reset in resets:
        at: Any = reset.time if isinstance(places[0], datetime) else reset.cycle
        concerns = not reset.parameters or any(members(p, [column]) for p in reset.parameters)
        if concerns and at is not None and at >= places[0]:
            words = reset.get_kind_display()
            marks.append(
                _mark(words, "#36454f", "dot", label, yref="paper", y0=0, y1=1, x0=at, x1=at)
            )
    return marks
