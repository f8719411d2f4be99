"""Garmin G1000, G3X and their relatives: `#airframe_info`, units or long names, short names."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from diagnostics.catalogue import label
from diagnostics.readers.body import Body, read_body
from diagnostics.readers.columns import meaning_of, split_unit
from diagnostics.readers.dates import read_offsets
from diagnostics.readers.numbers import parse_number
from diagnostics.readers.recorders import (
    choose_channels,
    find_column,
    order_in_name,
    read_clock,
    read_dates,
    units_by_column,
)
from diagnostics.readers.request import Request
from diagnostics.readers.results import Contents, Unreadable
from diagnostics.readers.sessions import NO_ZONE, Channel, Timing, build_sessions
from diagnostics.readers.table import pad

TITLE = "Garmin G1000 and G3X"
ORDER = 10  # the commonest

_FIELD = re.compile(r'(\w+)="*([^"\t]*?)"*(?=\t|[,;]\s*"*\w+=|[,;]?\s*$)')
_METER = re.compile(r"(airframe|engine)_?(\d?)_(hours|cycles)")


@dataclass(frozen=True)
class _Plan:
    """Which columns to read. Every log of one aircraft has the same."""

    channels: tuple[Channel, ...]
    notes: tuple[str, ...]
    titles: tuple[str, ...]
    date: int
    time: int
    offset: int | None
    is_g3x: bool


def read(request: Request) -> Contents | None:
    head = request.head
    header = head.find_row("lcldate", "lcltime")
    if header is None and request.name.lower().startswith("rpt_"):
        raise Unreadable(
            "This is a Garmin report, which holds no readings. The flights are in the log_ files."
        )
    if header is None and head.rows[0][0].lower().startswith("#airframe_info"):
        header = head.find_row("date", "time")
        if header is None and len(head.rows) <= 3:
            raise Unreadable("The Garmin log ends within its header, so it holds no readings.")
    if not header:  # with nothing above the names there are no units, as in any other table
        return None
    table = request.table(header)
    described = next((row for row in (*table.above, table.names) if _has_units(row)), None)
    plan = described and _plan(tuple(table.names), tuple(pad(described, table.width)))
    if not plan:
        return None
    table.names = list(plan.titles)
    clock_columns = [column for column in (plan.date, plan.time, plan.offset) if column is not None]
    body = read_body(table, units_by_column(plan.channels), clock_columns)
    body.quality.assumptions += plan.notes
    if not plan.is_g3x:
        _scale_fractions(body, plan.channels)
    timing = _timing(request, body, plan)
    sessions = build_sessions(table, body, plan.channels, timing, used=clock_columns)
    fields = {
        key.lower(): value.strip()
        for row in table.above
        if "=" in (line := "\t".join(row)[:2000])
        for key, value in _FIELD.findall(line)
    }
    sessions[0].meters = _meters(fields)
    identity = fields.get("system_id", "").upper()
    return Contents(
        "Garmin G3X" if plan.is_g3x else "Garmin G1000",
        sessions,
        # A unit that was never set up reports all zeros or all ones, on every aircraft alike.
        recorder=identity if identity.strip("0") and identity.strip("F") else "",
        registration=fields.get("aircraft_ident", ""),
        airframe=fields.get("airframe_name", ""),
        simulated=fields.get("mode", "").upper() == "SIMULATED",
    )


def _has_units(row: list[str]) -> bool:
    return any("hh:mm" in cell.lower() for cell in row)


@lru_cache(maxsize=64)
def _plan(names: tuple[str, ...], described: tuple[str, ...]) -> _Plan | None:
    """`described` is the G1000's row of units, or the G3X's long names with units in brackets."""
    date, time = find_column(names, "lcldate", "date"), find_column(names, "lcltime", "time")
    if date is None or time is None:
        return None
    is_g3x = bool(split_unit(described[time])[1])
    meanings = []
    for name, description in zip(names, described, strict=True):
        unit = split_unit(description)[1] if is_g3x else description
        meaning = meaning_of(name, unit, "garmin")
        if meaning is None and is_g3x and (meaning := meaning_of(description, "", "garmin")):
            meaning = replace(meaning, rank=meaning.rank + 1)
        meanings.append(meaning)
    offset = find_column(names, "utcofst", "utcoffset")
    meanings = [None if i in (date, time, offset) else m for i, m in enumerate(meanings)]
    titles = described if is_g3x else names
    channels, notes = choose_channels(meanings, titles)
    return _Plan(tuple(channels), tuple(notes), titles, date, time, offset, is_g3x)


def _scale_fractions(body: Body, channels: tuple[Channel, ...]) -> None:
    """The G1000 heads a column "%" and writes 0.75 for 75%."""
    for channel in channels:
        if channel.unit == "percent" and 0 < np.fmax.reduce(body.numbers[channel.column]) < 2:
            body.numbers[channel.column] = body.numbers[channel.column] * np.float32(100)
            note = f"{label(channel.name)} is a fraction: 0.75 is 75%."
            if note not in body.quality.assumptions:  # a twin has two such columns
                body.quality.assumptions.append(note)


def _timing(request: Request, body: Body, plan: _Plan) -> Timing:
    notes: list[str] = []
    dates = read_dates(
        request, body.texts[plan.date], notes, lambda day: order_in_name(day, request.name)
    )
    clock = read_clock(body.texts[plan.time])
    seconds = dates.day + clock
    offsets = read_offsets(body.texts[plan.offset]) if plan.offset is not None else seconds * np.nan
    if np.isnan(offsets).all():
        notes.append(NO_ZONE)
    else:
        seconds -= offsets
    # Where logs were joined into one file, each one's header lies among the rows.
    breaks = np.flatnonzero(dates.unreadable[:-1] & np.isnan(clock[:-1]) & ~dates.unreadable[1:])
    return Timing(seconds, dated=True, breaks=(breaks + 1).tolist(), notes=notes)


def _meters(fields: dict[str, str]) -> dict[str, float]:
    meters = {}
    for key, text in fields.items():
        if (meter := _METER.fullmatch(key)) and (value := parse_number(text) or 0) > 0:
            position = "airframe" if meter[1] == "airframe" else f"engine{meter[2] or 1}"
            meters[f"{position}.{meter[3]}"] = value
    return meters
