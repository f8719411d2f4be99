"""The kernels of the ER rule classifier: evidence tables from rows, and beliefs from tables.

Arrays are padded to the longest list of referential values. `counts` says how many each
attribute has; an attribute with fewer than two has no say.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from diagnostics.arrays import Floats, Indices
from diagnostics.evidence.combination import accumulate, begin, finish, rescale

_RESCALE_EVERY = 16  # attributes: so few cannot take the masses out of floating point


class Tables(NamedTuple):
    counts: Indices  # (attributes,)
    referential: Floats  # (attributes, values), rising
    weights: Floats  # (attributes, values)
    beliefs: Floats  # (attributes, values, classes)
    reliabilities: Floats  # (attributes,)

    @classmethod
    def from_json(cls, data: dict[str, Any], attributes: int, classes: int) -> "Tables":
        """The kernels check no index, so a damaged file must stop here."""
        counts = np.array(data["counts"], dtype=np.intp)
        tables = cls(counts, *(np.array(data[name], dtype=float) for name in cls._fields[1:]))
        grid = (attributes, counts.max())
        fractions = np.concatenate([array.ravel() for array in tables[2:]])
        if (
            [array.shape for array in tables] != [grid[:1], grid, grid, (*grid, classes), grid[:1]]
            or counts.min() < 1
            or not np.isfinite(tables.referential).all()
            or not ((fractions >= 0) & (fractions <= 1)).all()
        ):
            raise ValueError("The evidence tables are damaged. Export the model again.")
        return tables


@njit(inline="always", cache=True, error_model="numpy")
def _match(referential: Floats, attribute: int, count: int, value: float) -> tuple[int, float]:
    """The referential value below `value`, and the degree to which it matches the next one."""
    below = 0
    for place in range(1, count - 1):  # counting is quicker than searching so short a list
        below += int(value >= referential[attribute, place])
    low, high = referential[attribute, below], referential[attribute, below + 1]
    return below, min(max((value - low) / max(high - low, 1e-300), 0.0), 1.0)


@njit(nogil=True, cache=True, error_model="numpy")
def tabulate(tables: Tables, values: Floats, labels: Indices, smoothing: float) -> None:
    """Fills `tables.beliefs` with the normalised likelihoods (equations 9 to 11)."""
    counts, referential, _, beliefs, _ = tables
    beliefs[:] = 0.0
    for row in range(len(values)):
        for attribute in range(len(counts)):
            value = values[row, attribute]
            if counts[attribute] > 1 and not np.isnan(value):
                below, degree = _match(referential, attribute, counts[attribute], value)
                beliefs[attribute, below, labels[row]] += 1.0 - degree
                beliefs[attribute, below + 1, labels[row]] += degree
    for attribute in range(len(counts)):
        _normalise(beliefs[attribute, : counts[attribute]], smoothing / len(values))


@njit(nogil=True, cache=True, error_model="numpy")
def _normalise(table: Floats, floor: float) -> None:
    places, classes = table.shape
    for label in range(classes):
        total = table[:, label].sum()
        for place in range(places):
            table[place, label] = floor + (table[place, label] / total if total else 1 / places)
    for place in range(places):
        total = table[place].sum()
        for label in range(classes):
            table[place, label] = table[place, label] / total if total else 1 / classes


@njit(inline="always", cache=True, error_model="numpy")
def _activate(
    referential: Floats,
    weights: Floats,
    beliefs: Floats,
    attribute: int,
    count: int,
    value: float,
    piece: Floats,
) -> float:
    """Writes a value's evidence into `piece`, and returns its weight (equations 14 and 15)."""
    below, degree = _match(referential, attribute, count, value)
    for label in range(piece.shape[1]):
        low = beliefs[attribute, below, label]
        piece[0, label] = low + degree * (beliefs[attribute, below + 1, label] - low)
    low = weights[attribute, below]
    return low + degree * (weights[attribute, below + 1] - low)


@njit(nogil=True, cache=True, error_model="numpy")
def infer(tables: Tables, values: Floats, combined: Floats) -> None:
    """Fills `combined`, (rows, classes). A row with no evidence gets zeros."""
    counts, referential, weights, beliefs, reliabilities = tables
    classes = combined.shape[1]
    masses, piece = np.empty(classes + 2), np.empty((1, classes))
    for row in range(len(values)):
        begin(masses)
        for attribute in range(len(counts)):
            value, count = values[row, attribute], counts[attribute]
            if count > 1 and not np.isnan(value):
                weight = _activate(referential, weights, beliefs, attribute, count, value, piece)
                if weight > 0.0:
                    accumulate(masses, piece, 0, weight, reliabilities[attribute])
            if attribute % _RESCALE_EVERY == _RESCALE_EVERY - 1:
                rescale(masses)
        finish(masses)
        for label in range(classes):
            combined[row, label] = masses[label]


def supports(tables: Tables, values: Floats) -> Floats:
    """The factor m + s by which each attribute backs each class: (rows, attributes, classes)."""
    factors = np.ones((*values.shape, tables.beliefs.shape[2]))
    for attribute, count in enumerate(tables.counts):
        if count > 1:
            column, referential = values[:, attribute], tables.referential[attribute, :count]
            weight = np.interp(column, referential, tables.weights[attribute, :count])
            for label, beliefs in enumerate(tables.beliefs[attribute, :count].T):
                support = weight * np.interp(column, referential, beliefs)
                doubt = 1 - tables.reliabilities[attribute]
                factors[:, attribute, label] = np.where(weight > 0, support + doubt, 1)
    return factors
