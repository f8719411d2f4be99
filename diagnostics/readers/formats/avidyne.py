"""Avidyne Entegra: a title, the date and time, names, and rows with a time but no date."""

import numpy as np
import pyarrow as pa

from diagnostics.readers import recorders
from diagnostics.readers.blocks import NO_ROWS
from diagnostics.readers.body import read_body
from diagnostics.readers.columns import meaning_of
from diagnostics.readers.dates import looks_dated
from diagnostics.readers.request import Request
from diagnostics.readers.results import Contents, Unreadable
from diagnostics.readers.sessions import NO_ZONE, Timing, build_sessions

TITLE = "Avidyne Entegra"
ORDER = 30  # before JPI, whose column names it shares

_NO_SENSOR = -99
_HEADER_LINES = 3


def read(request: Request) -> Contents | None:
    head = request.head
    titled = any(row[0].lower().startswith("avidyne") for row in head.rows)
    header = head.find_row("time", "e1") if titled else head.find_row("time", "e1", "mbus")
    if (
        header is None
        and head.rows[0][0].lower().startswith("avidyne")
        and len(head.rows) <= _HEADER_LINES
    ):
        raise Unreadable(NO_ROWS)
    if header is None:
        return None
    table = request.table(header)
    stated = recorders.answered_temperature_unit(request)
    conventions = recorders.engine_conventions(stated or "degF")
    conventions["outside_air_temperature"] = "degC"
    meanings = [meaning_of(*pair, "avidyne") for pair in zip(table.names, table.units, strict=True)]
    channels, notes = recorders.choose_channels(meanings, table.names, conventions)
    time = recorders.find_column(table.names, "time") or 0
    body = read_body(table, recorders.units_by_column(channels), [time])
    if not stated:
        recorders.check_fahrenheit(body, channels, meanings)

    # Until its sensors report, the unit writes a default for each: 0 for the cylinders.
    cylinders = [body.numbers[c.column] for c in channels if ".egt" in c.name or ".cht" in c.name]
    if cylinders and not any(values[0] for values in cylinders):
        body.keep(np.logical_or.accumulate(np.any(cylinders, axis=0)), "placeholders at power-on")

    for values in body.numbers.values():
        values[values == _NO_SENSOR] = np.nan

    clock = recorders.read_clock(body.texts[time])
    dated = [" ".join(row[:2]).strip() for row in table.above if looks_dated(row[0])]
    start = np.nan
    if dated:
        start = recorders.read_dates(
            request,
            pa.array(dated[-1:]),
            notes,
            lambda day: recorders.order_in_name(day, request.name) or recorders.american_order(day),
        ).instants()[0]
        notes.append(NO_ZONE)
    seconds = recorders.from_start(clock, np.nan_to_num(start))
    sessions = build_sessions(
        table,
        body,
        channels,
        Timing(seconds, dated=not np.isnan(start), interval=6.0, notes=notes),
        used=[time],
    )
    return Contents("Avidyne Entegra", sessions)
