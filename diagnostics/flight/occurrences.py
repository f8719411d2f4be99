"""Counts a series' occurrences in the zones on one side of a bound."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from diagnostics.bounds import Bound
from diagnostics.findings import ZONES, Zone
from diagnostics.flight.clock import Clock, Mask, cover, runs


@dataclass(frozen=True)
class Occurrences:
    """Each occurrence counts once, in the worst zone in which it spent the bound's seconds."""

    zone: Zone  # the worst
    counts: dict[Zone, int]
    seconds: dict[Zone, float]
    worst: Mask  # the samples in the worst zone


def find_occurrences(
    clock: Clock, beyond: Mapping[Zone, Mask], uncleared: Mask, bound: Bound
) -> Occurrences | None:
    """`beyond` has the samples past each zone's edge, `uncleared` those within the deadband too."""
    starts, ends = _episodes(clock, uncleared, bound.clear_seconds)
    if not len(starts):
        return None
    counts: dict[Zone, int] = {}
    seconds: dict[Zone, float] = {}
    counted = np.zeros(len(starts), dtype=bool)
    timed = np.zeros(len(clock), dtype=bool)
    worst: tuple[Zone, Mask] | None = None
    for zone in (zone for zone in reversed(ZONES) if zone in beyond):
        # Nothing between two episodes is beyond an edge, so sums may run on to the next start.
        spent = np.add.reduceat(clock.durations * beyond[zone], starts)
        reached = np.logical_or.reduceat(beyond[zone], starts) & (spent >= bound.seconds - 1e-6)
        if not reached.any():
            continue
        inside = beyond[zone] & cover(len(clock), starts[reached], ends[reached])
        if count := int((reached & ~counted).sum()):
            counts[zone] = count
        if time := clock.seconds(inside & ~timed):
            seconds[zone] = time
        counted |= reached
        timed |= inside
        worst = worst or (zone, inside)
    return Occurrences(worst[0], counts, seconds, worst[1]) if worst else None


def _episodes(clock: Clock, uncleared: Mask, clear_seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """Stretches out of the safe zone. A gap in the data ends one as time in the safe zone does."""
    starts, ends = runs(uncleared)
    cuts = (clock.before_gap[:-1] & uncleared[:-1] & uncleared[1:]).nonzero()[0] + 1
    if len(cuts):
        starts, ends = np.union1d(starts, cuts), np.union1d(ends, cuts)
    if len(starts) < 2:
        return starts, ends
    left = clock.time[ends[:-1] - 1] + clock.durations[ends[:-1] - 1]
    cleared = clock.time[starts[1:]] - left >= max(clear_seconds, 1e-6)
    return starts[np.concatenate(([True], cleared))], ends[np.concatenate((cleared, [True]))]
