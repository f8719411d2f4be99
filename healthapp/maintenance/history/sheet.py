"""The rows of a history spreadsheet, as plain values."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ValidationError

from diagnostics.readers.results import Unreadable
from healthapp import spreadsheets

MAX_ROWS = 20_000
MAX_BYTES = 5_000_000

# Each field's column name, then its other usual names.
COLUMNS = {
    "component_type": ("Type", "Component type", "Part type"),
    "serial_number": ("Serial number", "Serial", "S/N", "Serial no"),
    "name": ("Name", "Component", "Part"),
    "aircraft": ("Aircraft", "Registration", "Tail number", "Tail", "Reg"),
    "position": ("Position",),
    "installed": ("Installed", "Date installed", "Installed on", "Installation date"),
    "hours_installed": ("Hours at installation", "TSN at installation"),
    "cycles_installed": ("Cycles at installation", "CSN at installation"),
    "hours_since_new": ("Hours since new", "TSN", "Time since new"),
    "cycles_since_new": ("Cycles since new", "CSN"),
    "removed": ("Removed", "Date removed", "Removed on", "Removal date"),
    "removal": ("Removal", "Kind of removal", "Removal type"),
    "failure_confirmed": ("Failure confirmed", "Confirmed", "Failed"),
    "kind": ("Work", "Action", "Kind"),
    "time": ("Date", "Work date", "Date done"),
    "hours": ("Hours", "Meter hours", "Tach", "Tach time"),
    "cycles": ("Cycles", "Meter cycles"),
    "intervals": ("Intervals", "Interval"),
    "performed_by": ("Done by", "Performed by", "Mechanic"),
    "work_order": ("Work order", "WO", "Work order no"),
    "description": ("Description", "Notes", "Remarks"),
}
_DATES = ("installed", "removed", "time")
_NUMBERS = tuple(field for field in COLUMNS if field.startswith(("hours", "cycles")))
_YES, _NO = ("yes", "y", "true", "1", "x", "confirmed"), ("no", "n", "false", "0", "nff")
_WORDS: dict[str, dict[str, Any]] = {
    "removal": {"scheduled": "scheduled", "unscheduled": "unscheduled", "": ""},
    "failure_confirmed": dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False) | {"": None},
    "kind": {"inspection": "inspection", "repair": "repair", "": ""},
}
_ADVICE = {
    "removal": "Write scheduled or unscheduled.",
    "failure_confirmed": "Write yes or no, or leave it blank.",
    "kind": "Write inspection or repair. For a replacement, give one part's Removed date and the "
    "other's Installed date.",
}


@dataclass
class Row:
    line: int
    component_type: str
    serial_number: str
    name: str
    aircraft: str
    position: str
    installed: datetime | None
    hours_installed: float | None
    cycles_installed: int | None
    hours_since_new: float | None
    cycles_since_new: int | None
    removed: datetime | None
    removal: str
    failure_confirmed: bool | None
    kind: str
    time: datetime | None
    hours: float | None
    cycles: int | None
    intervals: str
    performed_by: str
    work_order: str
    description: str


def example() -> tuple[list[str], list[list[Any]]]:
    def day(year: int, month: int) -> datetime:
        return datetime(year, month, 15, tzinfo=UTC)

    place = {"component_type": "Cessna 172S engine", "aircraft": "N12345", "position": "engine1"}
    old = {"serial_number": "L-1001", "installed": day(2016, 3), "hours_installed": 0}
    off = {"removed": day(2023, 6), "removal": "unscheduled", "failure_confirmed": "yes"}
    new = {"serial_number": "L-2002", "installed": day(2023, 6), "hours_installed": 0}
    work = {"kind": "inspection", "time": day(2023, 9), "hours": 1502.4, "work_order": "WO-17"}
    rows: list[dict[str, Any]] = [
        {**place, **old, **off, "hours": 1410.2, "description": "Metal in the filter"},
        {**place, **new},
        {"serial_number": "L-2002", **work, "description": "100-hour inspection"},
    ]
    return [names[0] for names in COLUMNS.values()], [[r.get(f) for f in COLUMNS] for r in rows]


def read_rows(data: bytes, name: str, date_order: str = "") -> tuple[list[Row], list[str]]:
    """The rows, and the names of the columns that were not read."""
    if len(data) > MAX_BYTES:
        raise ValidationError(f"The file is over {MAX_BYTES // 1_000_000} MB. Split it in parts.")
    records = spreadsheets.read(name, data, MAX_ROWS)
    places = {field: records.find(*names) for field, names in COLUMNS.items()}
    if places["serial_number"] is None:
        found = ", ".join(records.header)[:200]
        raise ValidationError(f"No column is named Serial number. The columns are: {found}.")
    problems: list[str] = []
    columns = {field: _column(records, field, places, date_order, problems) for field in COLUMNS}
    if problems:
        raise ValidationError(problems[:50])
    rows = [
        Row(line, *values) for line, *values in zip(records.lines, *columns.values(), strict=True)
    ]
    unread = [name for at, name in enumerate(records.header) if name and at not in places.values()]
    return rows, unread


def _column(
    records: Any, field: str, places: dict[str, int | None], order: str, problems: list[str]
) -> list[Any]:
    at = places[field]
    cells: list[Any] = ["" if at is None else row[at] for row in records.rows]
    if field in _DATES + _NUMBERS and not any(cells):
        return [None] * len(cells)
    try:
        if field in _DATES:
            return list(records.dates(at, order))
        if field in _NUMBERS:
            cells = records.numbers(at)
    except Unreadable as error:
        problems.append(str(error))
        return cells
    for index, cell in enumerate(cells):
        where = f"Line {records.lines[index]}, {COLUMNS[field][0]}"
        if field in _WORDS:
            word = re.sub(r"^(-|–|—|n/?a|unknown|pending)$|[- .]", "", cell.lower())
            if word not in _WORDS[field]:
                problems.append(f"{where}: “{cell[:40]}” is not known. {_ADVICE[field]}")
            cells[index] = _WORDS[field].get(word)
        elif field.startswith("cycles") and cell is not None:
            if cell % 1:
                problems.append(f"{where}: {cell} is not a whole number.")
            else:
                cells[index] = int(cell)
    return cells
