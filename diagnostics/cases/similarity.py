"""How alike two cases are (Xu, Zhang and Chen, 2005). Present is 1, absent −1, unknown NaN."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diagnostics.arrays import Floats, Indices, Mask

UNKNOWN_DISTANCE = 0.5


@dataclass(frozen=True)
class Scale:
    """The range of each column, against which a difference is measured."""

    ranges: Floats
    ticked: Mask  # the columns that hold only present, absent and unknown

    @classmethod
    def of(cls, cases: Floats) -> Self:
        ticked = ((cases == 1) | (cases == -1) | np.isnan(cases)).all(axis=0)
        low, high = (end.reduce(cases, initial=np.nan) for end in (np.fmin, np.fmax))
        # In a column that never varied, any other value is as far away as can be.
        return cls(np.where(ticked, 2.0, np.maximum(high - low, 1e-12)), ticked)

    def only(self, columns: Mask) -> Self:
        return type(self)(self.ranges[columns], self.ticked[columns])

    def distances(self, query: Floats, cases: Floats) -> Floats:
        """Column by column, from 0 to 1."""
        distances = np.minimum(np.abs(cases - query) / self.ranges, 1)
        return np.where(np.isnan(distances), UNKNOWN_DISTANCE, distances)

    def similarities(self, query: Floats, cases: Floats, weights: Floats) -> Floats:
        """Rounded, so that the order in which a sum was taken never breaks a tie."""
        return np.asarray(1 - self.distances(query, cases) @ (weights / weights.sum())).round(12)


def votes(similarities: Floats, weights: Floats) -> Floats:
    """Each case's share of the vote. Weights learned by gradient also say how fast it fades."""
    shares = np.exp((similarities - similarities.max(axis=-1, keepdims=True)) * weights.sum())
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def column_owners(category_counts: list[int]) -> Indices:
    """The feature of each column. A category has a column for each value, and others have one."""
    return np.repeat(np.arange(len(category_counts)), np.maximum(category_counts, 1).astype(int))


def as_columns(values: Floats, category_counts: list[int]) -> Floats:
    """Turns each category, given as its place among its values, into ±1 columns."""
    owners = column_owners(category_counts)
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    columns = values.take(owners, axis=-1).astype(float, copy=False)
    of_category = np.array(category_counts)[owners] > 0
    codes = columns[..., of_category]
    columns[..., of_category] = np.select(
        [np.isnan(codes), codes == places[of_category]], [np.nan, 1.0], -1.0
    )
    return columns


def balanced_order(labels: Indices, rng: np.random.Generator) -> Indices:
    """A random order of the cases, any beginning of which has each mode in proportion."""
    turns = np.empty(len(labels))
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        turns[members] = (rng.permutation(len(members)) + rng.random()) / len(members)
    return np.argsort(turns)
