"""A component's first unflagged points, against which slow changes are measured.

A baseline of recent points follows a slow drift, and runs out under a lasting fault. The
reference does neither: it changes only when maintenance or a manager starts it afresh.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diagnostics.history import robust
from diagnostics.history.points import Point
from diagnostics.history.readings import Reading, read
from diagnostics.history.robust import Array, Mask
from diagnostics.history.watched import SeriesList, settings

FLIGHTS = 6
ROWS = 12
ROWS_PER_FITTED_CONDITION = 6
MOST_REGIMES = 20


@dataclass(frozen=True)
class Fit:
    """What a regime's rows lead one to expect of another row."""

    centre: Array
    resolution: Array
    usual: Array  # the middle of the fitted conditions
    slopes: Array
    inverse: Array  # gives a row's leverage


class Regime:
    """The reference points of one way of running, each with the series that it counts for."""

    def __init__(self, first: Reading) -> None:
        self.flights = bool(first.point.profile)
        self.conditions = first.regime_conditions
        self.fitted = list(first.fitted_conditions)
        self.size = FLIGHTS if self.flights else ROWS + ROWS_PER_FITTED_CONDITION * len(self.fitted)
        self.members: list[tuple[Reading, Mask]] = []
        self.counts = np.zeros(len(first.series), dtype=int)
        self._fit: Fit | None = None

    def suits(self, flight: bool, conditions: dict[str, float], fitted: list[str]) -> bool:
        if (flight, fitted, conditions.keys()) != (
            self.flights,
            self.fitted,
            self.conditions.keys(),
        ):
            return False
        alike = settings()["row_conditions"]["regimes"]
        for name, own in self.conditions.items():
            if abs(conditions[name] - own) > (
                alike[name].get("step") or alike[name]["share"] * abs(own)
            ):
                return False
        return True

    def admit(self, reading: Reading, series: Mask) -> None:
        series = series & (self.counts < self.size)
        if series.any():
            self.members.append((reading, series))
            self.counts = self.counts + series
            self._fit = None

    def forget(self, series: Mask) -> None:
        left = [(reading, own & ~series) for reading, own in self.members]
        self.members = [(reading, own) for reading, own in left if own.any()]
        self.counts = np.where(series, 0, self.counts)
        self._fit = None

    def position(self, reading: Reading) -> Array:
        scales = settings()["row_conditions"]["fitted"]
        return np.array([reading.fitted_conditions[name] / scales[name] for name in self.fitted])

    @property
    def fit(self) -> Fit:
        self._fit = self._fit or self._fitted()
        return self._fit

    def _fitted(self) -> Fit:
        own = np.array([series for _, series in self.members])
        values = np.where(own, [reading.values for reading, _ in self.members], np.nan)
        resolution = np.where(own, [reading.resolution for reading, _ in self.members], np.inf)
        if not self.fitted:
            nothing = np.empty(0)
            return Fit(robust.median(values), resolution.min(axis=0), nothing, nothing, nothing)
        positions = np.array([self.position(reading) for reading, _ in self.members])
        usual = positions.mean(axis=0)
        # Each series has a ridge regression of its own, on the rows that count for it.
        design = np.column_stack([positions - usual, np.ones(len(positions))])
        ridge = np.diag([1.0] * len(usual) + [1e-9])
        inverse = np.linalg.inv(np.einsum("rs,ri,rj->sij", own, design, design) + ridge)
        slopes = np.einsum("sij,rj,rs->is", inverse, design, np.nan_to_num(values))[:-1]
        centre = robust.median(values - design[:, :-1] @ slopes)
        return Fit(centre, resolution.min(axis=0), usual, slopes, inverse)


class Reference:
    def __init__(self) -> None:
        self.regimes: list[Regime] = []

    def regime(self, reading: Reading) -> Regime | None:
        key = (
            bool(reading.point.profile),
            reading.regime_conditions,
            list(reading.fitted_conditions),
        )
        return next((regime for regime in self.regimes if regime.suits(*key)), None)

    def admit(self, reading: Reading, series: Mask, regime: Regime | None) -> None:
        """Offers a point, which belongs to `regime`, for these series."""
        if regime is None and len(self.regimes) < MOST_REGIMES and series.any():
            regime = Regime(reading)
            self.regimes.append(regime)
        if regime is not None:
            regime.admit(reading, series)

    def forget(self, series: Mask) -> None:
        for regime in self.regimes:
            regime.forget(series)
        self.regimes = [regime for regime in self.regimes if regime.members]

    def dump(self) -> list[dict[str, Any]]:
        return [
            {"conditions": regime.conditions, "points": list(_dumped(regime))}
            for regime in self.regimes
        ]

    def load(self, stored: Sequence[dict[str, Any]], series: SeriesList) -> None:
        self.regimes = []
        for entry in stored:
            readings = read(stored_points([entry]), series)
            regime = Regime(readings[0])
            regime.conditions = entry["conditions"]
            for reading, point in zip(readings, entry["points"], strict=True):
                reading.number = point["number"]
                own = series.named(point["series"]) | (reading.values == reading.values)
                regime.admit(reading, own)
            if regime.members:
                self.regimes.append(regime)


def _dumped(regime: Regime) -> Iterator[dict[str, Any]]:
    for reading, own in regime.members:
        series, point = reading.series, reading.point
        names = [*series.names_of(own & series.plain), *regime.fitted]
        yield {
            "values": {name: point.values[name] for name in names},
            "profile": point.profile,
            "number": reading.number,
            "series": series.names_of(own & ~series.plain),
        }


def stored_points(stored: Sequence[dict[str, Any]]) -> list[Point]:
    points = [point for regime in stored for point in regime["points"]]
    return [Point(None, None, 0, point["values"], point["profile"]) for point in points]
