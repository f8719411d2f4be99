"""The values that a component type's observations hold, and so what a model can be given."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from diagnostics.flight.key_values import STATISTICS
from healthapp.fleet.models import ComponentType
from healthapp.learning.data import Input
from healthapp.recordings.models import Observation
from healthapp.recordings.values import describe_values

_SAMPLE = 100
_LABELS_SHOWN = 12


def describe(names: Iterable[str]) -> list[Input]:
    """Values such as `t24` or `cht6.max`, with their labels, units and declared categories."""
    inputs = []
    for name, parameter in describe_values(names).items():
        statistic = name.partition(".")[2]
        words = f" ({STATISTICS.get(statistic, statistic)})" if statistic else ""
        inputs.append(Input(name, parameter.label + words, parameter.unit, parameter.categories))
    return inputs


def is_of_a_flight(name: str) -> bool:
    """A flight's values are statistics, such as `cht6.max`."""
    return "." in name


def available(component_type: ComponentType) -> list[Input]:
    """What recent observations hold, and the allocated parameters of which they hold nothing."""
    seen: dict[str, set[str]] = {}
    for values in recent_values(component_type):
        for name, value in values.items():
            seen.setdefault(name, set()).update([value] if isinstance(value, str) else [])
    if not any(map(is_of_a_flight, seen)):
        allocated = component_type.allocations.filter(retired=False, parameter__retired=False)
        names = allocated.values_list("parameter__name", flat=True)
        seen = {name: set() for name in names} | seen
    return [
        replace(each, categories=each.categories or tuple(sorted(seen[each.name])))
        for each in describe(seen)
    ]


def recent_labels(component_type: ComponentType) -> list[str]:
    """Those that its newest components' observations have, other than the mark of a failure."""
    labelled = _recent(component_type).exclude(label__in=["", Observation.FAILED]).order_by("label")
    return list(labelled.values_list("label", flat=True).distinct()[:_LABELS_SHOWN])


def has_failures(component_type: ComponentType) -> bool:
    return _recent(component_type).filter(label=Observation.FAILED).exists()


def _recent(component_type: ComponentType) -> QuerySet[Observation]:
    newest = list(component_type.components.order_by("-id").values_list("id", flat=True)[:_SAMPLE])
    return Observation.objects.filter(component__in=newest, counted=True)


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
