"""From the times that a recorder wrote to a clock that never goes back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from diagnostics.readers.dates import DAY, Seconds

# A step back of less is a late reading that the clock catches up with; of more, a clock being set.
GLITCH_SECONDS = 10
# A longer silence is the end of a session or, where a file is one session, a clock being set.
BREAK_SECONDS = 600
# An error in the first reading that is too small to matter in dating a flight.
SMALL_ERROR_SECONDS = 300
SHORTEST_GAP_SECONDS = 20


@dataclass(frozen=True)
class Clock:
    time: Seconds  # from the first row
    start: float  # the first row's time on the recorder's scale; NaN if it wrote none
    gaps: list[tuple[float, float]]
    notes: list[str]


def across_midnight(clock: Seconds) -> Seconds:
    """Times of day, counted on past 24:00."""
    known = ~np.isnan(clock)
    counted = clock.copy()
    counted[known] -= DAY * np.cumsum(
        np.round(np.diff(clock[known], prepend=clock[known][:1]) / DAY)
    )
    return counted


def usual_step(times: Seconds, default: float = 1.0) -> float:
    steps = np.diff(times[:500])
    steps = np.sort(steps[steps > 0])
    return float(steps[len(steps) // 2]) if len(steps) else default


def find_breaks(times: Seconds) -> NDArray[np.intp]:
    """The rows that start a new session, after a long silence or a long step back."""
    known = ~np.isnan(times)
    written = times if known.all() else times[known]
    longest = max(BREAK_SECONDS, 5 * usual_step(written))
    after = np.flatnonzero(np.abs(np.diff(written)) > longest) + 1
    return np.flatnonzero(known)[after]


def steady_clock(written: Seconds, interval: float = 1.0) -> Clock:
    """One session's clock. A row whose time is blank, repeated or late is still a real sample.

    `interval` is the time between rows where the file does not show it.
    """
    rows = np.flatnonzero(~np.isnan(written))
    if not len(rows):
        return Clock(np.arange(len(written), dtype=np.float64) * interval, np.nan, [], [])
    step = usual_step(written[rows], interval)
    times, notes = _without_jumps(written[rows], rows, step)
    advancing = np.concatenate([[True], times[1:] > np.maximum.accumulate(times)[:-1]])
    if (placed := len(written) - np.count_nonzero(advancing)) > 0:
        times = _place_rows(times[advancing], rows[advancing], len(written), step)
        notes.append(f"Rows with a blank, repeated or late time were placed in order: {placed:,}.")
    time = times - times[0]
    steps = np.diff(time)
    before_gaps = np.flatnonzero(steps > max(SHORTEST_GAP_SECONDS, 4 * step))[:1000]
    gaps = [(float(time[row]), float(steps[row])) for row in before_gaps]
    return Clock(time, float(times[0]), gaps, notes)


def _without_jumps(
    times: Seconds, rows: NDArray[np.intp], step: float
) -> tuple[Seconds, list[str]]:
    steps = np.diff(times)
    jumps = np.flatnonzero((steps < -GLITCH_SECONDS) | (steps > max(BREAK_SECONDS, 5 * step)))
    if not len(jumps):
        return times, []
    errors = np.zeros(len(times))
    errors[jumps + 1] = steps[jumps] - step * np.diff(rows)[jumps]
    errors = np.cumsum(errors)
    # The clock is right for most of a flight: it is set when the GPS finds the time.
    usual_error = np.sort(errors)[len(errors) // 2]
    shift = usual_error if abs(usual_error) > SMALL_ERROR_SECONDS else 0.0
    largest = steps[jumps][np.argmax(np.abs(steps[jumps]))]
    return times - errors + shift, [f"The clock jumped by {largest:+,.0f} s, which was taken out."]


def _place_rows(times: Seconds, rows: NDArray[np.intp], length: int, step: float) -> Seconds:
    """Spreads rows evenly between those with good times, but never out into a gap."""
    placed = np.full(length, np.nan)
    placed[rows] = times
    others = np.flatnonzero(np.isnan(placed))
    before = np.maximum(np.searchsorted(rows, others) - 1, 0)
    since = others - rows[before]
    between = np.minimum(np.interp(others, rows, times), times[before] + 2 * step * since)
    pace = step / usual_step(rows.astype(np.float64))
    outside = (others < rows[0]) | (others > rows[-1])
    placed[others] = np.where(outside, times[before] + pace * since, between)
    return placed
