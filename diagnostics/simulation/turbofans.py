"""Turbofans that wear until they fail, a row for each cycle, in the layout of NASA's C-MAPSS files.

The figures are made up to look like a large turbofan's. They model no real engine.
"""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SETTINGS = 3
# Each sensor's level, its noise, and how many times its noise it has moved when a worn
# compressor, or a worn fan, fails.
_SENSORS = np.array(
    [
        (519, 0, 0, 0),  # t2
        (642, 0.3, 4, 3),  # t24
        (1585, 4, 4, 4),  # t30
        (1400, 4, 7, 6),  # t50
        (14.6, 0, 0, 0),  # p2
        (21.6, 0, 0, 0),  # p15
        (554, 0.4, -6, 9),  # p30
        (2388, 0.03, 5, 8),  # nf
        (9055, 4, 6, 10),  # nc
        (1.3, 0, 0, 0),  # epr
        (47.3, 0.1, 8, 7),  # ps30
        (522, 0.3, -7, 10),  # phi
        (2388, 0.03, 5, 8),  # nrf
        (8135, 3, 5, 10),  # nrc
        (8.4, 0.02, 5, -7),  # bpr
        (0.03, 0, 0, 0),  # farb
        (392, 1, 4, 4),  # htbleed
        (2388, 0, 0, 0),  # nf_dmd
        (100, 0, 0, 0),  # pcnfr_dmd
        (39, 0.1, -5, 3),  # w31
        (23.4, 0.06, -5, 3),  # w32
    ]
)
# Altitude in thousands of feet, Mach number and throttle; then the share of sea-level readings.
_CONDITIONS = np.array([(0, 0, 100, 1), (20, 0.7, 100, 0.85), (35, 0.8, 60, 0.7)])


def simulate_turbofans(
    count: int, seed: int, *, fan_faults: float = 0.0, conditions: int = 1
) -> list[Floats]:
    """Histories from new to failure, each (cycles, 3 settings and 21 sensors).

    `fan_faults` is the share that fail by the fan, not the compressor. `conditions`, up to 3, is
    the number of flight conditions among which the rows are drawn.
    """
    rng = np.random.default_rng(seed)
    level, noise, compressor, fan = _SENSORS.T
    histories = []
    for _ in range(count):
        life = 125 + int(rng.gamma(4, 20))
        age = np.linspace(0, 1, life)[:, None]
        start, pace = rng.uniform(0, 0.25), rng.uniform(3.5, 5)
        wear = start + (rng.normal(1, 0.03) - start) * np.expm1(pace * age) / np.expm1(pace)
        moved = wear * (fan if rng.random() < fan_faults else compressor)
        sensors = level + noise * (moved + rng.normal(size=moved.shape))
        flown = _CONDITIONS[rng.integers(conditions, size=life)]
        settings = flown[:, :SETTINGS] + rng.normal(0, (0.002, 0.0003, 0), (life, SETTINGS))
        histories.append(np.hstack([settings, sensors * flown[:, SETTINGS:]]))
    return histories


def cmapss_text(histories: Sequence[Floats]) -> bytes:
    """A file with no header: unit, cycle, settings and sensors."""
    text = io.BytesIO()
    for unit, history in enumerate(histories, 1):
        cycles = np.arange(1, len(history) + 1)
        rows = np.column_stack([np.full(len(history), unit), cycles, history])
        np.savetxt(text, rows, fmt=["%d", "%d"] + ["%.4f"] * history.shape[1])
    return text.getvalue()
