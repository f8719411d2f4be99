"""Adding and changing aircraft."""

import re
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.components import add_component
from healthapp.fleet.installations import install
from healthapp.fleet.models import Aircraft, Component
from healthapp.fleet.template_setup import set_up_types
from healthapp.fleet.templates import find_template


@transaction.atomic
def add_aircraft(
    user: User | None, registration: str, template: str = "", simulated: bool = False
) -> Aircraft:
    """With the template's components installed. With no template it has none."""
    aircraft = Aircraft(registration=_unused(registration), template=template, simulated=simulated)
    saving.add(user, aircraft, template=template)
    for part, component_type in set_up_types(user, find_template(template)) if template else []:
        component = add_component(user, component_type, part.component, simulated=simulated)
        install(user, component, part.position, aircraft)
        aircraft.limits_unconfirmed |= component.limits_unconfirmed
    aircraft.save(update_fields=["limits_unconfirmed"])
    return aircraft


def change_aircraft(user: User | None, aircraft: Aircraft, **fields: Any) -> None:
    if "registration" in fields:
        fields["registration"] = _unused(fields["registration"], aircraft)
    saving.change(user, aircraft, **fields)


def find_aircraft(registration: str) -> Aircraft | None:
    """However it is spelt: D-EABC, d eabc or DEABC."""
    characters = re.findall(r"[^\W_]", registration)
    if not characters or len(characters) > 20:
        return None
    pattern = "^" + "[- _.]*".join(characters) + "$"
    return Aircraft.objects.filter(registration__iregex=pattern).first()


def add_missing_engines(aircraft: Aircraft, positions: Iterable[str]) -> None:
    """A twin's second engine is set up like its first, when a file first shows it."""
    engines = {position for position in positions if re.fullmatch(r"engine[2-8]", position)}
    if not engines:
        return
    installations = aircraft.installations.select_related("component__component_type")
    ever_filled = {installation.position: installation for installation in installations}
    if first := ever_filled.get("engine1"):
        for position in sorted(engines - ever_filled.keys()):
            engine = Component(
                component_type=first.component.component_type,
                name=f"Engine {position.removeprefix('engine')}",
                simulated=aircraft.simulated,
            )
            install(None, saving.add(None, engine), position, aircraft)


def _unused(registration: str, own: Aircraft | None = None) -> str:
    other = find_aircraft(registration)
    if other and other != own:
        raise ValidationError({"registration": f"{other} is in the fleet already."})
    return registration.strip()
