"""A person's changes to bounds: in their own units, and never replacing one by accident."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from diagnostics import units
from healthapp.accounts.models import User
from healthapp.fleet.bounds import TERMS, bounds_of, in_force, set_bound
from healthapp.fleet.models import Aircraft, Allocation, Bound, Component, ComponentType


def terms_of(bound: Bound) -> dict[str, Any]:
    return {term: getattr(bound, term) for term in TERMS}


def converted(terms: dict[str, Any], from_unit: str, to_unit: str) -> dict[str, Any]:
    """The terms, with whichever edges and deadband they have in another unit."""
    if to_unit.startswith("delta_"):  # "50 °C" of spread is a difference, however it is written
        from_unit = units.difference_unit(from_unit)
    terms = dict(terms)
    try:
        for side in terms.keys() & {"lower", "upper"}:
            edges = terms[side].items()
            terms[side] = {zone: units.convert(edge, from_unit, to_unit) for zone, edge in edges}
        if "deadband" in terms:
            steps = units.difference_unit(from_unit), units.difference_unit(to_unit)
            terms["deadband"] = units.convert(terms["deadband"], *steps)
    except ValueError as error:
        raise ValidationError({"unit": str(error)}) from error
    return terms


def check_name_is_free(allocation: Allocation, name: str, component: Component | None) -> None:
    if in_force().filter(allocation=allocation, name=name.strip(), component=component).exists():
        raise ValidationError({"name": "A bound has this name already. Change that one instead."})


@transaction.atomic
def add_bound(
    user: User, allocation: Allocation, name: str, component: Component | None = None, **terms: Any
) -> Bound:
    check_name_is_free(allocation, name, component)
    return set_bound(user, allocation, name, component, **terms)


@transaction.atomic
def revise_bound(
    user: User, bound: Bound, component: Component | None = None, **changes: Any
) -> Bound:
    """Its next version or, given another component, that component's own copy of it."""
    if component and component != bound.component:
        return add_bound(user, bound.allocation, bound.name, component, **terms_of(bound) | changes)
    list(ComponentType.objects.select_for_update(no_key=True).filter(allocations=bound.allocation))
    if newer := versions_of(bound).filter(version__gt=bound.version).first():
        raise ValidationError(f"Version {newer.version} has replaced this one. Change that one.")
    terms = terms_of(bound) | changes
    return set_bound(user, bound.allocation, bound.name, bound.component, **terms)


def versions_of(bound: Bound) -> QuerySet[Bound]:
    """The newest first."""
    return Bound.objects.filter(
        allocation=bound.allocation, name=bound.name, component=bound.component
    ).order_by("-version")


def bounds_of_aircraft(aircraft: Aircraft) -> list[Bound]:
    """All that its components are judged by, each once."""
    applied = (bound for part in aircraft.components.all() for bound in bounds_of(part))
    return list(dict.fromkeys(applied))
