"""Setting, retiring and confirming bounds."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from diagnostics.flight.conditions import check_condition
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import Allocation, Bound, Component, ComponentType, Parameter, Zone
from healthapp.fleet.parameters import parameter_names
from healthapp.fleet.reassessment import LAST, reassess_component, reassess_type, replay_component

# What a version says, as against who made it and when.
TERMS = (
    "lower",
    "upper",
    "category_zones",
    "condition",
    "seconds",
    "deadband",
    "clear_seconds",
    "escalate_after",
    "escalate_window",
    "source",
)


def in_force() -> QuerySet[Bound]:
    return Bound.objects.select_related("allocation__parameter").filter(
        current=True, allocation__retired=False, allocation__parameter__retired=False
    )


def bounds_of_type(component_type: ComponentType) -> list[Bound]:
    return list(in_force().filter(allocation__component_type=component_type, component=None))


def bounds_of(component: Component) -> list[Bound]:
    """Its type's bounds, with its own in place of those of the same name."""
    found = in_force().filter(
        Q(component=None) | Q(component=component),
        allocation__component_type=component.component_type_id,
    )
    own_last = sorted(found, key=lambda bound: bound.component_id is not None)
    return list({bound.name: bound for bound in own_last}.values())


def draft_bound(
    allocation: Allocation, name: str, component: Component | None = None, **terms: Any
) -> Bound:
    """A checked bound that is not saved, with its edges in the parameter's unit."""
    bound = Bound(allocation=allocation, component=component, name=name.strip(), **terms)
    saving.validate(bound)
    if allocation.retired or allocation.parameter.retired:
        raise ValidationError(f"{allocation} is retired.")
    if component and component.component_type_id != allocation.component_type_id:
        raise ValidationError({"component": f"{component} is not a {allocation.component_type}."})
    namesakes = Bound.objects.filter(
        allocation__component_type=allocation.component_type_id, name=bound.name
    )
    if namesakes.exclude(allocation=allocation).exists():
        raise ValidationError({"name": "A bound on another parameter has this name."})
    _check_zones(bound)
    _check_counting(bound)
    return bound


@transaction.atomic
def set_bound(
    user: User | None,
    allocation: Allocation,
    name: str,
    component: Component | None = None,
    **terms: Any,
) -> Bound:
    """Makes the next version of the bound of that name, and has the past judged by it."""
    list(ComponentType.objects.select_for_update(no_key=True).filter(allocations=allocation))
    bound = draft_bound(allocation, name, component, **terms)
    versions = allocation.bounds.filter(name=bound.name, component=component)
    bound.version = (versions.aggregate(last=Max("version"))["last"] or 0) + 1
    bound.created_by = user
    if bound.manual_revision:
        bound.confirmed_by, bound.confirmed_at = user, timezone.now()
    versions.update(current=False)
    saving.add(user, bound, **{term: getattr(bound, term) for term in TERMS})
    _reassess(bound)
    return bound


@transaction.atomic
def retire_bound(user: User | None, bound: Bound) -> None:
    """Once an override is retired, the type's bound holds again."""
    if saving.change(user, bound, "retired", current=False):
        _reassess(bound)


@transaction.atomic
def confirm_bounds(user: User | None, bounds: Iterable[Bound], manual_revision: str) -> None:
    """Notes that a manager has checked these against that revision of the aircraft's manual."""
    if not manual_revision.strip():
        raise ValidationError({"manual_revision": "Name the manual and its revision."})
    type_ids = set()
    for bound in set(bounds):
        bound.manual_revision = manual_revision.strip()
        bound.confirmed_by, bound.confirmed_at = user, timezone.now()
        saving.validate(bound)
        bound.save(update_fields=["manual_revision", "confirmed_by", "confirmed_at"])
        audit.record(user, "confirmed", bound, manual_revision=bound.manual_revision)
        type_ids.add(bound.allocation.component_type_id)
    waiting = Component.objects.filter(component_type__in=type_ids, limits_unconfirmed=True)
    for component_id in waiting.values_list("pk", flat=True):
        replay_component(component_id, LAST)


def _reassess(bound: Bound) -> None:
    if bound.component_id:
        reassess_component(bound.component_id)
    else:
        reassess_type(bound.allocation.component_type)


def _check_zones(bound: Bound) -> None:
    parameter = bound.allocation.parameter
    for field in ("lower", "upper", "category_zones"):
        if not isinstance(getattr(bound, field), dict):
            raise ValidationError({field: 'Give names with their values, such as {"alarm": 420}.'})
    if parameter.categories:
        _check_categories(bound, parameter)
        return
    if bound.category_zones:
        raise ValidationError({"category_zones": f"{parameter} is a number, not a category."})
    if not bound.lower and not bound.upper:
        raise ValidationError("Give at least one edge.")
    for side in ("lower", "upper"):
        for zone, edge in getattr(bound, side).items():
            if zone not in Zone.values:
                raise ValidationError({side: f"“{zone}” is not notify, alarm or auto."})
            saving.require_number(side, edge)
    rising = [bound.lower[zone] for zone in reversed(Zone.values) if zone in bound.lower]
    rising += [bound.upper[zone] for zone in Zone.values if zone in bound.upper]
    if rising != sorted(set(rising)):
        raise ValidationError(
            "The edges are out of order. From low to high they run auto, alarm, notify, then the "
            "safe zone, then notify, alarm, auto."
        )
    # One of the siblings is always below the others, and one above.
    crosses = any(edge >= 0 for edge in bound.lower.values()) or any(
        edge <= 0 for edge in bound.upper.values()
    )
    if parameter.derivation == "sibling_difference" and crosses:
        raise ValidationError(
            "This would flag every flight. Write an edge below the others with a minus sign, "
            "and one above them without."
        )


def _check_categories(bound: Bound, parameter: Parameter) -> None:
    if bound.lower or bound.upper or not bound.category_zones:
        raise ValidationError(f"{parameter} is a category: give a zone to at least one value.")
    for category, zone in bound.category_zones.items():
        if category not in parameter.categories or zone not in Zone.values:
            raise ValidationError(
                {
                    "category_zones": f"Give notify, alarm or auto to any of: "
                    f"{', '.join(parameter.categories)}."
                }
            )


def _check_counting(bound: Bound) -> None:
    for field in ("seconds", "deadband", "clear_seconds"):
        saving.require_number(field, getattr(bound, field))
        if getattr(bound, field) < 0:
            raise ValidationError({field: "This cannot be negative."})
    if not 1 <= bound.escalate_after <= bound.escalate_window:
        raise ValidationError(
            {"escalate_after": "Give from 1 up to the number of flights counted."}
        )
    try:
        check_condition(bound.condition, parameter_names())
    except ValueError as error:
        raise ValidationError({"condition": str(error)}) from error
