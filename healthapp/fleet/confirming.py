"""Confirming limits for one aircraft, whose types may be shared with other makes."""

from collections.abc import Collection, Iterable

from django.db import transaction

from healthapp.accounts.models import User
from healthapp.fleet.bound_edits import revise_bound
from healthapp.fleet.bounds import bounds_of, confirm_bounds
from healthapp.fleet.models import Bound, Component
from healthapp.fleet.templates import shipped_templates


def borrowed_bounds(components: Iterable[Component]) -> dict[Bound, list[Component]]:
    """Those that they take from a type for any make, for which one manual cannot speak."""
    templates = shipped_templates().values()
    names = {part.name for each in templates if each.any_make for part in each.types}
    borrowed: dict[Bound, list[Component]] = {}
    for component in components:
        for bound in bounds_of(component) if component.component_type.name in names else []:
            if bound.component_id is None:
                borrowed.setdefault(bound, []).append(component)
    return borrowed


@transaction.atomic
def confirm_for(
    user: User, components: Iterable[Component], bounds: Collection[Bound], manual_revision: str
) -> None:
    """A borrowed bound becomes each component's own. Any other is confirmed for its whole type."""
    borrowed = borrowed_bounds(components)
    for bound in bounds:
        for component in borrowed.get(bound, []):
            revise_bound(user, bound, component, manual_revision=manual_revision.strip())
    # Last, as it locks components, and an override locks their aircraft.
    confirm_bounds(user, [bound for bound in bounds if bound not in borrowed], manual_revision)
