"""A plain table whose rows are samples within a flight, such as a flight data recorder's export."""

from collections.abc import Sequence

import numpy as np

from diagnostics.bounds import Parameter
from diagnostics.readers import limits
from diagnostics.readers.body import Body, read_body
from diagnostics.readers.clock import BREAK_SECONDS, GLITCH_SECONDS, find_breaks, usual_step
from diagnostics.readers.columns import full_name
from diagnostics.readers.dates import Seconds
from diagnostics.readers.mapping import TableMapping, own_parameter, target_unit
from diagnostics.readers.results import Contents, Misfit
from diagnostics.readers.sessions import Channel, Timing, Values, build_sessions
from diagnostics.readers.table import Table
from diagnostics.readers.table_times import read_times, time_columns
from diagnostics.readers.words import distinct_words

_SLOWEST_RATE_SECONDS = 64


def read_samples(table: Table, mapping: TableMapping, parameters: Sequence[Parameter]) -> Contents:
    counted, texts = time_columns(mapping)
    measured = mapping.with_role("parameter")
    texts += mapping.with_role("category", "component", "cycle")
    numbers = counted | {column: use.unit for column, use in measured.items()}
    body = read_body(table, numbers, texts, exact=list(counted))
    timing = _timing(body, mapping)
    _check_one_component(body, mapping)
    channels = [
        Channel(column, full_name(use.parameter), use.unit, target_unit(use, "samples", parameters))
        for column, use in measured.items()
    ]
    categories = {}
    for column, use in mapping.with_role("category").items():
        own = own_parameter(use.parameter, parameters)
        places, words = distinct_words(body.texts.pop(column), own.categories if own else ())
        if len(words) > limits.CATEGORIES:
            raise Misfit(f"“{use.name}” has over {limits.CATEGORIES:,} values, so is no category.")
        body.numbers[column], categories[use.parameter] = places.astype(np.float32), words
        channels.append(Channel(column, use.parameter, "", ""))
    if any(_is_sparse(body.numbers[channel.column]) for channel in channels):
        timing.notes.append("A column recorded less often than the rows holds its last reading.")
    used = [*counted, *texts]
    sessions = build_sessions(
        table, body, channels, timing, used=used, categories=categories, adjust=_held
    )
    return Contents("Table", sessions)


def _timing(body: Body, mapping: TableMapping) -> Timing:
    times = read_times(body, mapping)
    if times is None:
        interval = mapping.interval or 1.0
        note = f"No column is the time. Rows are taken to be {interval:g} s apart."
        return Timing(
            np.full(body.length, np.nan), False, _flights(body, mapping), interval, [note]
        )
    timed = ~np.isnan(times.seconds)
    # Rows before a GPS fix are samples. A row after the last time is a footer.
    kept = np.logical_or.accumulate(timed[::-1])[::-1]
    body.keep(kept, "no time")
    seconds = times.seconds[: body.length]
    steps = np.diff(seconds)
    if np.count_nonzero(steps < 0) > max(len(steps) // 4, 1):
        order = np.argsort(seconds, kind="stable")
        body.take(order)
        seconds, steps = seconds[order], np.diff(seconds[order])
        times.notes.append("The rows were out of order, and have been sorted by time.")
    if body.length > 1 and usual_step(seconds, np.inf) > BREAK_SECONDS:
        raise Misfit(
            "The rows' times are too far apart, or too coarse, for samples within a flight."
        )
    breaks = {*find_breaks(seconds).tolist(), *_flights(body, mapping)}
    if not times.dated:  # a count of seconds starts again with each session
        breaks.update((np.flatnonzero(steps < -GLITCH_SECONDS) + 1).tolist())
    return Timing(seconds, times.dated, sorted(breaks), notes=times.notes)


def _flights(body: Body, mapping: TableMapping) -> list[int]:
    """The rows at which the flight's number changes."""
    column = mapping.column("cycle")
    if column is None:
        return []
    places = distinct_words(body.texts[column])[0]
    rows = np.flatnonzero(~np.isnan(places))
    return list(rows[1:][np.diff(places[rows]) != 0].tolist())


def _check_one_component(body: Body, mapping: TableMapping) -> None:
    column = mapping.column("component")
    words = [] if column is None else distinct_words(body.texts[column], spell=str)[1]
    if len(words) > 1:
        raise Misfit(
            f"The samples are of several components, such as “{words[0]}” and “{words[1]}”. "
            "Upload a file for each, or give each engine its own columns."
        )


def _is_sparse(values: Values) -> bool:
    return bool(1 < np.count_nonzero(~np.isnan(values)) <= 0.6 * len(values))


def _held(values: Values, channel: Channel, time: Seconds) -> Values:
    """Fills the rows between a slow parameter's readings, but not a reading that is missed."""
    if not _is_sparse(values):
        return values
    read = ~np.isnan(values)
    period = min(usual_step(time[read]), _SLOWEST_RATE_SECONDS)
    latest = np.maximum.accumulate(np.where(read, np.arange(len(values)), 0))
    return np.where(time - time[latest] < period * 1.25, values[latest], np.nan)
