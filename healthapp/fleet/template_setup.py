"""From a template to types, parameters and bounds, and back."""

from dataclasses import asdict
from typing import Any

import tomli_w
from django.core.exceptions import ValidationError
from django.db import transaction

from diagnostics import units
from diagnostics.catalogue import known_parameters
from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.bound_edits import converted
from healthapp.fleet.bounds import TERMS, bounds_of, bounds_of_type, set_bound
from healthapp.fleet.component_types import add_type, allocate, parameters_of
from healthapp.fleet.conditions import stored_condition, written_condition
from healthapp.fleet.models import Aircraft, Bound, ComponentType, Parameter, Template
from healthapp.fleet.parameters import add_parameter, find_parameter
from healthapp.fleet.templates import (
    FORMAT_VERSION,
    Blueprint,
    BoundEntry,
    ParameterEntry,
    TypeEntry,
    all_templates,
    find_template,
    parse_template,
)


@transaction.atomic
def set_up_types(user: User | None, blueprint: Blueprint) -> list[tuple[TypeEntry, ComponentType]]:
    """Adds what is missing. A type that exists is left as its manager has made it."""
    for entry in blueprint.parameters:
        if not Parameter.objects.filter(name=entry.name).exists():
            add_parameter(user, **asdict(entry))
    types = ComponentType.objects
    return [
        (part, types.filter(name=part.name).first() or _add_type(user, part, blueprint.format))
        for part in blueprint.types
    ]


@transaction.atomic
def import_template(user: User | None, text: str) -> Template:
    """Sets it up at once, so that a mistake in it shows now and not when it is first used."""
    blueprint = parse_template(text)
    if blueprint.name in all_templates():
        raise ValidationError(f"There is a template “{blueprint.name}” already. Rename this one.")
    for entry in blueprint.parameters:
        _check_agrees(entry)
    taken = ComponentType.objects.filter(name__in=[part.name for part in blueprint.types])
    shipped = {part.name for each in all_templates().values() for part in each.types}
    names = {*taken.values_list("name", flat=True), *shipped}
    if clash := next((part.name for part in blueprint.types if part.name in names), None):
        raise ValidationError(
            f"There is a component type “{clash}” already, with bounds of its own. "
            "Rename the one in this template."
        )
    set_up_types(user, blueprint)
    return saving.add(user, Template(name=blueprint.name, text=text))


def export_template(name: str) -> str:
    """With the parameters and bounds that its types have now."""
    blueprint = find_template(name)
    document = asdict(blueprint)
    del document["any_make"]  # a copy is edited to suit one
    for index, part in enumerate(blueprint.types):
        if component_type := ComponentType.objects.filter(name=part.name).first():
            bounds = bounds_of_type(component_type)
            document["types"][index] = _entry(component_type, part.position, part.component, bounds)
    return _toml(document)


def export_aircraft(aircraft: Aircraft) -> str:
    """A template for more aircraft like this one."""
    installed = aircraft.installations.filter(removed_at=None).select_related("component")
    types = [
        _entry(part.component_type, part.position, part.name, bounds_of(part))
        for part in (installation.component for installation in installed)
    ]
    name = f"like-aircraft-{aircraft.pk}"
    return _toml({"name": name, "title": f"Like {aircraft}", "parameters": [], "types": types})


def _check_agrees(entry: ParameterEntry) -> None:
    existing = Parameter.objects.filter(name=entry.name).first()
    if existing and not (
        (existing.derivation, existing.sources) == (entry.derivation, entry.sources)
        and (entry.derivation or existing.unit == (units.parse_unit(entry.unit) or ""))
    ):
        raise ValidationError(f"The parameter “{entry.name}” means something else here. Rename it.")


def _add_type(user: User | None, part: TypeEntry, file_format: int) -> ComponentType:
    component_type = add_type(
        user,
        part.name,
        code=part.code,
        stale_days=part.stale_days,
        break_in_hours=part.break_in_hours,
    )
    # The rest is the template's doing, which keeps a person's name off limits they did not set.
    names = dict.fromkeys([*part.parameters, *(bound.parameter for bound in part.bounds)])
    parameters = [find_parameter(None, name) for name in names]
    allocations = {
        each.name: allocate(None, component_type, each) for each in parameters if not each.retired
    }
    for entry in part.bounds:
        if allocation := allocations.get(entry.parameter):
            try:
                terms = _terms(entry, allocation.parameter, file_format)
                set_bound(None, allocation, entry.name, **terms)
            except ValidationError as error:
                cause = " ".join(error.messages)
                raise ValidationError(f"Bound “{entry.name}”: {cause}") from error
    return component_type


def _terms(entry: BoundEntry, parameter: Parameter, file_format: int) -> dict[str, Any]:
    written = units.parse_unit(entry.unit) or entry.unit or parameter.unit
    terms = {term: getattr(entry, term) for term in TERMS}
    if file_format > 1:
        terms["condition"] = stored_condition(entry.condition)
    return converted(terms, written, parameter.unit)


def _entry(
    component_type: ComponentType, position: str, component: str, bounds: list[Bound]
) -> dict[str, Any]:
    return {
        "name": component_type.name,
        "position": position,
        "component": component,
        "code": component_type.code,
        "stale_days": component_type.stale_days,
        "break_in_hours": component_type.break_in_hours,
        "parameters": [parameter.name for parameter in parameters_of(component_type.pk)],
        "bounds": [
            {"name": bound.name, "parameter": bound.allocation.parameter.name}
            | {"unit": bound.allocation.parameter.unit}
            | {term: getattr(bound, term) for term in TERMS}
            | {"condition": written_condition(bound.condition)}
            for bound in bounds
        ],
    }


def _toml(document: dict[str, Any]) -> str:
    used = {name for part in document["types"] for name in part["parameters"]}
    own = list(Parameter.objects.exclude(name__in=known_parameters()).order_by("id"))
    for parameter in reversed(own):  # a source is always older than what is derived from it
        if parameter.name in used:
            used.update(parameter.sources)
    entries = {entry["name"]: entry for entry in document["parameters"]}
    entries |= {each.name: asdict(each.plain()) for each in own if each.name in used}
    document |= {"format": FORMAT_VERSION, "parameters": list(entries.values())}
    return tomli_w.dumps(_without_blanks(document))


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        blanks: tuple[Any, ...] = ("", [], (), {})
        return {key: _without_blanks(each) for key, each in value.items() if each not in blanks}
    if isinstance(value, list):
        return [_without_blanks(each) for each in value]
    return value
