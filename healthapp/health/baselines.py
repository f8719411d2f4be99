"""A manager's reset of a component's baseline."""

from collections.abc import Sequence
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils import timezone

from diagnostics.catalogue import family, label
from diagnostics.flight.positions import members
from healthapp.accounts.models import User
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.components import reset_baseline, take_back_reset
from healthapp.fleet.models import BaselineReset, Component
from healthapp.health.findings import live, parameters_in
from healthapp.health.models import Alert, Kind

RECENT = 20


def resettable(component: Component) -> dict[str, str]:
    """The label of each parameter that it has had lately, and of each of their columns."""
    allocated = {each.name: each.plain() for each in parameters_of(component.component_type_id)}
    latest = component.observations.filter(counted=True).reverse().values_list("values", flat=True)
    columns = {name.partition(".")[0] for values in latest[:RECENT] for name in values}
    labels = {}
    for name, parameter in allocated.items():
        own = [column for column in members(name, columns) if family(column, allocated) == name]
        if own and not (parameter.derivation or parameter.categories):
            labels[name] = parameter.label + (", all" if len(own) > 1 else "")
            labels |= {column: label(column, parameter) for column in own if len(own) > 1}
    return labels


def last_undated_cycle(component: Component) -> int | None:
    undated = component.observations.filter(counted=True, time=None)
    return undated.values_list("cycle", flat=True).last()


def reset(
    user: User,
    component: Component,
    kind: str,
    time: datetime | None = None,
    cycle: int | None = None,
    parameters: Sequence[str] = (),
    note: str = "",
) -> BaselineReset:
    """Refuses a reset that would silently apply to nothing. Without a place it applies from now."""
    known = resettable(component)
    if unknown := [name for name in parameters if family(name, known) not in known]:
        raise ValidationError({"parameters": f"{component} has no parameter “{unknown[0]}”."})
    if time and time > timezone.now():
        raise ValidationError({"time": "This is in the future. Times are in UTC."})
    cycle = last_undated_cycle(component) if cycle is None else cycle
    return reset_baseline(user, component, kind, time, cycle, parameters, note)


def accept_alert(user: User | None, alert: Alert, note: str) -> BaselineReset:
    """From its first occurrence, so that the flights which it covers become the new baseline."""
    if alert.kind not in (Kind.DEVIATION, Kind.TREND):
        raise ValidationError("Only a deviation or a trend can be taken as the new normal.")
    time, cycle = None, last_undated_cycle(alert.component)
    if first := live().filter(alert=alert).order_by("order").first():
        time, cycle = first.observation.time, first.observation.cycle
        cycle = cycle and cycle - 1
    kind, parameters = BaselineReset.Kind.ACCEPTED, parameters_in(alert.condition)
    note = f"{alert}: {note}"[:500]
    return reset_baseline(user, alert.component, kind, time, cycle, parameters, note)


def take_back_acceptance(user: User | None, alert: Alert) -> bool:
    """Undoes `accept_alert`. False if there was nothing to undo."""
    accepted = alert.component.resets.filter(kind=BaselineReset.Kind.ACCEPTED)
    resets = list(accepted.filter(note__startswith=f"{alert}: "))
    for each in resets:
        take_back_reset(user, each)
    return bool(resets)
