"""JPI EDM monitors, as their software exports them: a preamble or none, names, tach lines, rows."""

import re

import numpy as np
import pyarrow as pa

from diagnostics.readers import recorders
from diagnostics.readers.body import Body, read_body
from diagnostics.readers.clock import find_breaks
from diagnostics.readers.columns import meaning_of, plain_text
from diagnostics.readers.numbers import parse_number
from diagnostics.readers.request import Request
from diagnostics.readers.results import Contents
from diagnostics.readers.sessions import NO_ZONE, Channel, Timing, build_sessions
from diagnostics.units import parse_unit

TITLE = "JPI EDM exports"
ORDER = 40

_ENGINE_UNIT = re.compile(r"eng\s+deg\s+([FC])\b", re.I)
_AIR_UNIT = re.compile(r"oat(?:\s+deg\s+)?([FC])\b", re.I)
_FLOW_UNIT = re.compile(r"F/F\s+(\w+)", re.I)
_AIRCRAFT = re.compile(r"aircraft number\s+(?!edm|jpi)([\w-]+)", re.I)
_FLIGHT_DATE = re.compile(r"flight #\s*\d+\s+(\S+ \d\d?:[\d:]+(?: [AP]M)?)", re.I)
_TACH = re.compile(r"(right )?engine\W+tach start = *(\d+(?:[.,]\d+)?)", re.I)
_HOTTEST_AIR_CELSIUS = 55


def read(request: Request) -> Contents | None:
    header = request.head.find_row("time", "e1", "e2", "c1")
    if header is None:
        header = request.head.find_row("time", "le1", "re1")
    if header is None:
        return None
    table = request.table(header)
    preamble = plain_text("\n".join(" ".join(row) for row in (*table.above, *table.under)))
    stated = _unit(_ENGINE_UNIT, preamble) or recorders.answered_temperature_unit(request)
    conventions = recorders.engine_conventions(stated or "degF")
    conventions |= {"itt": stated} if stated else {}
    conventions["fuel_flow"] = _unit(_FLOW_UNIT, preamble) or conventions["fuel_flow"]
    air = _unit(_AIR_UNIT, " ".join([preamble, *table.names]))
    conventions["outside_air_temperature"] = air or "degF"
    meanings = [meaning_of(*pair, "jpi") for pair in zip(table.names, table.units, strict=True)]
    channels, notes = recorders.choose_channels(meanings, table.names, conventions)
    clock_columns = [
        column
        for name in ("time", "date")
        if (column := recorders.find_column(table.names, name)) is not None
    ]
    body = read_body(table, recorders.units_by_column(channels), clock_columns)
    if not stated:
        recorders.check_fahrenheit(body, channels, meanings)
    if not air and any(_is_air_in_doubt(c, body) for c in channels):
        del conventions["outside_air_temperature"]
        channels, notes = recorders.choose_channels(meanings, table.names, conventions)
        notes.append("OAT is read from an export that heads it OATF or OATC.")
    body.quality.assumptions += notes
    timing = _timing(request, body, clock_columns, preamble)
    sessions = build_sessions(table, body, channels, timing, used=clock_columns)
    sessions[0].meters = {
        f"engine{2 if right else 1}.hours": parse_number(hours) or 0.0
        for right, hours in _TACH.findall(preamble)
    }
    aircraft = _AIRCRAFT.search(preamble)
    return Contents("JPI EDM", sessions, registration=aircraft[1].strip("_") if aircraft else "")


def _unit(pattern: re.Pattern[str], preamble: str) -> str:
    match = pattern.search(preamble)
    spelling = match[1].upper() if match else ""
    # To JPI, KPH is kilograms an hour.
    return parse_unit("kg/h" if spelling == "KPH" else spelling) or ""


def _is_air_in_doubt(channel: Channel, body: Body) -> bool:
    """The air temperature has a unit setting of its own, and owners choose either.

    A spike, or a probe that starts out hot in the sun, does not show that it is °F.
    """
    if channel.name != "outside_air_temperature":
        return False
    values = body.numbers[channel.column]
    return 10 * int(np.count_nonzero(values > _HOTTEST_AIR_CELSIUS)) <= len(values)


def _timing(request: Request, body: Body, columns: list[int], preamble: str) -> Timing:
    notes = [NO_ZONE]
    clock = recorders.read_clock(body.texts[columns[0]])
    order = recorders.american_order
    if len(columns) > 1:
        seconds = recorders.read_dates(request, body.texts[columns[1]], notes, order).day + clock
    elif flight := _FLIGHT_DATE.search(preamble):
        start = recorders.read_dates(request, pa.array([flight[1]]), notes, order)
        seconds = recorders.from_start(clock, start.instants()[0])
    else:
        return Timing(recorders.from_start(clock, 0.0), dated=False, interval=6.0)
    body.keep(~np.isnan(seconds), "no time")
    seconds = seconds[~np.isnan(seconds)]
    return Timing(seconds, True, find_breaks(seconds).tolist(), interval=6.0, notes=notes)
