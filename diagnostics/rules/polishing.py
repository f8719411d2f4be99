"""Tunes a finished list of rules as a whole, which growing them one at a time cannot."""

import numpy as np
from numpy.typing import NDArray

from diagnostics.arrays import Floats, Indices
from diagnostics.rules.covering import Bins, Draft, Test
from diagnostics.rules.rule import NUMBER_OPERATORS


def polish(
    drafts: list[Draft], bins: Bins, labels: Indices, default: int, prices: Floats
) -> list[Draft]:
    """Moves each threshold to where the list errs least, and drops what does not pay.

    `prices` is (classes, columns): the rows that a condition must put right.
    """
    everything = np.arange(len(labels))
    covered = [bins.select(everything, draft.tests) for draft in drafts]
    for place, draft in enumerate(drafts):
        otherwise = np.full(len(labels), default)
        for later in reversed(range(place + 1, len(drafts))):
            otherwise[covered[later]] = drafts[later].label
        # What taking each row does to the count of right answers.
        worth = (labels == draft.label).astype(np.int8) - (labels == otherwise)
        for earlier in covered[:place]:
            worth[earlier] = 0
        draft.tests = _tune(draft.tests, bins, worth, prices[draft.label])
        covered[place] = bins.select(everything, draft.tests)
        price = prices[draft.label, [test.column for test in draft.tests]].sum()
        if worth[covered[place]].sum() <= price:
            draft.tests, covered[place] = [], everything[:0]
    return [draft for draft in drafts if draft.tests]


def _tune(tests: list[Test], bins: Bins, worth: NDArray[np.int8], prices: Floats) -> list[Test]:
    tests = list(tests)
    at_stake = np.flatnonzero(worth)
    for place in reversed(range(len(tests))):
        test = tests[place]
        rows = bins.select(at_stake, tests[:place] + tests[place + 1 :])
        if test.operator in NUMBER_OPERATORS:
            test = tests[place] = _best_threshold(
                test, bins.by_column[test.column, rows], worth[rows]
            )
        gain = worth[bins.select(rows, [test])].sum() - worth[rows].sum()
        if gain <= prices[test.column] and len(tests) > 1:
            del tests[place]
    return tests


def _best_threshold(test: Test, values: Floats, worth: NDArray[np.int8]) -> Test:
    known = np.flatnonzero(~np.isnan(values))
    order = known[values[known].argsort()]
    ordered = values[order]
    gaps = np.flatnonzero(ordered[1:] > ordered[:-1])
    if not len(gaps):
        return test
    below = worth[order].cumsum()[gaps]
    best = gaps[below.argmax() if test.operator == "<=" else below.argmin()]
    return test._replace(value=roundest(float(ordered[best]), float(ordered[best + 1])))


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in the middle half of the gap from `low` to `high`."""
    middle = low / 2 + high / 2
    for digits in range(1, 16):
        rounded = float(f"{middle:.{digits}g}")
        if abs(rounded - middle) <= (high - low) / 4 and rounded < high:
            return rounded
    return low
