"""Screens an engine's columns: first those that tell its state, then the rest."""

from collections.abc import Mapping

import numpy as np

from diagnostics.flight.clock import Clock, Mask, Values
from diagnostics.flight.positions import family_of, members
from diagnostics.flight.screening import dropouts
from diagnostics.flight.screening.doubts import Doubt, Screened
from diagnostics.flight.screening.jumps import screen_jumps
from diagnostics.flight.screening.probes import PROBES, Probe

# A reading below the first number is contradicted when two witnesses are above theirs.
CONTRADICTED = {
    "rpm": (100.0, {"oil_pressure": 20.0, "fuel_flow": 1.0, "egt": 900.0, "power": 3.0}),
    "fuel_flow": (0.05, {"rpm": 1700.0, "egt": 1100.0}),
    "manifold_pressure": (2.0, {"rpm": 1700.0, "egt": 1100.0}),
}
CONTRADICTED_SECONDS = 13.0  # longer than the witnesses take to follow a real stop


def screen_power(clock: Clock, columns: Mapping[str, Values]) -> Screened:
    """A dead tachometer or flow meter must not pass for a stopped engine, and so end all checks."""
    screened = Screened(dict(columns))
    for name, (floor, witnesses) in CONTRADICTED.items():
        if name not in columns or not (low := columns[name] < floor).any():
            continue
        agree = [
            np.fmax.reduce([columns[each] for each in names]) > level
            for family, level in witnesses.items()
            if (names := members(family, columns))
        ]
        if len(agree) < 2:
            continue
        where = clock.tidy(low & (np.sum(agree, axis=0) >= 2), least=CONTRADICTED_SECONDS)
        if where.any() and (columns[name] >= floor).any():
            screened.add([Doubt(name, "contradicted", where)])
        elif where.any():
            del screened.columns[name]
            screened.absent.add(name)
    return screened


def screen_probes(clock: Clock, screened: Screened, states: Mapping[str, Mask]) -> None:
    """Heads come before exhausts, whose dropouts they are asked about."""
    columns = screened.columns
    names = [name for family in PROBES for name in members(family, columns)]
    if not names:
        return
    recorded = np.logical_or.reduce([columns[name] == columns[name] for name in names])
    watched = states.get("settled", recorded) & recorded
    for name in CONTRADICTED:
        if name in columns and not any(doubt.column == name for doubt in screened.doubts):
            screened.add(dropouts.missing(clock, name, columns[name], watched))
    for name in names:
        probe = PROBES[family_of(name)]
        if _not_fitted(name, columns, watched):
            screened.absent.add(name)
            continue
        screened.add(dropouts.missing(clock, name, columns[name], watched))
        floor = _screen_floor(clock, name, probe, screened, states, watched)
        usable = np.where(floor, np.nan, columns[name]) if floor.any() else columns[name]
        screened.add(screen_jumps(clock, name, usable, probe, floor, watched))
        screened.add(dropouts.stuck(clock, name, probe, columns, watched & ~floor))


def _not_fitted(name: str, columns: Mapping[str, Values], watched: Mask) -> bool:
    """A whole family at nothing throughout. No oil pressure at all is left to its bound."""
    if name == "oil_pressure" or (columns[name] > dropouts.OPEN_DEGREES).any() or not watched.any():
        return False
    family = members(family_of(name), columns)
    return not any(np.fmax.reduce(columns[each]) > np.fmin.reduce(columns[each]) for each in family)


def _screen_floor(
    clock: Clock,
    name: str,
    probe: Probe,
    screened: Screened,
    states: Mapping[str, Mask],
    watched: Mask,
) -> Mask:
    """Screens the readings at either end of the scale, and returns those of an open circuit."""
    values = screened.columns[name]
    if (beyond := values > probe.ceiling).any():
        screened.add([Doubt(name, "jumps", beyond, reported=bool((beyond & watched).any()))])
    if name == "oil_pressure":
        manoeuvring = states["manoeuvring"]
        screened.add(dropouts.pressure_dropouts(clock, name, values, watched, manoeuvring))
        return np.zeros(len(clock), dtype=bool)
    floor = dropouts.open_circuit(clock, values, probe, watched)
    if floor.any() and family_of(name) == "egt":
        columns, at_power = screened.columns, states.get("at_power", watched)
        screened.add(dropouts.exhaust_dropouts(clock, name, floor, columns, watched, at_power))
    else:
        screened.add(dropouts.dropout(clock, name, floor, watched))
    return floor
