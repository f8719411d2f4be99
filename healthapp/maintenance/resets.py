"""The baseline resets that repairs and replacements write."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError

from healthapp.accounts.models import User
from healthapp.fleet.components import reset_baseline, take_back_reset
from healthapp.fleet.models import BaselineReset, Component
from healthapp.health.baselines import resettable
from healthapp.health.findings import parameters_in
from healthapp.health.models import Alert, Kind
from healthapp.maintenance.models import Action

_OF_A_CYLINDER = re.compile(r"(?:cht|egt|cyl(?:inder)?[-_]?)(\d+)")


class _Reset(NamedTuple):
    component: Component
    kind: str
    time: datetime
    cycle: int | None
    parameters: list[str]


def concerned(action: Action, alerts: Sequence[Alert]) -> list[str]:
    """Those given, or else its alerts'. A new cylinder changes both of its temperatures."""
    if action.kind not in (Action.Kind.REPAIR, Action.Kind.REPLACEMENT):
        return []
    if action.parameters:
        _check_known(action)
        return sorted(set(action.parameters))
    names = {name for alert in alerts for name in parameters_in(alert.condition)}
    if action.kind == Action.Kind.REPLACEMENT:
        names |= of_cylinder(action.component.position)
    if action.part_renewed or action.kind == Action.Kind.REPLACEMENT:
        real = [alert.condition for alert in alerts if alert.kind != Kind.SENSOR]
        names = names.union(*(of_cylinder(name) for each in real for name in parameters_in(each)))
    if action.part_renewed and not names:
        raise ValidationError({"parameters": "Choose the parameters that the new part affects."})
    return sorted(names)


def follow(user: User | None, action: Action) -> None:
    """Brings its resets in line with what the entry says now."""
    wanted = [] if action.voided_at else list(_wanted(action))
    for old in action.resets.all():
        same = _Reset(old.component, old.kind, old.time, old.cycle, old.parameters)
        if same in wanted:
            wanted.remove(same)
        else:
            take_back_reset(user, old)
    note = f"{action.work_order} {action.description}".strip()[:500]
    for each in wanted:
        action.resets.add(reset_baseline(user, *each, note=note))


def _wanted(action: Action) -> Iterator[_Reset]:
    repair, replacement = BaselineReset.Kind.REPAIR, BaselineReset.Kind.REPLACEMENT
    if action.kind == Action.Kind.REPAIR:
        kind = replacement if action.part_renewed else repair
        yield _Reset(action.component, kind, action.time, action.after_cycle, action.parameters)
    elif action.replacement:
        yield _Reset(action.replacement, replacement, action.time, None, [])
        if carrier := action.ended and action.ended.parent:
            # With no parameters known, starting all of them afresh could hide another fault.
            kind = replacement if action.parameters else repair
            yield _Reset(carrier, kind, action.time, None, action.parameters)


def choices(component: Component) -> dict[str, str]:
    """The labels of its parameters, and of its carrier's."""
    place = component.installations.select_related("parent").last()
    return resettable(component) | (resettable(place.parent) if place and place.parent else {})


def _check_known(action: Action) -> None:
    stored = Action.objects.filter(pk=action.pk).values_list("parameters", flat=True).first() or []
    known = {name.rstrip("0123456789") for name in choices(action.component)}
    for name in action.parameters:
        if name not in stored and name.rstrip("0123456789") not in known:
            raise ValidationError({"parameters": f"{action.component} has no parameter “{name}”."})


def of_cylinder(name: str) -> set[str]:
    """Both temperatures of the cylinder that a parameter or a position names, if it names one."""
    found = _OF_A_CYLINDER.fullmatch(name)
    return {f"cht{found[1]}", f"egt{found[1]}"} if found else set()
