"""Whatever changes the past only notes from when to assess again. A job does the rest.

Lock aircraft before components, and each in order of id, as these functions do.
"""

from collections.abc import Iterable
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Coalesce, Least

from healthapp.fleet.models import Aircraft, Component, ComponentType, Installation
from healthapp.jobs.queue import enqueue

THE_BEGINNING = datetime(1900, 1, 1, tzinfo=UTC)
FIRST = THE_BEGINNING.timestamp()
# Later than any observation: only the alerts and the status are brought up to date.
LAST = 1e15


def _earliest(field: str, moment: datetime | float) -> Least:
    return Least(Coalesce(field, Value(moment)), Value(moment))


def lock_aircraft(aircraft_id: int | None) -> None:
    """Until the transaction ends, nobody else adds to or judges this aircraft."""
    if aircraft_id is not None:
        list(Aircraft.objects.select_for_update(no_key=True).filter(pk=aircraft_id).values("pk"))


def lock_component(component: Component) -> None:
    """Its aircraft first, whose status follows from it."""
    row = Component.objects.filter(pk=component.pk)
    component.aircraft_id = row.values_list("aircraft", flat=True).get()
    lock_aircraft(component.aircraft_id)
    list(row.select_for_update(no_key=True).values("pk"))


def assess_new_recordings(aircraft_id: int) -> None:
    enqueue("assess_aircraft", key=f"aircraft:{aircraft_id}", aircraft_id=aircraft_id)


@transaction.atomic
def reassess_aircraft(aircraft_ids: Iterable[int], since: datetime | None = None) -> None:
    for aircraft_id in sorted(set(aircraft_ids)):
        Aircraft.objects.filter(pk=aircraft_id).update(
            assess_from=_earliest("assess_from", since or THE_BEGINNING)
        )
        assess_new_recordings(aircraft_id)


def mark_component(component_id: int, since: float) -> None:
    Component.objects.filter(pk=component_id).update(
        assess_from=_earliest("assess_from", since),
        changed_from=_earliest("changed_from", since),
        revision=F("revision") + 1,
    )


def assess_marked_component(component_id: int) -> None:
    enqueue("assess_component", key=f"component:{component_id}", component_id=component_id)


@transaction.atomic
def replay_component(component_id: int, since: float = FIRST) -> None:
    """Judges its observations again, from the `order` given. Its logs are not read again."""
    mark_component(component_id, since)
    assess_marked_component(component_id)


def hosts(component_ids: Iterable[int]) -> set[int]:
    """Every aircraft that has carried these components, on itself or on one of its parts."""
    found: set[int] = set()
    seen: set[int] = set()
    waiting = set(component_ids)
    while waiting:
        seen |= waiting
        places = Installation.objects.filter(component__in=waiting)
        pairs = list(places.values_list("aircraft", "parent"))
        found |= {aircraft for aircraft, _ in pairs if aircraft}
        waiting = {parent for _, parent in pairs if parent} - seen
    return found


@transaction.atomic
def reassess_component(component_id: int) -> None:
    """Judges all its logs and rows again."""
    reassess_aircraft(hosts([component_id]))
    replay_component(component_id)


def reassess_type(component_type: ComponentType) -> None:
    if component_type.components.exists():
        enqueue("reassess_type", key=f"type:{component_type.pk}", type_id=component_type.pk)
