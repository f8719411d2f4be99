"""Time in seconds, whatever the sampling: durations, stretches and windows."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Values = NDArray[np.float32]
Indices = NDArray[np.intp]

SHORTEST_GAP = 10.0  # seconds; engine monitors switch between 1 s and 6 s within a flight


def runs(mask: Mask) -> tuple[Indices, Indices]:
    """The first index of each stretch of true values, and the index after its last."""
    padded = np.zeros(len(mask) + 2, dtype=bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


def cover(length: int, starts: Indices, ends: Indices) -> Mask:
    """The mask of some stretches, which may overlap."""
    if len(starts) < 50:
        mask = np.zeros(length, dtype=bool)
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            mask[start:end] = True
        return mask
    opened = np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1)
    return np.cumsum(opened[:length]) > 0


def quantile(values: NDArray[np.floating], share: float = 0.5) -> float:
    """A quantile of the known values, or NaN. Several times quicker than `np.nanquantile`."""
    known = values[values == values]
    if not len(known):
        return float("nan")
    rank = round(share * (len(known) - 1))
    known.partition(rank)
    return float(known[rank])


class Clock:
    """A recording's times. Each sample lasts until the next, except across a gap."""

    def __init__(self, time: NDArray[np.float64]) -> None:
        self.time = time
        steps = np.diff(time, append=time[-1:])
        moving = steps[steps > 0]
        self.interval = quantile(moving) if len(moving) else 1.0
        self.before_gap = steps > max(3 * self.interval, SHORTEST_GAP)
        self.durations = np.where(self.before_gap, self.interval, steps)
        self.durations[-1:] = self.interval
        self._earlier: dict[float, Indices] = {}

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def elapsed(self) -> NDArray[np.float64]:
        """Recorded seconds before each sample, and after the last."""
        return np.concatenate(([0.0], np.cumsum(self.durations)))

    def seconds(self, mask: Mask) -> float:
        return float(self.durations[mask].sum())

    def lengths(self, starts: Indices, ends: Indices) -> NDArray[np.float64]:
        return self.elapsed[ends] - self.elapsed[starts]

    def index(self, seconds: NDArray[np.float64]) -> Indices:
        return self.time.searchsorted(seconds)

    def earlier(self, seconds: float) -> Indices:
        """For each sample, the last one that is at least so long before it, or else the first."""
        if seconds not in self._earlier:
            found = self.time.searchsorted(self.time - seconds, side="right") - 1
            self._earlier[seconds] = np.maximum(found, 0)
        return self._earlier[seconds]

    def stretches(
        self, mask: Mask, bridge: float = 0.0, least: float = 0.0
    ) -> tuple[Indices, Indices]:
        """The runs of a mask, joined across breaks up to `bridge`, that last `least` seconds."""
        starts, ends = runs(mask)
        if bridge and len(starts) > 1:
            apart = self.time[starts[1:]] - self.time[ends[:-1]] > bridge
            starts = starts[np.concatenate(([True], apart))]
            ends = ends[np.concatenate((apart, [True]))]
        if least and len(starts):
            long = self.lengths(starts, ends) >= least
            starts, ends = starts[long], ends[long]
        return starts, ends

    def tidy(self, mask: Mask, bridge: float = 0.0, least: float = 0.0) -> Mask:
        return cover(len(self), *self.stretches(mask, bridge, least))

    def around(self, moments: Indices, before: float, after: float) -> Mask:
        times = self.time[moments]
        return cover(len(self), self.index(times - before), self.index(times + after))

    def widen(self, mask: Mask, before: float, after: float) -> Mask:
        starts, ends = runs(mask)
        first = self.index(self.time[starts] - before)
        last = np.maximum(ends, self.index(self.time[ends - 1] + after))
        return cover(len(self), first, last)

    def spans(self, mask: Mask, bridge: float = 0.0) -> list[tuple[float, float]]:
        """A mask as (offset, seconds) pairs."""
        starts, ends = self.stretches(mask, bridge)
        seconds = self.time[ends - 1] + self.durations[ends - 1] - self.time[starts]
        return list(zip(self.time[starts].tolist(), seconds.tolist(), strict=True))

    def hold(self, values: Values) -> Values:
        """Carries a column that is sampled more slowly than the clock on to its next sample."""
        known = values == values
        count = np.count_nonzero(known)
        if count < 3 or count > 0.75 * len(values):
            return values
        spacing = quantile(np.diff(self.time[known]))
        if spacing < 1.5 * self.interval:
            return values
        last = np.maximum.accumulate(np.where(known, np.arange(len(values)), 0))
        return np.where(self.time - self.time[last] < 1.5 * spacing, values[last], np.nan)
