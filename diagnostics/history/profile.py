"""A flight boiled down to a few stretches of steady running, for comparing like with like."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from diagnostics import catalogue
from diagnostics.flight.clock import quantile
from diagnostics.history import robust
from diagnostics.history.robust import Array, Mask
from diagnostics.history.watched import settings

if TYPE_CHECKING:
    from diagnostics.flight.view import View

FORMAT = 1
MOST_STRETCHES = 20
SLICE_SECONDS = 20
RECENT_SLICES = 6
# Below this share of the flight's usual highest power, healthy cylinders' EGTs fall apart.
LEAST_POWER = 0.3
STEADY_WITHIN = 0.5
POWER_COLUMNS = ("fuel_flow", "fuel_mass_flow", "power", "manifold_pressure", "torque", "n1", "rpm")


def flight_profile(view: "View") -> dict[str, Any]:
    """For each stretch: when it began, how long it was held, and the columns' middle values."""
    return _profile(view.time, view.columns, view.state("airborne"))


def _profile(time: Array, columns: Mapping[str, Any], airborne: Mask) -> dict[str, Any]:
    judged = [name for name in columns if catalogue.family(name) in settings()["flights"]]
    if not judged or not airborne.any():
        return {}
    names = sorted({*judged, *(name for name in columns if name in settings()["alike"])})
    slices = (time // SLICE_SECONDS).astype(int)
    starts = np.flatnonzero(np.diff(slices, prepend=-1))
    means = {name: _slice_means(columns[name], starts) for name in names}
    means = {name: values for name, values in means.items() if np.isfinite(values).any()}
    steady = np.logical_and.reduceat(airborne, starts)
    if power := _power_column(means, steady):
        means["power_share"] = means[power] / quantile(means[power][steady], 0.95)
        means["recent_power"] = _trailing_mean(means[power])
        steady &= _holds_power(means["power_share"])
    if not means or not steady.any():
        return {}
    offsets = time[starts][steady]
    means = {name: values[steady] for name, values in means.items()}
    stretch = _group(means, offsets)
    members = stretch[:, None] == np.unique(stretch)
    table = np.column_stack(list(means.values()))
    middles = np.array([robust.median(table[member]) for member in members.T])
    return {
        "format": FORMAT,
        "offsets": offsets[members.argmax(axis=0)].astype(int).tolist(),
        "seconds": (members.sum(axis=0) * SLICE_SECONDS).tolist(),
        "columns": {name: _short(values) for name, values in zip(means, middles.T, strict=True)},
    }


def _slice_means(values: Array, starts: Any) -> Array:
    known = values == values
    counts = np.add.reduceat(known, starts, dtype=np.intp)
    sums = np.add.reduceat(np.where(known, values, 0), starts, dtype=np.float64)
    return sums / np.where(counts, counts, np.nan)


def _power_column(means: Mapping[str, Array], airborne: Mask) -> str | None:
    """The best measure of power that works: a transducer that is not fitted reads zero."""
    for name in POWER_COLUMNS:
        if name in means and 2 * (means[name][airborne] > 0).sum() > airborne.sum():
            return name
    return None


def _holds_power(power: Array) -> Mask:
    before, after = np.r_[np.nan, power[:-1]], np.r_[power[1:], np.nan]
    change = np.fmax(np.abs(before - power), np.abs(after - power))
    return (power >= LEAST_POWER) & ~(change > STEADY_WITHIN * power)


def _trailing_mean(values: Array) -> Array:
    kernel = np.ones(RECENT_SLICES)
    sums = np.convolve(np.nan_to_num(values), kernel)[: len(values)]
    return sums / np.maximum(np.convolve(values == values, kernel)[: len(values)], 1)


def scaled(values: Array, alike: Mapping[str, float]) -> Array:
    """A condition in units of the difference that still counts as alike."""
    if "share" in alike:
        return np.log(np.maximum(values, 1e-3)) / alike["share"]
    return values / alike["step"]


def _group(means: Mapping[str, Array], offsets: Array) -> Any:
    """Each slice's stretch. Time counts too, so that a fault that begins in flight stands out."""
    alike = settings()["alike"]
    place = [scaled(means[name], alike[name]) for name in means if name in alike]
    places = np.column_stack([*place, 6 * offsets / max(offsets[-1] - offsets[0], 600)])
    nearest, stretch = np.full(len(places), np.inf), np.zeros(len(places), dtype=int)
    centre = 0
    for number in range(MOST_STRETCHES):
        distance = np.fmax((places - places[centre]) ** 2, 0).sum(axis=1)
        stretch[distance < nearest] = number
        nearest = np.minimum(nearest, distance)
        centre = int(nearest.argmax())
        if nearest[centre] < 0.25:
            break
    return stretch


def _short(values: Array) -> list[float | None]:
    digits = None if np.fmax.reduce(np.abs(values)) > 100 else 2
    return [round(value, digits) if value == value else None for value in values.tolist()]
