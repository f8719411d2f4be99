"""What the recorders' formats share: choosing their columns, and reading their clocks."""

import re
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa

from diagnostics import catalogue
from diagnostics.readers.body import Body
from diagnostics.readers.clock import across_midnight
from diagnostics.readers.columns import (
    Meaning,
    full_name,
    name_key,
    settle_propeller,
    unit_of,
    usual_ranges,
    with_unit,
)
from diagnostics.readers.dates import DAY, Moments, Seconds, read_moments
from diagnostics.readers.mapping import DATE_ORDERS
from diagnostics.readers.request import Request
from diagnostics.readers.results import Question, Unreadable
from diagnostics.readers.sessions import Channel
from diagnostics.units import symbol

_DATE_IN_NAME = re.compile(r"_(?:\d\d)?\d\d(\d\d)(\d\d)_\d{6}")
_TEMPERATURE_UNITS = {"degF": "°F", "degC": "°C"}


def find_column(names: Sequence[str], *wanted: str) -> int | None:
    """The first column with the first of the squeezed names `wanted` that the table has."""
    for name in wanted:
        for column, header in enumerate(names):
            if name_key(header) == name:
                return column
    return None


def choose_channels(
    meanings: Sequence[Meaning | None], names: Sequence[str], conventions: Mapping[str, str] = {}
) -> tuple[list[Channel], list[str]]:
    """The best columns for each parameter, and notes on units.

    `conventions` are the format's units, by parameter, for columns that state none.
    """
    channels, notes = _choose(tuple(meanings), tuple(names), tuple(conventions.items()))
    return list(channels), list(notes)


@lru_cache(maxsize=64)
def _choose(
    meanings: tuple[Meaning | None, ...], names: tuple[str, ...], units: tuple[tuple[str, str], ...]
) -> tuple[list[Channel], list[str]]:
    """Cached, since every log of one aircraft has the same header."""
    conventions, ranked, unknown = dict(units), [], []
    assumed: dict[str, dict[str, None]] = {}
    for column, meaning in enumerate(settle_propeller(meanings)):
        if meaning is None:
            continue
        family = catalogue.family(meaning.name)
        if meaning.unit == "" and family in conventions:
            assumed.setdefault(conventions[family], {})[catalogue.label(family)] = None
            meaning = with_unit(replace(meaning, unit=conventions[family]))
        elif meaning.unit == "" and not usual_ranges(family):
            meaning = replace(meaning, unit=unit_of(family))
        if meaning.unit:
            ranked.append((meaning.rank, Channel.known(column, meaning.name, meaning.unit)))
        else:
            unknown.append((full_name(meaning.name), names[column]))
    best = {channel.name: rank for rank, channel in sorted(ranked, key=lambda pair: -pair[0])}
    if not best:
        raise Unreadable("The log has no engine or flight columns with known units.")
    notes = [
        f"Taken to be in {symbol(unit)}: {', '.join(labels)}." for unit, labels in assumed.items()
    ]
    notes += [
        f"“{title}” was not read: its unit is not known."
        for name, title in unknown
        if name not in best
    ]
    return [channel for rank, channel in ranked if rank == best[channel.name]], notes


def units_by_column(channels: Sequence[Channel]) -> dict[int, str | None]:
    return {channel.column: channel.unit for channel in channels}


def read_dates(
    request: Request,
    cells: pa.Array,
    notes: list[str],
    convention: Callable[[str], str] | None = None,
) -> Moments:
    """`convention` gives the order of day and month for an example, or blank if it cannot."""

    def order(example: str) -> str:
        return request.answer("date_order", DATE_ORDERS) or (
            convention(example) if convention else ""
        )

    moments = read_moments(cells, order)
    if moments.order:
        notes.append(f"Dates are taken to have the {moments.order.replace('_', ' ')}.")
    check_readable(moments, cells)
    return moments


def order_in_name(example: str, name: str) -> str:
    """A spreadsheet rewrites dates in its own order, but the file's name keeps the true date."""
    named = _DATE_IN_NAME.search(name)
    written = [int(part) for part in re.split(r"\D", example)[:2]]
    month_day = [int(named[1]), int(named[2])] if named else []
    if written == month_day:
        return "month_first"
    return "day_first" if written == month_day[::-1] else ""


def read_clock(cells: pa.Array) -> Seconds:
    """A column of times of day."""
    moments = read_moments(cells, "day_first")  # a date beside the time is not used
    check_readable(moments, cells)
    return moments.clock


def from_start(clock: Seconds, start: float) -> Seconds:
    """Times of day that begin near the instant `start`, perhaps on the other side of midnight."""
    counted = across_midnight(clock)
    first = counted[np.argmax(~np.isnan(counted))]
    return np.asarray(counted + np.round((start - first) / DAY) * DAY)


def check_readable(moments: Moments, cells: pa.Array) -> None:
    """A few spoilt cells are rows without a time. More are a spelling that is not understood."""
    if 2 * np.count_nonzero(moments.unreadable) > len(cells) - cells.null_count:
        example = cells[int(np.argmax(moments.unreadable))].as_py().strip()[:40]
        raise Unreadable(f"“{example}” is not a date or a time that can be read.")


def american_order(example: str) -> str:
    """Month first for 3/4/2025 and 03/04/25. A spreadsheet abroad writes 04/03/2025."""
    first, second, year = [*example.split("/"), "", ""][:3]
    padded = len(year) == 4 and "0" in (first[:1], second[:1])
    return "month_first" if year and not padded else ""


def engine_conventions(temperature: str) -> dict[str, str]:
    """The units of an American engine monitor that states none."""
    temperatures = ("cht", "egt", "tit", "oil_temperature", "coolant_temperature")
    others = (
        *("oil_pressure", "fuel_pressure", "manifold_pressure", "fuel_flow", "power"),
        *("airspeed", "ground_speed", "altitude"),
    )
    return dict.fromkeys(temperatures, temperature) | {name: unit_of(name) or "" for name in others}


def answered_temperature_unit(request: Request) -> str:
    return request.answer("temperature_unit", _TEMPERATURE_UNITS)


def check_fahrenheit(
    body: Body, channels: Sequence[Channel], meanings: Sequence[Meaning | None]
) -> None:
    """Asks if temperatures that are °F only by convention are too low for an engine at power."""

    def highest(family: str) -> float:
        columns = (c.column for c in channels if c.family == family)
        peaks = [np.fmax.reduce(body.numbers[column]) for column in columns]
        known = [peak for peak in peaks if peak > 0]
        return float(statistics.median(known)) if known else np.nan

    if any(m and m.unit in _TEMPERATURE_UNITS and "egt" in m.name for m in meanings):
        return
    has_rpm = any(channel.name.endswith(".rpm") for channel in channels)
    at_power = highest("rpm") > 1900 if has_rpm else body.length > 150
    low, high = usual_ranges("egt")["degC"]
    if at_power and low < highest("egt") < high and not highest("cht") > 280:
        raise Question(
            "temperature_unit",
            # With no figure of its own, so that one reply serves a whole card.
            "The file gives no units, and its EGTs are too low to be °F. "
            "Which unit is the monitor set to?",
            options=_TEMPERATURE_UNITS,
        )
