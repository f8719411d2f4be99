"""The rules themselves, and the checks on what an expert typed. Light enough for a web page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from diagnostics.arrays import Floats, Indices

MAX_RULES = 1_000_000
_ROUNDING = 1e-6  # by how much typed beliefs may add up to more than 1


@dataclass(frozen=True)
class Rules:
    """One rule for each combination of referential values, the last attribute varying fastest.

    The referential values of a category are its codes, 0, 1, 2 and so on.
    """

    referential_values: tuple[Floats, ...]
    utilities: Floats  # (grades,)
    beliefs: Floats  # (rules, grades)
    rule_weights: Floats  # (rules,)
    attribute_weights: Floats  # (attributes,), the largest being 1

    @classmethod
    def checked(
        cls,
        referential_values: Sequence[ArrayLike],
        utilities: ArrayLike,
        beliefs: ArrayLike | None = None,
        rule_weights: ArrayLike | None = None,
        attribute_weights: ArrayLike | None = None,
    ) -> Self:
        """Copies and checks the parts. Without beliefs, each rule holds all grades alike."""
        axes = tuple(np.array(values, dtype=float) for values in referential_values)
        if not axes:
            raise ValueError("Give referential values for at least one attribute.")
        for number, axis in enumerate(axes, 1):
            if problem := axis_problem(axis):
                raise ValueError(f"Attribute {number}: {problem}")
        if problem := size_problem([len(axis) for axis in axes], MAX_RULES):
            raise ValueError(problem)
        utility = np.array(utilities, dtype=float)
        if utility.ndim != 1 or len(utility) < 2 or not np.isfinite(utility).all():
            raise ValueError("Give a utility, as a number, for each of two or more grades.")
        shape = (prod(len(axis) for axis in axes), len(utility))
        importance = _weights(attribute_weights, len(axes), "attribute")
        return cls(
            axes,
            utility,
            np.full(shape, 1 / shape[1]) if beliefs is None else _beliefs(beliefs, shape),
            _weights(rule_weights, shape[0], "rule"),
            importance / importance.max(),
        )

    @cached_property
    def sizes(self) -> Indices:
        return np.array([len(axis) for axis in self.referential_values])

    @cached_property
    def grid(self) -> Floats:
        """The referential values as one padded array, for the kernels."""
        grid = np.zeros((len(self.sizes), self.sizes.max()))
        for row, axis in zip(grid, self.referential_values, strict=True):
            row[: len(axis)] = axis
        return grid

    def positions(self) -> Indices:
        """(rules, attributes): which referential value each rule has for each attribute."""
        return np.stack(np.unravel_index(np.arange(len(self.beliefs)), tuple(self.sizes)), axis=1)

    def as_lists(self) -> dict[str, Any]:
        """JSON that `checked` takes back as keywords."""
        return {
            "referential_values": [axis.tolist() for axis in self.referential_values],
            "utilities": self.utilities.tolist(),
            "beliefs": self.beliefs.tolist(),
            "rule_weights": self.rule_weights.tolist(),
            "attribute_weights": self.attribute_weights.tolist(),
        }


def axis_problem(values: Floats) -> str:
    """What is wrong with one attribute's referential values, if anything."""
    if values.ndim != 1 or len(values) < 2:
        return "Give two or more referential values."
    if not np.isfinite(values).all():
        return "Each referential value must be a number."
    for place in np.flatnonzero(np.diff(values) <= 0):
        return (
            f"The referential values are out of order: {values[place + 1]:g} comes after "
            f"{values[place]:g}. Each must be larger than the one before."
        )
    return ""


def size_problem(sizes: Sequence[int], limit: int) -> str:
    if prod(sizes) <= limit:
        return ""
    return (
        f"{' × '.join(map(str, sizes))} referential values make {prod(sizes):,} rules, and the "
        f"limit is {limit:,}. Use fewer referential values or fewer attributes."
    )


def belief_problems(beliefs: Floats) -> list[tuple[int, int | None, str]]:
    """(rule, grade, what is wrong), counting from 0. The grade is None where it is their sum."""
    wrong = ~((beliefs >= 0) & (beliefs <= 1 + _ROUNDING))
    problems: list[tuple[int, int | None, str]] = [
        (rule, grade, f"A belief must lie from 0 to 1, not {beliefs[rule, grade]:g}.")
        for rule, grade in np.argwhere(wrong).tolist()
    ]
    totals = beliefs.sum(axis=1)
    problems += [
        (rule, None, f"The beliefs add up to {totals[rule]:g}, which is more than 1.")
        for rule in np.flatnonzero((totals > 1 + _ROUNDING) & ~wrong.any(axis=1)).tolist()
    ]
    return sorted(problems, key=lambda problem: problem[0])


def _beliefs(beliefs: ArrayLike, shape: tuple[int, int]) -> Floats:
    table = np.array(beliefs, dtype=float, order="C")
    if table.shape != shape:
        raise ValueError(
            f"The beliefs need {shape[0]} rows, one for each rule, of {shape[1]} grades. "
            f"Their shape is {table.shape}."
        )
    table[np.isnan(table)] = 0.0
    for rule, grade, problem in belief_problems(table):
        cell = "" if grade is None else f", grade {grade + 1}"
        raise ValueError(f"Rule {rule + 1}{cell}: {problem}")
    return table


def _weights(weights: ArrayLike | None, count: int, of: str) -> Floats:
    array = np.ones(count) if weights is None else np.array(weights, dtype=float)
    if array.shape != (count,) or not ((array >= 0) & (array <= 1)).all() or not array.any():
        raise ValueError(f"Give each of the {count} {of}s a weight from 0 to 1, and not all 0.")
    return array
