"""Medians and scatter down the first axis, where NaN means that there is no reading.

NumPy's own nan-functions take many times as long on arrays this small.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

MAD_TO_SIGMA = 1.4826


def count(values: Array) -> NDArray[np.intp]:
    return np.add.reduce(values == values, axis=0, dtype=np.intp)


def _pick(ordered: Array, rank: NDArray[np.intp]) -> Array:
    return ordered.reshape(-1)[rank * rank.size + np.arange(rank.size).reshape(rank.shape)]


def middles(values: Array) -> tuple[Array, Array]:
    ordered, n = np.sort(values, axis=0), count(values)
    return _pick(ordered, (n - 1) >> 1), _pick(ordered, n >> 1)


def median(values: Array) -> Array:
    lower, upper = middles(values)
    return (lower + upper) / 2


def scatter(values: Array, centre: Array) -> Array:
    """The standard deviation, as the median distance from `centre` gives it."""
    return MAD_TO_SIGMA * median(np.abs(values - centre))


def noise(values: Array) -> Array:
    """The standard deviation from one reading to the next, which steps and drifts leave alone.

    It is widened while it rests on few readings.
    """
    changes = np.abs(values[1:] - values[:-1])
    n = count(changes)
    # The 70th percentile survives readings that mostly repeat. For normal noise it is 1.466 σ.
    usual = _pick(np.sort(changes, axis=0), n * 7 // 10) / 1.466
    return usual * (1 + 8 / np.maximum(n, 1))


def weighted_quantile(values: Array, weights: Array, share: float | Array = 0.5) -> Array:
    order = np.argsort(values, axis=0)
    weights = np.where(values == values, weights, 0)
    running = np.take_along_axis(weights, order, axis=0).cumsum(axis=0)
    rank = (running >= running[-1] * share).argmax(axis=0)
    return np.where(running[-1] > 0, _pick(values, _pick(order, rank)), np.nan)  # type: ignore[arg-type]


def packed(values: Array) -> Array:
    """Each column with its gaps closed up, so that its latest reading is in the last row."""
    order = (values == values).argsort(axis=0, kind="stable")
    return values[order, np.arange(values.shape[1])]


def full_median(values: Array) -> Array:
    """Quicker than `median`, for columns without gaps."""
    ordered = np.sort(values, axis=0)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def rounded(values: Array, digits: int = 4) -> Array:
    """To so many significant digits, so that the numbers are short when stored."""
    scale = 10 ** np.ceil(digits - 1 - np.log10(np.maximum(np.abs(values), 1e-12))).clip(0)
    return np.rint(values * scale) / scale
