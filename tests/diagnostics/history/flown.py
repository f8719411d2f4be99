"""Simulated flights and made-up rows as points."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

from diagnostics.catalogue import known_parameters
from diagnostics.flight.assessment import assess_flight
from diagnostics.history.assessment import assess_history
from diagnostics.history.points import WINDOW, Point, Reset
from diagnostics.simulation.flight_plans import LESSONS
from diagnostics.simulation.flights import simulate_flight

FIRST_DAY = datetime(2025, 6, 1, tzinfo=UTC)
PARAMETERS = list(known_parameters().values())


def day(number):
    return FIRST_DAY + timedelta(days=number)


@cache
def _flown(seed, faults, aircraft, position):
    lesson = LESSONS[seed % 3]
    samples = simulate_flight(
        "cessna-172s", day(seed), seed, faults, aircraft=aircraft, minutes=40, lesson=lesson
    )
    return assess_flight(samples, {position: (PARAMETERS, [])})[position]


def flight(number, *faults, aircraft="1", position="engine1"):
    seen = _flown(number % 7, faults, aircraft, position)
    return Point(day(number), None, 1.0, seen.values, seen.profile)


def flights(start, stop, *faults, **options):
    return [flight(number, *faults, **options) for number in range(start, stop)]


def raised(point, column, amount):
    """The same flight with one column higher throughout."""
    columns = dict(point.profile["columns"])
    columns[column] = [value + amount for value in columns[column]]
    values = {k: v + amount * k.startswith(f"{column}.") for k, v in point.values.items()}
    return replace(point, values=values, profile=point.profile | {"columns": columns})


def rows(**columns):
    each = zip(*columns.values(), strict=True)
    values = [dict(zip(columns, map(float, row), strict=True)) for row in each]
    return [Point(None, cycle, 0, row, kind="row") for cycle, row in enumerate(values, 1)]


def reset(before, kind, **terms):
    return Reset(day(before - 0.5), None, kind, **terms)


def assess(points, parameters=PARAMETERS, bounds=(), **options):
    return assess_history([], points, parameters, bounds, **options)


def stored(points, results):
    """As they come back from the database, which may reorder keys."""
    return [
        replace(
            p,
            flagged=r.flagged,
            memory=json.loads(json.dumps(r.memory, sort_keys=True, allow_nan=False)),
        )
        for p, r in zip(points, results, strict=True)
    ]


def assess_in_calls(points, size, parameters=PARAMETERS, bounds=(), **options):
    earlier, results = [], []
    for start in range(0, len(points), size):
        new = points[start : start + size]
        results += assess_history(earlier[-WINDOW:], new, parameters, bounds, **options)
        earlier += stored(new, results[start:])
    return results


def found(result, kind="deviation"):
    return [finding.parameters for finding in result.findings if finding.kind == kind]


def with_findings(results, kind=None):
    return [n for n, r in enumerate(results) if any(kind in (None, f.kind) for f in r.findings)]
