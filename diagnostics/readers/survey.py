"""What a sample of a plain table's rows shows about each column."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diagnostics.readers import columns
from diagnostics.readers.dates import looks_dated
from diagnostics.readers.numbers import is_missing, parse_number, unit_beside
from diagnostics.readers.table import Table
from diagnostics.units import parse_unit

_MOST_CELLS = 60_000
_WRITTEN_POSITION = re.compile(
    r"[NSEW] ?\d{1,3}[.°: ]\d\d.*|\d{1,3}[.°:][\d.°:'\"′″ ]{3,}[NSEW]"
    r"|.*\d\.\d{3,}[,; ]+-?\d+\.\d{3,}.*"
)
_FINE_DECIMALS = re.compile(r"[-+]?\d{1,3}[.,]\d{3,}[1-9]")


@dataclass(frozen=True)
class Survey:
    index: int
    name: str
    title: str
    unit_cell: str
    cells: list[str]  # those that are not blank
    decimal: str

    @cached_property
    def unit_beside(self) -> str | None:
        return unit_beside(self.cells[0]) if self.cells else None

    @property
    def stated_unit(self) -> str | None:
        return parse_unit(columns.split_unit(self.name)[1] or self.unit_cell)

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        parsed = {
            cell: parse_number(cell, self.decimal, self.unit_beside) for cell in set(self.cells)
        }
        values = np.array([parsed[cell] for cell in self.cells], np.float64)
        return values[np.abs(values) < 1e19]

    @property
    def is_text(self) -> bool:
        return 2 * len(self.numbers) < len(self.cells)

    @property
    def is_dated(self) -> bool:
        return self.is_text and all(map(looks_dated, self.cells[:10]))

    @cached_property
    def is_position(self) -> bool:
        """By its name, or by cells written as only a latitude or a longitude is."""
        first = [cell[:80] for cell in self.cells[:20]]
        if columns.is_position(self.name) or any(map(_WRITTEN_POSITION.fullmatch, first)):
            return True
        unnamed = not self.name or re.search(r"gps|^[xy]$", self.name, re.I)
        if not unnamed or 2 * sum(map(bool, map(_FINE_DECIMALS.fullmatch, first))) <= len(first):
            return False
        values = self.numbers[:20]
        return bool(len(values) and np.abs(values).max() <= 180 and np.ptp(values) < 0.1)

    def likely_unit(self, parameter: str) -> str | None:
        """The unit in which the higher values are usual for `parameter`; None if there is none."""
        if not len(self.numbers):
            return None
        high = np.quantile(self.numbers, 0.9)
        ranges = columns.usual_ranges(parameter)
        return next((unit for unit, (low, top) in ranges.items() if low <= high <= top), None)


def survey_columns(table: Table) -> list[Survey]:
    # A wide table is judged by fewer rows: the first, and others from across it.
    rows, most = table.sample, max(_MOST_CELLS // table.width, 60)
    if len(rows) > most:
        rows = rows[: most // 2] + rows[most // 2 :: 2 * len(rows) // most + 1]
    return [
        Survey(
            index,
            table.names[index][:200],
            table.title(index)[:200],
            table.units[index],
            [row[index] for row in rows if not is_missing(row[index])],
            table.decimal or "point",
        )
        for index in range(table.width)
    ]
