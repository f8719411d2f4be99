"""Turns blocks of a table's text into columns. Arrow parses them, outside the GIL."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from diagnostics.readers.dates import by_distinct
from diagnostics.readers.numbers import parse_number
from diagnostics.readers.results import Misfit, Unreadable
from diagnostics.readers.table import Table, filled_width

CUT = "cut off at the end of the file"
NO_ROWS = "The file has a header, but no rows of readings."
RAGGED = "too few or too many cells"

_MOST_SKIPPED_ROWS = 200_000
# Arrow checks every cell against these, so the list is short. The rarer markers take the slow way.
_COMMON_MISSING = ["", " ", "NA", "N/A", "#N/A", "NaN", "+", "-", "UNKNOWN_DATE_TIME"]


class BlockParser:
    """Parses one table's blocks in turn, and keeps count of what it has to leave out."""

    def __init__(
        self,
        table: Table,
        numbers: Mapping[int, str | None],
        texts: Sequence[int],
        exact: set[int],
        trend: bool,
    ) -> None:
        self.table, self.numbers, self.texts, self.trend = table, numbers, texts, trend
        self.exact = exact
        self.dropped: Counter[str] = Counter()
        self.skipped = 0
        self.not_numbers: dict[int, tuple[str, int]] = {}  # an example, and how many

    def blocks(self, may_be_cut: bool) -> Iterator[bytes | memoryview]:
        """The text under the header, without a cut last row or rows of totals."""
        blocks = self.table.text.blocks()
        block, start = next(blocks), self.table.offset
        for following in blocks:
            yield self._tidy(block, start, len(block))
            block, start = following, 0
        yield self._tidy(block, start, self._end_of_rows(block, start, may_be_cut))

    def _tidy(self, block: bytes, start: int, end: int) -> bytes | memoryview:
        if self.table.separator.is_space or block.find(b'"', start, end) >= 0:
            return self.table.separator.tidy(block[start:end])
        return memoryview(block)[start:end]

    def _end_of_rows(self, block: bytes, start: int, may_be_cut: bool) -> int:
        end = len(block)
        lines = block[max(start, end - 8 * 1024 - 20 * self.table.width) :].splitlines(
            keepends=True
        )
        while lines:
            row = self._cells(lines[-1])
            unended = may_be_cut and not lines[-1].endswith((b"\n", b"\r"))
            if unended and row and self._is_cut(row, lines[-4:-1]):
                self.dropped[CUT] += 1
            elif self.table.is_total(row):
                self.dropped["totals"] += 1
            elif row:
                break
            end -= len(lines.pop())
        return end

    def _cells(self, line: bytes) -> list[str]:
        return next((row for _, row in self.table.separator.rows([line])), [])

    def _is_cut(self, row: list[str], earlier_lines: list[bytes]) -> bool:
        """Whether a row with no line end lacks cells, or some of its last number."""
        last = self.table.width - 1
        if len(row) != self.table.width or last not in (*self.numbers, *self.texts):
            return len(row) < self.table.width
        earlier = [
            cells[last] for cells in map(self._cells, earlier_lines) if len(cells) == len(row)
        ]
        if not earlier or len(row[last]) >= min(map(len, earlier)):
            return False
        if last in self.texts:
            return earlier[-1].startswith(row[last]) or row[last][:1].isdigit()
        decimals = {_decimals(cell) for cell in earlier}
        if len(decimals) == 1 and min(decimals) > 0:
            return _decimals(row[last]) < min(decimals)
        now, before = parse_number(row[last]), parse_number(earlier[-1])
        return now is None or math.isnan(now) or 0 < abs(now) < abs(before or 0) / 4

    def parse(self, block: bytes | memoryview) -> dict[int, Any]:
        """Arrow's own numbers if it can read them all, else each distinct cell in Python."""
        columns = None
        if self.table.decimal:
            try:
                columns = self._read_csv(block, pa.float64())
            except pa.ArrowInvalid:
                columns = None
        if columns is None:
            try:
                columns = self._read_csv(block, pa.string())
            except pa.ArrowInvalid as error:
                raise Unreadable(
                    f"Too many rows do not have the table's {self.table.width} cells."
                ) from error
        return {**columns, **{c: self._as_numbers(c, columns[c]) for c in self.numbers}}

    def _read_csv(self, block: bytes | memoryview, number_type: pa.DataType) -> dict[int, pa.Array]:
        wanted = dict.fromkeys(self.numbers, number_type) | dict.fromkeys(self.texts, pa.string())
        if not block:
            return {column: pa.array([], kind) for column, kind in wanted.items()}
        skipped: list[str] = []

        def skip(row: Any) -> str:
            skipped.append(row.text)
            return "skip" if self.skipped + len(skipped) <= _MOST_SKIPPED_ROWS else "error"

        # Where cells are padded, a blank one is as wide as its column.
        line = bytes(block[: 20 * self.table.width]).partition(b"\n")[0].rstrip(b"\r")
        cells = line.split(self.table.separator.character.encode())
        widths = {len(cells[column]) for column in wanted if column < len(cells)}
        blanks = [" " * width for width in widths] if b"  " in line else []
        # A quote that never closes would swallow every row after it.
        quoted = isinstance(block, bytes) and block.count(b'"') % 2 == 0
        parsed = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(
                column_names=[str(column) for column in range(self.table.width)],
                use_threads=False,
                block_size=len(block) + 1,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.table.separator.character,
                quote_char=quoted and '"',
                invalid_row_handler=skip,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=[str(column) for column in wanted],
                column_types={str(column): kind for column, kind in wanted.items()},
                null_values=[*_COMMON_MISSING, *blanks],
                strings_can_be_null=True,
                decimal_point="," if self.table.decimal == "comma" else ".",
            ),
        )
        self._count_skipped(skipped)
        return {
            column: cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
            for column, cells in zip(wanted, parsed.columns, strict=True)
        }

    def _count_skipped(self, lines: list[str]) -> None:
        self.skipped += len(lines)
        for line in lines:
            row = self._cells(line.encode())
            if self.trend and filled_width(row) > 1:
                raise Unreadable(
                    f"The row that starts “{row[0][:30]}” has {len(row)} cells, "
                    f"where the table has {self.table.width}."
                )
            if row:
                self.dropped[RAGGED] += 1 + line.count("\n")

    def _as_numbers(self, column: int, cells: pa.Array) -> NDArray[Any]:
        if cells.type == pa.string():
            values = self._parse_numbers(column, cells)
        else:
            values = cells.to_numpy(zero_copy_only=False)
        # Nothing that an aircraft measures is this large, and sums of such values overflow.
        if np.fmax.reduce(np.abs(values), initial=0) > 1e19:
            values = np.where(np.abs(values) > 1e19, np.nan, values)
        return values.astype(np.float64 if column in self.exact else np.float32)

    def _parse_numbers(self, column: int, cells: pa.Array) -> NDArray[np.float64]:
        def parse(text: str) -> float:
            value = parse_number(text, self.table.decimal, self.numbers[column])
            return math.inf if value is None else value

        values = by_distinct(cells, parse)
        wrong = np.flatnonzero(np.isinf(values))
        if len(wrong):
            example, count = self.not_numbers.get(column, (cells[int(wrong[0])].as_py(), 0))
            self.not_numbers[column] = example.strip()[:30], count + len(wrong)
        return values

    def check_rows(self, length: int) -> None:
        if self.dropped[RAGGED] > max(5, length // 5):
            raise Unreadable(
                f"{self.dropped[RAGGED]:,} rows do not have the table's {self.table.width} cells. "
                "Is the separator also used inside names or numbers?"
            )
        self.dropped = +self.dropped
        if not length:
            raise Unreadable(NO_ROWS)

    def notes_on_cells(self, values: Mapping[int, NDArray[Any]]) -> Iterator[str]:
        """Raises Misfit where cells that hold no number cannot just be left out."""
        for column, (example, count) in self.not_numbers.items():
            title = self.table.title(column)
            if self.trend or count > max(3, int(np.count_nonzero(~np.isnan(values[column])))):
                raise Misfit(f"“{example}” in “{title}” is not a number.")
            yield (
                f"“{title}” is unknown in {count:,} of its cells, which hold no number, "
                f"such as “{example}”."
            )


def _decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2])
