"""The slow, regular EGT swing of a failing exhaust valve.

A valve turns about once a minute. Once its edge has begun to burn, it leaks more at one part of
each turn. Throttle and mixture move EGT far more, but they move every cylinder.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from diagnostics.catalogue import label
from diagnostics.causes import causes_for
from diagnostics.findings import Finding
from diagnostics.flight.clock import cover
from diagnostics.flight.derived import sibling_difference
from diagnostics.flight.view import View
from diagnostics.flight.wording import duration
from diagnostics.units import quantity

RULE = "egt_oscillation"
STEP = 6.0  # seconds; the slowest usual sampling
WINDOW, HOP = 50, 5  # in steps: five minutes, every half minute
PERIODS = 1 / np.linspace(1 / 100, 1 / 30, 22)
LEAST_AMPLITUDE = 14.0  # °F either way
LEAST_SHARE = 0.7  # of what siblings and fuel flow leave unexplained
LEAST_COVER = 0.6  # of a window at power
LEAST_WINDOWS = 3
CONVINCING = 480.0  # seconds; the pilot's hand can keep time for less
MISFIRE = 300.0  # °F below the siblings
_BLOCK = 512  # windows at a time, which bounds the memory

Array = NDArray[np.floating]


def find_valve_oscillation(view: View) -> list[Finding] | None:
    """None where there are not three EGTs with a few minutes at power."""
    names = view.family("egt")
    at_power = view.state("at_power")
    if view.clock.interval > 2 * STEP:
        return None
    if len(names) < 3 or view.clock.seconds(at_power) < WINDOW * STEP * LEAST_COVER:
        return None
    first = int(at_power.argmax())
    elapsed = view.clock.elapsed
    steps = np.arange(elapsed[first], elapsed[len(at_power) - at_power[::-1].argmax()], STEP)
    if len(steps) < WINDOW:
        return None
    at = elapsed.searchsorted(steps, side="right") - 1
    rows = np.array([view.columns[name][at] for name in names])
    usable = at_power[at] & (np.abs(sibling_difference(rows)) < MISFIRE)
    # The others' mean, because their median may well be the swinging cylinder itself.
    firing = np.where(usable, rows, 0)
    others = usable.sum(axis=0, dtype=np.float32) - 1
    apart = rows - (firing.sum(axis=0) - firing) / np.maximum(others, 1)
    usable &= others >= 2
    flow = view.columns["fuel_flow"][at] if "fuel_flow" in view.columns else np.zeros(len(at))
    series = (apart, rows - apart, np.broadcast_to(flow, rows.shape), usable)
    windows = [sliding_window_view(each, WINDOW, axis=1)[:, ::HOP] for each in series]
    blocks = [
        _fit(*(each[:, start : start + _BLOCK] for each in windows))
        for start in range(0, windows[0].shape[1], _BLOCK)
    ]
    amplitude, share, period = np.concatenate(blocks, axis=2)
    swinging = (amplitude >= LEAST_AMPLITUDE) & (share >= LEAST_SHARE)
    # One cylinder's swing shows faintly in the others' differences, through their mean.
    swinging &= amplitude >= 0.7 * (amplitude * swinging).max(axis=0)
    findings = []
    for row in (swinging.sum(axis=1) >= LEAST_WINDOWS).nonzero()[0]:
        starts = swinging[row].nonzero()[0] * HOP
        seconds = STEP * cover(len(at), starts, starts + WINDOW).sum()
        swing, cycle = (float(np.median(each[row, swinging[row]])) for each in (amplitude, period))
        findings.append(_finding(names[row], swing, cycle, view.time[at[starts[0]]], seconds))
    return findings


def _fit(apart: Array, siblings: Array, flow: Array, usable: NDArray[np.bool_]) -> Array:
    """Each window's best sine: its amplitude, its share of the variance, and its period."""
    weights = usable.astype(np.float32)
    count = weights.sum(axis=-1)
    ramp = np.linspace(-1, 1, WINDOW, dtype=np.float32)
    rest = np.where(usable, apart, 0)
    basis: list[Array] = []
    for column in (1, ramp, ramp**2, siblings, flow):
        direction = np.where(usable & (column == column), column, 0).astype(np.float32)
        size = _dot(direction, direction)
        for earlier in basis:
            direction -= _dot(direction, earlier) * earlier
        left = _dot(direction, direction)
        direction /= np.sqrt(np.where(left > 1e-8 * size + 1e-9, left, np.inf))
        basis.append(direction)
        rest = rest - _dot(rest, direction) * direction
    # A throttle slam leaves a few wild samples, which would drown the sine.
    cap = 2 * _dot(np.abs(rest), weights) / np.maximum(count, 1)[..., None]
    rest = np.clip(rest, -cap, cap)
    angles = (2 * np.pi * STEP * np.arange(WINDOW)[:, None] / PERIODS).astype(np.float32)
    power = (rest @ np.cos(angles)) ** 2 + (rest @ np.sin(angles)) ** 2
    amplitude = 2 * np.sqrt(power.max(axis=-1)) / np.maximum(count, 1)
    share = amplitude**2 / 2 * count / np.maximum(_dot(rest, rest)[..., 0], 1e-6)
    return np.array(
        [amplitude * (count >= LEAST_COVER * WINDOW), share, PERIODS[power.argmax(axis=-1)]]
    )


def _dot(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", left, right))[..., None]


def _finding(name: str, swing: float, period: float, offset: float, seconds: float) -> Finding:
    return Finding(
        kind="deviation",
        rule=RULE,
        zone="notify",
        parameters=(name,),
        message=(
            f"{label(name)} swung {quantity(swing, 'delta_degF')} either way, regularly "
            f"about every {period:.0f} s, for {duration(seconds)}. The other cylinders and the "
            "fuel flow do not explain it. This is how a failing exhaust valve first shows."
        ),
        offset=float(offset),
        seconds=float(seconds),
        value=swing,
        unit="delta_degF",
        causes=causes_for(name, "oscillation"),
        must_repeat=bool(seconds < CONVINCING),
    )
