"""Conformal intervals, calibrated on whole histories that the predicting network never saw.

Lives are shares of the cap here. Errors are small near failure and lopsided near the cap, so the
intervals come from the errors of similar predictions. They nest, from narrow to wide, and a
request gets the narrowest that covered enough of the held-out rows below the cap.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diagnostics.arrays import Floats

_GRID = np.linspace(0, 1, 21)
_TAILS = np.linspace(0.5, 0, 251)
_NEIGHBOURS = 0.04  # the least share of the rows that one point of the grid learns from
NEAR_CAP = 0.97  # so close, most lives are at the cap


@dataclass(frozen=True)
class Intervals:
    below: Floats  # (tails, grid): from the prediction to the low end
    above: Floats
    covered: Floats  # (tails,): the coverage that each can be trusted to give

    @classmethod
    def calibrate(cls, predictions: list[Floats], truths: list[Floats]) -> Self:
        """Takes the rows of each held-out history."""
        predicted, truth = np.concatenate(predictions), np.concatenate(truths)
        below, above = [], []
        for point in _GRID:
            distance = np.abs(predicted - point)
            near = distance <= max(_GRID[1], np.quantile(distance, _NEIGHBOURS))
            below.append(np.quantile((truth - predicted)[near], _TAILS).clip(max=0))
            above.append(np.quantile((truth - predicted)[near], 1 - _TAILS).clip(min=0))
        intervals = cls(np.transpose(below), np.transpose(above), np.empty(len(_TAILS)))
        # Rows of one history err together, so the history is the unit, and a new one counts too.
        # Rows at the cap are easy, and would hide misses where decisions are made.
        worn = [each < 1 for each in truths]
        weights = np.concatenate([rows / rows.sum() for rows in worn]) / (len(truths) + 1)
        for place in range(len(_TAILS)):
            low, high = intervals._ends(predicted, place)
            intervals.covered[place] = weights[(low <= truth) & (truth <= high)].sum()
        return intervals

    def around(self, predicted: Floats, coverage: float) -> tuple[Floats, Floats]:
        """With too few histories to vouch for `coverage`, the widest, widened in proportion."""
        if not 0 < coverage < 1:
            raise ValueError("Give a coverage between 0 and 1, such as 0.9.")
        place = min(int(self.covered.searchsorted(coverage)), len(_TAILS) - 1)
        widening = max((1 - self.covered[place]) / (1 - coverage), 1) ** 0.5
        return self._ends(predicted, place, widening)

    def _ends(self, predicted: Floats, place: int, widening: float = 1) -> tuple[Floats, Floats]:
        low = predicted + widening * np.interp(predicted, _GRID, self.below[place])
        high = predicted + widening * np.interp(predicted, _GRID, self.above[place])
        return low.clip(min=0), np.where(high >= NEAR_CAP, 1, high)
