"""One recording as one component sees it: its own names, screened columns, and states."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from diagnostics.bounds import Parameter
from diagnostics.flight import conditions
from diagnostics.flight.clock import Clock, Mask, Values
from diagnostics.flight.derived import DERIVATIONS
from diagnostics.flight.positions import family_of, members
from diagnostics.flight.recording import Recording
from diagnostics.flight.screening.doubts import Doubt
from diagnostics.samples import Samples
from diagnostics.units import convert


@dataclass(frozen=True)
class Series:
    """One line of a parameter, in the parameter's unit: `cht6`, or `egt_difference6`."""

    name: str
    values: Values
    about: tuple[str, ...]  # the recorded columns behind it


@dataclass
class View:
    """`columns` has NaN for suspect samples, and `recorded` has them as they were.

    `states` has a mask for each word of `conditions.STATES` that the recording can tell.
    """

    clock: Clock
    columns: dict[str, Values]
    units: dict[str, str]
    states: dict[str, Mask]
    parameters: dict[str, Parameter]
    recorded: dict[str, Values] = field(default_factory=dict)
    categories: dict[str, list[str]] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    position: str = ""
    engines: int = 1  # how many the recording shows
    _series: dict[Parameter, list[Series]] = field(default_factory=dict)
    _conditions: dict[str, tuple[Mask, Mask]] = field(default_factory=dict)

    @property
    def time(self) -> NDArray[np.float64]:
        return self.clock.time

    @property
    def durations(self) -> NDArray[np.float64]:
        return self.clock.durations

    @property
    def suspect(self) -> dict[str, list[tuple[float, float]]]:
        """The (offset, seconds) of the samples that screening left out, by column."""
        masks: dict[str, Mask] = {}
        for doubt in self.doubts:
            if doubt.masked:
                masks[doubt.column] = masks.get(doubt.column, doubt.where) | doubt.where
        return {name: self.clock.spans(mask) for name, mask in masks.items()}

    def state(self, word: str) -> Mask:
        """Where a state is known to hold."""
        return self.states[word] if word in self.states else np.zeros(len(self.clock), dtype=bool)

    def family(self, name: str) -> list[str]:
        return members(name, self.columns)

    def series(self, parameter: Parameter) -> list[Series]:
        """The parameter's lines, recorded or derived. Empty where the recorder lacks it."""
        if parameter not in self._series:
            self._series[parameter] = []  # so that a parameter derived from itself has no data
            find = self._derive if parameter.derivation else self._look_up
            self._series[parameter] = find(parameter)
        return self._series[parameter]

    def condition(self, text: str) -> tuple[Mask, Mask]:
        """Where a condition is known to hold, and where it is known not to."""
        if text not in self._conditions:
            found = conditions.evaluate(text, len(self.clock), self.states, self.reading)
            self._conditions[text] = found
        return self._conditions[text]

    def reading(self, name: str) -> np.ndarray | None:
        """What a name means in a condition. A family stands for its highest member."""
        if name in self.categories and name in self.columns:
            words = np.array([word.casefold() for word in self.categories[name]] + [""])
            return words[np.nan_to_num(self.columns[name], nan=-1).astype(np.intp)]
        lines = self._named(name)
        return np.fmax.reduce([line.values for line in lines]) if lines else None

    def unit_of(self, name: str) -> str:
        """The unit in which `reading` gives it."""
        return self._parameter(name).unit

    def _parameter(self, name: str) -> Parameter:
        known = self.parameters.get(name) or self.parameters.get(family_of(name))
        first = next(iter(self.family(name)), name)
        return known or Parameter(name, name, self.units.get(first, ""))

    def _named(self, name: str) -> list[Series]:
        parameter = self._parameter(name)
        return [line for line in self.series(parameter) if name in (parameter.name, line.name)]

    def _look_up(self, parameter: Parameter) -> list[Series]:
        lines = []
        for name in self.family(parameter.name):
            values = _in_unit(self.columns[name], self.units.get(name, ""), parameter.unit)
            if values is not None:
                lines.append(Series(name, values, (name,)))
        return lines

    def _derive(self, parameter: Parameter) -> list[Series]:
        derivation = DERIVATIONS[parameter.derivation]
        groups = [self._named(source) for source in parameter.sources]
        if not groups or not all(groups):
            return []
        unit = self._parameter(parameter.sources[0]).unit
        sources = [line for group in groups for line in group]
        rows = [
            _in_unit(line.values, self._parameter(source).unit, unit)
            for source, group in zip(parameter.sources, groups, strict=True)
            for line in group
        ]
        if len(rows) < derivation.least_columns or any(row is None for row in rows):
            return []
        computed = derivation.compute(np.array(rows), self.clock)
        values = _in_unit(computed, derivation.unit(unit), parameter.unit)
        if values is None:
            return []
        if not derivation.per_column:
            about = tuple(dict.fromkeys(name for line in sources for name in line.about))
            return [Series(parameter.name, values, about)]
        return [
            Series(parameter.name + line.name.removeprefix(family_of(line.name)), row, line.about)
            for line, row in zip(sources, values, strict=True)
        ]


def _in_unit(values: Values, unit: str, wanted: str) -> Values | None:
    """None where the column measures something else than the parameter of its name."""
    if not unit or not wanted or unit == wanted:
        return values
    try:
        return np.asarray(convert(values, unit, wanted), dtype=np.float32)
    except (ValueError, TypeError):
        return None


def view(samples: Samples | Recording, position: str, parameters: Sequence[Parameter] = ()) -> View:
    """Give a `Recording` to share the work among several positions."""
    recording = samples if isinstance(samples, Recording) else Recording(samples)
    names = recording.names(position)
    screened = recording.screened(position)
    recorded = {name: recording.columns[column] for name, column in names.items()}
    columns = recorded | screened.columns
    return View(
        clock=recording.clock,
        columns={name: values for name, values in columns.items() if name not in screened.absent},
        units={name: recording.samples.units.get(column, "") for name, column in names.items()},
        states=recording.states(position),
        parameters={parameter.name: parameter for parameter in parameters},
        recorded=recorded,
        categories={
            name: recording.samples.categories[column]
            for name, column in names.items()
            if column in recording.samples.categories
        },
        doubts=screened.doubts,
        position=position,
        engines=len(recording.engines),
    )
