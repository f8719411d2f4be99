"""NASA's turbofan data (Saxena, Goebel, Simon and Eklund, 2008), as the benchmarks need it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import DATA

Floats = NDArray[np.float64]

SETTINGS = (0, 1, 2)
_PAPER_SENSORS = (2, 3, 4, 7, 11, 12, 13, 14, 15, 17, 20, 21)


def histories(name: str, data: Path = DATA) -> list[Floats]:
    """Each engine of a file such as `train_FD001`: (cycles, 3 settings and 21 sensors)."""
    table = np.loadtxt(data / "cmapss" / f"{name}.txt")
    return np.split(table[:, 2:], np.flatnonzero(np.diff(table[:, 0])) + 1)


def health_labels(data: Path = DATA) -> tuple[Floats, NDArray[np.bool_]]:
    """FD001 as the ER rule paper sets it up: its 12 sensors, and whether a row is unhealthy."""
    columns = [sensor + len(SETTINGS) - 1 for sensor in _PAPER_SENSORS]
    engines = [engine[:, columns] for engine in histories("train_FD001", data)]
    rows = np.vstack(engines)
    distances = [np.linalg.norm((e - e[-1]) / rows.std(axis=0), axis=1) for e in engines]
    return rows, np.concatenate([distance / distance.max() < 0.5 for distance in distances])
