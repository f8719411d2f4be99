"""What the names among an observation's values mean."""

from collections.abc import Iterable
from dataclasses import replace

from diagnostics import bounds, catalogue
from healthapp.fleet.models import Parameter


def parameters_behind(names: Iterable[str]) -> dict[str, bounds.Parameter]:
    """The parameter of each name: `cht6.max` is of `cht`."""
    known = catalogue.known_parameters() | {
        row.name: row.plain() for row in Parameter.objects.all()
    }
    columns = {name: name.partition(".")[0] for name in names}
    return {
        name: known.get(catalogue.family(column, known))
        or bounds.Parameter(column, catalogue.label(column))
        for name, column in columns.items()
    }


def describe_values(names: Iterable[str]) -> dict[str, bounds.Parameter]:
    """Each name's parameter, labelled for its column: `cht6.max` gives "CHT 6", in °F."""
    return {
        name: replace(parameter, label=catalogue.label(name.partition(".")[0], parameter))
        for name, parameter in parameters_behind(names).items()
    }
