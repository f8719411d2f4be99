"""Readings that vanish, fall to nothing, or stand still, while the engine goes on."""

from collections.abc import Mapping

import numpy as np

from diagnostics.flight.clock import Clock, Mask, Values, cover, quantile, runs
from diagnostics.flight.derived import sibling_difference
from diagnostics.flight.positions import members
from diagnostics.flight.screening.doubts import Doubt
from diagnostics.flight.screening.probes import Probe

OPEN_DEGREES = 35.0  # an open circuit reads 0 °F, 0 °C or less
BLINK_SECONDS = 8.0  # too short for a probe to cool, or for a pump to lose and regain its prime
SHORTEST_REPORTED = 3.0
SHORTEST_MISSING = 10.0
COOLING_PER_SECOND = 0.25
COOLING_DEGREES = (25.0, 60.0)
FIRING_DEGREES = 1000.0  # of EGT
SWITCHED_PSI = 25.0
SWITCHINGS, SWITCHED_SECONDS = 3, 30.0  # so many such breaks in oil pressure are a loose wire
RUNS_DRY_SECONDS = 600.0  # longer than an engine lasts without oil
COLD_HEAD_DEGREES = 100.0
FIRING_HEAD_DEGREES = 250.0


def open_circuit(clock: Clock, values: Values, probe: Probe, watched: Mask) -> Mask:
    """Where a temperature is at the floor, but not because the day is cold."""
    low = values <= OPEN_DEGREES
    if not low.any():
        return low
    starts, ends = runs(low | np.isnan(values))
    beside = np.fmax(values[np.maximum(starts - 1, 0)], values[np.minimum(ends, len(clock) - 1)])
    never_warmed = np.add.reduceat(clock.durations * (low & watched), starts) > probe.warm_seconds
    broken = (beside > 2 * OPEN_DEGREES) | never_warmed
    return low & cover(len(clock), starts[broken], ends[broken])


def dropout(
    clock: Clock, name: str, where: Mask, watched: Mask, masked: bool = True
) -> list[Doubt]:
    if not where.any():
        return []
    lasting = clock.seconds(where & watched) >= SHORTEST_REPORTED
    return [Doubt(name, "dropout", where, masked, reported=lasting)]


def missing(clock: Clock, name: str, values: Values, watched: Mask) -> list[Doubt]:
    """Blank cells in one column. `watched` leaves out rows in which the whole engine is blank."""
    blank = np.isnan(values) & watched
    if (
        not blank.any()
        or clock.seconds(clock.tidy(blank, least=SHORTEST_REPORTED)) < SHORTEST_MISSING
    ):
        return []
    return [Doubt(name, "dropout", blank)]


def exhaust_dropouts(
    clock: Clock,
    name: str,
    floor: Mask,
    columns: Mapping[str, Values],
    watched: Mask,
    at_power: Mask,
) -> list[Doubt]:
    """An EGT at the floor is the probe's fault only if the cylinder's head stays warm.

    With no head to ask, the way down decides. A dead cylinder still pumps warm air and its probe
    takes many seconds to cool, so only a circuit goes from firing to nothing between two samples.
    """
    exhaust = columns[name]
    heads = members("cht", columns)
    own = name.replace("egt", "cht")
    head = columns.get(own)
    compared = head is not None and len(heads) >= 3
    if compared:
        head = sibling_difference(np.array([columns[each] for each in heads]))[heads.index(own)]
    probe_fault, unwitnessed = np.zeros((2, len(clock)), dtype=bool)
    starts, ends = runs(floor)
    for start, end, seconds in zip(starts, ends, clock.lengths(starts, ends), strict=True):
        fired = start == 0 or exhaust[start - 1] > FIRING_DEGREES
        switched = fired and np.ptp(exhaust[start:end]) < 1
        # At idle a healthy head may fall far behind the others.
        asked = start + at_power[start:end].nonzero()[0]
        asked = asked if len(asked) else np.arange(start, end)
        if seconds <= BLINK_SECONDS or not watched[start:end].any():
            probe_fault[start:end] = True
        elif head is None or np.isnan(head[asked]).mean() > 0.5:
            (probe_fault if switched else unwitnessed)[start:end] = True
        elif switched and not compared:  # a lone head also cools with the throttle
            probe_fault[start:end] = quantile(head[asked]) >= FIRING_HEAD_DEGREES
        else:
            witness = head[np.r_[max(start - 1, 0), asked]]
            probe_fault[start:end] = _stays_warm(witness, seconds, compared)
    doubts = dropout(clock, name, probe_fault, watched)
    return doubts + dropout(clock, name, unwitnessed, watched, masked=False)


def _stays_warm(head: Values, seconds: float, compared: bool) -> bool:
    """`head` is the CHT, or its difference from its siblings', from just before the dropout."""
    lowest = quantile(head, 0.1)
    if compared and lowest < -COLD_HEAD_DEGREES:
        return False
    if not compared and quantile(head) < FIRING_HEAD_DEGREES:
        return False
    # Over many minutes a healthy head wanders with power, and a dead one cools far more.
    allowed = np.clip(COOLING_PER_SECOND * seconds, *COOLING_DEGREES)
    return bool(head[head == head][0] - lowest < allowed)


def pressure_dropouts(
    clock: Clock, name: str, values: Values, watched: Mask, manoeuvring: Mask
) -> list[Doubt]:
    """Oil pressure that switches to nothing, and comes back or does the engine no harm.

    A blink is put down to the sender, and so are several short breaks that each end at the
    pressure at which they began. Anything else is judged as well.
    """
    starts, ends = runs(values < 2)
    if not len(starts):
        return []
    seconds = np.add.reduceat(clock.durations * (watched & (values < 2)), starts)
    before, after = values[np.maximum(starts - 1, 0)], values[np.minimum(ends, len(clock) - 1)]
    fell, returned = before > SWITCHED_PSI, after > SWITCHED_PSI
    clean = fell & returned & watched[starts] & ~manoeuvring[starts]
    # The pressure must hold in between: a real loss can be cut into pieces by a probe's spikes.
    held = clock.lengths(ends[:-1], starts[1:]) > SWITCHED_SECONDS
    brief = clean & (seconds <= SWITCHED_SECONDS) & np.r_[True, held] & np.r_[held, True]
    loose = np.count_nonzero(brief & (np.abs(after - before) < 0.1 * before)) >= SWITCHINGS
    blink = (brief & loose) | (clean & (seconds <= BLINK_SECONDS))
    lasting = fell & ~blink & (seconds > BLINK_SECONDS) & (returned | (seconds > RUNS_DRY_SECONDS))
    doubts = dropout(clock, name, cover(len(clock), starts[blink], ends[blink]), watched)
    where = cover(len(clock), starts[lasting], ends[lasting]) & watched
    return doubts + dropout(clock, name, where, watched, masked=False)


def stuck(
    clock: Clock, name: str, probe: Probe, columns: Mapping[str, Values], watched: Mask
) -> list[Doubt]:
    """Exactly one value for minutes, while the readings that it follows move."""
    values = columns[name]
    starts, ends = clock.stretches(
        (values[1:] == values[:-1]) & watched[1:], least=probe.stuck_seconds
    )
    if not len(starts):
        return []
    family, change = probe.follows
    others = [columns[other] for other in members(family, columns) if other != name]
    frozen = np.zeros(len(clock), dtype=bool)
    for start, end in zip(starts.tolist(), (ends + 1).tolist(), strict=True):
        moved = [quantile(o[start:end], 0.98) - quantile(o[start:end], 0.02) for o in others]
        frozen[start:end] = quantile(np.array(moved, dtype=float)) > change
    harmless = (values >= probe.harmless[0]) & (values <= probe.harmless[1])
    parts = ((frozen & harmless, True), (frozen & ~harmless, False))
    return [Doubt(name, "stuck", where, masked) for where, masked in parts if where.any()]
