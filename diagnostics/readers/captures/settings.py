"""Completes a file's signals with what its sender says, or asks for all that is missing at once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagnostics import units
from diagnostics.readers.captures.signals import MOST_CHANNELS, Signals
from diagnostics.readers.results import Question, Unreadable

KEY = "capture"
G = "standard_gravity"
UNITS = {G: "g", "meter/second**2": "m/s²"}
LAYOUTS = {
    "channels": "Channels that were recorded together",
    "captures": "Captures of one channel, the oldest first",
}
RANGES = {"sample_rate": (100, 10_000_000), "rpm": (1, 1_000_000)}
_WORDS = {"sample_rate": "sample rate in Hz", "rpm": "shaft speed in rpm"}


@dataclass(frozen=True)
class Capture:
    """Channels of one length, in g. The one named `channel` is at the bearing."""

    channels: dict[str, NDArray[np.float32]]
    channel: str
    sample_rate: float
    rpm: float
    start: datetime | None
    assumptions: list[str] = field(default_factory=list)


def complete(
    signals: Signals, answers: Mapping[str, Any], usual: Mapping[str, Any] = {}
) -> list[Capture]:
    """The file's own rate, speed and unit come first, then `answers`, then the bearing's `usual`.

    Replies stand under "capture", or by themselves: sample_rate, rpm, channel, layout, unit, taken.
    """
    reply = answers.get(KEY)
    said = _given(answers) | _given(reply if isinstance(reply, dict) else {})
    given, notes = _given(usual) | said, list(signals.assumptions)
    proposal = _proposal(signals, usual)
    try:
        rate, rpm = (_number(key, signals, given, said, notes) for key in RANGES)
        is_series = _is_series(signals, given)
        channel = "channel 1" if is_series else find_channel(list(signals.channels), given)
        unit = _choice("unit", UNITS, units.parse_unit(str(given.get("unit"))) or given.get("unit"))
        start = signals.start or _time(given.get("taken"))
    except ValueError as error:
        text = str(error) or _question(signals, proposal)
        raise Question(
            KEY, text, proposal=proposal, preview=[list(signals.channels)[:MOST_CHANNELS]]
        ) from None
    if unit is None and channel not in signals.units:
        notes.append("The file names no unit, and is taken to be in g.")
    if signals.units.get(channel, G) not in UNITS:
        symbol = units.symbol(signals.units[channel])
        raise Unreadable(f"“{channel}” is in {symbol}. A capture is acceleration, in g or m/s².")
    scales = {name: signals.units.get(name, unit or G) for name in signals.channels}
    in_g = {
        name: units.convert(values, scales[name], G).astype(np.float32)
        for name, values in signals.channels.items()
        if scales[name] in UNITS
    }
    if is_series:
        return [
            Capture(
                {channel: row},
                channel,
                rate,
                rpm,
                start and start + timedelta(microseconds=place),
                notes,
            )
            for place, row in enumerate(in_g.values())
        ]
    alike = {name: values for name, values in in_g.items() if len(values) == len(in_g[channel])}
    return [Capture(alike, channel, rate, rpm, start, notes)]


def checked_number(key: str, value: Any) -> float:
    """A `sample_rate` or an `rpm`, or a ValueError."""
    low, high = RANGES[key]
    try:
        if low <= float(value) <= high:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"The {_WORDS[key]} must be from {low:,} to {high:,}, not “{value!s:.20}”.")


def find_channel(names: list[str], given: Mapping[str, Any]) -> str:
    """By its name, its number from 1, or a part of its name that no other has."""
    if len(names) == 1:
        return names[0]
    if "channel" not in given:
        raise ValueError
    wanted = str(given["channel"]).strip()
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    matches = [name for name in names if wanted.casefold() in name.casefold()]
    if found := (wanted in names and wanted) or by_number.get(wanted):
        return found
    if len(matches) != 1:
        raise ValueError(f"“{wanted:.40}” does not name one of the channels: {_listed(names)}.")
    return matches[0]


def _given(replies: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in replies.items() if value not in (None, "")}


def _own(signals: Signals, key: str) -> float | None:
    value = getattr(signals, key)
    return value if value and RANGES[key][0] <= value <= RANGES[key][1] else None


def _number(
    key: str, signals: Signals, given: Mapping[str, Any], said: Mapping[str, Any], notes: list[str]
) -> float:
    if own := _own(signals, key):
        return own
    if key not in given:
        raise ValueError
    source = "given by its sender" if key in said else "that is usual for this bearing"
    notes.append(f"The {_WORDS[key]} is not in the file. It is the one {source}.")
    return checked_number(key, given[key])


def _choice(key: str, options: Mapping[str, str], reply: Any) -> str | None:
    if reply is not None and str(reply) not in options:
        raise ValueError(f"The {key} must be {' or '.join(options)}, not “{reply!s:.20}”.")
    return reply and str(reply)


def _is_series(signals: Signals, given: Mapping[str, Any]) -> bool:
    many = len(signals.channels) > MOST_CHANNELS
    if many and not signals.may_be_series:
        raise Unreadable(f"It has more than the limit of {MOST_CHANNELS} channels.")
    if many or not signals.may_be_series:
        return many
    return _choice("layout", LAYOUTS, given.get("layout")) == "captures"


def _time(reply: Any) -> datetime | None:
    try:
        moment = reply and datetime.fromisoformat(str(reply))
    except ValueError:
        moment = datetime.min
    if moment and not 1970 < moment.year < 2200:
        raise ValueError(f"Write the time as 2024-03-14T10:21, not “{reply!s:.30}”.")
    return moment.replace(tzinfo=moment.tzinfo or UTC) if moment else None


def _proposal(signals: Signals, usual: Mapping[str, Any]) -> dict[str, Any]:
    """Only what the file lacks, because one reply serves every file that lacks the same."""
    proposal = {key: usual.get(key) for key in RANGES if not _own(signals, key)}
    if 1 < len(signals.channels) <= MOST_CHANNELS:
        proposal |= {"layout": "channels"} if signals.may_be_series else {}
        proposal["channel"] = usual.get("channel") or 1
    proposal |= {} if signals.units else {"unit": usual.get("unit") or G}
    return proposal | ({} if signals.start else {"taken": None})


def _question(signals: Signals, proposal: Mapping[str, Any]) -> str:
    lacking = " and the ".join(words for key, words in _WORDS.items() if key in proposal)
    parts = [f"The file does not give the {lacking}."] if lacking else []
    if "channel" in proposal:
        parts.append(f"Which channel is at the bearing: {_listed(list(signals.channels))}?")
    return " ".join(["This is a vibration capture.", *parts])


def _listed(names: list[str]) -> str:
    """Without a record's number, so that like files ask alike."""
    plain = (re.sub(r"\d{3,}", "…", name) for name in names[:MOST_CHANNELS])
    return ", ".join(f"{name} ({number})" for number, name in enumerate(plain, 1))
