"""Each part's hours and removals, wherever it has been."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from diagnostics.reliability.usage import Life, Removal, Usage, lives_of, within
from healthapp.fleet.models import Aircraft, Component, ComponentType, Installation
from healthapp.maintenance.meters.loading import Meters
from healthapp.maintenance.models import OWN_METER, Reading
from healthapp.maintenance.places import Places
from healthapp.recordings.models import Observation
from healthapp.reports.kinds.unlogged import meter_for, spells_of
from healthapp.reports.scope import Scope

_SCHEDULED: dict[str, bool] = {
    Installation.Removal.SCHEDULED: True,
    Installation.Removal.UNSCHEDULED: False,
}


@dataclass(frozen=True)
class Part:
    """`spans` and `removals` are those in the report's scope; `lives` cover every aircraft."""

    usage: Usage
    spans: Sequence[tuple[float, float]]
    removals: Sequence[Removal]
    lives: Sequence[Life]

    def hours(self, edges: Sequence[float]) -> NDArray[np.float64]:
        """Between each time and the next."""
        hours = np.zeros(len(edges) - 1)
        for span in self.spans:
            hours += np.diff(self.usage.before(np.clip(edges, *span)))
        return hours


def parts_by_type(scope: Scope) -> dict[ComponentType, list[Part]]:
    """The types that have hours or removals. Retired parts and aircraft are part of the record."""
    types = dict(Component.objects.values_list("pk", "component_type"))
    places = Places(types)
    read = set(Reading.objects.exclude(component=None).values_list("component", flat=True))
    meters = Meters(list(Aircraft.objects.values_list("pk", flat=True)), read)
    flights, removals = _flights(), _removals()

    unlogged = cache(spells_of)  # the parts of an aircraft share its meters
    found: dict[int, list[Part]] = defaultdict(list)
    for pk, type_id in types.items():
        stays = list(places.stays(pk))
        own = meters.get(pk, OWN_METER, "hours")
        aboard = [
            within(
                unlogged(meter_for(meters, stay.aircraft_id, stay.position)), stay.start, stay.end
            )
            for stay in stays
        ]
        spells = np.concatenate(aboard) if any(map(len, aboard)) else spells_of(own)
        usage = Usage(flights.get(pk, ()), spells)
        age = own.marks[0].value - float(usage.before(own.marks[0].time)) if own.marks else 0
        lives = lives_of(usage, removals[pk], scope.end.timestamp(), max(age, 0))
        spans = [(-math.inf, math.inf)]
        if scope.aircraft:
            spans = [(s.start, s.end) for s in stays if s.aircraft_id == scope.aircraft.pk]
        counted = [each for each in removals[pk] if any(a < each.time <= b for a, b in spans)]
        found[type_id].append(Part(usage, spans, counted, lives))
    return {
        each: found[each.pk]
        for each in ComponentType.objects.order_by("code", "name")
        if any(part.spans and (part.lives or part.removals) for part in found[each.pk])
    }


def _flights() -> dict[int, NDArray[np.float64]]:
    """Each component's (time, hours)."""
    dated = Observation.objects.filter(counted=True, hours__gt=0).exclude(time=None).order_by()
    # A dated row's order is its timestamp, and much quicker to load than its time.
    stored = dated.values_list("component", "order", "hours").iterator(10_000)
    rows = np.fromiter(chain.from_iterable(stored), float).reshape(-1, 3)
    rows = rows[np.argsort(rows[:, 0])]
    ids, firsts = np.unique(rows[:, 0].astype(int), return_index=True)
    return dict(zip(ids.tolist(), np.split(rows[:, 1:], firsts)[1:], strict=True))


def _removals() -> dict[int, list[Removal]]:
    found = defaultdict(list)
    for each in Installation.objects.exclude(removed_at=None):
        assert each.removed_at
        found[each.component_id].append(
            Removal(
                each.removed_at.timestamp(), _SCHEDULED.get(each.removal), each.failure_confirmed
            )
        )
    return found
