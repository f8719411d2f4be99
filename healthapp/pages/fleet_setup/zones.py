"""A bound's zones in the reader's units: in words for tables, and as a strip for the eye."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.db.models import prefetch_related_objects

from diagnostics.flight.conditions import STATES
from healthapp.fleet.bound_words import edge_in_words, zone_in_words
from healthapp.fleet.conditions import written_condition
from healthapp.fleet.models import Bound, Component, Zone


@dataclass(frozen=True)
class Described:
    bound: Bound
    zones: list[list[tuple[str, str]]]  # for notify, alarm and auto, such as ("above", "420 °F")
    condition: str
    borrower: Component | None = None  # for which a change makes an override

    @property
    def states(self) -> list[tuple[str, str]]:
        """The condition word by word, each state with its meaning."""
        words = re.split(r"(\w+)", self.condition or "always")
        return [(word.replace("_", " "), STATES.get(word, "")) for word in words]


@dataclass(frozen=True)
class Stretch:
    zone: str
    begins: str  # the edge on its left; blank for the first


def described(bounds: Iterable[Bound], preferred: Mapping[str, str]) -> list[Described]:
    bounds = list(bounds)
    prefetch_related_objects(bounds, "allocation__parameter", "component__aircraft")
    # Not by id, or a bound would jump to the end of its list each time it is changed.
    bounds.sort(key=lambda each: (each.allocation.component_type_id, each.allocation_id, each.name))
    return [
        Described(
            bound,
            [zone_in_words(bound, zone, preferred) for zone in Zone.values],
            written_condition(bound.condition, preferred),
        )
        for bound in bounds
    ]


def strip(bound: Bound, preferred: Mapping[str, str]) -> list[Stretch]:
    """The zones from low to high, with the edges between them."""
    below = [zone for zone in reversed(Zone.values) if zone in bound.lower]
    above = [zone for zone in Zone.values if zone in bound.upper]
    edges = [bound.lower[zone] for zone in below] + [bound.upper[zone] for zone in above]
    labels = ["", *(edge_in_words(bound, edge, preferred) for edge in edges)]
    return list(map(Stretch, [*below, "safe", *above], labels)) if edges else []
