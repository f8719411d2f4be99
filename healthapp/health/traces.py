"""A flight as charts show it: a panel for each parameter, with its zones and findings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from diagnostics import bounds, units
from diagnostics.catalogue import label
from diagnostics.findings import Zone
from diagnostics.flight.positions import local_name
from diagnostics.flight.recording import Recording as Flight
from diagnostics.flight.view import View, view
from healthapp.fleet.models import Component
from healthapp.health.findings import live, parameters_in
from healthapp.health.flights import terms_of
from healthapp.health.models import Finding
from healthapp.recordings.models import Recording
from healthapp.recordings.sample_files import load_samples

Values = NDArray[np.floating]
# They set the scene for the rest, whether or not a component is judged by them.
CONTEXT = ("altitude", "airspeed")
MOST_SPANS = 40


@dataclass(frozen=True)
class Line:
    name: str
    label: str
    values: Values
    suspect: Values | None = None  # what screening left out of `values`


@dataclass(frozen=True)
class Shading:
    """A bound's edges, and the (offset, seconds) during which its condition held."""

    lower: dict[Zone, float]
    upper: dict[Zone, float]
    spans: list[tuple[float, float]]


@dataclass
class Panel:
    """Values and edges are in `unit`, the reader's own."""

    parameter: bounds.Parameter
    component: Component | None
    unit: str
    time: NDArray[np.float64]
    lines: list[Line]
    shadings: list[Shading] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def title(self) -> str:
        sign = units.symbol(self.unit)
        name = self.parameter.label
        name += f", {sign}" if sign not in ("", name.lower()) else ""
        return f"{self.component}: {name}" if self.component else name

    def value_range(self, window: tuple[float, float] | None = None) -> tuple[float, float]:
        """The readings, or those between two times, and any edge that they come near."""
        part = slice(*np.searchsorted(self.time, window)) if window else slice(None)
        series = [each for line in self.lines for each in (line.values, line.suspect)]
        drawn = np.concatenate([each[part] for each in series if each is not None])
        if np.isnan(drawn).all():
            return self.value_range() if window else (0.0, 1.0)
        low, high = float(np.nanmin(drawn)), float(np.nanmax(drawn))
        reach = max(high - low, 0.1 * abs(high)) or 1.0
        edges = [
            edge for each in self.shadings for edge in (*each.lower.values(), *each.upper.values())
        ]
        near = [low, high, *(edge for edge in edges if low - reach / 3 < edge < high + reach / 3)]
        return min(near) - reach / 15, max(near) + reach / 15


def panels_of(
    recording: Recording, preferred: Mapping[str, str], everything: bool = False
) -> list[Panel]:
    """What has a bound, siblings or a finding; with `everything`, each column that was read."""
    flight = Flight(load_samples(recording.samples))
    findings = list(live().filter(recording=recording).order_by("offset"))
    panels: list[Panel] = []
    drawn: set[str] = set()
    observations = recording.observations.filter(counted=True).order_by("component")
    for observation in observations.select_related("component").defer("detail", "values"):
        parameters, in_force = terms_of(observation.component)
        seen = view(flight, observation.position, parameters)
        own = [each for each in findings if each.observation_id == observation.pk]
        for panel in _panels(seen, observation.component, parameters, in_force, own, preferred):
            columns = _columns(flight, seen.position, panel)
            wanted = (
                panel.shadings or len(panel.lines) > 1 or columns - _bare(columns) or everything
            )
            if panel.findings or (columns - drawn and wanted):
                panels.append(panel)
                drawn |= columns
    rest = [
        name for name in flight.columns if name not in drawn and (everything or name in CONTEXT)
    ]
    return panels + [_plain_panel(flight, name, preferred) for name in rest]


def thin(time: Values, values: Values, buckets: int) -> tuple[Values, Values]:
    """The least and the greatest of each stretch, so that peaks survive."""
    size = -(-len(values) // buckets)
    if size <= 2:
        return time, values
    padded = np.append(values, np.full(-len(values) % size, np.nan, values.dtype)).reshape(-1, size)
    unknown = np.isnan(padded)
    least = np.where(unknown, np.inf, padded).argmin(axis=1)
    greatest = np.where(unknown, -np.inf, padded).argmax(axis=1)
    kept = np.sort([least, greatest], axis=0) + np.arange(len(padded)) * size
    return time[kept.T.ravel()], values[kept.T.ravel()]


def _panels(
    seen: View,
    component: Component,
    parameters: Sequence[bounds.Parameter],
    in_force: Sequence[bounds.Bound],
    findings: Sequence[Finding],
    preferred: Mapping[str, str],
) -> Iterator[Panel]:
    for parameter in parameters:
        unit = units.shown_unit(parameter.unit, preferred)
        its_bounds = [bound for bound in in_force if bound.parameter.name == parameter.name]
        rules = {bound.name for bound in its_bounds}
        if parameter.derivation and not any(each.rule in rules for each in findings):
            continue
        lines = _lines(seen, parameter, unit)
        names = {line.name for line in lines}
        about = [f for f in findings if f.rule in rules or names & {*parameters_in(f.condition)}]
        shadings = [_shading(seen, bound, unit) for bound in its_bounds]
        if lines:
            shadings = [shading for shading in shadings if shading.spans]
            yield Panel(parameter, component, unit, seen.time, lines, shadings, about)


def _lines(seen: View, parameter: bounds.Parameter, unit: str) -> list[Line]:
    lines = []
    for series in seen.series(parameter):
        suspect = None
        if series.name in seen.recorded:
            recorded = seen.recorded[series.name]
            if (left_out := np.isnan(series.values) & ~np.isnan(recorded)).any():
                held = seen.units[series.name] or parameter.unit
                suspect = units.convert(np.where(left_out, recorded, np.nan), held, unit)
        of_one_source = parameter.derivation and len(series.about) == 1
        name = label(series.about[0]) if of_one_source else label(series.name, parameter)
        lines.append(
            Line(series.name, name, units.convert(series.values, parameter.unit, unit), suspect)
        )
    return lines


def _shading(seen: View, bound: bounds.Bound, unit: str) -> Shading:
    lower, upper = (
        {zone: units.convert(edge, bound.parameter.unit, unit) for zone, edge in edges.items()}
        for edges in (bound.lower, bound.upper)
    )
    holds, _ = seen.condition(bound.condition)
    spans = seen.clock.spans(holds, bridge=5.0)
    if len(spans) > MOST_SPANS:
        spans = seen.clock.spans(holds, bridge=float(seen.time[-1]) / MOST_SPANS)
    return Shading(lower, upper, spans)


def _columns(flight: Flight, position: str, panel: Panel) -> set[str]:
    names = {line.name for line in panel.lines}
    return {column for column in flight.columns if local_name(position, column) in names}


def _bare(columns: set[str]) -> set[str]:
    return {column for column in columns if "." not in column}


def _plain_panel(flight: Flight, column: str, preferred: Mapping[str, str]) -> Panel:
    held = flight.samples.units.get(column, "")
    unit = units.shown_unit(held, preferred)
    line = Line(column, label(column), units.convert(flight.columns[column], held, unit))
    owner = column.partition(".")[0].replace("engine", "Engine ") if "engine" in column else ""
    parameter = bounds.Parameter(column, f"{owner}: {line.label}" if owner else line.label, held)
    return Panel(parameter, None, unit, flight.clock.time, [line])
