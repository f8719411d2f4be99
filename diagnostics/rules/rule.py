"""A rule, and how a list of them decides: the first that holds wins."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.inputs import Column

NUMBER_OPERATORS = ("<=", ">")
CATEGORY_OPERATORS = ("=", "!=")


@dataclass(frozen=True)
class Condition:
    name: str  # of the column
    operator: str
    value: float | str

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else f"{self.value:.15g}"
        return f"{self.name} {self.operator} {value}"


@dataclass(frozen=True)
class Score:
    """What a rule does on a set of rows: on its own, and in its place in the list."""

    rows: int = 0
    covered: int = 0
    correct: int = 0
    decided: int = 0  # covered rows that no earlier rule took
    decided_correctly: int = 0

    @property
    def coverage(self) -> float:
        return self.covered / self.rows if self.rows else 0.0

    @property
    def accuracy(self) -> float:
        """0 for a rule that covers nothing."""
        return self.correct / self.covered if self.covered else 0.0


@dataclass(frozen=True)
class Rule:
    """With no conditions it is the default rule, which covers what no other rule does."""

    conditions: tuple[Condition, ...]
    conclusion: Any
    enabled: bool = True
    score: Score = field(default=Score(), compare=False)  # on the training rows

    @property
    def coverage(self) -> float:
        return self.score.coverage

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    def __str__(self) -> str:
        premise = " AND ".join(map(str, self.conditions)) or "no other rule applies"
        return f"IF {premise} THEN {self.conclusion}"

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            tuple(Condition(**condition) for condition in data["conditions"]),
            data["conclusion"],
            data.get("enabled", True),
            Score(**data.get("score", {})),
        )


def compare(values: Floats, operator: str, value: float) -> Mask:
    """Where a condition holds. It never does on an unknown, or on a category never seen."""
    if operator == "<=":
        return values <= value
    if operator == ">":
        return values > value
    if operator == "=":
        return values == value
    return (values != value) & (values >= 0)


def encode(condition: Condition, columns: Sequence[Column]) -> tuple[int, str, float]:
    """The column's place, the operator and the value as `compare` takes it."""
    names = [column.name for column in columns]
    if condition.name not in names:
        raise ValueError(f"There is no input “{condition.name}”. Use one of: {', '.join(names)}.")
    index = names.index(condition.name)
    categories, value = columns[index].categories, condition.value
    operators = CATEGORY_OPERATORS if categories else NUMBER_OPERATORS
    if condition.operator not in operators:
        raise ValueError(f"Compare {condition.name} with {' or '.join(operators)}.")
    if categories:
        if value not in categories:
            raise ValueError(f"{condition.name} is one of {', '.join(categories)}, not “{value}”.")
        return index, condition.operator, categories.index(value)
    if not isinstance(value, int | float) or not np.isfinite(value):
        raise ValueError(f"Compare {condition.name} with a number, not “{value}”.")
    return index, condition.operator, value


def cover(rule: Rule, values: Floats, columns: Sequence[Column], maybe: bool = False) -> Mask:
    """The rows on which the rule holds or, with `maybe`, might hold if all were known."""
    covered = np.ones(len(values), dtype=bool)
    for condition in rule.conditions:
        index, operator, value = encode(condition, columns)
        holds = compare(values[:, index], operator, value)
        if maybe:
            holds |= np.isnan(values[:, index])
        covered &= holds
    return covered


def deciders(rules: Sequence[Rule], values: Floats, columns: Sequence[Column]) -> Indices:
    """For each row, the place of the first rule that is switched on and holds."""
    first = np.full(len(values), len(rules) - 1)
    for place in reversed(range(len(rules) - 1)):
        if rules[place].enabled:
            first[cover(rules[place], values, columns)] = place
    return first


def score_rules(
    rules: Sequence[Rule], values: Floats, columns: Sequence[Column], truth: NDArray[Any]
) -> list[Score]:
    first = deciders(rules, values, columns)
    scores = []
    for place, rule in enumerate(rules):
        decided, right = first == place, truth == rule.conclusion
        covered = cover(rule, values, columns) if rule.conditions else decided
        masks = (covered, covered & right, decided, decided & right)
        scores.append(Score(len(values), *(int(np.count_nonzero(mask)) for mask in masks)))
    return scores
