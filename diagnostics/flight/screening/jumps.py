"""Changes that are faster than physics allows.

A jump condemns only the short excursion that it belongs to. A level that holds may be real,
however it was reached, so it is judged, and a finding on it says that the probe is in doubt.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from diagnostics.flight.clock import Clock, Indices, Mask, Values, cover, quantile, runs
from diagnostics.flight.screening.doubts import Doubt
from diagnostics.flight.screening.probes import Probe

LONGEST_UNREST = 180.0  # seconds; a longer one could hide a real overheat
LONGEST_BREAKDOWN = 360.0
LONGEST_STEP = 1800.0
_BLOCK = 4096  # windows sorted at a time, which bounds the memory


def find_jumps(clock: Clock, values: Values, probe: Probe) -> Indices:
    """The samples that a jump lands on, counting from the last known one."""
    time, at = clock.time, None
    changes = np.abs(values[1:] - values[:-1])
    if np.isnan(changes).any():
        at = (values == values).nonzero()[0]
        time, changes = time[at], np.abs(np.diff(values[at]))
    large = (changes > probe.step).nonzero()[0]
    seconds = np.maximum(time[large + 1] - time[large], min(clock.interval, 1.0))
    found = large[changes[large] > probe.step + probe.rate * seconds] + 1
    return found if at is None else at[found]


def screen_jumps(
    clock: Clock, name: str, values: Values, probe: Probe, open_circuit: Mask, watched: Mask
) -> list[Doubt]:
    """`values` are unknown where the circuit was open. Only `watched` samples are reported."""
    jumps = find_jumps(clock, values, probe)
    if not len(jumps):
        return []
    doubts = []
    bad = _spikes(clock, values, probe, jumps)
    if probe.has_mass:
        bad |= _breakdowns(clock, values, probe, jumps, open_circuit)
    if (bad := bad & (values == values)).any():
        doubts.append(Doubt(name, "jumps", bad, reported=bool((bad & watched).any())))
        values = np.where(bad, np.nan, values)
        jumps = find_jumps(clock, values, probe)
    if len(jumps := jumps[watched[jumps]]):
        size = np.abs(values[jumps] - values[jumps - 1])
        plain = probe.has_mass and bool((size > 5 * probe.step).any())
        after = clock.around(jumps, 0.0, LONGEST_STEP)
        doubts.append(Doubt(name, "abrupt", after, masked=False, reported=plain))
    return doubts


def _spikes(clock: Clock, values: Values, probe: Probe, jumps: Indices) -> Mask:
    """Samples near a jump that stand off the running median, which keeps steps and ramps."""
    near = clock.around(jumps, probe.spike_seconds, 2 * probe.spike_seconds).nonzero()[0]
    middle = _running_median(clock, values, near, probe.spike_seconds)
    apart = values[near] - middle
    tolerance = np.where(middle > probe.overheated, 5 * probe.tolerance, probe.tolerance)
    bad = np.zeros(len(clock), dtype=bool)
    bad[near] = (apart if probe.falls_at_once else np.abs(apart)) > tolerance
    if not probe.has_mass or not bad.any():
        return bad
    # Between the spikes of a short burst, a reading that never comes to rest is no better.
    moves = np.abs(np.diff(values, prepend=values[:1]))
    restless = moves > probe.tolerance / 4 + probe.rate / 4 * clock.interval
    starts, ends = clock.stretches(bad | restless, bridge=4.0)
    spiked = np.logical_or.reduceat(bad, starts)
    burst = spiked & (clock.lengths(starts, ends) <= LONGEST_UNREST)
    # A ramp or a step is restless too, but it does not turn back time after time. Nor is a
    # burst dismissed that centres on an overheat.
    rising = np.diff(values, prepend=values[:1]) > 0
    for start, end in zip(starts[burst].tolist(), ends[burst].tolist(), strict=True):
        small = restless[start:end] & (moves[start:end] < probe.step)
        lifted = quantile(values[start:end]) > probe.overheated
        if np.count_nonzero(np.diff(rising[start:end][small])) >= 4 and not lifted:
            bad[start:end] = True
    return bad


def _running_median(clock: Clock, values: Values, at: Indices, seconds: float) -> Values:
    stride = max(1, int(1 / clock.interval))
    reach = max(1, round(seconds / clock.interval / stride)) * stride
    padded = np.pad(values, reach, constant_values=np.nan)
    windows = sliding_window_view(padded, 2 * reach + 1)[:, ::stride]
    medians = []
    for first in range(0, len(at), _BLOCK):
        ordered = np.sort(windows[at[first : first + _BLOCK]], axis=1)
        middle = (ordered == ordered).sum(axis=1) // 2
        medians.append(ordered[np.arange(len(ordered)), middle])
    return np.concatenate(medians)


def _breakdowns(
    clock: Clock, values: Values, probe: Probe, jumps: Indices, open_circuit: Mask
) -> Mask:
    """A few minutes of jumps, in which the circuit opens and comes back at another level.

    An overheat seen through a loose probe differs: after each break it reads what it read before.
    """
    opened, closed = runs(open_circuit)
    inner = (opened > 0) & (closed < len(clock))
    opened, closed = opened[inner], closed[inner]
    sides = np.array([values[opened - 1], values[closed]])
    moved = np.abs(sides[0] - sides[1]) > 5 * probe.step
    starts, ends = [], []
    for burst in np.split(jumps, (np.diff(clock.time[jumps]) > LONGEST_UNREST).nonzero()[0] + 1):
        first, last = burst[0], burst[-1]
        brief = clock.time[last] - clock.time[first] <= LONGEST_BREAKDOWN
        # With a sound reading on one side, the break may only have hidden a real step.
        wild = (np.abs(sides - values[first - 1]) > 2 * probe.step).all(axis=0)
        if brief and len(burst) >= 5 and (moved & wild & (opened > first) & (opened < last)).any():
            starts.append(first)
            ends.append(last)
    return cover(len(clock), np.array(starts, dtype=np.intp), np.array(ends, dtype=np.intp))
