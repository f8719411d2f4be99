"""A part's hours over time, and the lives into which its removals cut them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A row (start, end, hours) for each spell: hours that were run at some time between two others.
Spells = NDArray[np.float64]


def within(spells: Spells, start: float, end: float) -> Spells:
    """The part of each spell that lies between two times, with its share of the hours."""
    edges = spells[:, :2].clip(start, end)
    share = np.diff(edges)[:, 0] / np.diff(spells[:, :2])[:, 0]
    return np.column_stack([edges, share * spells[:, 2]])[share > 0]


class Removal(NamedTuple):
    time: float
    scheduled: bool | None  # None for a plain move
    failed: bool | None  # None until the shop has said


class Life(NamedTuple):
    hours: float
    failed: bool
    entry: float = 0.0  # its age when records began


class Usage:
    """A flight (time, hours) counts at its start. Spells, which do not overlap, count evenly."""

    def __init__(self, flights: ArrayLike = (), spells: ArrayLike = ()) -> None:
        rows = np.reshape(flights, (-1, 2))
        self._times, hours = rows[np.argsort(rows[:, 0])].T
        self._totals = np.concatenate([[0.0], np.cumsum(hours)])
        spells = np.reshape(spells, (-1, 3))
        ordered = spells[np.argsort(spells[:, 0])]
        self._edges = ordered[:, :2].ravel()
        self._spread = np.repeat(np.concatenate([[0.0], np.cumsum(ordered[:, 2])]), 2)[1:-1]

    def before(self, times: ArrayLike) -> NDArray[np.float64]:
        moments = np.asarray(times, dtype=float)
        flown = self._totals[np.searchsorted(self._times, moments)]
        return flown + (np.interp(moments, self._edges, self._spread) if len(self._edges) else 0)


def lives_of(usage: Usage, removals: Iterable[Removal], until: float, age: float = 0) -> list[Life]:
    """A confirmed failure ends a life, and a scheduled removal suspends one; the next starts new.

    After any other removal the part goes on ageing. `age` is its hours before `usage` begins.
    """
    ends = [(each.time, bool(each.failed)) for each in removals if each.failed or each.scheduled]
    ends = [*sorted(end for end in ends if end[0] < until), (until, False)]
    run = np.diff(usage.before([time for time, _ in ends]), prepend=0.0)
    entries = [age] + [0.0] * (len(ends) - 1)
    return [
        Life(entry + float(hours), failed, entry)
        for hours, (_, failed), entry in zip(run, ends, entries, strict=True)
        if hours > 0
    ]
