"""Which components are bearings, and what is known of each: its geometry and usual settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from diagnostics.readers.captures.settings import RANGES, UNITS, checked_number
from diagnostics.vibration.geometry import FAULTS, checked_orders, fault_orders
from diagnostics.vibration.names import SCORES
from healthapp.accounts.models import User
from healthapp.fleet.components import add_component, change_component
from healthapp.fleet.models import Allocation, Component
from healthapp.fleet.template_setup import set_up_types
from healthapp.fleet.templates import find_template
from healthapp.jobs.queue import enqueue

TEMPLATE = "bearing"
GEOMETRY = ("elements", "element_diameter", "pitch_diameter", "contact_angle")
USUAL = ("sample_rate", "rpm", "channel", "unit")


def bearings() -> QuerySet[Component]:
    """The components of any type that is judged by a race's score."""
    judged = Allocation.objects.filter(parameter__name=SCORES["outer_race"])
    return Component.objects.filter(component_type__in=judged.values("component_type"))


@transaction.atomic
def add_bearing(
    user: User | None, name: str, serial_number: str = "", simulated: bool = False, **described: Any
) -> Component:
    """Of the shipped template's type, and not installed. See `describe_bearing` for the rest."""
    component_type = set_up_types(None, find_template(TEMPLATE))[0][1]
    fields = {"serial_number": serial_number, "simulated": simulated}
    bearing = add_component(user, component_type, name, **fields)
    describe_bearing(user, bearing, **described)
    return bearing


def description_of(component: Component) -> dict[str, Any]:
    """What `describe_bearing` was given."""
    described = isinstance(component.properties, dict) and component.properties.get("bearing")
    return described if isinstance(described, dict) else {}


def usual_settings(component: Component) -> dict[str, Any]:
    return {key: value for key, value in description_of(component).items() if key in USUAL}


def orders_of(component: Component) -> dict[str, float]:
    try:
        return _orders(description_of(component))
    except (TypeError, ValueError):  # properties can also be written whole, unchecked
        return {}


@transaction.atomic
def describe_bearing(user: User | None, component: Component, **given: Any) -> None:
    """Takes the GEOMETRY or else each fault's order, and the USUAL settings of its captures.

    It replaces the last description, and the captures are diagnosed again.
    """
    given = {key: value for key, value in given.items() if value not in (None, "")}
    if unknown := given.keys() - {*GEOMETRY, *FAULTS, *USUAL}:
        raise ValidationError(f"A bearing has no {min(unknown)}.")
    if not bearings().filter(pk=component.pk).exists():
        raise ValidationError(f"{component} is not a bearing.")
    with refusing():
        _orders(given)
        given |= {key: checked_number(key, given[key]) for key in RANGES if key in given}
    if given.get("unit", "") not in ("", *UNITS):
        raise ValidationError({"unit": f"Choose {' or '.join(UNITS)}."})
    component.refresh_from_db()
    change_component(user, component, properties={**component.properties, "bearing": given})
    analyse_again(component.pk)


def analyse_again(component_id: int) -> None:
    enqueue("analyse_captures", key=f"captures:{component_id}", component_id=component_id)


@contextmanager
def refusing() -> Iterator[None]:
    """A method's complaint about a value, as a service's."""
    try:
        yield
    except ValueError as error:
        raise ValidationError(str(error)) from error


def _orders(described: dict[str, Any]) -> dict[str, float]:
    geometry = {key: described[key] for key in GEOMETRY if key in described}
    typed = {fault: described[fault] for fault in FAULTS if fault in described}
    if geometry and typed:
        raise ValueError("Give the geometry or the orders, not both.")
    if lacking := geometry and [key for key in GEOMETRY[:3] if key not in geometry]:
        raise ValueError(f"The geometry needs the {lacking[0].replace('_', ' ')} too.")
    return checked_orders(typed or fault_orders(**geometry)) if geometry or typed else {}
