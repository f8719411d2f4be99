"""Adding, changing and retiring components, and resetting their baselines."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.bounds import bounds_of_type
from healthapp.fleet.models import BaselineReset, Component, ComponentType
from healthapp.fleet.reassessment import FIRST, LAST, replay_component


@transaction.atomic
def add_component(
    user: User | None, component_type: ComponentType, name: str, **fields: Any
) -> Component:
    if component_type.obsolete:
        raise ValidationError(
            {"component_type": f"{component_type} is obsolete, and takes no new components."}
        )
    component = Component(component_type=component_type, name=name, **fields)
    component.limits_unconfirmed = any(
        bound.confirmed_at is None for bound in bounds_of_type(component_type)
    )
    saving.add(user, component)
    replay_component(component.pk, LAST)
    return component


def change_component(user: User | None, component: Component, **fields: Any) -> None:
    if fields.get("retired") and component.installations.filter(removed_at=None).exists():
        raise ValidationError({"retired": f"{component} is installed. Remove it first."})
    saving.change(user, component, **fields)


@transaction.atomic
def reset_baseline(
    user: User | None,
    component: Component,
    kind: str,
    time: datetime | None = None,
    cycle: int | None = None,
    parameters: Sequence[str] = (),
    note: str = "",
) -> BaselineReset:
    """`cycle` places the reset among rows that have no dates."""
    reset = BaselineReset(
        component=component,
        kind=kind,
        time=time or timezone.now(),
        cycle=cycle,
        parameters=list(parameters),
        note=note,
    )
    saving.add(user, reset, note=note)
    replay_component(component.pk, reset.time.timestamp() if cycle is None else FIRST)
    return reset
