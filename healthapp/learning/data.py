"""The rows that a kind of model is given, and the answers that it gives back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from diagnostics import units

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

OTHER = "(another value)"


@dataclass(frozen=True)
class Input:
    """One column. `low` and `high` are the range in which the model can be trusted."""

    name: str
    label: str
    unit: str = ""
    categories: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 0.0

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        texts = (str(data[key]) for key in ("name", "label", "unit"))
        name, label, unit = texts
        categories = tuple(map(str, data["categories"]))
        return cls(name, label, unit, categories, float(data["low"]), float(data["high"]))

    def say(self, value: float) -> str:
        """A value in words, marked so that each reader sees their own unit."""
        if np.isnan(value):
            return "missing"
        if self.categories:
            return self.categories[int(value)] if value >= 0 else OTHER
        return units.quantity(value, self.unit)


@dataclass(frozen=True)
class Data:
    """Rows in order of component, and then of time."""

    inputs: list[Input]
    values: Floats  # (rows, inputs). NaN is unknown. A category is its place, or −1 if it is new.
    labels: NDArray[np.str_]  # a grade, or "" for none
    targets: Floats  # a numeric column's value, or the life left before a failure, or NaN
    groups: NDArray[np.int64]  # the component: what is held out together
    ids: NDArray[np.int64]  # the observation
    runs: NDArray[np.int64]  # the history: a new one begins with a component, and after a failure
    ages: Floats  # the cycle, or else the count of observations in the run
    held_out: Mask
    split: str = ""  # how the held-out rows were chosen, in a sentence
    notes: tuple[str, ...] = ()  # for the analyst
    simulated: bool = False

    @classmethod
    def of(cls, inputs: list[Input], values: Any, **given: Any) -> Self:
        """By default the rows have no labels, and each is a group of its own."""
        table = np.array(values, dtype=float).reshape(-1, len(inputs))
        each = np.arange(len(table))
        defaults: dict[str, Any] = {
            "labels": np.full(len(table), ""),
            "targets": np.full(len(table), np.nan),
            "groups": each,
            "ids": each,
            "runs": each,
            "ages": np.ones(len(table)),
            "held_out": np.zeros(len(table), dtype=bool),
        }
        for name in defaults.keys() & given.keys():
            dtype = defaults[name].dtype
            given[name] = np.asarray(given[name], dtype=str if dtype.kind == "U" else dtype)
            if given[name].shape != each.shape:
                raise ValueError(f"There must be as many {name} as rows.")
        return cls(inputs, table, **defaults | given)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.inputs]

    @property
    def categorical(self) -> list[int]:
        return [place for place, each in enumerate(self.inputs) if each.categories]

    @property
    def labelled(self) -> Mask:
        return np.asarray((self.labels != "") | ~np.isnan(self.targets))

    def take(self, rows: Any) -> Self:
        arrays = {name: value for name, value in self._fields().items() if hasattr(value, "shape")}
        return replace(self, **{name: array[rows] for name, array in arrays.items()})

    def cells(self) -> NDArray[Any]:
        """The values with each category as text, or None where it is unknown."""
        if not self.categorical:
            return self.values
        cells = self.values.astype(object)
        for place in self.categorical:
            names = np.array([*self.inputs[place].categories, None, OTHER], dtype=object)
            cells[:, place] = names[np.nan_to_num(self.values[:, place], nan=-2).astype(int)]
        return cells

    def histories(self) -> list[Floats]:
        """The values of each run. Joined in this order, they are `values` again."""
        return np.split(self.values, np.flatnonzero(np.diff(self.runs)) + 1) if len(self) else []

    def to_parts(self) -> dict[str, Any]:
        return self._fields() | {"inputs": [asdict(each) for each in self.inputs]}

    @classmethod
    def from_parts(cls, parts: dict[str, Any]) -> Self:
        inputs = [Input.from_json(each) for each in parts["inputs"]]
        rest = {name: value for name, value in parts.items() if name not in ("inputs", "notes")}
        return cls.of(inputs, notes=tuple(map(str, parts["notes"])), **rest)

    def _fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(frozen=True)
class Answers:
    """For each row: beliefs in grades, or a number with its interval, or both."""

    grades: list[str]
    beliefs: Floats  # (rows, grades). What a row lacks of 1 is unassigned.
    values: Floats | None = None  # NaN for no answer
    intervals: Floats | None = None  # (rows, 2)

    @classmethod
    def numbers(cls, values: Floats, intervals: Floats | None = None) -> Self:
        return cls([], np.empty((len(values), 0)), values, intervals)

    @classmethod
    def of_folds(cls, folds: Sequence[Self]) -> Self:
        """One after another. A fold has no belief in a grade that it never saw."""
        if len(folds) == 1:
            return folds[0]
        grades = sorted({grade for fold in folds for grade in fold.grades})
        beliefs = [fold.beliefs @ np.equal.outer(fold.grades, grades) for fold in folds]
        return cls(grades, np.vstack(beliefs))
