"""The one table reader: finds a file's separator and header, whatever wrote it.

`body.read_body` then reads the columns of a long table, and `read_records` all of a short one.
"""

import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import pyarrow as pa

from diagnostics.readers import limits
from diagnostics.readers.columns import name_key, squeeze
from diagnostics.readers.dates import as_datetime, looks_dated, read_moments
from diagnostics.readers.numbers import decimal_mark, is_missing, is_number, parse_number
from diagnostics.readers.results import Question, Unreadable
from diagnostics.readers.separators import Separator, find_separator
from diagnostics.readers.text import Text, line_too_long
from diagnostics.units import parse_unit

SAMPLE_ROWS = 300

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|summe|gesamt", re.I)
_STATISTIC = re.compile(r"(average|avg|mean|median|min|minimum|max|maximum|count):?", re.I)


def is_data(cell: str) -> bool:
    return bool(cell) and (looks_dated(cell) or is_number(cell))


def filled_width(row: list[str]) -> int:
    """A row's length without the blank cells at its end."""
    return next((i + 1 for i in reversed(range(len(row))) if row[i]), 0)


class Head:
    """The first `count` lines of a file as rows of cells, without the blank ones."""

    def __init__(self, text: Text, count: int) -> None:
        self.text = text
        self._lines = _first_lines(text.first_block, count)
        self.separator = Separator(",") if text.from_workbook else find_separator(self._lines)
        self.rows: list[list[str]] = []
        self.ends: list[int] = []  # the number of each row's last line
        for end, row in self.separator.rows(self._lines):
            self.rows.append(row)
            self.ends.append(end)
        if max(map(len, self.rows), default=0) > limits.COLUMNS:
            raise Unreadable(f"The table has more than the limit of {limits.COLUMNS:,} columns.")

    @property
    def reaches_data(self) -> bool:
        """Whether it ends in rows of data, and not within a title or a header."""
        return len(self.rows) > 4 and all(any(map(is_data, row)) for row in self.rows[-3:])

    def find_row(self, *names: str) -> int | None:
        """The first row that has all these column names, as `name_key` spells them."""
        return next((index for index, keys in self._name_keys if keys.issuperset(names)), None)

    @cached_property
    def _name_keys(self) -> list[tuple[int, set[str]]]:
        # A recorder's header starts with a word, and its rows with a date or a number.
        worded = [(i, row) for i, row in enumerate(self.rows) if not row[0][:1].isdigit()]
        return [(index, set(map(name_key, row))) for index, row in worded]

    def find_header(self) -> int | None:
        """The row with the most names in it. None if the table starts with its data."""
        if not self.rows:
            raise Unreadable("The file is empty, or starts with nothing but blank lines.")
        widest = Counter(map(len, self.rows[len(self.rows) // 2 :])).most_common(1)[0][0]

        def merit(index: int) -> tuple[int, bool]:
            row = self.rows[index]
            if self.separator.is_space and len(row) > widest:
                return 0, False
            stands_alone = self.ends[index] + 1 not in self.ends[index + 1 : index + 2]
            names = {cell.casefold() for cell in row if not is_missing(cell) and not is_data(cell)}
            return len(names), not (stands_alone or row[0].endswith(":"))

        best = max(range(max(len(self.rows) - 1, 1)), key=merit)
        row, below = self.rows[best], self.rows[best + 1 :]
        kinds = [is_data(cell) for cell in row]
        like_data = any(kinds) and any(kinds == [*map(is_data, other)] for other in below[:3])
        if (
            like_data
            or 2 * merit(best)[0] <= min(widest, max(map(filled_width, below or [row]))) - 1
        ):
            return None
        return best if merit(best)[0] > sum(kinds) or (best == 0 and not all(kinds)) else None

    def offset_after(self, index: int) -> int:
        """Where the row after row `index` starts in the file's first block."""
        return sum(map(len, self._lines[: self.ends[index]])) if index >= 0 else 0


def _first_lines(block: bytes, count: int) -> list[bytes]:
    size = 32 * 1024
    while len(lines := block[:size].splitlines(keepends=True)) <= count and size < len(block):
        size *= 4
    if any(len(line) > limits.LINE_BYTES for line in lines[:count]):
        raise line_too_long()
    return lines[:count]


class Table:
    """A file's table, under the names in row `header` of its head."""

    def __init__(self, head: Head, header: int | None, decimal: str = "") -> None:
        self.text, self.separator = head.text, head.separator
        self.has_header = header is not None
        self._decimal = decimal
        first = _first_data_row(head.rows, header)
        self.above = head.rows[: header if header is not None else first]
        self.under = head.rows[header + 1 : first] if header is not None else []
        self.first_rows = head.rows[first:]
        self.offset = head.offset_after(first - 1)
        self.first_line = head.ends[first - 1] + 1 if first else 1
        names = head.rows[header] if header is not None else []
        # The last row has no say in the width, as it may be cut.
        whole = self.first_rows[:-1] or [names or self.first_rows[0]]
        self.width = Counter(map(len, whole)).most_common(1)[0][0]
        used = max(filled_width(row) for row in whole if len(row) == self.width)
        if header is not None and used > len(names):
            raise Unreadable(
                f"The header has {len(names)} names, but the rows have {used} cells. "
                "Is the separator also used inside names or numbers?"
            )
        if self.width < filled_width(names) - 1 or self.separator.is_space:
            self.width = max(self.width, len(names))
        self.names = pad(names, self.width)
        units = next((row for row in self.under if _is_unit_row(row)), [])
        self.units = pad(units, self.width)

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows, and more from across the first block: a log starts with a cold engine."""
        lines = self.text.first_block[self.offset :].splitlines()[len(self.first_rows) : -1]
        spread = lines[:: len(lines) // SAMPLE_ROWS + 1]
        rows = [*self.first_rows, *(row for _, row in self.separator.rows(spread))]
        return [row for row in rows if len(row) == self.width and not self.is_total(row)]

    @cached_property
    def decimal(self) -> str:
        """The decimal mark that the file shows, else the one given, else blank."""
        if self.separator.character == "," and not any("," in "".join(r) for r in self.first_rows):
            return "point"
        cells = {cell for row in self.sample for cell in row}
        shown = decimal_mark(cells) or self._decimal
        if shown or self.separator.character == ";":
            return shown
        return "" if any("," in cell and is_number(cell) for cell in cells) else "point"

    def is_total(self, row: list[str]) -> bool:
        """Whether a row sums up the others."""
        at, word = next(((i, cell) for i, cell in enumerate(row) if cell), (0, ""))
        if _STATISTIC.fullmatch(word):  # "average" may also be a category
            return any(at < len(first) and is_data(first[at]) for first in self.first_rows[:3])
        return _TOTAL.fullmatch(word) is not None

    def title(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"


def pad(row: list[str], width: int) -> list[str]:
    return (row + [""] * width)[:width]


def _is_unit_row(row: list[str]) -> bool:
    cells = [cell for cell in row if not is_missing(cell)]
    units = [cell for cell in cells if cell[0] in "([" or parse_unit(cell)]
    return 2 * len(units) >= len(cells) > 0


def _first_data_row(rows: list[list[str]], header: int | None) -> int:
    """Passes over titles, and over units, enumerations and notes under the header."""
    if header is None:
        width = Counter(map(filled_width, rows)).most_common(1)[0][0]
        return next(i for i, row in enumerate(rows) if filled_width(row) >= width)
    for first in range(header + 1, min(header + 5, len(rows))):
        row = rows[first]
        if any(map(is_data, row)):
            return first
        words = [i for i, cell in enumerate(row) if not is_missing(cell)]
        below = rows[first + 1 : first + 40]
        over_data = [i for i in words if any(i < len(r) and is_data(r[i]) for r in below)]
        enumerates = first > header + 1 and any("=" in cell for cell in row)
        if 2 * len(over_data) <= len(words) and not enumerates:
            return first
    return min(header + 5, len(rows))


@dataclass(frozen=True)
class Records:
    """A small table as text. `lines` has each row's line in the file."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    decimal: str

    def find(self, *names: str) -> int | None:
        """The column with one of these names, in any case or punctuation."""
        spellings = [{squeeze(cell), name_key(cell)} for cell in self.header]
        found = (i for name in names for i, s in enumerate(spellings) if squeeze(name) in s)
        return next(found, None)

    def numbers(self, column: int) -> list[float | None]:
        """None for a blank."""
        values = []
        for index, row in enumerate(self.rows):
            try:
                value = parse_number(row[column], self.decimal)
            except Question:
                raise self._fault(
                    index, column, "could have a decimal mark or a thousands mark"
                ) from None
            if value is None:
                raise self._fault(index, column, "is not a number")
            values.append(None if math.isnan(value) else value)
        return values

    def dates(self, column: int, order: str | Callable[[str], str] = "") -> list[datetime | None]:
        """In UTC. `order` is "day_first" or "month_first", for dates that do not show it."""
        try:
            moments = read_moments(pa.array([row[column] for row in self.rows], pa.string()), order)
        except Question as question:
            cause = question.text.removesuffix(" Which is it?")
            raise Unreadable(f"{self.header[column]}: {cause} Write dates as 2024-01-31.") from None
        dates = [as_datetime(seconds) for seconds in moments.instants().tolist()]
        for index, row in enumerate(self.rows):
            if dates[index] is None and not is_missing(row[column]):
                raise self._fault(index, column, "is not a date")
        return dates

    def _fault(self, index: int, column: int, cause: str) -> Unreadable:
        cell = self.rows[index][column][:40]
        return Unreadable(f"Line {self.lines[index]}, {self.header[column]}: “{cell}” {cause}.")


def read_records(data: bytes, name: str) -> Records:
    """The header and text cells of a CSV file or workbook that is small enough to hold whole."""
    if len(data) > limits.RECORDS_BYTES:
        raise Unreadable(f"The file is over the limit of {limits.in_words(limits.RECORDS_BYTES)}.")
    head = Head(Text(io.BytesIO(data), name), SAMPLE_ROWS)
    table = Table(head, head.find_header())
    if not table.has_header:
        raise Unreadable("The table has no row of column names.")
    header = head.rows[len(table.above)]
    header = header[: max(map(filled_width, [header, *table.first_rows]))]
    numbered = list(_numbered_rows(table, len(header)))
    while numbered and table.is_total(numbered[-1][1]):
        numbered.pop()
    return Records(header, [row for _, row in numbered], [n for n, _ in numbered], table.decimal)


def _numbered_rows(table: Table, width: int) -> Iterator[tuple[int, list[str]]]:
    lines = b"".join(table.text.blocks())[table.offset :].splitlines(keepends=True)
    if len(lines) > limits.TREND_ROWS or len(lines) * width > limits.TREND_VALUES:
        raise too_many_rows(limits.TREND_ROWS, limits.TREND_VALUES)
    for end, row in table.separator.rows(lines):
        line = table.first_line + end - 1
        if filled_width(row) > width:
            raise Unreadable(f"Line {line} has {filled_width(row)} cells, and the header {width}.")
        yield line, pad(row, width)


def too_many_rows(rows: int, values: int) -> Unreadable:
    return Unreadable(
        f"The table is over the limit of {rows:,} rows or {values:,} values. Split it in parts."
    )
