"""A bound's edges in the reader's units."""

from collections.abc import Mapping

from diagnostics import units
from healthapp.fleet.models import Bound


def edge_in_words(bound: Bound, edge: float, preferred: Mapping[str, str]) -> str:
    """An edge that is shown in its own unit keeps every digit, to compare with the manual."""
    unit = bound.allocation.parameter.unit
    text = units.format_quantity(edge, unit, preferred)
    if units.shown_unit(unit, preferred) != unit:
        return text
    return text.replace(units.format_number(edge, unit), f"{edge:,.6g}".replace("-", "−"), 1)


def zone_in_words(bound: Bound, zone: str, preferred: Mapping[str, str]) -> list[tuple[str, str]]:
    sides = {"below": bound.lower, "above": bound.upper}
    return [
        _side_in_words(bound, side, edges[zone], preferred)
        for side, edges in sides.items()
        if zone in edges
    ] + [("", category) for category, its_zone in bound.category_zones.items() if its_zone == zone]


def _side_in_words(
    bound: Bound, side: str, edge: float, preferred: Mapping[str, str]
) -> tuple[str, str]:
    outwards = edge < 0 if side == "below" else edge > 0  # as all but old versions are
    if bound.allocation.parameter.derivation == "sibling_difference" and outwards:
        return f"{side} the others by over", edge_in_words(bound, abs(edge), preferred)
    return side, edge_in_words(bound, edge, preferred)
