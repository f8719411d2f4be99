"""Which series are followed across points, and what counts as a change in each."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from diagnostics import catalogue, units
from diagnostics.bounds import Parameter
from diagnostics.flight.positions import members
from diagnostics.history.points import Point
from diagnostics.history.robust import Array, Mask


@cache
def settings() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Watched:
    """One series. The fields after `source` are explained in watched.toml.

    It is a cylinder against its `siblings`, the middle of all `cylinders`, a `column` of the
    profile, or a plain `value`. Only the last has the name of one of the point's values.
    """

    name: str
    columns: tuple[str, ...]  # the recorded parameters that it is about
    parameter: Parameter
    source: Literal["siblings", "cylinders", "column", "value"]
    conditions: str = "any"
    floor: float = 0.0
    share: float = 0.0
    ceiling: float = 2.0
    direction: int = 0
    weather: float = 0.0
    warm_up: float = 0.0
    least_power: float = 0.0
    fall: float = 1.0
    in_part: bool = False
    alarm: float = 0.0
    absurd: float = 0.0
    spiky: bool = False
    runs_in: bool = False

    @property
    def has_floor(self) -> bool:
        return bool(self.floor or self.share)

    @property
    def label(self) -> str:
        if self.source == "cylinders":
            return f"{self.parameter.label} on all cylinders"
        return catalogue.label(self.columns[0], self.parameter)

    def is_among(self, names: frozenset[str]) -> bool:
        named = len(names.intersection(self.columns))
        return self.parameter.name in names or 2 * named > len(self.columns)


class SeriesList(list[Watched]):
    """Several series, whose settings can be had as arrays."""

    def __init__(self, series: Iterable[Watched]) -> None:
        super().__init__(sorted(series, key=lambda one: one.name))
        self.names = [one.name for one in self]
        self.place = {name: place for place, name in enumerate(self.names)}
        self.plain = np.array([one.source == "value" for one in self], dtype=bool)
        self._settings: dict[str, Array] = {}
        self._flagged: dict[frozenset[str], Mask] = {}

    def setting(self, field: str) -> Array:
        if field not in self._settings:
            self._settings[field] = np.array([getattr(one, field) for one in self], dtype=float)
        return self._settings[field]

    def named(self, names: Iterable[str]) -> Mask:
        mask = np.zeros(len(self), dtype=bool)
        mask[[self.place[name] for name in names if name in self.place]] = True
        return mask

    def names_of(self, mask: Mask) -> list[str]:
        return [self.names[place] for place in mask.nonzero()[0].tolist()]

    def about(self, parameters: Iterable[str]) -> Mask:
        """The series of these columns or families. The middle of all cylinders needs most."""
        key = frozenset(parameters)
        if key not in self._flagged:
            self._flagged[key] = np.array([one.is_among(key) for one in self], dtype=bool)
        return self._flagged[key]

    def tainted(self, flagged: frozenset[str]) -> Mask:
        """What a finding keeps out of baselines. A cylinder's fault moves its CHT and its EGT."""
        numbers = {name[3:] for name in flagged if name[:3] in settings()["siblings"]} - {""}
        return self.about(flagged.union(f + n for f in settings()["siblings"] for n in numbers))


def profile_series(column: str) -> str:
    """The name of the series that follows a column, or a family of cylinders, through profiles."""
    return f"{column}.alike"


def cylinders(columns: Iterable[str], family: str) -> tuple[str, ...]:
    """A family's numbered columns, if there are enough to compare each with the others."""
    found = [name for name in members(family, columns) if name != family]
    return tuple(found) if len(found) >= 3 else ()


def watched_series(points: Sequence[Point], parameters: Sequence[Parameter]) -> SeriesList:
    """Every series that these points have, in order of name."""
    by_name = {parameter.name: parameter for parameter in parameters if not parameter.categories}
    in_profiles: set[str] = set()
    in_values: set[str] = set()
    for point in points:
        in_profiles.update(point.profile.get("columns", ()))
        in_values.update(point.values)
    return SeriesList([*_in_profiles(in_profiles, by_name), *_in_values(in_values, by_name)])


def _in_profiles(columns: set[str], parameters: Mapping[str, Parameter]) -> Iterable[Watched]:
    for family, rule in settings()["flights"].items():
        if family not in parameters:
            continue
        parameter = replace(parameters[family], unit=catalogue.known_parameters()[family].unit)
        if family in settings()["siblings"] and (siblings := cylinders(columns, family)):
            yield Watched(profile_series(family), siblings, parameter, "cylinders", **rule)
            each = settings()["siblings"][family]
            for name in siblings:
                yield Watched(profile_series(name), (name,), parameter, "siblings", **each)
        else:
            for name in members(family, columns):
                yield Watched(profile_series(name), (name,), parameter, "column", **rule)


def _in_values(names: set[str], parameters: Mapping[str, Parameter]) -> Iterable[Watched]:
    conditions = {name for group in settings()["row_conditions"].values() for name in group}
    known = catalogue.known_parameters()
    for name in names:
        column, _, statistic = name.partition(".")
        family = catalogue.family(column, parameters)
        parameter = parameters.get(family)
        if parameter is None or column in conditions:
            continue
        # A flight's known parameters are followed through its profile, or are the pilot's choice.
        if statistic and (statistic != "cruise" or family in known or parameter.derivation):
            continue
        rule = settings()["rows"].get(column) or settings()["flights"].get(family, {})
        series = Watched(name, (column,), parameter, "value", **rule)
        yield _in_own_unit(series, known[family].unit) if family in known else series


def _in_own_unit(series: Watched, unit: str) -> Watched:
    own = series.parameter.unit
    if own == unit or not units.convertible(unit, own):
        return series
    scale = units.convert(1.0, unit, own) - units.convert(0.0, unit, own)
    return replace(series, floor=series.floor * scale)
