"""Judges each new point of a component by the points before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from diagnostics.bounds import Bound, Check, Parameter
from diagnostics.findings import Finding
from diagnostics.flight.screening.messages import no_readings
from diagnostics.history import messages, robust
from diagnostics.history.fleet import FleetSnapshot, against_fleet
from diagnostics.history.like_flights import compare_flight
from diagnostics.history.like_rows import compare_row
from diagnostics.history.past import CHECKPOINT, FORMAT, Comparison, Past, Usual, last_checkpoint
from diagnostics.history.points import FEWEST, WINDOW, Point, Reset
from diagnostics.history.readings import Reading, read
from diagnostics.history.reference import Regime, stored_points
from diagnostics.history.reporting import Departures, Reporter
from diagnostics.history.robust import Array, Mask
from diagnostics.history.silence import silent_probes
from diagnostics.history.trend import trends
from diagnostics.history.watched import settings, watched_series

RULES = ("deviation", "trend")
_EVALUATED = [Check(rule, True, True) for rule in RULES]


@dataclass(frozen=True)
class HistoryAssessment:
    """`flagged` and `memory` are stored with the point, and come back in it."""

    findings: list[Finding]
    checks: list[Check]
    flagged: frozenset[str]
    memory: dict[str, Any] = field(default_factory=dict)


def assess_history(
    earlier: Sequence[Point],
    new: Sequence[Point],
    parameters: Sequence[Parameter],
    bounds: Sequence[Bound],
    resets: Sequence[Reset] = (),
    fleet: FleetSnapshot | None = None,
) -> list[HistoryAssessment]:
    """One assessment for each new point, the same however a history is cut into calls.

    Both lists are oldest first. `earlier` needs only the last `WINDOW` points.
    """
    earlier = earlier[-WINDOW:]
    if any(point.memory.get("format") != FORMAT for point in earlier):
        whole = assess_history([], [*earlier, *new], parameters, bounds, resets, fleet)
        return whole[len(earlier) :]
    checkpoint = last_checkpoint(earlier)
    kept = [] if checkpoint is None else stored_points(earlier[checkpoint].memory["reference"])
    series = watched_series([*kept, *earlier, *new], parameters)
    past = Past(series, read(earlier, series))
    flown = any(parameter.name in settings()["flights"] for parameter in parameters)
    return [_assess(reading, past, bounds, resets, fleet, flown) for reading in read(new, series)]


def _assess(
    reading: Reading,
    past: Past,
    bounds: Sequence[Bound],
    resets: Sequence[Reset],
    fleet: FleetSnapshot | None,
    compared_in_flight: bool,
) -> HistoryAssessment:
    point = reading.point
    memory = past.begin(resets, point)
    regime = past.reference.regime(reading)
    usual = past.usual(regime)
    now = _compare(reading, past, regime, usual)
    judged = (now.earlier >= FEWEST) & np.isfinite(now.shift + now.allowed)
    departures = _departures(now, judged, usual, past)
    findings = Reporter(departures, reading, past, memory).findings(bounds)
    flagged = point.flagged.union(*(past.series[place].columns for place in departures.places))
    if silent := silent_probes(reading, past):
        findings += [no_readings(name, "earlier flights have them") for name in silent]
        flagged = flagged.union(silent)

    checks = list(_EVALUATED)
    if not judged.any():
        followed = reading.has.any() or (compared_in_flight and point.kind != "row")
        reason = _why_not(reading, past, now, memory)
        checks = [Check(rule, False, True, reason) for rule in RULES if followed]
    if fleet and point.kind != "ground_run":
        before = [other.point for other in past.readings]
        fleet_findings, fleet_checks = against_fleet([*before, point], past.series, fleet, flagged)
        findings, checks = findings + fleet_findings, checks + fleet_checks

    level = _remember(now, judged, past, memory)
    past.add(reading, level, flagged, memory, regime)
    if memory["number"] % CHECKPOINT == 0:
        memory["reference"] = past.reference.dump()
    return HistoryAssessment(findings, checks, flagged, memory)


def _compare(reading: Reading, past: Past, regime: Regime | None, usual: Usual) -> Comparison:
    row = flight = None
    if reading.point.kind != "ground_run":
        if regime and past.series.plain.any():
            row = compare_row(reading, past, regime, usual)
        if reading.point.profile:
            flight = compare_flight(reading, past, regime)
    if row and flight:
        both = [(getattr(row, one.name), getattr(flight, one.name)) for one in fields(Comparison)]
        return Comparison(*(np.where(past.series.plain, *pair) for pair in both))
    unknown = np.full(len(past.series), np.nan)
    # The first row is its own reference.
    first = reading.values * (0 if reading.point.kind == "row" else np.nan)
    return row or flight or Comparison(first, unknown, unknown, unknown, np.zeros(len(unknown)))


def _departures(now: Comparison, judged: Mask, usual: Usual, past: Past) -> Departures:
    series, earlier, noise = past.series, usual.levels, usual.noise
    levels = np.concatenate([earlier, now.level[None]])
    drifting = series.named(past.memory.get("trends", ()))
    moved = np.where(
        judged & (now.level == now.level), trends(levels, noise, now, past, drifting), 0
    )
    deviating = judged & (np.abs(now.shift) > now.allowed)
    if deviating.any():
        deviating &= (now.shift * series.setting("direction") >= 0) & (series.setting("spiky") == 0)
        # Going back to how it began, as after a repair, is no fault.
        deviating &= now.in_part | ~(np.abs(now.level) < now.allowed / 2)
        # A drift that is already reported leaves its baseline behind, and that is nothing new.
        sudden = np.abs(now.level - robust.median(earlier[-FEWEST:])) > now.allowed
        known = series.named(past.memory.get("deviations", ()))
        deviating &= ~drifting | (moved == 0) | sudden | known
    return Departures(now, judged, deviating, moved, levels, noise)


def _remember(now: Comparison, judged: Mask, past: Past, memory: dict[str, Any]) -> Array:
    """Stores the comparison in few digits, and returns the levels as they will be read back."""
    fall = past.series.setting("fall")
    rise = now.allowed / np.where(now.shift < 0, fall, 1)
    table = robust.rounded(np.array([now.level, now.shift, rise, rise * fall]))
    lengths = np.where(judged, 3 + (fall != 1), 1).tolist()
    rows = zip(past.series.names, table.T.tolist(), lengths, strict=True)
    memory["series"] = {name: row[:length] for name, row, length in rows if row[0] == row[0]}
    if (in_part := judged & now.in_part).any():
        memory["in_part"] = [past.series.names[place] for place in np.flatnonzero(in_part)]
    return table[0]


def _why_not(reading: Reading, past: Past, now: Comparison, memory: dict[str, Any]) -> str:
    point, noun = reading.point, messages.noun(reading.point)
    if point.kind == "ground_run":
        return "Ground runs are not compared with flights."
    if not reading.has.any():
        return "This flight has no steady stretch under power to compare."
    if "breaking_in" in memory:
        return "The part is still being broken in. Its baseline starts after that."
    have = int(now.earlier[reading.has].max())
    if have < FEWEST:
        alike = " under like conditions" if reading.regime_conditions else ""
        return f"Needs three earlier {noun}s{alike} to compare with, and has {have}."
    return f"No earlier {noun} was run under conditions like these."
