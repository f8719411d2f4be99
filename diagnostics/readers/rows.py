"""A table with one row for each flight or cycle, of one component or of many."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from diagnostics.bounds import Parameter
from diagnostics.readers.body import Body, read_body
from diagnostics.readers.dates import as_datetime
from diagnostics.readers.mapping import TableMapping, own_parameter, target_unit
from diagnostics.readers.results import Contents, Misfit, Row, Unreadable
from diagnostics.readers.sessions import Channel, without_placeholders
from diagnostics.readers.table import Table
from diagnostics.readers.table_times import read_times, time_columns
from diagnostics.readers.words import distinct_words
from diagnostics.units import convert

_LAST_CYCLE = 2**31 - 1


def read_rows(
    table: Table, mapping: TableMapping, parameters: Sequence[Parameter], may_be_cut: bool = False
) -> Contents:
    counted, texts = time_columns(mapping)
    numbers = counted | {i: u.unit for i, u in mapping.with_role("parameter", "cycle").items()}
    numbers |= dict.fromkeys(mapping.with_role("hours"), "hour")
    texts += mapping.with_role("category", "component", "label")
    body = read_body(table, numbers, texts, trend=True, may_be_cut=may_be_cut)
    columns, units = _values(body, mapping, parameters)
    times = _times(body, mapping)
    hours = _hours(body, mapping)
    components = _words(body, mapping.column("component"), spell=str)
    labels = _words(body, mapping.column("label"))
    rows = []
    for index, (cycle, *cells) in enumerate(
        zip(_cycles(body, mapping), *columns.values(), strict=True)
    ):
        # A blank is "" among words and NaN among numbers.
        values = {name: v for name, v in zip(columns, cells, strict=True) if v == v and v != ""}
        if values:
            time = as_datetime(times[index])
            rows.append(Row(components[index], time, cycle, values, hours[index], labels[index]))
    if not rows:
        raise Unreadable("The file has rows, but no readings in them.")
    if len(rows) < body.length:
        body.quality.dropped_rows["no readings"] = body.length - len(rows)
    _check_identified(rows, mapping)
    body.quality.unused_columns = [u.name for u in mapping.with_role("ignore", "position").values()]
    return Contents("Table", rows=rows, units=units, quality=body.quality)


def _values(
    body: Body, mapping: TableMapping, parameters: Sequence[Parameter]
) -> tuple[dict[str, list[float] | list[str]], dict[str, str]]:
    columns: dict[str, list[float] | list[str]] = {}
    units = {}
    for column, use in mapping.with_role("parameter", "category").items():
        if use.role == "category":
            own = own_parameter(use.parameter, parameters)
            columns[use.parameter] = _words(body, column, own.categories if own else ())
            continue
        channel = Channel(column, use.parameter, use.unit, target_unit(use, "rows", parameters))
        values = without_placeholders(body.numbers[column], channel)
        if channel.unit != channel.target_unit:
            # Unrounded, a reading exactly at a limit could land a hair past it.
            values = np.round(convert(values, channel.unit, channel.target_unit), 8)
        if not np.isnan(values).all():
            columns[use.parameter], units[use.parameter] = values.tolist(), channel.target_unit
    return columns, units


def _words(
    body: Body,
    column: int | None,
    known: Sequence[str] = (),
    spell: Callable[[str], str] = str.lower,
) -> list[str]:
    if column is None:
        return [""] * body.length
    places, words = distinct_words(body.texts[column], known, spell)
    return ["" if math.isnan(place) else words[int(place)] for place in places.tolist()]


def _times(body: Body, mapping: TableMapping) -> list[float]:
    times = read_times(body, mapping)
    if times is None:
        return [math.nan] * body.length
    if not times.dated:
        raise Misfit("The time column has no dates, which a row for each flight or cycle needs.")
    body.quality.assumptions += times.notes
    return list(times.seconds.tolist())


def _cycles(body: Body, mapping: TableMapping) -> list[int | None]:
    column = mapping.column("cycle")
    if column is None:
        return [None] * body.length
    cycles = body.numbers[column]
    wrong = cycles[(cycles % 1 > 0) | (cycles < 0) | (cycles > _LAST_CYCLE)]
    if len(wrong):
        raise Misfit(f"{wrong[0]:g} in “{mapping.columns[column].name}” is not a cycle's number.")
    return [None if math.isnan(cycle) else int(cycle) for cycle in cycles.tolist()]


def _hours(body: Body, mapping: TableMapping) -> list[float | None]:
    column = mapping.column("hours")
    hours = [math.nan] * body.length if column is None else body.numbers[column].tolist()
    return [None if math.isnan(value) else value for value in hours]


def _check_identified(rows: list[Row], mapping: TableMapping) -> None:
    """A reading that cannot be placed must not be filed under another part, or another day."""
    has_order = bool(mapping.with_role("time", "date", "cycle"))
    has_component = mapping.column("component") is not None
    for number, row in enumerate(rows, 1):
        if has_component and not row.component:
            raise Misfit(f"Row {number} of the readings names no component.")
        if has_order and row.time is None and row.cycle is None:
            raise Misfit(f"Row {number} of the readings has no date or cycle.")
