"""Findings from a component's history, in a mechanic's words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from diagnostics import units
from diagnostics.bounds import Bound
from diagnostics.causes import causes_for
from diagnostics.findings import Finding, Kind, Zone
from diagnostics.history.points import Point
from diagnostics.history.trend import Course
from diagnostics.history.watched import Watched

# A deviation of less than this many times what is allowed opens an alert only when it repeats.
LARGE = 1.5
MOST_NAMED = 5
HORIZON = 1000
EDGES: dict[Zone, str] = {"notify": "advisory limit", "alarm": "caution limit", "auto": "red line"}


@dataclass(frozen=True)
class Change:
    series: Watched
    size: float
    floor: float

    @property
    def amount(self) -> str:
        return self.difference(self.size)

    @property
    def side(self) -> str:
        return "above" if self.size > 0 else "below"

    def difference(self, size: float) -> str:
        """An estimate, so two digits are all that it has."""
        return units.quantity(abs(size), units.difference_unit(self.series.parameter.unit), 2)

    def finding(self, kind: Kind, rule: str, message: str, **details: object) -> Finding:
        series, column = self.series, self.series.columns[0]
        serious = bool(series.alarm) and self.size / series.alarm >= self.floor
        return Finding(
            kind,
            rule,
            "alarm" if serious and rule != "fleet" else "notify",
            series.columns,
            message,
            value=self.size,
            unit=units.difference_unit(series.parameter.unit),
            causes=causes_for(column, "high" if self.size > 0 else "low")
            or causes_for(column, "changed"),
            **details,  # type: ignore[arg-type]
        )


def noun(point: Point) -> str:
    if point.kind == "flight":
        return "flight"
    return "cycle" if point.cycle is not None else "reading"


def when(point: Point, number: int) -> str:
    if point.time is not None:
        return f"{point.time.day} {point.time:%b %Y}"
    return f"cycle {point.cycle}" if point.cycle is not None else f"{noun(point)} {number}"


def _subject(series: Watched) -> str:
    if series.source == "siblings":
        number = series.columns[0].removeprefix(series.parameter.name)
        return f"Cylinder {number}'s {series.parameter.label}"
    return series.label


def deviation(
    change: Change, point: Point, allowed: float, span: tuple[float, float], breaking_in: bool
) -> Finding:
    series = change.series
    message = f"{_subject(series)} was {change.amount} {change.side} its usual "
    message += "place among the other cylinders" if series.source == "siblings" else "value"
    message += f", against earlier {noun(point)}s"
    if series.source != "value":
        message += {
            "mixture": " at like power and mixture",
            "oil": " at like engine speed and oil temperature",
            "any": "",
        }.get(series.conditions, " at like power, allowing for the weather")
    message += f". Up to {change.difference(allowed)} is normal."
    if breaking_in:
        message += " A new part is being broken in: this is against the time before the fault."
    small = abs(change.size) < LARGE * allowed
    return change.finding(
        "deviation", "deviation", message, offset=span[0], seconds=span[1], must_repeat=small
    )


def trend(change: Change, point: Point, course: Course, since: str, outlook: str) -> Finding:
    series = change.series
    against = " against the other cylinders" if series.source == "siblings" else ""
    way = "up" if change.size > 0 else "down"
    if course.shape == "step":
        message = f"{_subject(series)} has been {way} by {change.amount}{against} since {since}."
    else:
        # A rate for ten flights would go beyond what a shorter drift has shown.
        count = 10 if course.points >= 10 else 1
        pace = f"every 10 {noun(point)}s" if count > 1 else f"a {noun(point)}"
        message = (
            f"{_subject(series)} has drifted {way} by {change.amount}{against} since {since}, "
            f"lately by {change.difference(count * course.rate)} {pace}.{outlook}"
        )
    return change.finding("trend", "trend", message)


def outlook(
    course: Course, bound: Bound, zone: Zone, edge: float, room: float, point: Point
) -> str:
    soonest, latest = max(1, math.floor(room / course.fastest)), math.ceil(room / course.slowest)
    if soonest > HORIZON:
        return ""
    limit = f"{EDGES[zone]} of {units.quantity(edge, bound.parameter.unit)}"
    span = f"{soonest:,} to {max(latest, soonest + 1):,} {noun(point)}s"
    return f" At this rate it reaches the {limit} in {span}."


def others(changes: Sequence[Change]) -> str:
    named = [
        f"{one.series.label} {'up' if one.size > 0 else 'down'}" for one in changes[:MOST_NAMED]
    ]
    rest = f" and {len(changes) - MOST_NAMED} more" if len(changes) > MOST_NAMED else ""
    return f" Moving with it: {', '.join(named)}{rest}."
