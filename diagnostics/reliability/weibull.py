"""A Weibull fit by maximum likelihood, which counts the parts that have not failed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq, minimize_scalar
from scipy.special import ndtri

from diagnostics.reliability.rates import TAIL
from diagnostics.reliability.usage import Life

FEWEST_FAILURES = 3
SHAPES = (0.05, 50.0)
_DROP = ndtri(1 - TAIL) ** 2 / 2  # of the log-likelihood, at the ends of an interval


@dataclass(frozen=True)
class Weibull:
    shape: float
    scale: float
    shape_low: float  # by profile likelihood
    shape_high: float

    def failed_by(self, hours: ArrayLike) -> NDArray[np.float64]:
        return -np.expm1(-((np.asarray(hours) / self.scale) ** self.shape))

    def life(self, fraction: float) -> float:
        """The age by which that fraction has failed: 0.1 gives the B10 life."""
        return float(self.scale * (-math.log1p(-fraction)) ** (1 / self.shape))


def fit_weibull(lives: Sequence[Life]) -> Weibull | None:
    """None where the failures are too few, or too alike, to give a shape."""
    hours, failed, entries = np.reshape(np.array(lives, dtype=float), (-1, 3)).T
    failures = failed.sum()
    if failures < FEWEST_FAILURES:
        return None
    longest = hours.max()
    ages, entries = hours / longest, entries / longest  # so that no power overflows
    log_ages = np.log(ages[failed > 0]).sum()

    def exposure(shape: float) -> float:
        return float((ages**shape - entries**shape).sum() / failures)

    def likelihood(shape: float) -> float:
        """With the best scale for this shape."""
        return float(failures * math.log(shape / exposure(shape)) + (shape - 1) * log_ages)

    best = minimize_scalar(lambda s: -likelihood(s), bounds=SHAPES, options={"xatol": 1e-9})
    shape, floor = float(best.x), -best.fun - _DROP
    if not 1.01 * SHAPES[0] < shape < 0.99 * SHAPES[1]:
        return None
    low, high = (
        brentq(lambda s: likelihood(s) - floor, end, shape) if likelihood(end) < floor else end
        for end in SHAPES
    )
    return Weibull(shape, float(longest * exposure(shape) ** (1 / shape)), low, high)


def observed_failures(lives: Sequence[Life]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Kaplan and Meier's share failed, at each age at which a part did."""
    hours, failed, entries = np.array(lives, dtype=float).T
    ages, counts = np.unique(hours[failed > 0], return_counts=True)
    at_risk = np.searchsorted(np.sort(entries), ages) - np.searchsorted(np.sort(hours), ages)
    return ages, 1 - np.cumprod(1 - counts / at_risk)
