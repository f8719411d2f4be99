"""What was expected of a value at each point, for the trend page."""

from collections.abc import Sequence

from diagnostics.flight.positions import family_of
from diagnostics.history.points import Point
from diagnostics.history.watched import profile_series

Band = tuple[float, float]


def expected_band(points: Sequence[Point], value_name: str) -> list[Band | None]:
    """The range that would have been normal at each point, or None where it was not compared.

    It is the value less its shift under like conditions, give or take what was allowed. So it
    moves with how each flight was flown, and a point lies outside it just when it had shifted.
    """
    return [_band(point, value_name) for point in points]


def _band(point: Point, name: str) -> Band | None:
    value, column = point.values.get(name), name.partition(".")[0]
    stored = point.memory.get("series", {})
    # A cylinder is judged twice: against the others, and together with them.
    names = name, profile_series(column), profile_series(family_of(column))
    judged = [stored[each][1:] for each in names if len(stored.get(each, ())) > 1]
    if not judged or not isinstance(value, int | float):
        return None
    beyond = [(shift, allowed) for shift, allowed in judged if abs(shift) > allowed]
    shift, allowed = (beyond or judged)[0]
    return value - shift - allowed, value - shift + allowed
