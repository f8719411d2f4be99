"""Dates and times as people and spreadsheets write them, as seconds since 1970."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics.readers.mapping import DATE_ORDERS
from diagnostics.readers.numbers import is_missing, parse_number
from diagnostics.readers.results import Misfit, Question

DAY = 86_400.0
SPREADSHEET_EPOCH = -25_569 * DAY
SERIAL_DAYS = (20_000, 80_000)  # 1954 to 2119

_SLICE = 100_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
_ZONE = r"(?:[Zz]|UTC|GMT|utc|gmt)? ?(?:[-+]\d\d?:?(?:\d\d)?)?"
_MOMENT = re.compile(rf"([^:]*?)(?:(?:^|[Tt_]|,? +)({_CLOCK}) ?({_ZONE}))?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?)?")
_ISO_CLOCK = re.compile(r"\d\d:\d\d:\d\d(\.\d{1,6})?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|((?:19|20)\d\d)(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_OFFSET = re.compile(r"(?:z|utc|gmt)? ?(?:([-+]?)(\d\d?):?(\d\d)?(?::00)?)?", re.I)
_LOOKS_DATED = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?!\d)|\d\d?:\d\d"
    r"|\d\d?[- ][a-z]{3,9}[- ]\d\d|[a-z]{3,9} \d\d?, \d{4}",
    re.I,
)

Seconds = NDArray[np.float64]


@dataclass(frozen=True)
class Moments:
    """A column taken apart. Each part is NaN in the cells that lack it."""

    day: Seconds  # from 1970 to the day's midnight
    clock: Seconds  # from midnight
    zone: Seconds  # ahead of UTC
    unreadable: NDArray[np.bool_]
    order: str = ""  # where the cells left it open, the order that was used

    def instants(self) -> Seconds:
        """In UTC. A date alone is its midnight, and a time with no zone is taken as UTC."""
        return np.asarray(self.day + np.nan_to_num(self.clock) - np.nan_to_num(self.zone))


def looks_dated(text: str) -> bool:
    return _LOOKS_DATED.match(text) is not None


def as_datetime(seconds: float) -> datetime | None:
    """None for NaN, and for a number too far from today to be a date."""
    return _EPOCH + timedelta(seconds=round(seconds, 3)) if -2.3e9 < seconds < 7.3e9 else None


def read_moments(cells: pa.Array, order: str | Callable[[str], str] = "") -> Moments:
    """Dates, times of day, or both.

    `order` counts only if no cell shows whether the day or the month comes first. It may be a
    function of an example. If it is blank then, a Question is raised.
    """
    # A log's date is the same in every row, and is worth reading only once.
    if len(cells) > 2 and cells[-1] == cells[len(cells) // 2]:
        return _read_distinct(cells, order)
    return _read_iso(cells) or _read_distinct(cells, order)


def _read_iso(cells: pa.Array) -> Moments | None:
    """The spellings that recorders use, without a step in Python for each cell."""
    example = (cells[len(cells) // 2].as_py() or "").strip() if len(cells) else ""
    is_clock, dated = _ISO_CLOCK.fullmatch(example), _ISO.fullmatch(example)
    if not (is_clock or dated):
        return None
    seconds = np.empty(len(cells))
    for start in range(0, len(cells), _SLICE):
        texts = pc.ascii_trim_whitespace(cells[start : start + _SLICE])
        if is_clock:
            texts = pc.binary_replace_slice(texts, 0, 0, "1970-01-01 ")
        try:
            stamps = texts.cast(pa.timestamp("us")).view(pa.int64())
        except pa.ArrowInvalid:
            return None
        seconds[start : start + _SLICE] = stamps.to_numpy(zero_copy_only=False) / 1e6
    day, absent = np.floor(seconds / DAY) * DAY, np.broadcast_to(np.nan, len(cells))
    clock = np.subtract(seconds, day, out=seconds)
    has_clock = is_clock or (dated and dated[1]) or np.any(clock > 0)
    return Moments(
        absent if is_clock else day,
        clock if has_clock else absent,
        absent,
        np.zeros(len(cells), bool),
    )


def _read_distinct(cells: pa.Array, order: str | Callable[[str], str]) -> Moments:
    """Any spelling. Slices bound the memory that a long log's texts take in Python."""
    days: dict[str, int] = {}
    day_places, clock, zone = (np.empty(len(cells), kind) for kind in (np.int32, float, float))
    for start in range(0, len(cells), _SLICE):
        rows = slice(start, start + _SLICE)
        coded = cells[rows].dictionary_encode(null_encoding="encode")
        parts = np.array([_split(text or "", days) for text in coded.dictionary.to_pylist()])
        day_places[rows], clock[rows], zone[rows] = parts.T.take(coded.indices.to_numpy(), axis=1)
    found, example = _order_shown(days)
    if example and not found:
        found = order(example) if callable(order) else order
        if found not in DATE_ORDERS:
            text = f"“{example}” could have the day or the month first. Which is it?"
            raise Question("date_order", text, options=DATE_ORDERS)
    stamp = np.array([_parse_day(day, found) for day in days], float).take(day_places)
    unreadable = np.isinf(stamp) | np.isinf(clock)
    stamp[unreadable] = clock[unreadable] = np.nan
    # A spreadsheet's serial number holds the time as a fraction, and a time alone is under 1.
    day = np.floor(stamp / DAY) * DAY
    timed = np.isnan(clock) & ((stamp > day).any() or (day == SPREADSHEET_EPOCH).any())
    clock[timed] = (stamp - day)[timed]
    day[day == SPREADSHEET_EPOCH] = np.nan
    return Moments(day, clock, zone, unreadable, found if example else "")


def _split(text: str, days: dict[str, int]) -> tuple[int, float, float]:
    """The place of a cell's date in `days`, its time of day, and its zone."""
    match = _MOMENT.fullmatch(text.strip()) if len(text) < 60 else None
    day, clock, zone = match.groups("") if match else ("not a date", "", "")
    return days.setdefault(day, len(days)), _parse_clock(clock), _parse_offset(zone)


def read_offsets(cells: pa.Array) -> Seconds:
    """Seconds ahead of UTC, from such as "-05:00"."""
    return by_distinct(cells, _parse_offset)


def by_distinct(cells: pa.Array, parse: Callable[[str], float]) -> NDArray[np.float64]:
    """`parse` of each cell, called once for each distinct text."""
    coded = cells.dictionary_encode(null_encoding="encode")
    values = np.array([parse(text or "") for text in coded.dictionary.to_pylist()], np.float64)
    return np.asarray(values[coded.indices.to_numpy()])


def _order_shown(days: Iterable[str]) -> tuple[str, str]:
    """The order that the dates show; or else an example of why it matters."""
    dates = [match for day in days if (match := _YEAR_LAST.fullmatch(day))]
    day_first = next((d[0] for d in dates if int(d[1]) > 12 >= int(d[3])), None)
    month_first = next((d[0] for d in dates if int(d[3]) > 12 >= int(d[1])), None)
    if day_first and month_first:
        raise Misfit(f"The dates mix two orders: “{day_first}” and “{month_first}”.")
    if day_first or month_first:
        return "day_first" if day_first else "month_first", ""
    # Nobody writes the month first with points.
    example = next((d[0] for d in dates if d[2] != "." and int(d[1]) != int(d[3])), "")
    return "" if example else "day_first", example


def _parse_day(text: str, order: str) -> float:
    """NaN if blank, and infinite if not a date."""
    if is_missing(text):
        return math.nan
    with suppress(ValueError, OverflowError):
        if match := _YEAR_FIRST.fullmatch(text):
            return _midnight(date(*(int(part) for part in match.groups() if part)))
        if match := _YEAR_LAST.fullmatch(text):
            day, month = (match[1], match[3]) if order == "day_first" else (match[3], match[1])
            year = int(match[4])
            year += 0 if len(match[4]) == 4 else 2000 if year < 70 else 1900
            return _midnight(date(year, int(month), int(day)))
        if (serial := parse_number(text.replace(",", "."))) is not None:
            is_serial = 0 <= serial < 1 or SERIAL_DAYS[0] < serial < SERIAL_DAYS[1]
            return SPREADSHEET_EPOCH + _to_second(serial * DAY) if is_serial else math.inf
        if len(text) < 40 and re.search(r"[A-Za-z]{3}", text):
            return _parse_named_month(text)
    return math.inf


def _to_second(seconds: float) -> float:
    """Takes away the error of a serial number's last digit, and leaves true fractions."""
    return round(seconds) if abs(seconds - round(seconds)) < 0.05 else round(seconds, 3)


def _parse_named_month(text: str) -> float:
    from dateutil import parser

    # With two defaults, a date that lacks a part comes out as two dates.
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
    days = {parser.parse(text, default=d, dayfirst=True, ignoretz=True).date() for d in defaults}
    return _midnight(days.pop()) if len(days) == 1 else math.inf


def _midnight(day: date) -> float:
    return (day - _EPOCH.date()).days * DAY


def _parse_clock(text: str) -> float:
    if not text:
        return math.nan
    digits, half = text.lower().rstrip("apm ").replace(",", "."), text[-2:].lower()
    hours, minutes, seconds = [*map(float, digits.split(":")), 0.0][:3]
    if hours > (12 if half in ("am", "pm") else 24) or minutes >= 60 or seconds >= 61:
        return math.inf
    if half in ("am", "pm"):
        hours = hours % 12 + 12 * (half == "pm")
    return hours * 3600 + minutes * 60 + seconds


@lru_cache(maxsize=64)
def _parse_offset(text: str) -> float:
    match = _OFFSET.fullmatch(text.strip().replace("−", "-"))
    if not text.strip() or match is None or int(match[2] or 0) > 14:
        return math.nan
    return (int(match[2] or 0) * 3600 + int(match[3] or 0) * 60) * (-1 if match[1] == "-" else 1)
