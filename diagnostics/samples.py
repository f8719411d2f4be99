"""The samples of one flight or ground run."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Samples:
    """Columns over one clock. NaN means unknown.

    `time` is seconds from the start, and never decreases. Columns have full names, such as
    `engine1.cht6`, `bus1.voltage` or `airspeed`, and a known parameter is in its catalogue unit.
    A category's column holds indices into its entry in `categories`.
    """

    time: NDArray[np.float64]
    columns: dict[str, NDArray[np.float32]]
    units: dict[str, str]
    categories: dict[str, list[str]] = field(default_factory=dict)
