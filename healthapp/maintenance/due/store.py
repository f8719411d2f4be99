"""The stored due list, and keeping it in step with what it was computed from."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import (
    BigIntegerField,
    Exists,
    F,
    Func,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    Value,
)
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from healthapp.accounts.models import AuditEntry
from healthapp.fleet.models import Aircraft, Component, Installation
from healthapp.maintenance.due.planning import plan
from healthapp.maintenance.failures import follow_failures
from healthapp.maintenance.models import DueItem, Plan

BATCH = 500
MOST_WHILE_WAITING = 100  # components, that a page brings up to date before it answers

# Whatever an upload, an assessment, an alert or a move does to a component shows in these.
_WATCHED = ("revision", "assess_from", "aircraft_id", "position", "status", "status_reason")


def due_list(aircraft: Aircraft | int | None = None) -> QuerySet[DueItem]:
    """Up to date, the most urgent first."""
    refresh(stale_ids(aircraft))
    return stored_items().filter(component__aircraft=aircraft) if aircraft else stored_items()


def stored_items() -> QuerySet[DueItem]:
    in_use = DueItem.objects.filter(in_service=True, component__retired=False)
    return in_use.exclude(component__aircraft__retired=True).select_related(
        "component__aircraft", "interval"
    )


def catch_up(aircraft: Aircraft | int | None = None) -> bool:
    """False if too much has changed to do it at once. The next tick then starts a job."""
    stale = stale_ids(aircraft, MOST_WHILE_WAITING + 1)
    if len(stale) > MOST_WHILE_WAITING:
        return False
    refresh(stale)
    return True


def note_change(components: QuerySet[Component]) -> None:
    """Call it when their intervals, work or readings change."""
    unplanned = components.filter(plan=None).values_list("pk", flat=True)
    Plan.objects.bulk_create([Plan(component_id=pk) for pk in unplanned], ignore_conflicts=True)
    Plan.objects.filter(component__in=components).update(changes=F("changes") + 1)


def stale_ids(aircraft: Aircraft | int | None = None, most: int | None = None) -> list[int]:
    components = Component.objects.filter(aircraft=aircraft) if aircraft else Component.objects
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    edited = _edited_installations().values("component")
    stale = components.alias(basis=_basis()).filter(
        Q(plan__made_at=None)
        | Q(plan__made_at__lt=midnight)
        | ~Q(basis=F("plan__basis"))
        | Q(pk__in=edited)
        | Q(pk__in=Installation.objects.filter(parent__in=edited).values("component"))
    )
    return list(stale.order_by("aircraft_id", "pk").values_list("pk", flat=True)[:most])


def refresh(component_ids: Iterable[int]) -> None:
    """The basis is read first, so whatever changes meanwhile leaves the component stale."""
    ids = list(component_ids)
    for first in range(0, len(ids), BATCH):
        batch, now = ids[first : first + BATCH], timezone.now()
        components = list(Component.objects.filter(pk__in=batch).annotate(basis=_basis()))
        follow_failures(None, batch)
        items = plan([component for component in components if not component.retired])
        plans = [Plan(component_id=each.pk, basis=each.basis, made_at=now) for each in components]
        with transaction.atomic():
            Plan.objects.bulk_create(  # which locks them, so that two refreshes take turns
                plans,
                update_conflicts=True,
                unique_fields=["component"],
                update_fields=["basis", "made_at"],
            )
            DueItem.objects.filter(component__in=batch).delete()
            DueItem.objects.bulk_create(items)


def _basis() -> Func:
    """Joined flat: `Concat` nests deeper than SQLite can parse."""
    parts: list[Any] = [Coalesce("plan__changes", 0), "retired", *_WATCHED]
    texts = (
        Coalesce(Cast(part, TextField()), Value(""), output_field=TextField()) for part in parts
    )
    return Func(*texts, template="(%(expressions)s)", arg_joiner=" || '|' || ")


def _edited_installations() -> QuerySet[Installation]:
    """A corrected date leaves the component's row as it was, but the audit trail has it."""
    recent = AuditEntry.objects.filter(
        target_type="installation", time__gt=timezone.now() - timedelta(days=1)
    )
    since_planning = recent.filter(
        target_id=Cast(OuterRef("pk"), TextField()), time__gt=OuterRef("component__plan__made_at")
    )
    ids = recent.annotate(number=Cast("target_id", BigIntegerField())).values("number")
    return Installation.objects.filter(Exists(since_planning), pk__in=ids)
