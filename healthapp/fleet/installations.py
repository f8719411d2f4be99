"""Installing, removing and moving components."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import Aircraft, Component, Installation
from healthapp.fleet.reassessment import hosts, reassess_aircraft


@transaction.atomic
def install(
    user: User | None,
    component: Component,
    position: str,
    aircraft: Aircraft | None = None,
    parent: Component | None = None,
    at: datetime | None = None,
    until: datetime | None = None,
) -> Installation:
    """With no `at` it has always been there. `until` is for an installation that is over."""
    if component.retired:
        raise ValidationError(f"{component} is retired.")
    installation = Installation(
        component=component,
        aircraft=aircraft,
        parent=parent,
        position=position.strip().lower(),
        installed_at=at,
        removed_at=until,
    )
    reassess_aircraft(_affected(installation), at)
    _check(installation)
    saving.add(user, installation, position=installation.position, at=at)
    _note_place(component)
    return installation


@transaction.atomic
def remove(
    user: User | None,
    component: Component,
    at: datetime | None = None,
    removal: str = "",
    failure_confirmed: bool | None = None,
) -> Installation:
    installation = component.installations.filter(removed_at=None).first()
    if installation is None:
        raise ValidationError(f"{component} is not installed.")
    at = at or timezone.now()
    reassess_aircraft(_affected(installation), at)
    saving.change(
        user,
        installation,
        "removed",
        removed_at=at,
        removal=removal,
        failure_confirmed=failure_confirmed,
    )
    _check(installation)
    _note_place(component)
    return installation


@transaction.atomic
def move(
    user: User | None,
    component: Component,
    position: str,
    aircraft: Aircraft | None = None,
    parent: Component | None = None,
    at: datetime | None = None,
) -> Installation:
    """Installs it, first removing it from wherever it is. Its history and alerts go with it."""
    if at is None and component.installations.exists():
        at = timezone.now()
    if component.installations.filter(removed_at=None).exists():
        remove(user, component, at)
    return install(user, component, position, aircraft, parent, at)


@transaction.atomic
def change_installation(user: User | None, installation: Installation, **fields: Any) -> None:
    """Corrects its dates or position, so that its flights go to the right component."""
    if "position" in fields:
        fields["position"] = fields["position"].strip().lower()
    before = _affected(Installation.objects.get(pk=installation.pk))
    if saving.change(user, installation, **fields):
        reassess_aircraft(before | _affected(installation))
        _check(installation)
        _note_place(installation.component)


def _affected(installation: Installation) -> set[int]:
    if installation.aircraft_id:
        return {installation.aircraft_id}
    return hosts([installation.parent_id] if installation.parent_id else [])


def _during(installation: Installation) -> QuerySet[Installation]:
    others = Installation.objects.exclude(pk=installation.pk)
    if installation.installed_at:
        others = others.filter(Q(removed_at=None) | Q(removed_at__gt=installation.installed_at))
    if installation.removed_at:
        others = others.filter(Q(installed_at=None) | Q(installed_at__lt=installation.removed_at))
    return others


def _check(installation: Installation) -> None:
    start, end = installation.installed_at, installation.removed_at
    if start and end and end < start:
        raise ValidationError(
            f"It was installed on {start:%Y-%m-%d %H:%M} UTC, after that removal."
        )
    if any(moment and moment.date() > timezone.now().date() for moment in (start, end)):
        raise ValidationError("That date is in the future.")
    others = _during(installation)
    if other := others.filter(component=installation.component).first():
        raise ValidationError(
            f"{installation.component} was on {other.aircraft or other.parent} during that time."
        )
    if other := others.filter(
        aircraft=installation.aircraft, parent=installation.parent, position=installation.position
    ).first():
        raise ValidationError(
            f"Position {installation.position} holds {other.component} during that time. "
            "Remove that first, or choose a later date."
        )
    carriers = {installation.parent_id} - {None}
    while carriers:
        if installation.component_id in carriers:
            raise ValidationError("A component cannot be installed on itself or its own parts.")
        above = Installation.objects.filter(component__in=carriers).exclude(parent=None)
        carriers = set(above.values_list("parent", flat=True))


def _note_place(component: Component) -> None:
    """Brings `aircraft` and `position` up to date, on it and on the parts that it carries."""
    now = component.installations.filter(removed_at=None).select_related("parent").first()
    component.position, component.aircraft_id = "", None
    if now:
        component.position, component.aircraft_id = now.position, (now.parent or now).aircraft_id
    component.save(update_fields=["aircraft", "position"])
    for carried in component.carried.filter(removed_at=None):
        _note_place(carried.component)
