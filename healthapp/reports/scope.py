"""What a report is about, for when, and in whose units."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from diagnostics import units
from healthapp.fleet.models import Aircraft, Component
from healthapp.recordings.models import Recording


@dataclass(frozen=True)
class Scope:
    """With neither an aircraft nor a component, the fleet. The period includes `start` only."""

    aircraft: Aircraft | None
    component: Component | None
    start: datetime
    end: datetime
    now: datetime
    units: Mapping[str, str]

    @property
    def is_fleet(self) -> bool:
        return not (self.aircraft or self.component)

    def fleet(self) -> QuerySet[Aircraft]:
        if self.aircraft:
            return Aircraft.objects.filter(pk=self.aircraft.pk)
        return Aircraft.objects.filter(retired=False)

    def components(self) -> QuerySet[Component]:
        if self.component:
            return Component.objects.filter(pk=self.component.pk)
        if self.aircraft:
            return Component.objects.filter(aircraft=self.aircraft)
        return Component.objects.filter(retired=False).exclude(aircraft__retired=True)

    def during(self, field: str) -> Q:
        return Q(**{f"{field}__gte": self.start, f"{field}__lt": self.end})

    def say(self, message: str) -> str:
        return units.render(message, self.units)

    def has_simulated_data(self) -> bool:
        # Retired parts count towards the fleet's past.
        parts = Component.objects.all() if self.is_fleet else self.components()
        recordings = Recording.objects.filter(simulated=True, withdrawn=False)
        return (
            parts.filter(Q(simulated=True) | Q(aircraft__simulated=True)).exists()
            or recordings.filter(observations__component__in=parts).exists()
        )

    def is_being_assessed(self) -> bool:
        waiting = Q(assess_from__isnull=False) | Q(aircraft__assess_from__isnull=False)
        return self.components().filter(waiting).exists()
