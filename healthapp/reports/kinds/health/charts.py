"""A flight's panel and a component's trend, drawn for paper."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import date2num

from diagnostics import units
from diagnostics.catalogue import label
from diagnostics.vibration.geometry import FAULTS
from healthapp.fleet.models import Bound
from healthapp.health import traces, trends
from healthapp.health.findings import parameters_in, severity
from healthapp.palette import SERIES_COLOURS, ZONE_COLOURS
from healthapp.reports.document import Chart
from healthapp.reports.output import drawing

BUCKETS = 400
HARMONICS = 4
MARKERS = {"notify": "D", "alarm": "^", "auto": "X"}


def _legend(labels: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip(labels, cycle(SERIES_COLOURS))) if len(labels) > 1 else []


def flight_chart(panel: traces.Panel) -> Chart:
    minutes = panel.time / 60
    flagged = {name for each in panel.findings for name in parameters_in(each.condition)}

    def draw(axes: Axes) -> None:
        axes.set(xlim=(0, max(minutes[-1], 1)), ylim=panel.value_range(), xlabel="Minutes")
        for shading in panel.shadings:
            spans = [(offset / 60, seconds / 60) for offset, seconds in shading.spans]
            drawing.shade_zones(axes, shading.lower, shading.upper, spans)
        for line, colour in zip(panel.lines, cycle(SERIES_COLOURS)):
            heavy = line.name in flagged or line.label in map(label, flagged)
            axes.plot(
                *traces.thin(minutes, line.values, BUCKETS),
                color=colour,
                linewidth=1.3 if heavy else 0.6,
                zorder=3 + heavy,
            )
            if line.suspect is not None:
                axes.plot(*traces.thin(minutes, line.suspect, BUCKETS), ".", c=drawing.GREY, ms=1.5)
        for each in sorted(panel.findings, key=lambda each: severity(each.zone)):
            if each.seconds:
                length = max(each.seconds / 60, minutes[-1] / 250)
                span = (each.offset / 60, each.offset / 60 + length)
                axes.axvspan(*span, 0.965, 1, color=ZONE_COLOURS[each.zone], lw=0, zorder=5)

    legend = _legend([line.label for line in panel.lines])
    return Chart(panel.title, drawing.svg_of(draw, drawing.WIDE), legend)


def envelope_chart(name: str, curve: Any, diagnosis: Mapping[str, Any]) -> Chart:
    frequencies, named = diagnosis["frequencies"], diagnosis["fault"]
    faults = [named] if named in frequencies else [each for each in FAULTS if each in frequencies]
    hertz, depth = curve[:, 2:]

    def draw(axes: Axes) -> None:
        axes.plot(*traces.thin(hertz, depth, BUCKETS), color="#36454f", lw=0.6, zorder=3)
        axes.set(xlim=(0, hertz[-1]), ylim=(0, max(1.1 * depth.max(), 10)), xlabel="Hz")
        for fault, colour in zip(faults, SERIES_COLOURS, strict=False):
            for multiple in range(1, HARMONICS + 1):
                axes.axvline(multiple * frequencies[fault], color=colour, ls="--")

    labels = [f"{FAULTS[each].capitalize()}, {frequencies[each]:,.1f} Hz" for each in faults]
    legend = list(zip(labels, SERIES_COLOURS, strict=False))
    return Chart(f"{name}: envelope spectrum, %", drawing.svg_of(draw, drawing.WIDE), legend)


def _fits(bound: Bound, points: Sequence[trends.TrendPoint]) -> bool:
    """A bound for other conditions would show a harmless point as past its edge."""
    low = max(bound.lower.values(), default=-np.inf)
    high = min(bound.upper.values(), default=np.inf)
    quiet = (point.value for point in points if point.zone == "safe")
    return not bound.condition or all(low <= value <= high for value in quiet)


def trend_chart(name: str, trend: trends.Trend, preferred: Mapping[str, str]) -> Chart:
    unit = units.shown_unit(trend.parameter.unit, preferred)
    points = [point for line in trend.lines for point in line.points]
    dated = all(point.time for point in points)
    numbered = all(point.cycle is not None for point in points)
    banded = max(trend.lines, key=lambda line: sum(severity(each.zone) for each in line.points))

    def shown(values: Any) -> Any:
        return units.convert(np.array(values, dtype=float), trend.parameter.unit, unit)

    def places(line: trends.Line) -> Any:
        if dated:
            return date2num([each.time for each in line.points])
        return np.array([p.cycle if numbered else n for n, p in enumerate(line.points, 1)])

    def draw(axes: Axes) -> None:
        for line, colour in zip(trend.lines, cycle(SERIES_COLOURS)):
            x, y = places(line), shown([each.value for each in line.points])
            axes.plot(x, y, color=colour, marker="o" if len(x) < 60 else "", ms=1.8, lw=0.7)
            for zone, marker in MARKERS.items():
                at = np.array([each.zone == zone for each in line.points])
                axes.plot(x[at], y[at], marker, c=ZONE_COLOURS[zone], ms=4.5, mew=0, zorder=5)
        axes.margins(0.03, 0.12)
        bottom, top = axes.get_ylim()
        if len(trend.lines) == 1 or any(each.zone != "safe" for each in banded.points):
            low, high = shown([each.expected or (np.nan, np.nan) for each in banded.points]).T
            axes.fill_between(places(banded), low, high, color=SERIES_COLOURS[0], alpha=0.13, lw=0)
        reach = (top - bottom) / 2  # a wide band must not flatten the readings
        axes.set(xlim=axes.get_xlim(), ylim=np.clip(axes.get_ylim(), bottom - reach, top + reach))
        for bound in (each for each in trend.bounds if _fits(each, points)):
            for zone, edge in (*bound.lower.items(), *bound.upper.items()):
                axes.axhline(float(shown(edge)), color=ZONE_COLOURS[zone], ls="--", lw=0.7)
        if dated:
            drawing.date_axis(axes)
        else:
            axes.set_xlabel("Cycle" if numbered else "In order")
            drawing.whole_numbers(axes.xaxis)

    view = "" if trend.statistic == trends.AS_RECORDED else f" ({trends.VIEWS[trend.statistic]})"
    title = ", ".join(filter(None, [f"{name}: {trend.parameter.label}{view}", units.symbol(unit)]))
    legend = _legend([line.label for line in trend.lines])
    return Chart(title, drawing.svg_of(draw, drawing.HALF), legend)
