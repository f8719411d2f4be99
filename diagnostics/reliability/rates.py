"""Rates and shares with exact intervals, and the level above which a rate is unusual."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from scipy.special import betaincinv, gammaincinv

CONFIDENCE = 0.9
TAIL = (1 - CONFIDENCE) / 2
FEWEST_PERIODS = 3
DEVIATIONS = 2


class Estimate(NamedTuple):
    """With nothing counted, a mean time has neither a value nor an upper end: only a bound."""

    value: float | None
    low: float
    high: float | None


def _expected_counts(count: int) -> tuple[float, float]:
    """Garwood's interval for the mean of a Poisson count."""
    low = gammaincinv(count, TAIL) if count else 0.0
    return float(low), float(gammaincinv(count + 1, 1 - TAIL))


def per_thousand_hours(count: int, hours: float) -> Estimate | None:
    if hours <= 0:
        return None
    return Estimate(*(1000 * each / hours for each in (count, *_expected_counts(count))))


def mean_time_between(count: int, hours: float) -> Estimate | None:
    if hours <= 0:
        return None
    fewest, most = _expected_counts(count)
    if not count:
        return Estimate(None, hours / most, None)
    return Estimate(hours / count, hours / most, hours / fewest)


def share(count: int, total: int) -> Estimate | None:
    """With Clopper and Pearson's interval."""
    if not total:
        return None
    low = betaincinv(count, total - count + 1, TAIL) if count else 0.0
    high = betaincinv(count + 1, total - count, 1 - TAIL) if count < total else 1.0
    return Estimate(count / total, float(low), float(high))


def alert_level(earlier: Sequence[tuple[int, float]]) -> float | None:
    """Per 1,000 hours, from each period's (removals, hours). One with no flying has no rate."""
    rates = [1000 * count / hours for count, hours in earlier if hours > 0]
    if len(rates) < FEWEST_PERIODS:
        return None
    return fmean(rates) + DEVIATIONS * stdev(rates)
