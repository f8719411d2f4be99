"""On which aircraft components have been, whether directly or as part of another."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from healthapp.fleet.models import Installation


class Stay(NamedTuple):
    aircraft_id: int
    position: str  # on the aircraft: a cylinder has its engine's
    start: float  # timestamps, infinite where open
    end: float


class Places:
    """The installations of some components and of their carriers, loaded once."""

    def __init__(self, component_ids: Iterable[int]) -> None:
        self._installations: dict[int, list[Installation]] = defaultdict(list)
        seen: set[int] = set()
        waiting = set(component_ids)
        while waiting:
            seen |= waiting
            level = list(Installation.objects.filter(component__in=waiting))
            for each in level:
                self._installations[each.component_id].append(each)
            waiting = {each.parent_id for each in level if each.parent_id} - seen

    def stays(
        self, component_id: int, start: float = -math.inf, end: float = math.inf
    ) -> Iterator[Stay]:
        for each in self._installations[component_id]:
            first = max(start, each.installed_at.timestamp()) if each.installed_at else start
            last = min(end, each.removed_at.timestamp()) if each.removed_at else end
            if first >= last:
                continue
            if each.aircraft_id:
                yield Stay(each.aircraft_id, each.position, first, last)
            elif each.parent_id:
                yield from self.stays(each.parent_id, first, last)

    def at(self, component_id: int, time: datetime) -> Stay | None:
        """At the moment of a move, the place that it leaves."""
        moment = time.timestamp()
        there = [each for each in self.stays(component_id) if each.start <= moment <= each.end]
        return min(there, key=lambda stay: stay.start, default=None)

    def now(self, component_id: int) -> Stay | None:
        return next((stay for stay in self.stays(component_id) if stay.end == math.inf), None)

    def taken_off(self, component_id: int) -> bool:
        return any(self.stays(component_id)) and not self.now(component_id)
