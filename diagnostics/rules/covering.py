"""Sequential covering: grow one rule, remove the rows that it covers, and go on.

Each column is cut into bins once. Counting the covered rows in each bin then scores every
possible condition at a stroke.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from diagnostics.arrays import Floats, Indices
from diagnostics.inputs import Column
from diagnostics.rules.rule import CATEGORY_OPERATORS, NUMBER_OPERATORS, compare

_BINS = 256  # the last holds the unknowns
_EVEN_CUTS = 128
_TAIL_CUTS = 24  # at each end, where a rare fault would vanish inside one even bin


class Test(NamedTuple):
    """A condition, on the encoded values."""

    column: int
    operator: str
    value: float


@dataclass
class Draft:
    tests: list[Test]
    label: int


class Bins:
    """The training rows, binned."""

    def __init__(self, values: Floats, columns: Sequence[Column]) -> None:
        self.by_column = np.ascontiguousarray(values.T)
        self.categorical = np.array([bool(column.categories) for column in columns])
        self.tops: list[Floats] = []  # the largest value in each bin
        codes = np.full(self.by_column.shape, _BINS - 1, dtype=np.int32)
        for index, column in enumerate(self.by_column):
            known = np.flatnonzero(~np.isnan(column))
            order = known[column[known].argsort()]
            ordered = column[order]
            tops = _tops(ordered)
            sizes = np.diff(ordered.searchsorted(tops, side="right"), prepend=0)
            codes[index, order] = np.repeat(np.arange(len(tops)), sizes)
            self.tops.append(tops)
        self.codes = np.ascontiguousarray(codes.T) + np.arange(len(columns), dtype=np.int32) * _BINS
        # In nats: the more conditions a column offers, the better its best looks by chance.
        self.chance = np.log([max(len(tops) - 1, 1) for tops in self.tops])

    def counts(self, rows: Indices) -> Floats:
        """How many of the rows each condition covers: (columns, operators, bins)."""
        columns = len(self.tops)
        codes = self.codes.take(rows, axis=0).ravel()
        each = np.bincount(codes, minlength=columns * _BINS).reshape(columns, _BINS)[:, :-1]
        first = np.where(self.categorical[:, None], each, each.cumsum(axis=1))
        return np.stack([first, each.sum(axis=1, keepdims=True) - first], axis=1).astype(float)

    def test(self, column: int, operator: int, place: int) -> Test:
        operators = CATEGORY_OPERATORS if self.categorical[column] else NUMBER_OPERATORS
        tops = self.tops[column]
        return Test(column, operators[operator], float(tops[min(place, len(tops) - 1)]))

    def select(self, rows: Indices, tests: Sequence[Test]) -> Indices:
        for column, operator, value in tests:
            rows = rows.compress(compare(self.by_column[column].take(rows), operator, value))
        return rows


def _tops(ordered: Floats) -> Floats:
    distinct = np.append(ordered[:-1][ordered[1:] > ordered[:-1]], ordered[-1:])
    if len(distinct) < _BINS:
        return distinct
    last = len(ordered) - 1
    tail = np.geomspace(1, max(last / _EVEN_CUTS, 1), _TAIL_CUTS)
    places = np.concatenate([tail - 1, np.linspace(0, last, _EVEN_CUTS), last - tail])
    return np.unique(np.append(ordered[places.astype(int)], ordered[last]))


def information(hits: int, misses: int, all_hits: int, all_misses: int) -> float:
    """The nats gained by telling the covered rows from the rest."""

    def entropy(a: int, b: int) -> float:
        return xlogy(a + b, a + b) - xlogy(a, a) - xlogy(b, b)

    rest = entropy(all_hits - hits, all_misses - misses)
    return entropy(all_hits, all_misses) - entropy(hits, misses) - rest


def cover_class(
    bins: Bins, positives: Indices, negatives: Indices, longest: int, prices: Floats
) -> Iterator[tuple[list[Test], Indices]]:
    """Rules for one class, each with the rows that it takes, for as long as they pay.

    `prices` says, for each column, how many more rows a rule must get right for each condition
    on that column.
    """
    while len(positives) and len(negatives):
        tests = _grow(bins, positives, negatives, longest)
        tests = _prune(bins, positives, negatives, tests)
        hits, misses = bins.select(positives, tests), bins.select(negatives, tests)
        used = [test.column for test in tests]
        gained = information(len(hits), len(misses), len(positives), len(negatives))
        if (
            not tests
            or len(hits) - len(misses) <= prices[used].sum()
            or gained <= bins.chance[used].sum()
        ):
            return
        yield tests, np.concatenate([hits, misses])
        positives = positives[np.isin(positives, hits, invert=True, kind="table")]
        negatives = negatives[np.isin(negatives, misses, invert=True, kind="table")]


def _grow(bins: Bins, positives: Indices, negatives: Indices, longest: int) -> list[Test]:
    """From the empty condition, adds the one of greatest FOIL gain until none gains."""
    tests: list[Test] = []
    while len(negatives) and len(tests) < longest:
        hits, misses = bins.counts(positives), bins.counts(negatives)
        before = len(positives) / (len(positives) + len(negatives))
        gain = xlogy(hits, hits / np.maximum(hits + misses, 1) / before)
        best = np.unravel_index(gain.argmax(), gain.shape)
        if gain[best] <= 1e-9:
            break
        tests.append(bins.test(*map(int, best)))
        positives, negatives = (bins.select(rows, tests[-1:]) for rows in (positives, negatives))
    return tests


def _prune(bins: Bins, positives: Indices, negatives: Indices, tests: list[Test]) -> list[Test]:
    """Drops, last first, each condition that does no better than chance beside the others."""
    for test in tests[::-1]:
        others = [other for other in tests if other != test]
        hits, misses = bins.select(positives, others), bins.select(negatives, others)
        kept = len(bins.select(hits, [test])), len(bins.select(misses, [test]))
        if information(*kept, len(hits), len(misses)) <= bins.chance[test.column] + 1e-9:
            tests = others
    return tests
