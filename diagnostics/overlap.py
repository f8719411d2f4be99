"""Whether two recordings of the same period show the same flight."""

import numpy as np

from diagnostics.catalogue import family
from diagnostics.samples import Samples

# How the aircraft was flown: these differ between flights, and agree between displays.
TELLING = {"rpm", "np", "n1", "ng", "fuel_flow", "manifold_pressure", "airspeed", "altitude"}
AGREEING_SHARE = 0.8
TOLERANCE = 0.02  # of a column's range


def same_flight(one: Samples, other: Samples, lead: float) -> bool:
    """`other` starts `lead` seconds after `one`."""
    if lead < 0:
        return same_flight(other, one, -lead)
    common = one.columns.keys() & other.columns.keys()
    names = [name for name in common if family(name) in TELLING] or list(common)
    times = np.linspace(lead, min(one.time[-1], lead + other.time[-1]), 500)
    agreeing = []
    for name in names:
        ours, theirs = _at(one, name, times), _at(other, name, times - lead)
        if ours is not None and theirs is not None:
            span = max(np.ptp(ours), np.ptp(theirs), 0.1 * np.abs(ours).max())
            agreeing.append(np.mean(np.abs(ours - theirs) <= TOLERANCE * span))
    return bool(agreeing) and bool(np.mean(agreeing) >= AGREEING_SHARE)


def _at(samples: Samples, name: str, times: np.ndarray) -> np.ndarray | None:
    known = np.isfinite(samples.columns[name])
    if not known.any():
        return None
    return np.asarray(np.interp(times, samples.time[known], samples.columns[name][known]))
