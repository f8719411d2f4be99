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
    column = value_name.partition(".")[0]
    bands = []
    for point in points:
        # A cylinder is judged twice: against the others, and together with them.
        both = [_stored(point, name) for name in (column, family_of(column))]
        beyond = [each for each in both if len(each) > 1 and not -each[-1] <= each[1] <= each[2]]
        bands.append(_band(point.values.get(value_name), (beyond + both)[0]))
    return bands


def change(point: Point, column: str) -> tuple[float, Band | None] | None:
    """A column's level against the reference, with the range that would have been normal."""
    stored = _stored(point, column)
    return (stored[0], _band(stored[0], stored)) if stored else None


def _stored(point: Point, column: str) -> Sequence[float]:
    series = point.memory.get("series", {})
    for name in (column, profile_series(column), f"{column}.cruise"):
        if stored := series.get(name):
            # A shift in part of a flight says nothing of what its other values should have been.
            return stored[:1] if name in point.memory.get("in_part", ()) else stored
    return ()


def _band(value: float | str | None, stored: Sequence[float]) -> Band | None:
    if len(stored) < 2 or not isinstance(value, int | float):
        return None
    shift, rise, fall = stored[1], stored[2], stored[-1]
    return value - shift - fall, value - shift + rise
