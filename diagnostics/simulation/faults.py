"""Faults of a given size, planted in the samples of a simulated or a real flight."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from diagnostics.samples import Samples

Values = NDArray[np.floating]
FLYING_KNOTS = 50


@dataclass(frozen=True)
class Fault:
    """One of `KINDS`. Without a size it has that kind's usual one."""

    kind: str
    size: float | None = None
    cylinder: int = 1
    onset: float = 0.4  # for a fault that begins in flight, as a share of the time airborne
    column: str = ""  # in place of the kind's own, such as the probe that drops out

    @property
    def columns(self) -> list[str]:
        """The full names of the columns that it changes."""
        patterns = [self.column] if self.column else KINDS[self.kind][0]
        return [pattern.format(self.cylinder) for pattern in patterns]


@dataclass(frozen=True)
class _Clock:
    since_onset: Values
    since_landing: Values
    warm: Values  # 0 for a cold engine, 1 at cruising heat

    def ramp(self, seconds: float) -> Values:
        return 1 - np.exp(-np.maximum(self.since_onset, 0) / seconds)

    def every(self, period: float, seconds: float) -> NDArray[np.bool_]:
        flying = (self.since_onset >= 0) & (self.since_landing < 0)
        return flying & (self.since_onset % period < seconds)


def _hotter(values: Values, size: float, clock: _Clock) -> Values:
    return values + size * clock.warm


def _swinging(values: Values, size: float, clock: _Clock) -> Values:
    return values + size * clock.warm * np.sin(2 * np.pi * clock.since_onset / 60)


def _lower_by_percent(values: Values, size: float, clock: _Clock) -> Values:
    return values * (1 - size / 100)


def _cooling(values: Values, size: float, clock: _Clock) -> Values:
    # An exhaust probe cools in seconds, and a cylinder head in minutes.
    seconds = 15 if np.nanmax(values) > 700 else 120
    return values - np.maximum(values - size, 0) * clock.ramp(seconds)


def _overheating(values: Values, size: float, clock: _Clock) -> Values:
    wandering = size - 4 * np.sin(clock.since_onset / 50) ** 2  # A real head is never quite still.
    return values + np.maximum(wandering - values, 0) * clock.ramp(90) * clock.warm


def _collapsing(values: Values, size: float, clock: _Clock) -> Values:
    return values - np.maximum(values - size, 0) * clock.ramp(20)


def _jumping(values: Values, size: float, clock: _Clock) -> Values:
    return values + size * clock.every(47, 3)


def _dropping_out(values: Values, size: float, clock: _Clock) -> Values:
    return np.where(clock.every(300, size), 0, values)


def _discharging(values: Values, size: float, clock: _Clock) -> Values:
    return np.where(clock.every(np.inf, size), values * 0.86, values)


def _thump(values: Values, size: float, clock: _Clock) -> Values:
    return np.where(clock.since_landing == 0, size, values)


# kind: (columns, usual size, change)
KINDS: dict[str, tuple[list[str], float, Callable[[Values, float, _Clock], Values]]] = {
    "hot_cylinder": (["engine1.cht{}"], 35, _hotter),  # °F added
    "high_egt": (["engine1.egt{}"], 90, _hotter),  # °F added
    "hot_oil": (["engine1.oil_temperature"], 25, _hotter),  # °F added
    "valve_oscillation": (["engine1.egt{}"], 30, _swinging),  # ± °F, once a minute
    "low_oil_pressure": (["engine1.oil_pressure"], 15, _lower_by_percent),
    "dead_cylinder": (["engine1.egt{}", "engine1.cht{}"], 150, _cooling),  # °F reached
    "overheat": (["engine1.cht{}"], 530, _overheating),  # °F reached
    "oil_pressure_loss": (["engine1.oil_pressure"], 4, _collapsing),  # psi reached
    "jumping_probe": (["engine1.oil_temperature"], 80, _jumping),  # °F of each jump
    "probe_dropout": (["engine1.cht{}"], 40, _dropping_out),  # seconds of each dropout
    "charging_dropout": (["bus1.voltage"], 240, _discharging),  # seconds
    "hard_landing": (["normal_acceleration"], 2.6, _thump),  # g
}


def plant(samples: Samples, fault: Fault) -> Samples:
    """A copy of the samples with the fault in them."""
    _, usual_size, change = KINDS[fault.kind]
    size = usual_size if fault.size is None else fault.size
    clock = _clock(samples, fault.onset)
    changed = {
        name: change(samples.columns[name], size, clock).astype(np.float32)
        for name in fault.columns
    }
    return replace(samples, columns=samples.columns | changed)


def _clock(samples: Samples, onset: float) -> _Clock:
    flying = samples.time[samples.columns["airspeed"] > FLYING_KNOTS]
    first, last = (flying if len(flying) else samples.time)[[0, -1]]
    head = samples.columns["engine1.cht2"]
    return _Clock(
        since_onset=samples.time - (first + onset * (last - first)),
        since_landing=samples.time - last,
        warm=np.nan_to_num(np.clip((head - 120) / 130, 0, 1)),
    )
