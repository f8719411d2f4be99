"""From a table's columns to sessions: one clock, the catalogue's units, and no placeholders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagnostics import catalogue
from diagnostics.readers import limits
from diagnostics.readers.body import Body
from diagnostics.readers.clock import steady_clock
from diagnostics.readers.columns import full_name, unit_of
from diagnostics.readers.dates import Seconds, as_datetime
from diagnostics.readers.results import Misfit, Quality, Session, Unreadable
from diagnostics.readers.table import Table
from diagnostics.samples import Samples
from diagnostics.units import convert

NO_ZONE = "The clock has no time zone, and is taken as UTC."

Values = NDArray[Any]

_ABSOLUTE_ZERO = {"degC": -273.0, "degF": -459.0}
_PLACEHOLDERS = (-999.0, -999.9, -9999.0, -99999.0, -32768.0)
# With these, zero from start to end is a reading. With the others it is an input left unconnected.
_MAY_STAY_ZERO = {
    *("rpm", "np", "ng", "n1", "n2", "oil_pressure", "airspeed", "ground_speed", "vertical_speed"),
    *("outside_air_temperature", "pitch", "roll", "lateral_acceleration"),
}
_LOWEST_LIVE_VOLTS = 6


@dataclass(frozen=True)
class Channel:
    """A column of the file, and the parameter that it is read as."""

    column: int
    name: str
    unit: str  # in the file
    target_unit: str

    @cached_property
    def family(self) -> str:
        return catalogue.family(self.name)

    @classmethod
    def known(cls, column: int, name: str, unit: str) -> "Channel":
        return cls(column, full_name(name), unit, unit_of(name) or "")


@dataclass
class Timing:
    """When a table's rows were written."""

    seconds: Seconds  # NaN where a row does not say
    dated: bool  # whether they count from 1970
    breaks: Sequence[int] = ()  # the rows that start a new session
    interval: float = 1.0
    notes: list[str] = field(default_factory=list)

    def spans(self) -> Iterator[slice]:
        if len(self.breaks) >= limits.SESSIONS:
            raise Misfit(
                f"The file splits into more than the limit of {limits.SESSIONS:,} sessions."
            )
        return (slice(*span) for span in pairwise([0, *self.breaks, len(self.seconds)]))


def without_placeholders(values: Values, channel: Channel) -> Values:
    """NaN in place of the numbers that recorders write for "no reading"."""
    lowest = np.fmin.reduce(values)
    if lowest <= _ABSOLUTE_ZERO.get(channel.unit, -np.inf):
        values = np.where(values <= _ABSOLUTE_ZERO[channel.unit], np.nan, values)
    if lowest <= max(_PLACEHOLDERS) and channel.family != "vertical_speed":
        values = np.where(np.isin(values, np.array(_PLACEHOLDERS, values.dtype)), np.nan, values)
    return values


def _has_sensor(values: Values, channel: Channel) -> bool:
    highest, family = np.fmax.reduce(values), channel.family
    if np.isnan(highest):
        return False
    if family == "voltage" and channel.unit == "volt":
        return bool(np.count_nonzero(values >= _LOWEST_LIVE_VOLTS) >= min(5, len(values) / 2))
    # 32 °F is the zero of a column that was converted from °C.
    if highest == 0 or (highest == 32 and channel.unit == "degF"):
        stuck = np.fmin.reduce(values) == highest
        return not stuck or family in _MAY_STAY_ZERO or unit_of(channel.name) is None
    return True


def build_sessions(
    table: Table,
    body: Body,
    channels: Sequence[Channel],
    timing: Timing,
    *,
    used: Sequence[int] = (),
    categories: Mapping[str, list[str]] = {},
    adjust: Callable[[Values, Channel, Seconds], Values] | None = None,
) -> list[Session]:
    """Of two channels with one name, each session has the first that holds readings.

    `used` are the other columns that the format has read. `adjust` applies a format's own quirks
    to one session's values, in the file's unit.
    """
    sessions = []
    for rows in timing.spans():
        clock = steady_clock(timing.seconds[rows], timing.interval)
        notes = [*body.quality.assumptions, *timing.notes, *clock.notes]
        columns: dict[str, Values] = {}
        units, read = {}, set(used)
        for channel in channels:
            if channel.name in columns:
                continue
            stored = body.numbers[channel.column][rows]
            values = without_placeholders(stored, channel)
            values = adjust(values, channel, clock.time) if adjust else values
            if _has_sensor(values, channel):
                # In place, so that a long log's values are held once.
                stored[:] = convert(values, channel.unit, channel.target_unit)
                columns[channel.name] = stored
                units[channel.name] = channel.target_unit
                read.add(channel.column)
        _rest_at_one_g(columns, notes)
        unused = [name for column, name in enumerate(table.names) if name and column not in read]
        words = {name: categories[name] for name in columns if name in categories}
        # What the file as a whole lost is counted once, with its last session.
        dropped = body.quality.dropped_rows if rows.stop == body.length else {}
        sessions.append(
            Session(
                Samples(clock.time, columns, units, words),
                as_datetime(clock.start) if timing.dated else None,
                Quality(dropped, clock.gaps, unused, notes),
            )
        )
    if not any(session.samples.columns for session in sessions):
        raise Unreadable("The file has rows, but no readings in them.")
    return sessions


def _rest_at_one_g(columns: dict[str, Values], notes: list[str]) -> None:
    """Some recorders leave gravity out. No flight spends most of its time weightless."""
    load = columns.get("normal_acceleration")
    if load is not None and np.count_nonzero(np.abs(load) < 0.5) > np.count_nonzero(load >= 0.5):
        columns["normal_acceleration"] = load + np.float32(1)
        notes.append("Normal acceleration is 0 at rest in this file, so 1 g was added.")
