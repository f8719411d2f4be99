"""Points as arrays, with a place for each watched series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from diagnostics.history import robust
from diagnostics.history.points import Point
from diagnostics.history.profile import scaled
from diagnostics.history.robust import Array, Mask
from diagnostics.history.watched import SeriesList, profile_series, settings

MOST_DECIMALS = 6
LARGEST = 1e15  # anything larger is a recorder's placeholder
# With the throttle further back than this, a healthy cylinder may all but go out.
FADING_POWER = 0.45
FADING_INCHES = 18.0  # of manifold pressure; after hours of cruise, a descent's share looks large


@dataclass(frozen=True)
class Stretches:
    """A flight's profile, with a row for each stretch."""

    offsets: Array
    seconds: Array
    conditions: Array  # a column for each of the `alike` settings, scaled
    outside: Array
    power: Array  # as a share of the flight's highest; 1 where unknown
    fading: Mask
    values: Array  # a column for each series; a family's own is left empty
    trusted: Array  # the same without cylinders that are absurdly far from the others
    apart: Array  # each cylinder less the middle of its family


@dataclass(eq=False)
class Reading:
    point: Point
    series: SeriesList
    values: Array  # of the plain series
    resolution: Array  # the last digit that each was written to
    number: int = 0  # its place in the whole history
    flagged: frozenset[str] = frozenset()  # the point's own, and what its history added

    @cached_property
    def has(self) -> Mask:
        found = self.values == self.values
        if self.point.profile:
            found |= robust.count(self.stretches.trusted) > 0
            for family, cylinders in families(self.series):
                found[family] = found[cylinders].any()
        return found

    @cached_property
    def stretches(self) -> Stretches:
        return _stretches(self.point.profile, self.series)

    @cached_property
    def regime_conditions(self) -> dict[str, float]:
        return _conditions(self.point, "regimes")

    @cached_property
    def fitted_conditions(self) -> dict[str, float]:
        return _conditions(self.point, "fitted")


def _conditions(point: Point, group: str) -> dict[str, float]:
    given = point.values.keys() & settings()["row_conditions"][group].keys()
    values = {name: point.values[name] for name in sorted(given)}
    return {name: v for name, v in values.items() if not isinstance(v, str) and abs(v) < LARGEST}


def families(series: SeriesList) -> list[tuple[int, list[int]]]:
    """The place of each family of cylinders, and those of its members."""
    return [
        (place, [series.place[profile_series(column)] for column in one.columns])
        for place, one in enumerate(series)
        if one.source == "cylinders"
    ]


def read(points: Sequence[Point], series: SeriesList) -> list[Reading]:
    rows = [[point.values.get(name) for name in series.names] for point in points]
    numbers = [[None if type(value) is str else value for value in row] for row in rows]
    values = np.array(numbers, dtype=float).reshape(len(points), len(series))
    values[np.abs(values) >= LARGEST] = np.nan
    resolution = np.zeros_like(values)
    for decimals in range(MOST_DECIMALS, -1, -1):
        resolution[np.abs(values.round(decimals) - values) <= 1e-12 * np.abs(values)] = (
            0.1**decimals
        )
    return [
        Reading(*each)
        for each in zip(points, [series] * len(points), values, resolution, strict=True)
    ]


def _stretches(profile: Mapping[str, Any], series: SeriesList) -> Stretches:
    offsets = np.array(profile["offsets"], dtype=float)
    columns = {name: np.array(values, dtype=float) for name, values in profile["columns"].items()}
    missing = np.full(len(offsets), np.nan)
    values = np.full((len(offsets), len(series)), np.nan)
    for place, one in enumerate(series):
        if one.source in ("siblings", "column"):
            values[:, place] = columns.get(one.columns[0], missing)
    apart = np.full_like(values, np.nan)
    for family, cylinders in families(series):
        middle = robust.median(values[:, cylinders].T)
        columns[series[family].parameter.name] = middle
        apart[:, cylinders] = values[:, cylinders] - middle[:, None]
    power = np.nan_to_num(columns.get("power_share", missing), nan=1)
    fading = (power < FADING_POWER) | (columns.get("manifold_pressure", missing) < FADING_INCHES)
    absurd = np.abs(apart) > series.setting("absurd")
    if (failed := absurd[~fading].any(axis=0)).any():
        absurd |= series.tainted(frozenset(one.columns[0] for one in compress(series, failed)))
    trusted = np.where(absurd, np.nan, values)
    alike = settings()["alike"]
    conditions = [
        scaled(columns[name], alike[name]) if name in columns else missing for name in alike
    ]
    return Stretches(
        offsets,
        np.array(profile["seconds"], dtype=float),
        np.column_stack(conditions),
        columns.get("outside_air_temperature", missing),
        power,
        fading,
        values,
        trusted,
        apart,
    )
