"""Compares a flight with earlier ones, stretch by stretch, under like conditions."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from diagnostics.history import robust
from diagnostics.history.past import Comparison, Past
from diagnostics.history.points import FEWEST
from diagnostics.history.profile import MOST_STRETCHES
from diagnostics.history.readings import Reading, Stretches, families
from diagnostics.history.reference import Regime
from diagnostics.history.robust import Array, Mask
from diagnostics.history.watched import SeriesList, settings

BASELINE_FLIGHTS = 8
SIGMAS = 3.0
# The squared distance, in the steps of the `alike` settings, beyond which nothing is compared.
FARTHEST = 4.0
LEAST_SECONDS = 40
# (seconds, margin): a change in part of a flight must be the larger, the shorter it lasts.
PARTS = ((100, 2.5), (240, 1.15))
UNLIKE_FLOORS = 2.5
# A cylinder's place is familiar within this many floors of one that it had this far away.
FAMILIAR, ROUGHLY = 0.4, 9.0


def compare_flight(reading: Reading, past: Past, regime: Regime | None) -> Comparison | None:
    flights, baseline, reference = _earlier_flights(past, regime)
    if not flights:
        return None
    series, new = past.series, reading.stretches
    # These have an axis each for the new flight's stretches, the earlier flights and the series.
    distances = _distances(new, [flight.stretches for flight in flights])
    change, likeness = _changes(new, [flight.stretches for flight in flights], distances, series)
    seconds = np.where(change == change, new.seconds[:, None, None], 0)
    by_flight = robust.weighted_quantile(change, seconds * likeness)
    by_flight[seconds.sum(axis=0) < LEAST_SECONDS] = np.nan

    recent = np.where(baseline, by_flight, np.nan)
    earlier = baseline.sum(axis=0)
    shift = robust.median(recent)
    shift[robust.count(recent) < np.minimum(earlier, FEWEST - 1)] = np.nan
    level = robust.median(np.where(reference, by_flight, np.nan))
    level = np.where(reference.sum(axis=0) < np.minimum(earlier, FEWEST), shift, level)

    floor = _floor(new, series, shift)
    allowed = np.fmax(floor, SIGMAS * robust.scatter(recent, shift))
    allowed = np.minimum(allowed, floor * series.setting("ceiling"))

    by_stretch = _agreed(np.where(baseline, change, np.nan))
    seen = np.where(baseline[:, None], _stacked([one.stretches.apart for one in flights]), np.nan)
    by_stretch = np.where(by_stretch == by_stretch, by_stretch, _out_of_range(new, seen, series))
    familiar = _familiar(new, seen, distances, series)
    part = _in_part(np.where(familiar, 0, by_stretch), new, allowed, series)
    in_part = (part == part) & ~(np.abs(shift) > allowed * _leeway(shift, series))
    shift = np.where(in_part, part, shift)
    floor, allowed = floor * _leeway(shift, series), allowed * _leeway(shift, series)
    shifted = by_stretch * np.sign(shift) > allowed / 2
    offset = new.offsets[np.where(shifted, new.offsets[:, None], np.inf).argmin(axis=0)]
    seconds = new.seconds @ shifted
    return Comparison(level, shift, allowed, floor, earlier, 1.0, in_part, offset, seconds)


def _leeway(change: Array, series: SeriesList) -> Array:
    return np.where(change < 0, series.setting("fall"), 1)


def _in_part(change: Array, new: Stretches, allowed: Array, series: SeriesList) -> Array:
    """A change that was large enough for long enough in a part of the flight, or NaN."""
    fading = (change < 0) & new.fading[:, None] & (series.setting("fall") > 1)
    change = np.where(fading | (series.setting("in_part") == 0), np.nan, change)
    part = np.full(len(series), np.nan)
    if (np.abs(change) > allowed).any():
        for least_seconds, margin in PARTS:
            held = _held(change, new.seconds, least_seconds)
            part = np.where(np.abs(held) > margin * allowed * _leeway(held, series), held, part)
    return part


def _earlier_flights(past: Past, regime: Regime | None) -> tuple[list[Reading], Mask, Mask]:
    """The flights to compare with, and for each series which are its baseline and its reference."""
    width = len(past.series)
    members = regime.members if regime else []
    window = list(past.readings)
    flown = [place for place, reading in enumerate(window, -len(window)) if reading.point.profile]
    flights = [reading for reading, _ in members] + [window[place] for place in flown]
    reference = np.zeros((len(flights), width), dtype=bool)
    reference[: len(members)] = np.reshape([own for _, own in members], (-1, width))
    unflagged, unchanged = reference.copy(), np.zeros_like(reference)
    unflagged[len(members) :], unchanged[len(members) :] = (
        past.unflagged[flown],
        past.unchanged[flown],
    )
    # A reference flight that is still in the window must not count twice.
    in_window = {window[place].number for place in flown}
    unflagged[: len(members)][[reading.number in in_window for reading, _ in members]] = False
    baseline = _latest(unflagged, BASELINE_FLIGHTS)
    # An engine that touches an advisory limit on every flight would never get a baseline.
    baseline |= _latest(unchanged & ~unflagged, FEWEST - baseline.sum(axis=0))
    used = np.any(baseline | reference, axis=1)
    return list(compress(flights, used.tolist())), baseline[used], reference[used]


def _latest(mask: Mask, most: int | Array) -> Mask:
    return mask & (mask[::-1].cumsum(axis=0)[::-1] <= most)


@cache
def _condition_groups() -> tuple[list[str], Array]:
    groups = settings()["conditions"]
    uses = [[name in group for group in groups.values()] for name in settings()["alike"]]
    return list(groups), np.array(uses, dtype=float)


def _stacked(arrays: Sequence[Array]) -> Array:
    stack = np.full((len(arrays), MOST_STRETCHES, *arrays[0].shape[1:]), np.nan)
    for row, array in zip(stack, arrays, strict=True):
        row[: len(array)] = array
    return stack


def _distances(new: Stretches, earlier: Sequence[Stretches]) -> dict[str, Array]:
    """By group of conditions: from each stretch to each stretch of each earlier flight."""
    names, uses = _condition_groups()
    shared = (new.conditions == new.conditions).any(axis=0)
    conditions = _stacked([flight.conditions[:, shared] for flight in earlier])
    distances = np.fmax((new.conditions[:, None, None, shared] - conditions) ** 2, 0) @ uses[shared]
    return {name: distances[..., place] for place, name in enumerate(names)}


def _changes(
    new: Stretches, earlier: Sequence[Stretches], distances: dict[str, Array], series: SeriesList
) -> tuple[Array, Array]:
    """Each stretch less the most like one of each earlier flight, and how alike the two are."""
    flown = _stacked([flight.offsets - flight.offsets.min() for flight in earlier])
    new_flown = new.offsets - new.offsets.min()
    values = _stacked([flight.trusted for flight in earlier])
    outside = _stacked([flight.outside for flight in earlier])
    flights = np.arange(len(earlier))

    @cache
    def match(group: str, warm_up: float, least_power: float) -> tuple[Any, Array]:
        distance = np.where(flown >= warm_up, distances[group], np.inf)
        # Among equally like stretches, take the one at the same stage of the flight.
        nearest = (distance + np.fmax(np.abs(new_flown[:, None, None] - flown), 0) / 1e4).argmin(
            axis=2
        )
        least = distance.min(axis=2)
        alike = (least <= FARTHEST) & ((new_flown >= warm_up) & (new.power >= least_power))[:, None]
        return nearest, np.where(alike, 1 / (1 + least) ** 2, np.nan)

    cylinders = dict(families(series))
    change = np.full((len(new.offsets), len(earlier), len(series)), np.nan)
    likeness = change.copy()
    for place, one in enumerate(series):
        if one.source == "value":
            continue
        nearest, likeness[..., place] = match(one.conditions, one.warm_up, one.least_power)
        own = cylinders.get(place, place)
        difference = new.values[:, None, own] - values[flights, nearest][..., own]
        if place in cylinders:
            difference = _common(difference)
        if one.weather:
            weather = one.weather * np.nan_to_num(new.outside[:, None] - outside[flights, nearest])
            difference -= difference.clip(np.minimum(weather, 0), np.maximum(weather, 0))
        change[..., place] = difference
    for members in cylinders.values():
        change[..., members] -= _common(change[..., members])[..., None]
    change[likeness != likeness] = np.nan
    return change, np.nan_to_num(likeness)


def _common(changes: Array) -> Array:
    """The change that the cylinders, on the last axis, share.

    Of two middle values it is the smaller in size, so that two hot cylinders of four stand out.
    """
    by_cylinder = changes.transpose(2, 0, 1)
    lower, upper = robust.middles(by_cylinder)
    return np.where(robust.count(by_cylinder) >= 3, np.minimum(np.maximum(lower, 0), upper), np.nan)


def _agreed(change: Array) -> Array:
    """Each stretch's change, where enough earlier flights have a stretch like it."""
    by_flight = change.transpose(1, 0, 2)
    return np.where(robust.count(by_flight) >= FEWEST - 1, robust.median(by_flight), np.nan)


def _familiar(new: Stretches, seen: Array, distances: dict[str, Array], series: SeriesList) -> Mask:
    """Where a cylinder is about where it has been before, under roughly these conditions.

    Behind a carburettor, a touch of throttle that no gauge shows moves one EGT by over 100 °F.
    """
    # The earlier stretches go on the last axis, where NumPy reduces several times as fast.
    by_series = np.ascontiguousarray(seen.reshape(-1, len(series)).T)
    far = np.where(distances["mixture"] <= ROUGHLY, 0, np.nan)
    near = by_series + far.reshape(len(far), 1, -1)
    lowest, highest = np.fmin.reduce(near, axis=2), np.fmax.reduce(near, axis=2)
    return np.abs(new.apart - new.apart.clip(lowest, highest)) < FAMILIAR * series.setting("floor")


def _out_of_range(new: Stretches, seen: Array, series: SeriesList) -> Array:
    """How far each cylinder lies beyond every place that it has had among the others.

    This judges stretches unlike any before. A new way of leaning moves healthy cylinders too, so
    only a gross distance counts.
    """
    lowest, highest = np.fmin.reduce(seen, axis=(0, 1)), np.fmax.reduce(seen, axis=(0, 1))
    beyond = new.apart - new.apart.clip(lowest, highest)
    return np.where(np.abs(beyond) > UNLIKE_FLOORS * series.setting("floor"), beyond, np.nan)


def _held(change: Array, seconds: Array, least: float) -> Array:
    """The largest change, up or down, that lasted at least so long."""
    share = least / np.maximum(seconds @ (change == change), 1)
    down, up = (
        -robust.weighted_quantile(sign * change, seconds[:, None], share) for sign in (1, -1)
    )
    return np.where(share > 1, np.nan, np.where(up > down, up.clip(0), -down.clip(0)))


def _floor(new: Stretches, series: SeriesList, shift: Array) -> Array:
    usual = robust.median(new.values) - shift
    floor = np.fmax(series.setting("floor"), series.setting("share") * np.abs(usual))
    if np.isnan(new.outside).all():
        # Without the outside temperature, a hot day cannot be told from a hot engine.
        return np.where(series.setting("weather") > 0, 2 * floor, floor)
    return floor
