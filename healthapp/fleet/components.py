"""Adding, changing and retiring components, and resetting their baselines."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from healthapp.accounts import audit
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


@transaction.atomic
def change_component(user: User | None, component: Component, **fields: Any) -> None:
    if fields.get("retired") and component.installations.filter(removed_at=None).exists():
        raise ValidationError({"retired": f"{component} is installed. Remove it first."})
    was_retired = component.retired
    saving.change(user, component, **fields)
    if was_retired and not component.retired:  # models that were approved meanwhile passed it over
        replay_component(component.pk)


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
    _replay_from(reset)
    return reset


def take_back_reset(user: User | None, reset: BaselineReset) -> None:
    audit.record(user, "took back", reset, time=reset.time, parameters=reset.parameters)
    _replay_from(reset)
    reset.delete()


def _replay_from(reset: BaselineReset) -> None:
    replay_component(reset.component_id, reset.time.timestamp() if reset.cycle is None else FIRST)
