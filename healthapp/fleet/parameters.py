"""Adding, renaming and retiring parameters."""

import keyword
import re
from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from diagnostics import units
from diagnostics.catalogue import family, known_parameters
from diagnostics.flight.conditions import STATES
from diagnostics.flight.derived import DERIVATIONS, derived_unit
from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import ComponentType, Parameter
from healthapp.fleet.reassessment import reassess_type


def add_parameter(
    user: User | None,
    name: str,
    label: str = "",
    unit: str = "",
    categories: Sequence[str] = (),
    derivation: str = "",
    sources: Sequence[str] = (),
) -> Parameter:
    """A name from the catalogue keeps the catalogue's unit, and a derived one works out its own."""
    _check_name(name)
    known = known_parameters().get(name)
    unit = _derived_unit(derivation, sources) if derivation else _parsed_unit(unit)
    if known:
        if derivation or categories or (unit and not units.convertible(unit, known.unit)):
            raise ValidationError(
                {"name": f"“{name}” is what recorders call {known.label}. Choose another name."}
            )
        unit, label = known.unit, label or known.label
    if categories and unit:
        raise ValidationError({"categories": "Give either a unit or categories, not both."})
    parameter = Parameter(
        name=name,
        label=label or name.replace("_", " ").capitalize(),
        unit=unit,
        categories=_distinct(categories),
        derivation=derivation,
        sources=list(sources) if derivation else [],
    )
    return saving.add(user, parameter)


def parameter_names() -> set[str]:
    return {*known_parameters(), *Parameter.objects.values_list("name", flat=True)}


def find_parameter(user: User | None, name: str) -> Parameter:
    """The parameter of that name. One from the catalogue is added on first use."""
    if parameter := Parameter.objects.filter(name=name).first():
        return parameter
    if name not in known_parameters():
        raise ValidationError(f"There is no parameter named “{name}”.")
    return add_parameter(user, name)


@transaction.atomic
def change_parameter(
    user: User | None,
    parameter: Parameter,
    label: str | None = None,
    categories: Sequence[str] | None = None,
    retired: bool | None = None,
) -> None:
    """Its name and unit stay, and so do its categories, because stored values depend on them."""
    if label is not None:
        saving.change(user, parameter, label=label)
    if categories is not None:
        if categories and not parameter.categories:
            raise ValidationError({"categories": f"{parameter} is a number, not a category."})
        saving.change(user, parameter, categories=_distinct([*parameter.categories, *categories]))
    verb = "retired" if retired else "restored"
    if retired is not None and saving.change(user, parameter, verb, retired=retired):
        for component_type in ComponentType.objects.filter(allocations__parameter=parameter):
            reassess_type(component_type)


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValidationError(
            {"name": "Use lower-case letters, digits and underscores, as in oil_pressure."}
        )
    if name in STATES or keyword.iskeyword(name):
        raise ValidationError({"name": f"“{name}” has its own meaning in a bound's condition."})


def _parsed_unit(spelling: str) -> str:
    unit = units.parse_unit(spelling) if spelling.strip() else ""
    if unit is None:
        raise ValidationError(
            {"unit": f"“{spelling}” is not a known unit. Leave it blank for a plain number."}
        )
    return unit


def _derived_unit(derivation: str, sources: Sequence[str]) -> str:
    if derivation not in DERIVATIONS:
        raise ValidationError({"derivation": f"Choose one of: {', '.join(DERIVATIONS)}."})
    found = [find_parameter(None, family(name, parameter_names())) for name in sources]
    if not found or any(source.categories for source in found):
        raise ValidationError({"sources": "Choose the numbers that it is derived from."})
    if len({source.unit for source in found}) > 1:
        raise ValidationError({"sources": "These are in different units."})
    return derived_unit(derivation, [source.unit for source in found])


def _distinct(categories: Sequence[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for category in map(str.strip, categories):
        first_spellings.setdefault(category.casefold(), category)
    return [category for category in first_spellings.values() if category]
