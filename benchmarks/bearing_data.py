"""The public bearing records that the vibration benchmarks and tests share."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat

from benchmarks.harness import DATA


@dataclass(frozen=True)
class Record:
    name: str
    fault: str
    bearing: str
    diagnosable: bool  # by Smith and Randall's (2015) grades
    sample_rate: float
    rpm: float
    signal: NDArray[np.float64]

    def is_right(self, fault: str) -> bool:
        return fault == self.fault or (self.fault, fault) == ("rolling_element", "cage")

    def is_wrong(self, fault: str) -> bool:
        return fault not in ("none", "unclear") and not self.is_right(fault)


def records(rig: str = "", data: Path = DATA) -> Iterator[Record]:
    """Those of `cwru`, of `hit`, or of both. Both rigs have 6205 bearings."""
    with (data / "bearings" / "index.csv").open() as index:
        rows = [row for row in csv.DictReader(index) if row["file"].startswith(rig)]
    for row in rows:
        path = data / "bearings" / row["file"]
        if path.suffix == ".npy":
            signal = np.load(path)
        else:
            (signal,) = (value for name, value in loadmat(path).items() if name[0] != "_")
        yield Record(
            row["file"],
            row["fault"],
            row["bearing"],
            row["diagnosable"] == "yes",
            float(row["sample_rate"]),
            float(row["rpm"]),
            signal.ravel().astype(np.float64),
        )
