"""What the names among an observation's values mean."""

from collections.abc import Iterable
from dataclasses import replace

from diagnostics import bounds, catalogue
from healthapp.fleet.models import Parameter


def describe_values(names: Iterable[str]) -> dict[str, bounds.Parameter]:
    """The parameter of each name, labelled for its column: `cht6.max` gives "CHT 6", in °F."""
    known = catalogue.known_parameters() | {
        row.name: row.plain() for row in Parameter.objects.all()
    }
    described = {}
    for name in names:
        column = name.partition(".")[0]
        if parameter := known.get(catalogue.family(column, known)):
            label = f"{parameter.label} {column.removeprefix(parameter.name)}".strip()
            described[name] = replace(parameter, label=label)
        else:
            described[name] = bounds.Parameter(column, catalogue.label(column))
    return described
