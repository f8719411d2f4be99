"""What an engine was doing, from whichever of its columns the recorder has."""

from collections.abc import Mapping

import numpy as np

from diagnostics.flight.clock import Clock, Mask, Values, cover, quantile
from diagnostics.flight.phases import FLYING_KNOTS
from diagnostics.flight.positions import members

START_SECONDS = 30.0  # the time that engine makers allow for oil pressure to come up
STOP_SECONDS = 10.0
HIGH_REVVING_RPM = 3400.0
TURBINE_COLUMNS = ("ng", "n2", "n1", "itt")
# The best witness first. Each has the reading above which the engine runs by itself.
RUNNING_ABOVE = {
    "ng": 45.0,
    "n2": 45.0,
    "n1": 15.0,
    "rpm": 400.0,
    "np": 400.0,
    "fuel_flow": 0.3,
    "fuel_mass_flow": 2.0,
    "exhaust": 600.0,
    "itt": 600.0,
    "oil_pressure": 10.0,
    "power": 5.0,
}
# At power, a reading is above a floor, and above a share of its highest in the recording.
POWER_ABOVE = {
    "ng": (75.0, 0.0),
    "n1": (50.0, 0.0),
    "rpm": (1600.0, 0.68),
    "fuel_flow": (2.0, 0.28),
    "manifold_pressure": (15.0, 0.0),
}
POWER_ABOVE_OTHERWISE = {
    "power": (35.0, 0.0),
    "n2": (75.0, 0.0),
    "torque": (0.0, 0.35),
    "torque_percent": (25.0, 0.0),
    "exhaust": (1100.0, 0.8),
    "itt": (1000.0, 0.8),
}
# Steady power: none of these has moved by this share of its highest within 20 s.
STEADY_WITHIN = {"rpm": 0.03, "fuel_flow": 0.05, "manifold_pressure": 0.04, "ng": 0.02, "n1": 0.02}


def is_turbine(columns: Mapping[str, Values]) -> bool:
    return any(name in columns for name in TURBINE_COLUMNS)


def engine_states(clock: Clock, columns: Mapping[str, Values]) -> dict[str, Mask]:
    """The engine's states by word. A state that the columns cannot tell is left out."""
    signals = _signals(columns)
    if not any(name in signals for name in RUNNING_ABOVE):
        return build_states(columns, len(clock))
    starts, ends = clock.stretches(_turning(clock, signals), bridge=3.0, least=5.0)
    running = cover(len(clock), starts, ends)
    tops = {name: quantile(values[running], 0.98) for name, values in signals.items()}
    at_power = _at_power(signals, tops, running)
    starting = clock.around(starts, 60.0 if is_turbine(columns) else 0.0, START_SECONDS)
    stopping = clock.around(ends[ends < len(clock)], STOP_SECONDS, 0.0) & running
    states = {"running": running} | build_states(columns, len(clock), running)
    if at_power is not None:
        # An engine that stops or restarts at power is what the limits are there to see.
        starting &= ~at_power
        stopping &= ~at_power
        states["at_power"] = at_power
        states["high_power"] = at_power & _near_top(signals, tops)
    return states | {
        "starting": starting,
        "stopping": stopping,
        "settled": running & ~starting & ~stopping,
        "steady": running & ~_power_changing(clock, signals, tops),
    }


def build_states(
    columns: Mapping[str, Values], length: int, running: Mask | slice = slice(None)
) -> dict[str, Mask]:
    """What kind of engine it is, for limits that have to suit any."""
    probes = bool(members("cht", columns) or members("egt", columns))
    revving = "rpm" in columns and quantile(columns["rpm"][running], 0.6) > HIGH_REVVING_RPM
    return {"cylinder_probes": np.full(length, probes), "high_revving": np.full(length, revving)}


def _signals(columns: Mapping[str, Values]) -> dict[str, Values]:
    """The columns that witness power. One that never leaves zero has no sensor behind it."""
    wanted = (*RUNNING_ABOVE, "manifold_pressure", "torque", "torque_percent", "airspeed")
    signals = {name: columns[name] for name in wanted if name in columns}
    if exhausts := members("egt", columns):
        signals["exhaust"] = np.fmax.reduce([columns[name] for name in exhausts])
    alive = {name: values for name, values in signals.items() if (values > 0).any()}
    hot = "exhaust" in alive and (alive["exhaust"] > 900).any()
    return alive if hot else alive | {n: signals[n] for n in ("rpm", "ng") if n in signals}


def _turning(clock: Clock, signals: Mapping[str, Values]) -> Mask:
    turning = np.zeros(len(clock), dtype=bool)
    undecided = ~turning
    for name, floor in RUNNING_ABOVE.items():
        if name in signals and undecided.any():
            turning |= undecided & (signals[name] > floor)
            if name == "oil_pressure" and "airspeed" in signals:
                # As the only witness, lost oil pressure must not pass for a shutdown.
                turning |= undecided & (signals["airspeed"] > FLYING_KNOTS)
            undecided &= np.isnan(signals[name])
    return turning


def _at_power(
    signals: Mapping[str, Values], tops: Mapping[str, float], running: Mask
) -> Mask | None:
    """Every witness must agree, since a windmilling propeller keeps its RPM at idle."""
    rules = {name: rule for name, rule in POWER_ABOVE.items() if name in signals}
    if set(rules) <= {"rpm"}:
        spare = [name for name in POWER_ABOVE_OTHERWISE if name in signals]
        rules |= {name: POWER_ABOVE_OTHERWISE[name] for name in spare[:1]}
    if not rules:
        return None
    at_power = running.copy()
    for name, (floor, share) in rules.items():
        at_power &= ~(signals[name] <= max(floor, share * tops[name]))
    return at_power


def _near_top(signals: Mapping[str, Values], tops: Mapping[str, float]) -> Mask:
    shares = {"fuel_flow": 0.8, "power": 0.85, "torque": 0.85, "n1": 0.95, "ng": 0.97, "rpm": 0.93}
    name = next((name for name in shares if name in signals), next(iter(signals)))
    return signals[name] >= shares.get(name, 0.9) * tops[name]


def _power_changing(clock: Clock, signals: Mapping[str, Values], tops: Mapping[str, float]) -> Mask:
    changing = np.zeros(len(clock), dtype=bool)
    for name, share in STEADY_WITHIN.items():
        if name in signals:
            values = signals[name]
            changing |= np.abs(values - values[clock.earlier(20.0)]) > share * tops[name]
    return changing
