"""What a new failure looks like, how sure that is, and what to look at next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.cases.similarity import UNKNOWN_DISTANCE, Scale, as_columns, column_owners, votes

FEWEST_KNOWN = 3
LEAST_MATCH = 0.5
_LEADING_MODES = 3
_SAME_NUMBER = 0.15  # of its range among the cases
_SAME_RELATIVE = 0.03  # of its value, for when the cases are too few to span a range
_LEAST_SEPARATION = 0.15

Outcome = Literal["identified", "too_little_known", "nothing_close"]


@dataclass(frozen=True)
class Neighbour:
    place: int
    similarity: float
    agree: list[int]  # places of features
    differ: list[int]


@dataclass(frozen=True)
class Candidate:
    mode: int
    similarity: float  # of its nearest case
    share: float | None  # of the vote, where the weights allow one
    cases: int


@dataclass(frozen=True)
class Identification:
    outcome: Outcome
    candidates: list[Candidate]  # none unless it is identified
    neighbours: list[Neighbour]
    look_at: int | None  # the unknown feature that best separates the `leading` modes
    leading: list[int]


class CaseBase:
    """`values` is (cases, features): ±1 where `is_tick`, else a number or a category's place."""

    def __init__(
        self, values: Floats, category_counts: list[int], is_tick: Mask, modes: Indices
    ) -> None:
        self.values, self.is_tick, self.modes = values, is_tick, modes
        self._counts, self._owners = category_counts, column_owners(category_counts)
        self._starts = np.searchsorted(self._owners, np.arange(len(category_counts)))
        self._is_number = ~is_tick & (np.array(category_counts) == 0)
        self._columns = as_columns(values, category_counts)
        self._scale = Scale.of(self._columns)
        self._known = ~np.isnan(values)
        self._zeroed = np.where(self._known[:, self._owners], self._columns, 0)
        self._profiles: dict[int, tuple[Floats, Floats]] = {}

    def identify(self, query: Floats, weights: Floats, by_vote: bool) -> Identification:
        """`weights` has one for each feature. Without a vote, the nearest case decides."""
        shared = self._known & ~np.isnan(query)
        # An unknown counts as half alike, so a case with nothing in common could otherwise win.
        comparable = (in_common := shared.sum(axis=1, dtype=np.int32)) >= FEWEST_KNOWN
        seen = shared.any(axis=0) & ~(self.is_tick & (query == -1))
        enough = comparable.any() and seen.any()
        among = comparable if enough else in_common > 0
        places, similarities = self.ranked(query, weights, among)
        candidates = self._candidates(places, similarities, weights, by_vote)
        leading = [each.mode for each in candidates[:_LEADING_MODES]]
        look_at = self._best_separator(query, leading)
        if not enough:
            return Identification("too_little_known", [], [], look_at, leading)
        best = places[self.modes[places] == leading[0]][:5]
        neighbours = self.neighbours(query, places[:5], similarities[:5])
        if max(self._match(query, weights, place) for place in best) < LEAST_MATCH:
            return Identification("nothing_close", [], neighbours, None, [])
        return Identification("identified", candidates, neighbours, look_at, leading)

    def ranked(self, query: Floats, weights: Floats, among: Mask) -> tuple[Indices, Floats]:
        places = np.flatnonzero(among)
        similarities = self._similarities(as_columns(query, self._counts), weights[self._owners])
        places = places[np.argsort(-similarities[places], kind="stable")]
        return places, similarities[places]

    def _similarities(self, query: Floats, weights: Floats) -> Floats:
        """As `Scale.similarities`, with one product for all ticks, which are (1 − xy) ÷ 2 apart."""
        shares = weights / weights.sum()
        ticks = self._scale.ticked & (np.abs(query) == 1)
        numbers = ~ticks & ~np.isnan(query)
        distances = self._scale.only(numbers).distances(query[numbers], self._columns[:, numbers])
        agreement = self._zeroed @ np.where(ticks, query * shares, 0)
        beyond_unknown = agreement / 2 + (UNKNOWN_DISTANCE - distances) @ shares[numbers]
        return np.asarray(1 - UNKNOWN_DISTANCE + beyond_unknown).round(12)

    def neighbours(self, query: Floats, places: Indices, similarities: Floats) -> list[Neighbour]:
        return [
            Neighbour(
                place,
                similarity,
                *(np.flatnonzero(m).tolist() for m in self._compare(query, place)),
            )
            for place, similarity in zip(places.tolist(), similarities.tolist(), strict=True)
        ]

    def _compare(self, query: Floats, place: int) -> tuple[Mask, Mask]:
        """Which features agree and which differ, of those known in both."""
        case = self.values[place]
        near = np.maximum(
            _SAME_NUMBER * self._scale.ranges[self._starts], _SAME_RELATIVE * np.abs(case)
        )
        gaps, allowed = np.abs(case - query), np.where(self._is_number, near, 0)
        return gaps <= allowed, gaps > allowed

    def _match(self, query: Floats, weights: Floats, place: int) -> float:
        """The share of what was seen on either part that is the same on both.

        Most features are absent from most failures, so a shared absence is no sign of likeness.
        What was seen here, and not recorded there, is no sign of it either.
        """
        agree, differ = self._compare(query, place)
        seen = ~np.isnan(query) & ~(self.is_tick & (query == -1))
        unrecorded = seen & ~agree & ~differ
        same = weights[agree & seen].sum()
        return float(same / (same + weights[differ].sum() + weights[unrecorded].sum() / 2))

    def _candidates(
        self, places: Indices, similarities: Floats, weights: Floats, by_vote: bool
    ) -> list[Candidate]:
        if not len(places):
            return []
        modes = self.modes[places]
        shares = votes(similarities, weights[self._owners])
        candidates = [
            Candidate(
                int(modes[first]),
                float(similarities[first]),
                float(shares[modes == modes[first]].sum()) if by_vote else None,
                int((self.modes == modes[first]).sum()),
            )
            for first in np.sort(np.unique(modes, return_index=True)[1])
        ]
        return sorted(candidates, key=lambda each: -(each.share or 0))

    def _best_separator(self, query: Floats, leading: list[int]) -> int | None:
        if len(leading) < 2:
            return None
        means, recorded = zip(*map(self._profile, leading), strict=True)
        gaps = np.abs(np.array(means[1:]) - means[0]) * np.minimum(recorded[1:], recorded[0])
        # The runner-up is the mode that most needs ruling out.
        by_column = np.average(gaps, axis=0, weights=0.25 ** np.arange(len(gaps)))
        separation = np.maximum.reduceat(by_column, self._starts) * np.isnan(query)
        return int(separation.argmax()) if separation.max() >= _LEAST_SEPARATION else None

    def _profile(self, mode: int) -> tuple[Floats, Floats]:
        """Each column's mean in a mode, and its worth: what few cases recorded is a poor guide."""
        if mode not in self._profiles:
            own = self.modes == mode
            known = self._known[own].sum(axis=0)[self._owners]
            means = self._zeroed[own].sum(axis=0) / np.maximum(known, 1) / self._scale.ranges
            self._profiles[mode] = means, known / (known + 1)
        return self._profiles[mode]
