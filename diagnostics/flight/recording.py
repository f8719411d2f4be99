"""What all the components of an aircraft share in one recording, each part worked out once."""

from functools import cached_property

import numpy as np

from diagnostics.flight.clock import Clock, Mask, Values, quantile
from diagnostics.flight.engine_states import engine_states
from diagnostics.flight.phases import Phases, find_phases
from diagnostics.flight.positions import ELECTRICAL, is_engine, local_name, members
from diagnostics.flight.screening.doubts import Screened
from diagnostics.flight.screening.engine import screen_power, screen_probes
from diagnostics.samples import Samples

BETWEEN_SYSTEMS_VOLTS = 19.0
NO_BUS_VOLTS = 5.0


class Recording:
    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.clock = Clock(samples.time)
        self.columns = {
            name: self.clock.hold(values)
            for name, values in samples.columns.items()
            if _is_recorded(name, values)
        }
        self._names: dict[str, dict[str, str]] = {}

    def names(self, position: str) -> dict[str, str]:
        """Full names by local name. A position's own column wins over the aircraft's."""
        if position not in self._names:
            ordered = sorted(self.columns, key=lambda column: "." in column)
            self._names[position] = {
                name: column for column in ordered if (name := local_name(position, column))
            }
        return self._names[position]

    def local(self, position: str) -> dict[str, Values]:
        return {name: self.columns[column] for name, column in self.names(position).items()}

    @cached_property
    def _power_screened(self) -> dict[str, Screened]:
        owners = {column.partition(".")[0] for column in self.columns}
        return {
            position: screen_power(self.clock, self.local(position))
            for position in sorted(filter(is_engine, owners))
        }

    @cached_property
    def engines(self) -> dict[str, dict[str, Mask]]:
        """Each engine's states."""
        return {
            position: engine_states(self.clock, screened.columns)
            for position, screened in self._power_screened.items()
        }

    @cached_property
    def any_engine(self) -> dict[str, Mask]:
        states: dict[str, Mask] = {}
        for engine in self.engines.values():
            for word, mask in engine.items():
                states[word] = states[word] | mask if word in states else mask
        return states

    @cached_property
    def phases(self) -> Phases:
        return find_phases(self.clock, self.columns, self.any_engine)

    @cached_property
    def system(self) -> dict[str, Mask]:
        return system_states(self.local(ELECTRICAL), len(self.clock))

    def states(self, position: str) -> dict[str, Mask]:
        engine = self.engines.get(position, {}) if is_engine(position) else self.any_engine
        return engine | self.phases.states | self.system

    def screened(self, position: str) -> Screened:
        if position not in self._power_screened:
            return Screened()
        power = self._power_screened[position]
        screened = Screened(dict(power.columns), list(power.doubts), set(power.absent))
        screen_probes(self.clock, screened, self.states(position))
        return screened


def _is_recorded(name: str, values: Values) -> bool:
    """Recorders keep a column for a second bus that the aircraft does not have."""
    if name.endswith(".voltage"):
        return bool((values > NO_BUS_VOLTS).any())
    return not np.isnan(values).all()


def system_states(columns: dict[str, Values], length: int) -> dict[str, Mask]:
    """Whether the electrical system is of 14 V or 28 V, going by its highest bus."""
    levels = [quantile(columns[name], 0.75) for name in members("voltage", columns)]
    if not any(level > NO_BUS_VOLTS for level in levels):
        return {}
    large = np.full(length, any(level > BETWEEN_SYSTEMS_VOLTS for level in levels))
    return {"system_14v": ~large, "system_28v": large}
