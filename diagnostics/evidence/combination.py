"""The ER rule (Yang and Xu, 2013), in three steps that other kernels inline.

    masses = np.empty(grades + 2)
    begin(masses)
    for piece in pieces:
        accumulate(masses, beliefs, piece, weight, reliability)
    unassigned = finish(masses)      # masses[:grades] now holds the combined beliefs

With m = w·p, u = w·(1 − Σp) and s = 1 − r for each piece, and A = Π(m + u + s), B = Π(u + s)
and C = Πs, `masses` holds A − B for each grade, then B − C, then C, up to a common factor.
Keeping the differences spares a subtraction that loses every digit when weights are small.
"""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from diagnostics.arrays import Floats

_ROUNDING = 1e-6  # by how much typed beliefs may add up to more than 1


@njit(inline="always", cache=True)
def begin(masses: Floats) -> None:
    """No evidence yet."""
    for grade in range(len(masses) - 1):
        masses[grade] = 0.0
    masses[len(masses) - 1] = 1.0


@njit(inline="always", cache=True)
def accumulate(
    masses: Floats, beliefs: Floats, piece: int, weight: float, reliability: float
) -> None:
    """Adds row `piece` of `beliefs`. An index, as slicing costs more than the arithmetic."""
    grades = len(masses) - 2
    assigned = 0.0
    for grade in range(grades):
        assigned += beliefs[piece, grade]
    ignorance = weight * max(1.0 - assigned, 0.0)
    doubt = 1.0 - reliability
    undecided = masses[grades] + masses[grades + 1]
    for grade in range(grades):
        support = weight * beliefs[piece, grade]
        masses[grade] = masses[grade] * (support + ignorance + doubt) + undecided * support
    masses[grades] = masses[grades] * (ignorance + doubt) + masses[grades + 1] * ignorance
    masses[grades + 1] *= doubt


@njit(inline="always", cache=True, error_model="numpy")
def rescale(masses: Floats) -> None:
    """Keeps the masses within floating point. Needless where the reliabilities add up to 1."""
    total = 0.0
    for index in range(len(masses)):
        total += masses[index]
    if total > 0.0:
        for index in range(len(masses)):
            masses[index] /= total


@njit(inline="always", cache=True, error_model="numpy")
def finish(masses: Floats) -> float:
    """Turns the grades' masses into beliefs, and returns the belief left unassigned.

    With no evidence, or total conflict between fully reliable pieces, all is unassigned.
    """
    grades = len(masses) - 2
    total = 0.0
    for index in range(grades + 1):
        total += masses[index]
    if total <= 0.0:
        return 1.0
    for grade in range(grades):
        masses[grade] /= total
    return masses[grades] / total


@njit(nogil=True, cache=True)
def _combine(beliefs: Floats, weights: Floats, reliabilities: Floats, masses: Floats) -> float:
    begin(masses)
    for piece in range(len(beliefs)):
        if weights[piece] > 0.0:
            accumulate(masses, beliefs, piece, weights[piece], reliabilities[piece])
            rescale(masses)
    return finish(masses)


def combine_evidence(
    beliefs: ArrayLike, weights: ArrayLike, reliabilities: ArrayLike | None = None
) -> tuple[Floats, float]:
    """Combines independent pieces of evidence about the same grades.

    `beliefs` is (pieces, grades). A row may add up to less than 1, and NaN is belief that was not
    assigned. Without `reliabilities`, they and the weights both equal the normalised weights,
    which is the ER algorithm of Yang and Xu (2002). A piece of weight 0 has no say.

    Returns the belief in each grade, and the belief left unassigned. Together they add up to 1.
    """
    table = np.array(beliefs, dtype=float, order="C")
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError("Give beliefs as a row for each piece and a column for each grade.")
    table[np.isnan(table)] = 0.0
    if (table < 0).any() or (table.sum(axis=1) > 1 + _ROUNDING).any():
        raise ValueError("The beliefs of a piece must not be negative, or add up to more than 1.")
    weight = _one_per_piece(weights, len(table), "weight")
    if reliabilities is None:
        weight = reliability = weight / (weight.sum() or 1.0)
    else:
        reliability = _one_per_piece(reliabilities, len(table), "reliability")
        if (weight > 1).any() or (reliability > 1).any():
            raise ValueError("With reliabilities, they and the weights must lie from 0 to 1.")
    masses = np.empty(table.shape[1] + 2)
    unassigned = _combine(table, weight, reliability, masses)
    return masses[:-2], float(unassigned)


def _one_per_piece(values: ArrayLike, pieces: int, name: str) -> Floats:
    array = np.array(values, dtype=float)
    if array.shape != (pieces,):
        raise ValueError(f"Give one {name} for each of the {pieces} pieces of evidence.")
    if not np.isfinite(array).all() or (array < 0).any():
        raise ValueError(f"Each {name} must be a number, 0 or more.")
    return array
