"""How far a meter has run. Readings govern, and logs only estimate the use since the last one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

Quantity = Literal["hours", "cycles"]
QUANTITIES: tuple[Quantity, ...] = ("hours", "cycles")

DAY = 86_400.0
RECENT_DAYS = 90  # whose use gives the forecast
FEWEST_DAYS = 7  # over which use is spread, so that one busy day is not taken for the rule
_MOST_PER_HOUR = {"hours": 1, "cycles": 20}
# A header's figure is stuck if the logs hold more than this, and it advanced by under a tenth.
_STUCK_AFTER = {"hours": 1.0, "cycles": 0.0}


class Mark(NamedTuple):
    """One reading."""

    time: float
    value: float
    source: Literal["typed", "header", "undated header"] = "typed"
    new_meter: bool = False


@dataclass(frozen=True)
class Use:
    amount: float = 0.0
    logged: float = 0.0
    estimated: float = 0.0  # the part of the amount that no reading has confirmed yet
    complete: bool = True  # false where it began before the first reading: it is then a minimum

    def __add__(self, other: "Use") -> "Use":
        return Use(
            self.amount + other.amount,
            self.logged + other.logged,
            self.estimated + other.estimated,
            self.complete and other.complete,
        )

    @property
    def without_logs(self) -> float:
        return max(self.amount - self.logged, 0.0)


def follows(earlier: Mark, later: Mark, quantity: Quantity) -> bool:
    """Whether one meter can have shown both. A day is allowed for a date typed with no time."""
    hours = (later.time - earlier.time + DAY) / 3600
    return 0 <= later.value - earlier.value <= hours * _MOST_PER_HOUR[quantity]


class Meter:
    """Times are timestamps. A log is its start and the use that it holds."""

    def __init__(
        self, quantity: Quantity, marks: Iterable[Mark], logs: Iterable[tuple[float, float]]
    ) -> None:
        self.quantity = quantity
        in_order = sorted(logs)
        self._log_times = [time for time, _ in in_order]
        self._log_totals = [0.0, *accumulate(amount for _, amount in in_order)]
        self.marks: list[Mark] = []
        self._totals: list[float] = []  # the use at each mark, across changes of meter
        for mark in sorted(marks, key=lambda each: (each.time, each.new_meter, each.value)):
            self._add(mark)
        self._times = [mark.time for mark in self.marks]

    def _add(self, mark: Mark) -> None:
        total = 0.0
        if self.marks:
            last = self.marks[-1]
            logged = self.logged(last.time, mark.time)
            stuck = (
                0 <= mark.value - last.value < logged / 10 and logged > _STUCK_AFTER[self.quantity]
            )
            same_meter = follows(last, mark, self.quantity) and not mark.new_meter
            if (stuck and mark.source != "typed") or (
                mark.source == "undated header" and not same_meter
            ):
                return
            total = self._totals[-1] + (mark.value - last.value if same_meter else logged)
        self.marks.append(mark)
        self._totals.append(total)

    def logged(self, start: float, end: float) -> float:
        """Negative if `end` is the earlier."""
        first, last = (bisect_left(self._log_times, time) for time in (start, end))
        return self._log_totals[last] - self._log_totals[first]

    def between(self, start: float, end: float) -> Use | None:
        """None with no reading. Use that may lie on either side of an end is counted in."""
        if not self.marks:
            return None
        return Use(
            amount=max(max(self._range_at(end)) - min(self._range_at(start)), 0.0),
            logged=self.logged(start, end),
            estimated=max(self.logged(max(start, self._times[-1]), end), 0.0),
            complete=start >= self._times[0] - DAY,
        )

    def _range_at(self, time: float) -> tuple[float, float]:
        """The total by the reading before this time, and by the one after it."""
        after = bisect_right(self._times, time)
        before = max(after - 1, 0)
        forward = self._totals[before] + self.logged(self._times[before], time)
        if after in (0, len(self._times)) or time == self._times[before]:
            return forward, forward
        backward = self._totals[after] - self.logged(time, self._times[after])
        return min(forward, self._totals[after]), max(backward, self._totals[before])

    @property
    def known_until(self) -> float:
        """Its last reading or log. What was flown after that is not known to be nothing."""
        return max(self._times[-1:] + self._log_times[-1:])

    def daily_use(self) -> float:
        if not self.marks:
            return 0.0
        end = self.known_until
        start = max(end - RECENT_DAYS * DAY, min(self._times[:1] + self._log_times[:1]))
        if before := bisect_right(self._times, start):
            start = self._times[before - 1]  # from a reading, so that the amount is exact
        use = self.between(start, end + 1)
        return use.amount / max((end - start) / DAY, FEWEST_DAYS) if use else 0.0
