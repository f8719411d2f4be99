"""The time of each row of a plain table, from its date, time and offset columns."""

from dataclasses import dataclass

import numpy as np

from diagnostics.readers.body import Body
from diagnostics.readers.clock import across_midnight
from diagnostics.readers.dates import (
    DAY,
    SERIAL_DAYS,
    SPREADSHEET_EPOCH,
    Moments,
    Seconds,
    read_moments,
    read_offsets,
)
from diagnostics.readers.mapping import TableMapping
from diagnostics.readers.results import Misfit
from diagnostics.readers.sessions import NO_ZONE
from diagnostics.units import convert

# Counted from 1970, this many seconds is 1990. No recorder's own count runs so far.
EARLIEST_TIMESTAMP = 6.3e8


@dataclass(frozen=True)
class RowTimes:
    seconds: Seconds
    dated: bool  # whether they count from 1970
    notes: list[str]


def time_columns(mapping: TableMapping) -> tuple[dict[int, str | None], list[int]]:
    """Those to read as numbers, with their units, and those to read as text."""
    uses = mapping.with_role("time", "date", "utc_offset")
    counted: dict[int, str | None] = {
        i: u.unit for i, u in uses.items() if u.role == "time" and u.unit
    }
    return counted, [column for column in uses if column not in counted]


def read_times(body: Body, mapping: TableMapping) -> RowTimes | None:
    """None if the table has no date or time."""
    time, date = mapping.column("time"), mapping.column("date")
    if time is None and date is None:
        return None
    parts = [_moments(body, mapping, column) for column in (date, time) if column is not None]
    day = next((part.day for part in parts if not np.isnan(part.day).all()), None)
    clock = next((part.clock for part in parts[::-1] if not np.isnan(part.clock).all()), None)
    notes = [f"Dates are taken to have the {p.order.replace('_', ' ')}." for p in parts if p.order]
    if day is None:
        if clock is None:
            raise Misfit("The columns for the date and the time are empty.")
        return RowTimes(clock if time in body.numbers else across_midnight(clock), False, notes)
    if clock is None:
        return RowTimes(day, True, notes)
    offset = mapping.column("utc_offset")
    zone = parts[-1].zone if offset is None else read_offsets(body.texts[offset])
    says_utc = any(
        "utc" in u.name.lower() or "gmt" in u.name.lower()
        for u in mapping.with_role("time").values()
    )
    if np.isnan(zone).all() or (says_utc and offset is not None):
        zone = np.broadcast_to(0.0, body.length)
        notes += [] if says_utc else [NO_ZONE]
    if mapping.layout == "rows":
        clock, zone = np.nan_to_num(clock), np.nan_to_num(zone)
    return RowTimes(day + clock - zone, True, notes)


def _moments(body: Body, mapping: TableMapping, column: int) -> Moments:
    use = mapping.columns[column]
    if column in body.numbers:
        return _counted(body.numbers[column], use.unit)
    cells = body.texts[column]
    moments = read_moments(cells, mapping.date_order)
    allowed = 0 if mapping.layout == "rows" else max(3, body.length // 20)
    spoilt = np.count_nonzero(moments.unreadable)
    if spoilt > allowed or 0 < spoilt == body.length:
        example = cells[int(np.argmax(moments.unreadable))].as_py().strip()[:40]
        raise Misfit(
            f"“{example}” in “{use.name}” is not a date or a time. "
            "If the column counts time, give its unit."
        )
    return moments


def _counted(values: Seconds, unit: str) -> Moments:
    """A count of time: from the start, from 1970, or a spreadsheet's serial number."""
    seconds = np.round(values * DAY if unit == "day" else convert(values, unit, "second"), 4)
    absent, lowest = np.full(len(values), np.nan), np.fmin.reduce(seconds)
    unreadable = np.zeros(len(values), bool)
    if unit == "day" and SERIAL_DAYS[0] < lowest / DAY < SERIAL_DAYS[1]:
        whole = np.round(seconds)
        seconds = np.where(np.abs(seconds - whole) < 0.05, whole, seconds) + SPREADSHEET_EPOCH
    elif not lowest > EARLIEST_TIMESTAMP:
        return Moments(absent, seconds, absent, unreadable)
    day = np.floor(seconds / DAY) * DAY
    return Moments(day, seconds - day, absent if unit == "day" else day * 0, unreadable)
