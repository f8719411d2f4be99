"""The kernel of EEMD: sifts many trials side by side, one to each lane of the vector unit.

Trials have their extrema at different samples, so every step is worked out at every sample, and
kept only in the lanes that have an extremum there. That leaves no branch in the inner loops.

An envelope is the cubic spline through the maxima, or the minima, mirrored about both ends. With
m a sixth of its second derivative, h the distances and s the slopes between knots,
h[k-1]·m[k-1] + 2(h[k-1] + h[k])·m[k] + h[k]·m[k+1] = s[k] - s[k-1]. The forward pass reduces that
to m[k-1] = offset - factor·m[k]. The backward pass solves it and subtracts the envelopes' mean.
Maxima and minima alternate, so the two envelopes swap places at each knot.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diagnostics.arrays import Singles

Record = Any

LANES = 32  # several vectors, so that one is worked on while another waits for its division
SIFTS = 10

# A turn smaller than this, in a signal of unit deviation, is rounding and not an extremum.
BACKLASH = np.float32(1e-6)
ZERO, HALF, ONE, TWO, THREE = np.array([0, 0.5, 1, 2, 3], np.float32)

# Records have their shapes fixed at compile time, which is what lets the lanes be vectorised.
_STRETCH = ("value", "width", "slope", "factor", "offset")
_CUBIC = ("position", "linear", "square", "cube", "m")
# A sample, and the stretch of envelope that ends on it. Its width is 0 where it is no knot.
SAMPLE = np.dtype([(name, np.float32, LANES) for name in _STRETCH])
# Of each envelope, its latest knot. The one that has the next knot is in row 0.
STATE = np.dtype(
    [(name, np.float32, (2, LANES)) for name in _STRETCH + _CUBIC]
    + [(name, np.float32, LANES) for name in ("follower", "direction", "gain")]
)

step = njit(error_model="numpy", fastmath={"contract"}, forceinline=True)


@step
def _take_turns(pair: Singles, lane: int, at_knot: bool, new: np.float32) -> None:
    this, other = pair[0, lane], pair[1, lane]
    pair[0, lane] = other if at_knot else this
    pair[1, lane] = new if at_knot else other


@step
def _reduce(sample: Record, ahead: Record, position: np.float32, state: Record) -> None:
    """One sample of the forward pass."""
    for lane in range(LANES):
        value, coming = sample.value[lane], ahead.value[lane]
        follower, direction = state.follower[lane], state.direction[lane]
        followed = min(max(follower, coming - BACKLASH), coming + BACKLASH)
        move = followed - follower
        at_knot = move * direction < ZERO
        state.follower[lane] = followed
        state.direction[lane] = move if move != ZERO else direction

        before = state.width[0, lane]
        width = position - state.position[0, lane]
        slope = (value - state.value[0, lane]) / width
        scale = ONE / (TWO * (before + width) - before * state.factor[0, lane])
        offset = (slope - state.slope[0, lane] - before * state.offset[0, lane]) * scale
        first = before == ZERO  # then the knot before it is its own mirror image
        factor = -ONE if first else width * scale
        offset = ZERO if first else offset
        slope = ZERO if first else slope
        width = TWO * width if first else width

        sample.width[lane] = width if at_knot else ZERO
        sample.slope[lane] = slope
        sample.factor[lane] = factor
        sample.offset[lane] = offset
        _take_turns(state.value, lane, at_knot, value)
        _take_turns(state.width, lane, at_knot, width)
        _take_turns(state.slope, lane, at_knot, slope)
        _take_turns(state.factor, lane, at_knot, factor)
        _take_turns(state.offset, lane, at_knot, offset)
        _take_turns(state.position, lane, at_knot, position)


@step
def _turn_round(last: np.float32, state: Record) -> None:
    """Closes each envelope on the mirror image of its last knot."""
    for lane in range(LANES):
        # Without both a maximum and a minimum there is nothing left to sift.
        state.gain[lane] = HALF if state.width[0, lane] > ZERO else ZERO
        _take_turns(state.value, lane, True, state.value[0, lane])
        _take_turns(state.position, lane, True, state.position[0, lane])
        for side in range(2):
            was = 1 - side  # going back, the envelope with the last knot is next
            before = state.width[was, lane]
            width = TWO * (last - state.position[side, lane])
            m = -(state.slope[was, lane] + before * state.offset[was, lane])
            m /= (TWO - state.factor[was, lane]) * before + THREE * width
            state.linear[side, lane] = -THREE * m * width
            state.square[side, lane] = THREE * m
            state.cube[side, lane] = ZERO
            state.m[side, lane] = m


@step
def _envelope(state: Record, side: int, lane: int, position: np.float32) -> np.float32:
    t = position - state.position[side, lane]
    curve = state.square[side, lane] + t * state.cube[side, lane]
    return state.value[side, lane] + t * (state.linear[side, lane] + t * curve)


@step
def _subtract(sample: Record, position: np.float32, state: Record) -> None:
    """One sample of the backward pass."""
    for lane in range(LANES):
        value, width, m = sample.value[lane], sample.width[lane], state.m[0, lane]
        both = _envelope(state, 0, lane, position) + _envelope(state, 1, lane, position)
        earlier = sample.offset[lane] - sample.factor[lane] * m
        linear = sample.slope[lane] + width * (TWO * m + earlier)
        at_knot = width > ZERO
        sample.value[lane] = value - state.gain[lane] * both
        _take_turns(state.value, lane, at_knot, value)
        _take_turns(state.linear, lane, at_knot, linear)
        _take_turns(state.square, lane, at_knot, THREE * m)
        _take_turns(state.cube, lane, at_knot, (m - earlier) / width)
        _take_turns(state.m, lane, at_knot, earlier)
        _take_turns(state.position, lane, at_knot, position)


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract"})
def _take_mode(rest: Singles, tape: Record, states: Record, total: Singles) -> None:
    """Moves the next mode out of each lane of `rest`, and adds the lanes up in `total`."""
    last = len(tape) - 1
    for i in range(last + 1):
        for lane in range(LANES):
            tape[i].value[lane] = rest[i, lane]
    for sift in range(SIFTS):
        state = states[sift]
        for lane in range(LANES):
            state.follower[lane] = tape[0].value[lane]
        for i in range(last):
            _reduce(tape[i], tape[i + 1], np.float32(i), state)
        _turn_round(np.float32(last), state)
        for i in range(last, -1, -1):
            _subtract(tape[i], np.float32(i), state)
    for i in range(last + 1):
        summed = ZERO
        for lane in range(LANES):
            mode = tape[i].value[lane] * TWO * states[0].gain[lane]
            rest[i, lane] -= mode
            summed += mode
        total[i] = summed


def _aligned_zeros(count: int, record: np.dtype) -> Record:
    """Starts on a cache line, so that no row of lanes straddles two."""
    size = count * record.itemsize
    spare = np.zeros(size + 64, np.uint8)
    start = -spare.ctypes.data % 64
    return spare[start : start + size].view(record)


def sum_of_modes(trials: NDArray[np.floating], n_modes: int) -> Singles:
    """The modes of up to `LANES` trials (trials, samples), added up: (n_modes, samples)."""
    n_samples = trials.shape[1]
    rest = np.zeros((n_samples, LANES), np.float32)
    rest[:, : len(trials)] = trials.T
    tape = _aligned_zeros(n_samples, SAMPLE)
    totals = np.empty((n_modes, n_samples), np.float32)
    for total in totals:
        _take_mode(rest, tape, _aligned_zeros(SIFTS, STATE), total)
    return totals
