"""The values that a component type's observations hold, and so what a model can be given."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, Subquery

from diagnostics import catalogue
from diagnostics.flight.key_values import STATISTICS
from healthapp.fleet.models import ComponentType, Parameter
from healthapp.learning.data import Input
from healthapp.recordings.models import Observation

_SAMPLE = 100


def split_name(name: str) -> tuple[str, str]:
    """The column and the statistic: `cht6.max` gives `cht6` and `max`, and `t24` has none."""
    column, _, statistic = name.rpartition(".")
    return (column, statistic) if column and statistic in STATISTICS else (name, "")


def describe(names: Iterable[str]) -> list[Input]:
    """The label, unit and declared categories of values such as `t24` or `cht6.max`."""
    known = catalogue.known_parameters() | {
        row.name: row.plain() for row in Parameter.objects.all()
    }
    inputs = []
    for name in names:
        column, statistic = split_name(name)
        parameter = known.get(catalogue.family(column, known))
        if parameter is None:
            described = Input(name, catalogue.label(column))
        else:
            label = f"{parameter.label} {column.removeprefix(parameter.name)}".strip()
            described = Input(name, label, parameter.unit, parameter.categories)
        if statistic:
            described = replace(described, label=f"{described.label} ({STATISTICS[statistic]})")
        inputs.append(described)
    return inputs


def available(component_type: ComponentType) -> list[Input]:
    """What recent observations hold, and the allocated parameters of which they hold nothing."""
    seen: dict[str, set[str]] = {}
    for values in recent_values(component_type):
        for name, value in values.items():
            seen.setdefault(name, set()).update([value] if isinstance(value, str) else [])
    if not any("." in name for name in seen):  # a flight's values are never named so plainly
        allocated = component_type.allocations.filter(retired=False, parameter__retired=False)
        names = allocated.values_list("parameter__name", flat=True)
        seen = {name: set() for name in names} | seen
    return [
        replace(each, categories=each.categories or tuple(sorted(seen[each.name])))
        for each in describe(seen)
    ]


def recent_values(component_type: ComponentType) -> list[Mapping[str, Any]]:
    """Many components' last rows, and one's last many, without reading the whole table."""
    rows = Observation.objects.filter(counted=True, ground_run=False).order_by("-order")
    own = rows.filter(component=OuterRef("pk"))
    components = component_type.components.filter(Exists(own)).order_by("-id")
    last = list(
        components.annotate(last=Subquery(own.values("id")[:1])).values_list("id", "last")[:_SAMPLE]
    )
    if not last:
        return []
    return [
        *rows.filter(component=last[0][0]).values_list("values", flat=True)[:_SAMPLE],
        *rows.filter(pk__in=[pk for _, pk in last]).values_list("values", flat=True),
    ]
