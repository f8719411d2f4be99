"""Which bound a drift is heading for."""

import statistics
from collections.abc import Sequence

from diagnostics.bounds import Bound
from diagnostics.findings import Zone
from diagnostics.history.points import Point
from diagnostics.history.watched import Watched


def bounds_ahead(series: Watched, rising: bool, bounds: Sequence[Bound]) -> list[Bound]:
    names = (series.parameter.name, *series.columns)
    own = [bound for bound in bounds if bound.parameter.name in names]
    return [bound for bound in own if (bound.upper if rising else bound.lower)]


def next_edge(
    series: Watched, rising: bool, bounds: Sequence[Bound], latest: Sequence[Point]
) -> tuple[Bound, Zone, float, float] | None:
    """The nearest edge not yet reached by the latest points, and the signed distance to it."""
    ahead = []
    for bound in bounds_ahead(series, rising, bounds):
        values = [_value(series, rising, bound, point) for point in latest]
        if known := [value for value in values if value is not None]:
            for zone, edge in (bound.upper if rising else bound.lower).items():
                room = edge - statistics.median(known)
                if room and (room > 0) == rising:
                    ahead.append((bound, zone, edge, room))
    return min(ahead, key=lambda found: abs(found[3]), default=None)


def _value(series: Watched, rising: bool, bound: Bound, point: Point) -> float | None:
    """The point's value that is nearest to the bound, in the phase in which the bound holds."""
    statistic = "cruise" if "cruise" in bound.condition else "max" if rising else "min"
    names = [name if point.kind == "row" else f"{name}.{statistic}" for name in series.columns]
    values = [value for name in names if isinstance(value := point.values.get(name), int | float)]
    return (max if rising else min)(values, default=None)
