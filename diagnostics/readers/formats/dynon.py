"""Dynon SkyView: names with units, and every session since the log began, one after another."""

import re

import numpy as np

from diagnostics import catalogue
from diagnostics.readers import recorders
from diagnostics.readers.body import Body, read_body
from diagnostics.readers.clock import GLITCH_SECONDS, SMALL_ERROR_SECONDS
from diagnostics.readers.columns import Meaning, meaning_of
from diagnostics.readers.dates import Seconds, as_datetime
from diagnostics.readers.request import Request
from diagnostics.readers.results import Contents
from diagnostics.readers.sessions import Channel, Timing, Values, build_sessions
from diagnostics.readers.table import Table

TITLE = "Dynon SkyView"
ORDER = 20

_REGISTRATION_IN_NAME = re.compile(r"\d{4}-\d\d-\d\d-(?!DYNON)(.+?)-SN\d+-", re.I)
_THERMOCOUPLE = re.compile(r"thermocouple (\d\d?)\b", re.I)
_METERS = {"hobbstime": "airframe.hours", "tachtime": "engine1.hours"}
# These read 0 until their sensors wake. For the others, 0 is what an engine at rest gives.
_NEVER_ZERO_AT_REST = {
    *("cht", "egt", "tit", "oil_temperature", "coolant_temperature", "manifold_pressure"),
    *("voltage", "altitude", "outside_air_temperature", "normal_acceleration"),
}


def read(request: Request) -> Contents | None:
    header = request.head.find_row("sessiontime", "gpsdatetime")
    if header is None:
        return None
    table = request.table(header)
    meanings, notes = _meanings(table)
    channels, unit_notes = recorders.choose_channels(meanings, table.names, {"power": "percent"})
    elapsed = recorders.find_column(table.names, "sessiontime") or 0
    gps = recorders.find_column(table.names, "gpsdatetime") or 0
    meters = {
        column: meter
        for name, meter in _METERS.items()
        if (column := recorders.find_column(table.names, name)) is not None
    }
    numbers = recorders.units_by_column(channels) | dict.fromkeys([elapsed, *meters])
    body = read_body(table, numbers, [gps], exact=[elapsed, *meters])
    body.keep(~np.isnan(body.numbers[elapsed]), "no time")
    _merge_tachometers(body, channels)

    seconds = body.numbers[elapsed]
    steps = np.diff(seconds)
    restarts = (steps < -GLITCH_SECONDS) | ((steps < 0) & (seconds[1:] < GLITCH_SECONDS))
    timing = Timing(
        seconds, False, (np.flatnonzero(restarts) + 1).tolist(), notes=notes + unit_notes
    )
    power_on = recorders.read_dates(request, body.texts[gps], timing.notes).instants() - seconds
    used = [elapsed, gps, *meters]
    sessions = build_sessions(table, body, channels, timing, used=used, adjust=_once_awake)
    for session, rows in zip(sessions, timing.spans(), strict=True):
        session.start = as_datetime(_power_on_time(power_on[rows]) + seconds[rows.start])
        for column, meter in meters.items():
            readings = body.numbers[column][rows]
            if (readings > 0).any():
                session.meters[meter] = float(readings[readings > 0][0])
    named = _REGISTRATION_IN_NAME.match(request.name)
    return Contents("Dynon SkyView", sessions, registration=named[1] if named else "")


def _meanings(table: Table) -> tuple[list[Meaning | None], list[str]]:
    pairs = list(zip(table.names, table.units, strict=True))
    meanings = [meaning_of(name, unit, "dynon") for name, unit in pairs]
    labelled = any(
        meaning and catalogue.is_numbered(catalogue.family(meaning.name)) for meaning in meanings
    )
    if labelled or not any(map(_THERMOCOUPLE.match, table.names)):
        return meanings, []
    return (
        [
            meaning_of(_THERMOCOUPLE.sub(_harness_probe, name), unit, "dynon")
            for name, unit in pairs
        ],
        ["Thermocouples 1 to 12 are taken as Dynon's harness wires them, from CHT 6 to EGT 1."],
    )


def _harness_probe(thermocouple: re.Match[str]) -> str:
    pair, is_exhaust = divmod(int(thermocouple[1]) - 1, 2)
    return f"{'EGT' if is_exhaust else 'CHT'} {6 - pair}" if 0 <= pair < 6 else thermocouple[0]


def _merge_tachometers(body: Body, channels: list[Channel]) -> None:
    """RPM L and RPM R are the two magnetos of one engine. Each reads 0 while it is switched off."""
    columns = [channel.column for channel in channels if channel.name == "engine1.rpm"]
    for other in columns[1:]:
        body.numbers[columns[0]] = np.fmax(body.numbers[columns[0]], body.numbers[other])


def _once_awake(values: Values, channel: Channel, time: Seconds) -> Values:
    if channel.family not in _NEVER_ZERO_AT_REST or abs(values[0]) > 0:
        return values
    return np.where(np.logical_or.accumulate(np.abs(values) > 0), values, np.nan)


def _power_on_time(estimates: Seconds) -> float:
    """Each row with a GPS time gives an estimate. The first may come from a stale clock."""
    known = estimates[~np.isnan(estimates)]
    if not len(known):
        return np.nan
    usual = float(np.median(known))
    return float(known[0]) if abs(known[0] - usual) <= SMALL_ERROR_SECONDS else usual
