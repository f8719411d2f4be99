"""Small things done to one history, an array of (cycles, columns)."""

import numpy as np
from numpy.polynomial import legendre

from diagnostics.arrays import Floats

_DEGREE = 7  # enough to follow wear that speeds up towards the end


def fill_gaps(series: Floats) -> Floats:
    """An unknown takes the last known value; before the first, the first; with none, 0."""
    known = ~np.isnan(series)
    if known.all():
        return series
    last = np.maximum.accumulate(np.where(known, np.arange(len(series))[:, None], 0))
    return np.nan_to_num(np.take_along_axis(series, np.maximum(last, known.argmax(axis=0)), 0))


def smooth_curve(series: Floats) -> Floats:
    """Coefficients of the trend through a whole history, for `trace`."""
    degree = min(_DEGREE, len(series) // 8 + 1)
    return legendre.legfit(np.linspace(-1, 1, len(series)), fill_gaps(series), degree).astype(float)


def trace(curve: Floats, cycles: int) -> Floats:
    """The trend, drawn from end to end over this many cycles."""
    return legendre.legvander(np.linspace(-1, 1, cycles), len(curve) - 1) @ curve


def trailing_sums(series: Floats, window: int) -> Floats:
    """For each row, the sum of the `window` rows that end with it, or of as many as there are."""
    sums = series.cumsum(axis=0)
    sums[window:] = sums[window:] - sums[:-window]
    return sums
