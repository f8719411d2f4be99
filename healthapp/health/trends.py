"""A component's values across its flights, with what was expected of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.core.exceptions import ValidationError

from diagnostics.bounds import Parameter
from diagnostics.catalogue import family
from diagnostics.flight.key_values import STATISTICS
from diagnostics.flight.positions import members
from diagnostics.history.bands import Band, expected_band
from diagnostics.history.fleet import fleet_band
from diagnostics.history.points import Point
from diagnostics.history.watched import column_label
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
    statistics = [
        key for key in dict.fromkeys(["cruise", *STATISTICS]) if any(key == s for *_, s in own)
    ]
    statistic = _chosen("statistic", statistic, statistics) if statistics else ""
    fleet = latest_snapshot(component.component_type_id)
    lines = []
    for column in members(chosen.name, {column for column, *_ in own}):
        name = f"{column}.{statistic}" if statistic else column
        if points := _points(observations, name, column, zones):
            lines.append(Line(name, column_label(column, chosen), points, fleet_band(fleet, name)))
    reasons = [c.get("reason", "") for c in observations[-1].checks if c["rule"] == "deviation"]
    return Trend(
        source=source,
        sources=sources,
        parameter=chosen,
        parameters=choices,
        statistic=statistic,
        statistics=[Choice(key, STATISTICS[key].capitalize()) for key in statistics],
        lines=lines,
        bounds=[
            each for each in bounds_of(component) if each.allocation.parameter.name == chosen.name
        ],
        resets=list(component.resets.all()),
        findings=list(
            live.filter(observation=observations[-1], kind__in=[Kind.DEVIATION, Kind.TREND])
        ),
        not_compared=next(iter(reasons), ""),
        fleet_date=fleet["date"] if fleet else "",
    )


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
        zones[observation] |= dict.fromkeys(findings.parameters_in(condition), zone)
    return zones


def _points(
    observations: Sequence[Observation], name: str, column: str, zones: dict[int, dict[str, str]]
) -> list[TrendPoint]:
    known = [each for each in observations if isinstance(each.values.get(name), int | float)]
    plain = [Point(each.time, each.cycle, 0, each.values, memory=each.memory) for each in known]
    return [
        TrendPoint(
            each.pk,
            each.recording_id,
            each.time,
            each.cycle,
            each.values[name],
            band,
            zones[each.pk].get(column, "safe"),
        )
        for each, band in zip(known, expected_band(plain, name), strict=True)
    ]
