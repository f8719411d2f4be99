"""Steps and slow drifts in a series' level against its reference."""

import statistics
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from diagnostics.history import robust
from diagnostics.history.past import Comparison, Past
from diagnostics.history.points import FEWEST, SETTLED
from diagnostics.history.robust import Array, Mask

# (points, standard deviations): a few points show a large change, and more a smaller one.
TESTS = ((3, 4.0), (9, 2.75))
# A trend that has been found lasts until it falls below this share of what it took to find it.
HOLD = 0.7
RATE_POINTS = 24
LONG_ENOUGH_FOR_SPIKES = 9
# Wear is commoner than a sudden change, so a step must fit this much better than a ramp.
STEP_MARGIN = 1.03
# A ramp that stands out of the noise by less than this is taken to be level.
CLEAR = 3.5


@dataclass(frozen=True)
class Course:
    """How a level came to where it is. Rates are per point."""

    shape: Literal["step", "drift"]
    points: int  # how many of the latest points it has lasted
    rate: float
    slowest: float
    fastest: float


def trends(levels: Array, noise: Array, now: Comparison, past: Past, running: Mask) -> Array:
    """How far each series has moved, or 0. `levels` is packed, and ends with the new point's."""
    series = past.series
    runs_in = series.setting("runs_in") > 0
    origin = np.where(runs_in, np.fmin(robust.median(levels), 0), 0) if runs_in.any() else 0
    known = robust.count(levels)
    points = np.minimum(past.since_service + 1, known - FEWEST + 1)
    points[(known < SETTLED) & (series.setting("has_floor") == 0)] = 0
    direction, hold = series.setting("direction"), np.where(running, HOLD, 1)
    moved = np.zeros(len(series))
    for span, sigmas in reversed(TESTS):
        change = robust.full_median(levels[-span:]) - origin
        least = np.maximum(now.floor, sigmas * noise * now.doubt) * hold
        # One that has gone back to normal is over, whatever the points before it say.
        still = (now.level - origin) * np.sign(change) > least * (hold - 0.5)
        found = (np.abs(change) > least) & (points >= span) & still & (change * direction >= 0)
        if span < LONG_ENOUGH_FOR_SPIKES:
            found &= series.setting("spiky") == 0
        moved = np.where(found, change, moved)
    return moved


@cache
def _shapes(length: int) -> Array:
    """Every step, and then every ramp, that could lie in so many points, ready to correlate."""
    since = np.arange(length) - np.arange(length - 2)[:, None]
    shapes = np.concatenate([since > 0, np.maximum(since, 0)]).astype(float)
    shapes -= shapes.mean(axis=1, keepdims=True)
    return shapes / np.linalg.norm(shapes, axis=1, keepdims=True)


def course(levels: Array, change: float, noise: float) -> Course:
    """The step or the ramp that fits one series' levels best."""
    before, here, after = levels[:-2], levels[1:-1], levels[2:]
    smooth = levels.copy()
    smooth[1:-1] = np.maximum(np.minimum(before, here), np.minimum(np.maximum(before, here), after))
    fits = _shapes(len(levels)) @ smooth * change
    fits[len(levels) - 2 :] *= STEP_MARGIN
    ramp, start = divmod(int(fits.argmax()), len(levels) - 2)
    points = len(levels) - 1 - start
    if not ramp or fits.max() < CLEAR * noise * abs(change):
        return Course("step", points, 0, 0, 0)
    whole = _rate(smooth[-points - 1 :], noise)
    recent = _rate(smooth[-min(points + 1, RATE_POINTS) :], noise)
    rate, error = recent if abs(recent[0]) > recent[1] else whole
    if rate * change <= 0:
        return Course("step", points, 0, 0, 0)
    # Wear seldom keeps to a straight line, so the range is never narrower than a quarter each way.
    margin = min(max(error / abs(rate), 0.25), 0.8)
    fastest = max(rate * (1 + margin), recent[0], whole[0], key=lambda each: each * change)
    return Course("drift", points, rate, rate * (1 - margin), fastest)


def _rate(levels: Array, noise: float) -> tuple[float, float]:
    """The middle slope between points half the span apart, and twice its standard error."""
    length, half = len(levels), len(levels) // 2
    rate = statistics.median((levels[half:] - levels[:-half]).tolist()) / half
    return rate, 2 * noise * (12 / (length**3 - length)) ** 0.5
