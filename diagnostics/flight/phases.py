"""Where the aircraft was in its flight, from air data or, failing that, from its engines."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from diagnostics.flight.clock import Clock, Mask, Values, cover, quantile, runs

FLYING_KNOTS = 50.0
TAXI_KNOTS = 25.0
FIELD_FEET = 60.0  # as near to a runway's height as an altimeter can tell
CIRCUIT_FEET = 200.0
CLIMB_FEET_PER_MINUTE = 300.0
SHORTEST_FLIGHT = 45.0
FIGURE_DEGREES = {"roll": 120.0, "pitch": 60.0}
FEWEST_FIGURES = 3  # one or two may be an upset and its recovery


@dataclass(frozen=True)
class Phases:
    states: dict[str, Mask]
    landings: int = 0


def find_phases(clock: Clock, columns: Mapping[str, Values], engines: Mapping[str, Mask]) -> Phases:
    """`columns` are the aircraft's own, and `engines` holds the states of any of its engines."""
    states = {"manoeuvring": _manoeuvring(clock, columns.get("normal_acceleration"))}
    states["aerobatic"] = np.full(len(clock), _figures(clock, columns) >= FEWEST_FIGURES)
    altitude = columns.get("altitude")
    if altitude is not None and not (altitude != 0)[altitude == altitude].any():
        altitude = None
    airborne = _airborne(clock, columns, altitude, engines)
    if airborne is None:
        return Phases(states)
    lift_offs, ends = runs(airborne)
    touchdowns = ends[ends < len(clock)]
    if altitude is not None and len(ends):
        touches = _touch_and_goes(clock, altitude, airborne)
        touchdowns = np.concatenate((touchdowns, touches))
        lift_offs = np.concatenate((lift_offs, touches))
    at_power = engines.get("at_power", airborne)
    takeoff = clock.around(lift_offs[lift_offs > 0], 10.0, 50.0) & at_power
    if altitude is None:
        rising, falling = engines.get("high_power", takeoff), ~at_power
    else:
        rate = _climb_rate(clock, altitude)
        rising, falling = rate > CLIMB_FEET_PER_MINUTE, rate < -CLIMB_FEET_PER_MINUTE
    en_route = airborne & ~takeoff
    states |= {
        "airborne": airborne,
        "on_ground": ~airborne,
        "takeoff": takeoff,
        "climb": en_route & rising & at_power,
        "cruise": en_route & ~rising & ~falling & at_power,
        "descent": en_route & falling,
        "landing": clock.around(touchdowns, 15.0, 15.0),
    }
    # A log that stops in the air was still followed by a landing.
    return Phases(states, len(touchdowns) + int(airborne[-1:].sum()))


def _manoeuvring(clock: Clock, load: Values | None) -> Mask:
    if load is None:
        return np.zeros(len(clock), dtype=bool)
    return clock.widen((load < 0.5) | (load > 2.0), 2.0, 5.0)


def _figures(clock: Clock, columns: Mapping[str, Values]) -> int:
    """How many times it went on its back or near the vertical."""
    beyond = np.zeros(len(clock), dtype=bool)
    for name in FIGURE_DEGREES.keys() & columns.keys():
        angle = np.abs(columns[name])
        beyond |= np.minimum(angle, 360 - angle) > FIGURE_DEGREES[name]  # 350° is 10° to the left
    return len(clock.stretches(beyond, bridge=10.0)[0])


def _airborne(
    clock: Clock,
    columns: Mapping[str, Values],
    altitude: Values | None,
    engines: Mapping[str, Mask],
) -> Mask | None:
    speeds = [columns[name] for name in ("airspeed", "ground_speed") if name in columns]
    for speed in speeds:
        if clock.seconds(speed > FLYING_KNOTS) >= SHORTEST_FLIGHT:
            return _by_speed(clock, speed, altitude)
    if any((speed > 0).any() for speed in speeds):
        return np.zeros(len(clock), dtype=bool)
    if "at_power" in engines:
        return _by_power(clock, engines)
    if altitude is not None:
        return clock.tidy(altitude > quantile(altitude, 0.02) + CIRCUIT_FEET, 30.0, SHORTEST_FLIGHT)
    return np.zeros(len(clock), dtype=bool) if speeds else None


def _by_speed(clock: Clock, speed: Values, altitude: Values | None) -> Mask:
    """Stalls and aerobatics are slow too: between two fast stretches, look for the ground."""
    starts, ends = clock.stretches(speed > FLYING_KNOTS, bridge=3.0)
    airborne = cover(len(clock), starts, ends)
    for start, end in zip(ends[:-1].tolist(), starts[1:].tolist(), strict=True):
        taxied = clock.durations[start:end][speed[start:end] < TAXI_KNOTS].sum() >= 20
        if not taxied and (altitude is None or not _at_bottom(clock, altitude, start, end)):
            airborne[start:end] = True
    return clock.tidy(airborne, least=SHORTEST_FLIGHT)


def _at_bottom(clock: Clock, altitude: Values, start: int, end: int) -> bool:
    """Whether a slow stretch was level, and lower than all of the minute before and after."""
    first, last = clock.index(clock.time[[start, end]] + (-60.0, 60.0))
    here, near = altitude[start:end], altitude[first:last]
    highest = np.fmax.reduce(here)
    return bool(
        highest - np.fmin.reduce(near) < FIELD_FEET
        and np.fmax.reduce(near) - highest > CIRCUIT_FEET
    )


def _by_power(clock: Clock, engines: Mapping[str, Mask]) -> Mask:
    """From the first long spell of high power to the last of any power. A run-up is shorter."""
    airborne = np.zeros(len(clock), dtype=bool)
    at_power = engines["at_power"]
    climbs, _ = clock.stretches(engines["high_power"], bridge=6.0, least=30.0)
    starts, ends = clock.stretches(at_power, bridge=300.0, least=180.0)
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        first = climbs.searchsorted(start)
        if first < len(climbs) and climbs[first] < end:
            flown = slice(climbs[first], end)
            airborne[flown] = clock.durations[flown][at_power[flown]].sum() >= 150
    return airborne


def _touch_and_goes(clock: Clock, altitude: Values, airborne: Mask) -> np.ndarray:
    """The lowest moments of returns to a known runway's height that never slowed to taxi."""
    starts, ends = runs(airborne)
    fields = [*altitude[starts[starts > 0]], *altitude[ends[ends < len(clock)]]]
    touches = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        flown = altitude[start:end]
        for field in fields[:1] + fields[-1:]:
            ups, downs = runs(~(flown < field + CIRCUIT_FEET))
            for first, last in zip(downs[:-1].tolist(), ups[1:].tolist(), strict=True):
                lowest = first + int(flown[first:last].argmin())
                if abs(flown[lowest] - field) < FIELD_FEET:
                    touches.append(start + lowest)
    return np.array(sorted(set(touches)), dtype=np.intp)


def _climb_rate(clock: Clock, altitude: Values) -> np.ndarray:
    earlier = clock.earlier(20.0)
    return (altitude - altitude[earlier]) * 60 / np.maximum(clock.time - clock.time[earlier], 20.0)
