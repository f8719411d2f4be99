"""A first draft of the rules from the bounds already set, so that nobody types 64 rows."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from diagnostics.arrays import Floats
from diagnostics.bounds import Bound
from diagnostics.findings import Zone

# How far from the best grade to the worst a value is, on the edge of each zone.
SEVERITY: dict[Zone, float] = {"safe": 0.0, "notify": 0.5, "alarm": 0.8, "auto": 1.0}


def landmarks(bounds: Sequence[Bound], usual: float | None = None) -> dict[float, float]:
    """The zones' edges and one safe value, in order, each with its severity. Empty without edges.

    Bounds that always hold come before those with a condition. `usual` is a typical reading.
    """
    ordered = sorted(bounds, key=lambda bound: bool(bound.condition))
    lower = next((bound.lower for bound in ordered if bound.lower), {})
    upper = next((bound.upper for bound in ordered if bound.upper), {})
    marks = {edge: SEVERITY[zone] for side in (lower, upper) for zone, edge in side.items()}
    if not marks:
        return {}
    floor, ceiling = max(lower.values(), default=-np.inf), min(upper.values(), default=np.inf)
    margin = max(marks) - min(marks) or 0.1 * abs(max(marks)) or 1.0
    if usual is None or not floor < usual < ceiling:
        usual = (
            (floor + ceiling) / 2
            if lower and upper
            else floor + margin
            if lower
            else ceiling - margin
        )
    return dict(sorted(({float(f"{usual:.4g}"): 0.0} | marks).items()))


def severities(values: Sequence[float] | Sequence[str], bounds: Sequence[Bound]) -> Floats:
    """For each referential value, from 0 to 1. NaN where the bounds say nothing."""
    if isinstance(values[0], str):
        zones = {name: zone for bound in bounds for name, zone in bound.category_zones.items()}
        return np.array([SEVERITY[zones.get(str(v), "safe")] if zones else np.nan for v in values])
    if not (marks := landmarks(bounds)):
        return np.full(len(values), np.nan)
    # Of the values that lie in the safe zone, the one nearest its middle is wholly safe.
    numbers = np.array(values, dtype=float)
    middle = min(marks, key=marks.__getitem__)
    marks = landmarks(bounds, float(numbers[np.abs(numbers - middle).argmin()]))
    return np.interp(numbers, list(marks), list(marks.values()))


def proposed_beliefs(severity: Sequence[Floats], grades: int) -> Floats:
    """(rules, grades), best grade first. A rule is as bad as its worst attribute, and worse for
    each other that is off. Where no attribute has a bound, no belief is assigned.
    """
    soundness = reduce(np.multiply.outer, [1 - np.nan_to_num(each) for each in severity]).ravel()
    if all(np.isnan(each).all() for each in severity):
        return np.zeros((len(soundness), grades))
    place = ((1 - soundness) * (grades - 1)).round(2)
    return np.asarray(np.maximum(1 - np.abs(place[:, None] - np.arange(grades)), 0).round(2))
