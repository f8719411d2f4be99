"""A laser gyro that ages, with the three attributes of the activation-rate paper's gyro.

The paper's own data is not public. These numbers are invented, and describe no real gyro.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Zero-order drift and first-order drift in degrees an hour, and light intensity in volts.
COLUMNS = ("zero_order_drift", "first_order_drift", "light_intensity")
NEW = np.array([0.010, 0.005, 4.6])
WORN_OUT = np.array([0.100, 0.050, 3.1])
GRADES = ("healthy", "sub-healthy", "unhealthy")

_NOISE = 0.03  # of the way from new to worn out


@dataclass(frozen=True)
class Calibrations:
    readings: NDArray[np.float64]  # (calibrations, 3)
    health: NDArray[np.float64]  # from 1, as new, to 0

    @property
    def grades(self) -> list[str]:
        return [GRADES[round(2 * (1 - health))] for health in self.health.tolist()]


def simulate_gyro(calibrations: int, wear: float, seed: int) -> Calibrations:
    """One gyro's checks in order. By the last, its worst attribute has gone `wear` of the way.

    Health falls faster when the light fades while the drift grows, which no single limit sees.
    """
    random = np.random.default_rng(seed)
    pace = random.uniform(0.5, 1, len(COLUMNS))
    worn = np.linspace(0, 1, calibrations)[:, None] ** 1.6 * wear * pace / pace.max()
    drift, dimness = worn[:, :2] @ [0.65, 0.35], worn[:, 2]
    health = np.clip(1 - 0.8 * drift - 0.3 * dimness - 2.0 * drift * dimness, 0, 1)
    measured = worn + random.normal(0, _NOISE, worn.shape)
    return Calibrations(NEW + measured * (WORN_OUT - NEW), health)
