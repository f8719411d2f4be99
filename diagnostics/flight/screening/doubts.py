"""What screening returns."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from diagnostics.flight.clock import Mask, Values

Symptom = Literal["jumps", "dropout", "stuck", "contradicted", "abrupt"]


@dataclass(frozen=True)
class Doubt:
    """Samples of one column that may be the probe's doing.

    Masked samples are kept out of bounds and baselines. The others could as well be the engine's
    doing: they are judged, and a finding on them says both.
    """

    column: str
    symptom: Symptom
    where: Mask
    masked: bool = True
    reported: bool = True  # false for a placeholder, or a glitch too small for a work order


@dataclass
class Screened:
    columns: dict[str, Values] = field(default_factory=dict)  # NaN where masked
    doubts: list[Doubt] = field(default_factory=list)
    absent: set[str] = field(default_factory=set)  # columns with no probe behind them

    def add(self, doubts: list[Doubt]) -> None:
        self.doubts += doubts
        for doubt in doubts:
            if doubt.masked:
                self.columns[doubt.column] = np.where(
                    doubt.where, np.nan, self.columns[doubt.column]
                )
