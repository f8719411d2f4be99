"""A component's values across its flights, with what was expected of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from diagnostics.bounds import Parameter
from diagnostics.catalogue import family, label
from diagnostics.flight.key_values import STATISTICS
from diagnostics.flight.positions import members
from diagnostics.history.bands import Band, change, expected_band
from diagnostics.history.fleet import FleetSnapshot, fleet_band
from diagnostics.history.points import Point
from diagnostics.units import difference_unit
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.models import BaselineReset, Bound, Component
from healthapp.health import findings
from healthapp.health.models import Finding, Kind
from healthapp.health.snapshots import latest_snapshot
from healthapp.recordings.models import Observation

USUAL_POINTS = 200
MOST_POINTS = 1000
NO_PARAMETER = Parameter("", "")
AS_RECORDED, CHANGE = "value", "change"
VIEWS = {
    AS_RECORDED: "as recorded",
    "cruise": STATISTICS["cruise"],
    **STATISTICS,
    CHANGE: "change under like conditions",
}


@dataclass(frozen=True)
class TrendPoint:
    observation: int
    recording: int
    time: datetime | None
    cycle: int | None
    value: float
    expected: Band | None
    zone: str  # of its worst finding on this column, or "safe"


@dataclass(frozen=True)
class Line:
    name: str
    label: str
    points: list[TrendPoint]
    fleet: Band | None


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    zone: str = "safe"  # at the latest point


@dataclass(frozen=True)
class Trend:
    """One parameter, a line for each of its columns, and what else could be shown."""

    source: str = ""
    sources: Sequence[str] = ()
    parameter: Parameter = NO_PARAMETER
    parameters: Sequence[Choice] = ()
    statistic: str = ""
    statistics: Sequence[Choice] = ()
    lines: Sequence[Line] = ()
    bounds: Sequence[Bound] = ()
    resets: Sequence[BaselineReset] = ()
    findings: Sequence[Finding] = ()  # from history, at the latest point
    not_compared: str = ""  # why the latest point was not compared with earlier ones
    fleet_date: str = ""


def trend_of(
    component: Component,
    parameter: str = "",
    statistic: str = "",
    source: str = "",
    last: int = USUAL_POINTS,
) -> Trend:
    """A blank choice goes to what most needs looking at."""
    counted = component.observations.filter(counted=True, ground_run=False)
    sources = sorted(counted.order_by().values_list("source", flat=True).distinct())
    if not sources:
        return Trend()
    source = _chosen("source", source, sources)
    latest = counted.filter(source=source).defer("detail").reverse()
    observations = list(latest[: min(last, MOST_POINTS)])[::-1]
    names = {
        name
        for observation in observations
        for name, value in observation.values.items()
        if not isinstance(value, str)
    }
    allocated = {each.name: each.plain() for each in parameters_of(component.component_type_id)}
    families = {name: family(name.partition(".")[0], allocated) for name in names}
    shown = [each for name, each in allocated.items() if name in families.values()]
    if not shown:
        return Trend()

    live = findings.live().filter(component=component, order__gte=observations[0].order)
    zones = _zones(list(live.values_list("observation", "condition", "zone")))
    now = zones[observations[-1].pk]
    choices = [
        Choice(each.name, each.label, _worst([now[name] for name in members(each.name, now)]))
        for each in shown
    ]
    worst_first = sorted(
        choices, key=lambda choice: (-findings.severity(choice.zone), _rank(choice))
    )
    chosen = allocated[_chosen("parameter", parameter, [choice.name for choice in worst_first])]

    own = [name.partition(".") for name in names if families[name] == chosen.name]
    columns = members(chosen.name, {column for column, *_ in own})
    points = {
        each: Point(each.time, each.cycle, 0, each.values, memory=each.memory)
        for each in observations
    }
    changes = [change(point, column) for point in points.values() for column in columns[:1]]
    has = {key or AS_RECORDED for *_, key in own} | ({CHANGE} if any(changes) else set())
    changed = list(live.filter(observation=observations[-1], kind__in=[Kind.DEVIATION, Kind.TREND]))
    # A drift is hard to see among readings taken under differing conditions.
    drifting = any(
        each.kind == Kind.TREND and set(columns) & set(findings.parameters_in(each.condition))
        for each in changed
    )
    statistics = [key for key in VIEWS if key in has]
    statistic = _chosen("statistic", statistic or CHANGE * (drifting and CHANGE in has), statistics)
    fleet = latest_snapshot(component.component_type_id)
    lines = [_line(points, chosen, column, statistic, zones, fleet) for column in columns]
    bounds = [
        each for each in bounds_of(component) if each.allocation.parameter.name == chosen.name
    ]
    if statistic == CHANGE:
        if chosen.name not in columns:
            together = _line(points, chosen, chosen.name, statistic, zones, fleet)
            lines.append(replace(together, label=f"{chosen.label} on all cylinders"))
        chosen, bounds = replace(chosen, unit=difference_unit(chosen.unit)), []
    reasons = [c.get("reason", "") for c in observations[-1].checks if c["rule"] == "deviation"]
    return Trend(
        source=source,
        sources=sources,
        parameter=chosen,
        parameters=choices,
        statistic=statistic,
        statistics=[Choice(key, VIEWS[key].capitalize()) for key in statistics],
        lines=[line for line in lines if line.points],
        bounds=bounds,
        resets=list(component.resets.all()),
        findings=changed,
        not_compared=next(iter(reasons), ""),
        fleet_date=fleet["date"] if fleet and any(line.fleet for line in lines) else "",
    )


def parameter_of(component: Component, columns: Sequence[str]) -> str:
    """The parameter whose trend shows the first of these columns: `egt` for `egt6`."""
    allocated = {each.name for each in parameters_of(component.component_type_id)}
    return family(columns[0], allocated) if columns else ""


def _rank(choice: Choice) -> bool:
    """With nothing wrong, an engine opens on its cylinder heads and not on its speed."""
    return choice.name != "cht"


def _chosen(field: str, asked: str, options: Sequence[str]) -> str:
    if asked and asked not in options:
        raise ValidationError(
            {field: f"There is no such {field}. Choose from: {', '.join(options)}."}
        )
    return asked or options[0]


def _worst(zones: Sequence[str]) -> str:
    return max(zones, key=findings.severity, default="safe")


def _zones(found: Sequence[tuple[int, str, str]]) -> dict[int, dict[str, str]]:
    """The worst zone of each column, by observation."""
    zones: dict[int, dict[str, str]] = defaultdict(dict)
    for observation, condition, zone in sorted(found, key=lambda row: findings.severity(row[2])):
        columns = findings.parameters_in(condition)
        if len(columns) > 2:
            columns.append(family(columns[0]))
        zones[observation] |= dict.fromkeys(columns, zone)
    return zones


def _line(
    points: dict[Observation, Point],
    parameter: Parameter,
    column: str,
    statistic: str,
    zones: dict[int, dict[str, str]],
    fleet: FleetSnapshot | None,
) -> Line:
    name = column if statistic == AS_RECORDED else f"{column}.{statistic}"
    plotted: Iterable[tuple[Any, Band | None]]
    if statistic == CHANGE:
        plotted = [change(point, column) or (None, None) for point in points.values()]
    else:
        values = [point.values.get(name) for point in points.values()]
        plotted = zip(values, expected_band(list(points.values()), name), strict=True)
    drawn = [
        TrendPoint(
            each.pk,
            each.recording_id,
            each.time,
            each.cycle,
            value,
            band,
            zones[each.pk].get(column, "safe"),
        )
        for each, (value, band) in zip(points, plotted, strict=True)
        if isinstance(value, int | float)
    ]
    return Line(name, label(column, parameter), drawn, fleet_band(fleet, name))
