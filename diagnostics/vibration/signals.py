"""What makes a signal usable."""

import numpy as np
from numpy.typing import ArrayLike

from diagnostics.arrays import Floats

FEWEST_SAMPLES = 256
# A rare clipped peak does no harm. This share of the samples on one rail distorts the envelope.
CLIPPED_SHARE = 0.005


def as_signal(signal: ArrayLike, fewest: int) -> Floats:
    """One channel of finite numbers, or a ValueError that says what is wrong with it."""
    values = np.asarray(signal)
    if values.dtype.kind == "O":  # such as a list with None in it
        values = np.array([np.nan if each is None else each for each in values.ravel()])
    if values.dtype.kind not in "iuf":
        raise ValueError("The signal must hold real numbers.")
    if values.squeeze().ndim > 1:
        raise ValueError(f"The signal must be one channel, but its shape is {values.shape}.")
    values = values.ravel().astype(np.float64)
    if len(values) < fewest:
        raise ValueError(
            f"The signal is too short: it has {len(values)} samples, and {fewest} are needed."
        )
    missing = np.flatnonzero(~np.isfinite(values))
    if len(missing):
        raise ValueError(
            f"The signal is not finite: {len(missing):,} of its samples are missing or infinite, "
            f"the first at sample {missing[0] + 1:,}."
        )
    return values


def usable_signal(signal: ArrayLike) -> Floats:
    """A signal that a working sensor could have recorded, or a ValueError that says why not."""
    values = as_signal(signal, FEWEST_SAMPLES)
    if np.mean(values[1:] == values[:-1]) > 0.9:
        raise ValueError("The signal is flat. Check that the sensor is connected and powered.")
    share = max(_share_on_rail(values), _share_on_rail(-values))
    if share > CLIPPED_SHARE:
        raise ValueError(
            f"The signal is clipped: {share:.1%} of its samples sit at the end of its range. "
            "Record it again with a wider range or less gain."
        )
    return values


def _share_on_rail(values: Floats) -> float:
    """Samples that pile up on the largest value, beyond those that coarse steps put there."""
    on_rail = values == values.max()
    count = int(on_rail.sum())
    just_inside = int((values == values[~on_rail].max()).sum())
    if count < 4 or count <= min(3 * just_inside, len(values) / 3):
        return 0.0
    return count / len(values)


def positive(value: ArrayLike | None, what: str) -> float:
    """A rate, a speed or an order. SciPy reads one from a .mat file as an array of one number."""
    if value is None:
        raise ValueError(f"The {what} is missing.")
    number = np.ravel(value)
    if number.size != 1 or number.dtype.kind in "US" or not 0 < number[0] < np.inf:
        raise ValueError(f"The {what} must be a number above 0, not {value!r}.")
    return float(number[0])


def kurtosis(values: Floats) -> float:
    """3 for noise, and more with impacts."""
    squares = ((values - values.mean()) / (np.ptp(values) or 1)) ** 2
    return float(np.mean(squares**2) / max(np.mean(squares) ** 2, 1e-300))
