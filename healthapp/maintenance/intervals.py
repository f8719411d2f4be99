"""Setting, changing and retiring intervals."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import Component
from healthapp.maintenance.due.store import note_change
from healthapp.maintenance.models import Interval


def intervals_of(component: Component) -> QuerySet[Interval]:
    """Its type's and its own. Both apply, so one part's interval never lengthens its type's."""
    owned = Q(component_type=component.component_type_id) | Q(component=component)
    return Interval.objects.filter(owned, retired=False)


@transaction.atomic
def add_interval(user: User | None, **fields: Any) -> Interval:
    interval = Interval(**fields)
    saving.add(user, interval, every=interval.every, meter=interval.meter)
    _settle(interval)
    return interval


@transaction.atomic
def change_interval(user: User | None, interval: Interval, **fields: Any) -> None:
    if saving.change(user, interval, **fields):
        _settle(interval)


def _settle(interval: Interval) -> None:
    if interval.hours is not None:
        saving.require_number("hours", interval.hours)
    if not interval.every:
        raise ValidationError("Give at least one of hours, cycles, months and days.")
    if (interval.hours or interval.cycles) and not interval.meter:
        raise ValidationError({"meter": "Name the meter that counts its hours or cycles."})
    siblings = Interval.objects.exclude(pk=interval.pk).filter(
        component_type=interval.component_type, component=interval.component, retired=False
    )
    if not interval.retired and siblings.filter(name__iexact=interval.name).exists():
        raise ValidationError({"name": "It has an interval of this name already."})
    owned = Q(pk=interval.component_id) if interval.component_id else Q()
    of_type = Q(component_type=interval.component_type_id) if interval.component_type_id else Q()
    note_change(Component.objects.filter(owned | of_type))
