"""Finds the nearest cases: a scan over bit sets makes a shortlist, which is then scored exactly."""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.cases.similarity import UNKNOWN_DISTANCE, Scale

Words = NDArray[np.uint64]

_WORD = 64
_BLOCK = 1024  # cases whose words stay in the processor's cache while every layer reads them
_STRETCHES = 20  # for each neighbour wanted
_ROUNDING = 1e-9


class Index:
    def __init__(self, cases: Floats, scale: Scale, weights: Floats) -> None:
        self.cases, self.scale, self.weights = cases, scale, weights
        shares = weights / weights.sum()
        # In order of weight, the columns of one word are alike, and so need few layers.
        self._ticked = np.flatnonzero(scale.ticked)[np.argsort(-shares[scale.ticked])]
        self._shares, self._number_shares = shares[self._ticked], shares[~scale.ticked]
        self._known = _pack(~np.isnan(cases)[:, self._ticked])
        self._present = _pack((cases == 1)[:, self._ticked])
        self._numbers = np.ascontiguousarray(cases[:, ~scale.ticked].T)
        layers, self._layer_shares = _layers(self._shares)
        self._layers = _pack(layers)
        self._errors = np.abs(self._shares - self._layer_shares @ layers)

    def nearest(self, query: Floats, count: int) -> tuple[Floats, Indices]:
        """The similarities and places of the nearest cases. Of equals, the earlier comes first."""
        ticks, numeric = query[self._ticked], ~self.scale.ticked
        known = np.abs(ticks) == 1
        query_known, query_present = _pack(np.stack([known, ticks == 1])).T.copy()
        rough = np.zeros(len(self.cases))
        masks = self._layers & query_known[:, None]
        _add_ticks(rough, self._known, self._present, query_present, masks, self._layer_shares)
        if numeric.any():
            ranges = self.scale.ranges[numeric]
            _add_numbers(rough, self._numbers, query[numeric], ranges, self._number_shares)
        # Each rough score is within half of this of the truth, so no true neighbour is left out.
        slack = self._errors[known].sum() + self._shares[~known & ~np.isnan(ticks)].sum()
        # At least `count` cases reach the `count`th best of the stretches' own bests.
        stretch = max(len(rough) // (_STRETCHES * count), 1)
        bests = np.maximum.reduceat(rough, np.arange(0, len(rough), stretch))
        least = np.partition(bests, -count)[-count] - slack - _ROUNDING
        shortlist = np.flatnonzero(rough >= least)
        exact = self.scale.similarities(query, self.cases[shortlist], self.weights)
        best = np.argsort(-exact, kind="stable")[:count]
        return exact[best], shortlist[best]


def _layers(shares: Floats) -> tuple[Mask, Floats]:
    """Sets of one word's columns with a weight each, which add up to `shares`, or nearly."""
    # Rounded to this, the errors add up to well under the scatter of the cases' similarities.
    coarsest = 1.2 * np.linalg.norm(shares) / max(len(shares), 1) or 1
    layers, weights = [], []
    for start in range(0, len(shares), _WORD):
        own = shares[start : start + _WORD]
        distinct, span = np.unique(own), np.ptp(own)
        bits = 1 << np.arange(int(span / coarsest).bit_length())
        if len(distinct) <= len(bits) + 1:
            sets, each = own == distinct[:, None], distinct
        else:
            step = span / 2 ** len(bits)
            levels = np.minimum((own - own.min()) // step, bits.sum()).astype(int)
            sets = np.vstack([np.ones(len(own), dtype=bool), (levels & bits[:, None]) > 0])
            each = np.r_[own.min() + step / 2, step * bits]
        layers += list(np.pad(sets, [(0, 0), (start, len(shares) - start - len(own))]))
        weights += list(each)
    return np.array(layers, dtype=bool).reshape(len(weights), len(shares)), np.array(weights)


def _pack(flags: Mask) -> Words:
    """(rows, columns) becomes (words, rows)."""
    padded = np.zeros((len(flags), -(-flags.shape[1] // _WORD) * _WORD), dtype=bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1).view(np.uint64).T.copy()


def _bit_counter(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


_count_bits: Any = intrinsic(_bit_counter)  # one processor instruction, which numba does not offer


@njit(nogil=True, cache=True)
def _add_ticks(
    scores: Floats, known: Words, present: Words, query: Words, masks: Words, shares: Floats
) -> None:
    for start in range(0, len(scores), _BLOCK):
        block = scores[start : start + _BLOCK]
        for word in range(len(known)):
            knowns = known[word, start : start + _BLOCK]
            presents = present[word, start : start + _BLOCK]
            for layer in range(len(shares)):
                mask, ticks, half = masks[word, layer], query[word], shares[layer] / 2
                if mask:
                    for case in range(len(block)):
                        both = knowns[case] & mask
                        differ = both & (presents[case] ^ ticks)
                        block[case] += half * (_count_bits(both) - 2 * _count_bits(differ))


@njit(nogil=True, cache=True)
def _add_numbers(
    scores: Floats, numbers: Floats, query: Floats, ranges: Floats, shares: Floats
) -> None:
    for column in range(len(numbers)):
        value, inverse, share = query[column], 1 / ranges[column], shares[column]
        if not np.isnan(value):
            for case in range(len(scores)):
                distance = abs(numbers[column, case] - value) * inverse
                scores[case] -= share * (
                    UNKNOWN_DISTANCE if np.isnan(distance) else min(distance, 1.0)
                )
