"""What is known of a component when its next point is judged.

All of it can be rebuilt from the last `WINDOW` points and their `memory`, which has:

- `number`: the point's place in the whole history;
- `series`: for each, its level against the reference, its shift against the baseline, and the
  rise that would have been allowed, then the fall if that differs;
- `in_part`: the series whose shift is that of a part of the flight alone;
- `deviations`, `trends`, `reported`: the series that had departed, and those with a finding;
- `serviced`, `restarted`, `breaking_in`: what maintenance did to the baselines before it;
- `reference`: the reference points, on one point in every `CHECKPOINT`.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diagnostics.history import robust
from diagnostics.history.points import SETTLED, WINDOW, Point, Reset
from diagnostics.history.readings import Reading
from diagnostics.history.reference import Reference, Regime
from diagnostics.history.robust import Array, Mask
from diagnostics.history.watched import SeriesList

FORMAT = 1
CHECKPOINT = 50
EVERYTHING = "*"


def last_checkpoint(points: Sequence[Point]) -> int | None:
    places = [place for place, point in enumerate(points) if "reference" in point.memory]
    return places[-1] if places else None


@dataclass(frozen=True)
class Comparison:
    """A point against the earlier ones, by series. NaN where they could not be compared."""

    level: Array  # against the reference
    shift: Array  # against the baseline
    allowed: Array  # the shift that is still normal
    floor: Array
    earlier: Array  # how many points the baseline has
    doubt: Array | float = 1.0  # how much less certain than usual the level is
    in_part: Mask | bool = False  # whether the shift is that of a part of the flight alone
    offset: Array | float = 0.0  # where in the flight it shifted, and for how long
    seconds: Array | float = 0.0


@dataclass(frozen=True)
class Usual:
    """The window's levels with their gaps closed up, and their scatter."""

    levels: Array
    unflagged: Array
    noise: Array


class Past:
    """The arrays have a row for each of the last `WINDOW` points, oldest first."""

    def __init__(self, series: SeriesList, earlier: Sequence[Reading]) -> None:
        self.series = series
        self.reference = Reference()
        self.readings: deque[Reading] = deque(maxlen=WINDOW)
        self.memory: Mapping[str, Any] = {}
        self.levels = np.full((WINDOW, len(series)), np.nan)
        self.unflagged = np.zeros((WINDOW, len(series)), dtype=bool)
        self.unchanged = self.unflagged.copy()  # flagged or not, but it had not departed
        self.since_service = np.zeros(len(series), dtype=int)
        checkpoint = last_checkpoint([reading.point for reading in earlier])
        for place, reading in enumerate(earlier):
            memory = reading.point.memory
            self._service(memory)
            stored = memory.get("series", {})
            level = np.array([stored.get(name, [None])[0] for name in series.names], dtype=float)
            self.add(reading, level, reading.point.flagged, memory, self.reference.regime(reading))
            if place == checkpoint:
                self.reference.load(memory["reference"], series)

    def usual(self, regime: Regime | None) -> Usual:
        levels = unflagged = robust.packed(self.levels)
        noise = robust.noise(levels)
        if (~self.unflagged & (self.levels == self.levels)).any():
            unflagged = robust.packed(np.where(self.unflagged, self.levels, np.nan))
            # Early on, the step into a fault would pass for noise.
            noise = np.where(
                robust.count(levels) < SETTLED, np.fmin(noise, robust.noise(unflagged)), noise
            )
        if regime and self.series.plain.any():
            # Readings that repeat to the last digit still carry the error of their rounding.
            noise = np.where(self.series.plain, np.maximum(noise, regime.fit.resolution / 2), noise)
        return Usual(levels, unflagged, noise)

    def covered(self, parameters: Sequence[str]) -> Mask:
        if EVERYTHING in parameters:
            return np.ones(len(self.series), dtype=bool)
        return self.series.about(parameters)

    def breaking_in(self, memory: Mapping[str, Any]) -> Mask:
        return self.covered([name for names, _ in memory.get("breaking_in", ()) for name in names])

    def begin(self, resets: Sequence[Reset], point: Point) -> dict[str, Any]:
        """Applies the maintenance done since the last point, and starts this point's memory."""
        memory: dict[str, Any] = {"format": FORMAT, "number": self.memory.get("number", 0) + 1}
        if not resets and "breaking_in" not in self.memory:
            return memory
        last = self.readings[-1].point if self.readings else None
        # A table that gives no hours is taken to have an hour to a row.
        run = 0.0 if last is None else last.hours or float(last.kind == "row")
        waiting = [(names, hours - run) for names, hours in self.memory.get("breaking_in", ())]
        serviced: list[str] = []
        for reset in resets:
            if reset.precedes(point) and not (last and reset.precedes(last)):
                names = list(reset.parameters) or [EVERYTHING]
                serviced += names
                if reset.kind != "repair":
                    waiting.append((names, reset.break_in_hours * (reset.kind == "replacement")))
        changes = {
            "serviced": serviced,
            "restarted": [name for names, hours in waiting if hours <= 0 for name in names],
            "breaking_in": [[names, hours] for names, hours in waiting if hours > 0],
        }
        memory |= {key: value for key, value in changes.items() if value}
        self._service(memory)
        return memory

    def _service(self, memory: Mapping[str, Any]) -> None:
        if "serviced" in memory:
            self.since_service[self.covered(memory["serviced"])] = 0
        if "restarted" in memory:
            restarted = self.covered(memory["restarted"])
            self.reference.forget(restarted)
            self.levels[:, restarted] = np.nan
            self.unflagged[:, restarted] = self.unchanged[:, restarted] = False
            self.since_service[restarted] = 0

    def add(
        self,
        reading: Reading,
        level: Array,
        flagged: frozenset[str],
        memory: Mapping[str, Any],
        regime: Regime | None,
    ) -> None:
        reading.number, reading.flagged = memory["number"], flagged
        unchanged = reading.has & (reading.point.kind != "ground_run")
        if "breaking_in" in memory:
            unchanged &= ~self.breaking_in(memory)
        if departed := [*memory.get("deviations", ()), *memory.get("trends", ())]:
            unchanged &= ~self.series.named(departed)
        unflagged = unchanged & ~self.series.tainted(flagged)
        self.reference.admit(reading, unflagged, regime)
        for table, row in (
            (self.levels, level),
            (self.unflagged, unflagged),
            (self.unchanged, unchanged),
        ):
            table[:-1], table[-1] = table[1:], row
        self.since_service += level == level
        self.readings.append(reading)
        self.memory = memory
