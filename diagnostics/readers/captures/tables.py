"""Captures in CSV files and workbooks, told apart from logs and trend tables."""

import re
from typing import IO

import numpy as np

from diagnostics.readers.blocks import CUT
from diagnostics.readers.body import Body, read_body
from diagnostics.readers.captures.arrays import rate_of
from diagnostics.readers.captures.signals import (
    MOST_CHANNELS,
    RATE_NAMES,
    RPM_NAMES,
    Signals,
    check_size,
)
from diagnostics.readers.columns import meaning_of, role_of, split_unit, squeeze
from diagnostics.readers.dates import SERIAL_DAYS, as_datetime, looks_dated, read_moments
from diagnostics.readers.numbers import is_missing, is_number, parse_number, unit_beside
from diagnostics.readers.results import Question, Unreadable
from diagnostics.readers.table import SAMPLE_ROWS, Head, Table, filled_width, is_data
from diagnostics.readers.text import Text
from diagnostics.units import parse_unit
from diagnostics.vibration.names import SHAPE
from diagnostics.vibration.signals import FEWEST_SAMPLES

_SIGNAL = re.compile(r"[xyz]?(acc(el|eleration|elerometer)?|vib(ration)?|signal|amplitude)[xyz\d]*")
_SECONDS = {"millisecond": 1e-3, "ms": 1e-3, "msec": 1e-3, "us": 1e-6, "usec": 1e-6, "μs": 1e-6}
_TIME = re.compile(rf"(?:t|time|timestamp|seconds)(s|sec|seconds|{'|'.join(_SECONDS)})?")
_FACT = re.compile(r"(\D+?)[\s:=,;]*(\d[\d.,' ]*\d|\d)\s*(\w*)\W*")
_MISSING_ROW = re.compile(rb"(?im)^[\s\"+#-]*(nan|inf|n/?a|null)\b")


def read_table(file: IO[bytes], name: str, expected: bool, decimal: str) -> Signals | None:
    """None for any other table. A capture has a fast clock, or is named or `expected` as one."""
    try:
        head = Head(Text(file, name), SAMPLE_ROWS)
        if len(head.rows) < 3:
            return None
        table = Table(head, _find_header(head), decimal)
    except Unreadable:  # a recorder's own reader may still know it, or will name the cause
        return None
    if not table.first_rows or table.width > MOST_CHANNELS + 2:
        return None
    signals = Signals("table", {})
    _read_facts(table, signals)
    # A column goes by most of its first cells, so that one bad cell cannot hide a channel.
    columns = list(
        zip(*[row for row in table.first_rows if len(row) == table.width][:5], strict=True)
    )
    numbers, dated = (
        [column for column, cells in enumerate(columns) if 2 * sum(map(test, cells)) > len(cells)]
        for test in (is_number, looks_dated)
    )
    if not numbers or not _is_capture(table, numbers, dated, signals, expected):
        return None

    beside = {column: unit_beside(columns[column][-1]) for column in numbers}
    table.units = [beside.get(column) or unit for column, unit in enumerate(table.units)]
    body = read_body(table, beside, dated[:1], exact=numbers)
    check_size(len(numbers), body.length)
    if lost := {reason for reason in body.quality.dropped_rows if reason not in (CUT, "totals")}:
        raise Unreadable(f"Some rows have {min(lost)}, and a capture can have no gaps.")
    if any(_MISSING_ROW.search(block) for block in table.text.blocks()):
        raise Unreadable("The signal is not finite: some of its rows hold no number.")
    if dated and dated[0] not in numbers:
        instants = read_moments(body.texts[dated[0]], "day_first").instants()
        signals.sample_rate = signals.sample_rate or rate_of(instants)
        if re.match(r"\d{4}-", columns[dated[0]][0]):
            signals.start = as_datetime(float(instants[0]))
    for column in numbers:
        _place(table, body, column, signals)
    return signals


def _find_header(head: Head) -> int | None:
    """Above a single column every line looks like its name. It is the last that is no number."""
    if any(filled_width(row) > 1 for row in head.rows[len(head.rows) // 2 : -1]):
        return head.find_header()
    words = [
        index
        for index, row in enumerate(head.rows[:40])
        if not is_data(row[0]) and not is_missing(row[0])
    ]
    return words[-1] if words else None


def _is_capture(
    table: Table, numbers: list[int], dated: list[int], signals: Signals, expected: bool
) -> bool:
    if (signals.sample_rate or 0) >= 500 or _has_fast_clock(table, numbers):
        return True
    names = [table.names[column] for column in numbers if not _is_clock(table, column)]
    bare = [squeeze(split_unit(name)[0]) for name in names if not _is_speed(name)]
    if any(role_of(name) in ("cycle", "component", "hours", "label") for name in table.names):
        return False
    if set(bare) & set(map(squeeze, SHAPE)):
        return False
    if any(meaning_of(name) for name in names if name and not _is_speed(name)):
        return False
    if not table.has_header:
        return expected or table.width == 1
    long = len(table.first_rows) >= FEWEST_SAMPLES
    if dated:  # a trend table, unless its rows are within a second of each other
        return (
            long and len({row[dated[0]][:19] for row in table.first_rows if row[dated[0] :]}) <= 2
        )
    named = bool(bare) and all(_SIGNAL.fullmatch(name) for name in bare)
    return expected or (named and long)


def _has_fast_clock(table: Table, numbers: list[int]) -> bool:
    rows = table.first_rows[:-1]
    column = next((column for column in numbers if _is_clock(table, column)), 0)
    if len(rows) < 50 or (table.has_header and not _is_clock(table, column)) or len(numbers) < 2:
        return False
    times = np.array(
        [parse_number(row[column], table.decimal or "point") for row in rows if row[column:]], float
    )
    if _may_count_days(table, column, numbers, times[0]):
        return False
    ticks = np.diff(times) * _seconds_in(table, column)
    return bool((ticks >= 0).all() and 0 < ticks.mean() <= 1 / 500)


def _may_count_days(table: Table, clock: int, numbers: list[int], first: float) -> bool:
    """A spreadsheet keeps times in days, so a log's one row a second would pass for 86,400 Hz."""
    names = [table.names[column] for column in numbers if column != clock]
    if _unit(table, clock):
        return parse_unit(_unit(table, clock)) == "day"
    if any(_SIGNAL.fullmatch(squeeze(split_unit(name)[0])) for name in names):
        return False
    of_a_log = any(meaning_of(name) for name in names if name and not _is_speed(name))
    return of_a_log or SERIAL_DAYS[0] < first < SERIAL_DAYS[1]


def _is_clock(table: Table, column: int) -> bool:
    name = table.names[column]
    return bool(_TIME.fullmatch(squeeze(name))) or role_of(name) == "time"


def _is_speed(name: str) -> bool:
    return bool(re.fullmatch(RPM_NAMES, squeeze(name)))


def _unit(table: Table, column: int) -> str:
    return split_unit(table.names[column])[1] or table.units[column].strip("()[] ")


def _seconds_in(table: Table, column: int) -> float:
    named = _TIME.fullmatch(squeeze(table.names[column]))
    return _SECONDS.get(squeeze(_unit(table, column)) or (named and named[1]) or "", 1.0)


def _place(table: Table, body: Body, column: int, signals: Signals) -> None:
    """A column is the clock, the speed, a mere counter, or a channel."""
    values, title = body.numbers[column], table.title(column)
    counts = len(body.numbers) > 1 and len(values) > 1 and np.mean(np.diff(values) >= 0) > 0.99
    if _is_clock(table, column) or (counts and not table.has_header and column == 0):
        signals.sample_rate = signals.sample_rate or rate_of(values * _seconds_in(table, column))
    elif _is_speed(title):
        known = values[np.isfinite(values)]
        signals.rpm = signals.rpm or (float(np.median(known)) if len(known) else None)
    elif not counts or _SIGNAL.fullmatch(squeeze(split_unit(title)[0])):
        name = title[:60] if title[:60] not in signals.channels else f"column {column + 1}"
        signals.channels[name] = values.astype(np.float32)
        if unit := parse_unit(_unit(table, column)):
            signals.units[name] = unit


def _read_facts(table: Table, signals: Signals) -> None:
    """Lines above the header, such as "Sample rate: 12 kHz" and "RPM, 1797"."""
    for row in [*table.above, table.names]:
        fact = _FACT.fullmatch(" ".join(row).strip()[:100])
        try:
            value = fact and parse_number(fact[2], "")
        except Question:  # 25.600 could be either, so the sender is asked for it
            continue
        if not fact or not value:
            continue
        name, unit = split_unit(fact[1].strip("# :="))
        name, unit = squeeze(name), (fact[3] or unit).casefold()
        if re.fullmatch(RATE_NAMES, name) and unit in ("", "hz", "khz"):
            signals.sample_rate = value * (1000 if unit == "khz" else 1)
        elif re.fullmatch(RPM_NAMES, name) and unit in ("", "hz", "rpm"):
            signals.rpm = value * (60 if unit == "hz" else 1)
