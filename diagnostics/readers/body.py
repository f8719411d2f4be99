"""The chosen columns of a table's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diagnostics.readers import limits
from diagnostics.readers.blocks import NO_ROWS, BlockParser
from diagnostics.readers.results import Quality, Unreadable
from diagnostics.readers.table import Table, too_many_rows

_LONG_ROWS = 500_000


@dataclass
class Body:
    """Columns by their place in the table. NaN or null where a cell is blank."""

    numbers: dict[int, NDArray[Any]]
    texts: dict[int, pa.Array]
    length: int
    quality: Quality = field(default_factory=Quality)

    def keep(self, rows: NDArray[np.bool_], reason: str = "") -> None:
        """Drops the other rows, and counts them in the quality note if there is a reason."""
        if rows.all():
            return
        kept = np.flatnonzero(rows)
        if reason:
            self.quality.dropped_rows[reason] = self.length - len(kept)
        self.take(kept)

    def take(self, rows: NDArray[np.intp]) -> None:
        for column, values in self.numbers.items():
            self.numbers[column] = values[rows]
        self.texts = {column: cells.take(rows) for column, cells in self.texts.items()}
        self.length = len(rows)
        if not self.length:
            raise Unreadable(NO_ROWS)


def read_body(
    table: Table,
    numbers: Mapping[int, str | None],
    texts: Sequence[int] = (),
    *,
    exact: Sequence[int] = (),
    trend: bool = False,
    may_be_cut: bool = True,
) -> Body:
    """Reads the columns `numbers`, each with its unit, and `texts`.

    Numbers are float32, but for those in `exact`. A recorder loses power in mid-row, so a log's
    bad rows and cells are left out and counted. In a `trend` table every row is a whole flight, so
    there they are refused. `may_be_cut` is false where the last row was more likely typed.
    """
    parser = BlockParser(table, numbers, texts, set(numbers if trend else exact), trend)
    most = (limits.TREND_ROWS, limits.TREND_VALUES) if trend else (limits.ROWS, limits.VALUES)
    capacity = min(most[0], most[1] // (len(numbers) + len(texts)))
    values: dict[int, NDArray[Any]] = {}
    chunks: dict[int, list[pa.Array]] = {column: [] for column in texts}
    length = 0
    for block in parser.blocks(may_be_cut):
        parsed = parser.parse(block)
        start, length = length, length + len(next(iter(parsed.values())))
        if length > capacity:
            raise too_many_rows(*most)
        for column in numbers:
            values[column] = _extended(values.get(column), start, parsed[column], capacity)
        for column in texts:
            chunks[column].append(parsed[column])
    parser.check_rows(length)
    body = Body(
        {column: values[column][:length] for column in numbers},
        {column: pa.concat_arrays(chunks.pop(column)) for column in texts},
        length,
        Quality(dict(parser.dropped), assumptions=list(table.text.notes)),
    )
    if length > _LONG_ROWS:
        pa.default_memory_pool().release_unused()
    body.quality.assumptions += parser.notes_on_cells(body.numbers)
    _drop_blank_rows(body)
    return body


def _extended(
    values: NDArray[Any] | None, length: int, more: NDArray[Any], capacity: int
) -> NDArray[Any]:
    """Room takes no memory until it is written to, whereas joining parts would hold all twice."""
    if values is None:
        return more
    if len(values) < capacity:
        first, values = values, np.empty(capacity, values.dtype)
        values[:length] = first
    values[length : length + len(more)] = more
    return values


def _drop_blank_rows(body: Body) -> None:
    blank = np.ones(body.length, bool)
    for values in body.numbers.values():
        blank &= np.isnan(values)
        if not blank.any():
            return
    for cells in body.texts.values():
        blank &= cells.is_null().to_numpy(zero_copy_only=False)
    body.keep(~blank)
