"""A component's history as the methods see it: a point for each flight, cycle or capture."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

# How many earlier points an assessment reads, however long the history is.
WINDOW = 60
# How many earlier points a comparison needs.
FEWEST = 3
# How many it takes to know the scatter of a parameter about which nothing else is known.
SETTLED = 12


@dataclass(frozen=True)
class Point:
    """One observation. `values` are key values (`cht6.max`) for a flight, and plain for a row."""

    time: datetime | None
    cycle: int | None
    hours: float  # run in this flight or cycle alone; 0 where unknown
    values: Mapping[str, float | str]
    profile: Mapping[str, Any] = field(default_factory=dict)
    flagged: frozenset[str] = frozenset()  # the parameters to keep out of baselines
    kind: Literal["flight", "ground_run", "row"] = "flight"
    # What its assessment returned. It carries baselines that are older than the window.
    memory: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reset:
    """Maintenance or a decision that bears on the baselines of the points after it."""

    time: datetime | None
    cycle: int | None
    kind: Literal["replacement", "repair", "accepted"]
    break_in_hours: float = 0.0
    parameters: tuple[str, ...] = ()  # local names or families (`cht3`, `egt`); none means all

    def precedes(self, point: Point) -> bool:
        if self.cycle is not None and point.cycle is not None:
            return self.cycle < point.cycle
        return self.time is not None and point.time is not None and self.time <= point.time
