"""The few numbers of a flight that a mechanic would trend."""

from collections.abc import Sequence

import numpy as np

from diagnostics.bounds import Parameter
from diagnostics.flight.clock import quantile
from diagnostics.flight.view import View

STATISTICS = {
    "max": "highest",
    "min": "lowest",
    "mean": "mean",
    "takeoff": "at take-off",
    "climb": "in the climb",
    "cruise": "in cruise",
    "landing": "highest on landing",
}
PHASES = ("takeoff", "climb", "cruise")
SHORTEST_PHASE = 20.0
MOST_PHASE_SAMPLES = 400

_BY_PHASE = ("max", *PHASES)
_WANTED: dict[str, tuple[str, ...]] = {
    "cht": ("max", "climb", "cruise"),
    "egt": _BY_PHASE,
    "tit": ("max", "cruise"),
    "oil_temperature": ("max", "climb", "cruise"),
    "oil_pressure": ("min", *_BY_PHASE),
    "fuel_pressure": ("min", "cruise"),
    "voltage": ("min", "max", "cruise"),
    "current": ("min", "max", "cruise"),
    "normal_acceleration": ("min", "max", "landing"),
    "lateral_acceleration": ("min", "max"),
    "airspeed": ("max", "cruise"),
    "altitude": ("max", "cruise"),
    "outside_air_temperature": ("takeoff", "cruise"),
    "vertical_speed": ("climb",),
    **dict.fromkeys(("coolant_temperature", "gearbox_temperature"), ("max", "climb", "cruise")),
    **dict.fromkeys(("rpm", "manifold_pressure", "fuel_flow", "power"), _BY_PHASE),
    **dict.fromkeys(("itt", "torque", "ng", "np", "n1", "n2"), _BY_PHASE),
}
_WANTED_OF_DERIVED = {"sibling_difference": ("cruise",), "rate": (), "spread": ("cruise",)}
_WANTED_OTHERWISE = ("min", "max", "mean", "cruise")


def key_values(view: View, parameters: Sequence[Parameter]) -> dict[str, float]:
    """A phase's value is its median. The lowest is taken at power, so that it is not the stop's."""
    samples = _samples_by_statistic(view)
    values = {}
    for parameter in parameters:
        if parameter.categories or not (lines := view.series(parameter)):
            continue
        rows = np.array([line.values for line in lines])
        wanted = _WANTED.get(parameter.name, _WANTED_OTHERWISE)
        for statistic in _WANTED_OF_DERIVED.get(parameter.derivation, wanted):
            at = samples.get(statistic)
            if statistic == "min" and parameter.name not in (
                "oil_pressure",
                "fuel_pressure",
                "voltage",
            ):
                at = samples["max"]
            if at is None:
                continue
            for line, value in zip(lines, _reduce(statistic, rows[:, at]), strict=True):
                if np.isfinite(value):
                    values[f"{line.name}.{statistic}"] = float(f"{value:.6g}")
    return values


def _samples_by_statistic(view: View) -> dict[str, np.ndarray | slice]:
    samples: dict[str, np.ndarray | slice] = {"max": slice(None), "mean": slice(None)}
    for statistic, word in (
        ("min", "at_power"),
        ("landing", "landing"),
        *zip(PHASES, PHASES, strict=True),
    ):
        at = view.state(word).nonzero()[0]
        if view.durations[at].sum() >= SHORTEST_PHASE:
            stride = len(at) // MOST_PHASE_SAMPLES + 1 if statistic in PHASES else 1
            samples[statistic] = at[::stride]
    return samples


def _reduce(statistic: str, rows: np.ndarray) -> list[float]:
    if statistic in ("max", "landing"):
        return list(np.fmax.reduce(rows, axis=1).tolist())
    if statistic == "min":
        return list(np.fmin.reduce(rows, axis=1).tolist())
    if statistic == "mean":
        return [float(row[row == row].mean()) if (row == row).any() else np.nan for row in rows]
    return [quantile(row) for row in rows]
