"""A bound's condition as people write and read it, with units."""

from collections.abc import Mapping
from functools import cache

from django.core.exceptions import ValidationError

from diagnostics.catalogue import known_parameters
from diagnostics.flight import condition_units
from diagnostics.flight.conditions import check_condition
from diagnostics.flight.positions import family_of
from healthapp.fleet.models import Parameter

MAX_WRITTEN_LENGTH = 1000  # units make a condition longer than it is stored


def stored_condition(written: str) -> str:
    def unit_of(name: str) -> str:
        check_condition(f"{name} > 0", known)
        return known.get(name, known.get(family_of(name), ""))

    if not written:
        return ""
    known = {name: each.unit for name, each in known_parameters().items()}
    known |= dict(Parameter.objects.values_list("name", "unit"))
    try:
        return condition_units.as_stored(written, unit_of)
    except ValueError as error:
        raise ValidationError({"condition": str(error)}) from error


def written_condition(stored: str, preferred: Mapping[str, str] = {}) -> str:
    @cache
    def unit_of(name: str) -> str:
        if known := known_parameters().get(name):
            return known.unit
        own = Parameter.objects.filter(name=name).values_list("unit", flat=True).first()
        return unit_of(family_of(name)) if own is None and family_of(name) != name else own or ""

    return condition_units.as_written(stored, unit_of, preferred)
