"""The rules as cells of text, so that a mistake can be shown where it is and nothing is lost."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from diagnostics.belief_rules.rules import belief_problems
from diagnostics.readers.numbers import parse_number
from healthapp.learning.kinds.belief_rules.rule_base import RuleBase


@dataclass(frozen=True)
class Problem:
    rule: int
    column: int | None  # None where it is the sum of the beliefs
    text: str


@dataclass(frozen=True)
class Grid:
    values: list[list[Any]]  # each attribute's referential values: numbers, or category names
    cells: list[list[str]]  # for each rule, its beliefs and then its weight

    @classmethod
    def of(cls, base: RuleBase) -> Self:
        table = np.column_stack([base.expert.beliefs, base.expert.rule_weights])
        cells = [[f"{number:.10g}" for number in row] for row in table.tolist()]
        return cls(base.named_values(base.expert), cells)

    @property
    def sizes(self) -> list[int]:
        return [len(axis) for axis in self.values]

    def premises(self) -> list[tuple[Any, ...]]:
        return list(product(*self.values))

    def onto(self, other: Self) -> Self:
        """The other grid, with these cells wherever it has the same rule."""
        kept = dict(zip(self.premises(), self.cells, strict=True))
        rules = zip(other.premises(), other.cells, strict=True)
        return replace(other, cells=[kept.get(premise, cells) for premise, cells in rules])

    def problems(self) -> list[Problem]:
        table = self._numbers()
        problems = [
            Problem(rule, column, f"“{self.cells[rule][column][:20]}” is not a number.")
            for rule, column in np.argwhere(np.isnan(table)).tolist()
        ]
        table = np.nan_to_num(table)
        problems += [Problem(*each) for each in belief_problems(table[:, :-1])]
        problems += [
            Problem(rule, table.shape[1] - 1, f"A weight must lie from 0 to 1, not {weight:g}.")
            for rule, weight in enumerate(table[:, -1].tolist())
            if not 0 <= weight <= 1
        ]
        return sorted(problems, key=lambda problem: problem.rule)

    def changes(self) -> dict[str, Any]:
        """For `versions.edit`."""
        table = self._numbers()
        return {
            "referential_values": self.values,
            "beliefs": table[:, :-1].tolist(),
            "rule_weights": table[:, -1].tolist(),
        }

    def _numbers(self) -> Any:
        """A blank belief is 0, and a blank weight 1."""
        blanks = [0.0] * (len(self.cells[0]) - 1) + [1.0]
        return np.array([list(map(_share, row, blanks)) for row in self.cells])


def _share(text: str, blank: float) -> float:
    digits = text.strip().removesuffix("%").strip()
    if not digits:
        return blank
    # No share reaches a thousand, so a comma can only be a decimal mark.
    number = parse_number(digits.replace(",", "."))
    if number is None:
        return math.nan
    return number / 100 if "%" in text else number
