"""A table's columns as parameters, and its cells in those parameters' units and spellings."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from django.core.exceptions import ValidationError

from diagnostics import units
from diagnostics.catalogue import family
from diagnostics.readers.results import Unreadable
from healthapp.fleet.models import Allocation, Parameter
from healthapp.fleet.parameters import add_parameter, change_parameter, parameter_names
from healthapp.recordings.row_owners import Share

# Opens one transaction of an import.
Step = Callable[[], AbstractContextManager[object]]


class Columns:
    def __init__(self, column_units: Mapping[str, str]) -> None:
        self.units = column_units
        self.parameters: dict[str, Parameter] = {}
        self.spellings: dict[str, dict[str, str]] = {}

    def set_up(self, shares: Sequence[Share], step: Step) -> None:
        """Adds and allocates what is new, with no bounds, so that it can be trended and learned."""
        names: dict[str, str] = {}
        words: dict[str, dict[str, None]] = defaultdict(dict)
        types: dict[str, set[int]] = defaultdict(set)
        for share in shares:
            names |= share.names
            for column in share.names:
                types[column].add(share.component.component_type_id)
                if isinstance(value := share.row.values[column], str):
                    words[column][value] = None
        with step():
            for column, name in names.items():
                self._add(column, name, list(words[column]), types[column])

    def values(self, share: Share) -> dict[str, float | str]:
        cells = share.row.values
        return {name: self._value(column, cells[column]) for column, name in share.names.items()}

    def ranges(self, shares: Sequence[Share]) -> dict[str, dict[str, Any]]:
        found = {}
        for column, parameter in self.parameters.items():
            cells = [share.row.values[column] for share in shares if column in share.names]
            if cells and not parameter.categories:
                least, greatest = (self._value(column, pick(cells)) for pick in (min, max))
                found[column] = {"unit": parameter.unit, "min": least, "max": greatest}
        return found

    def _add(self, column: str, name: str, words: list[str], type_ids: set[int]) -> None:
        try:
            parameter = self._parameter(column, name, words)
        except ValidationError as error:
            raise Unreadable(f"Column {column}: {' '.join(error.messages)}") from error
        self.parameters[column] = parameter
        self.spellings[column] = {each.casefold(): each for each in parameter.categories}
        for type_id in type_ids:
            Allocation.objects.get_or_create(component_type_id=type_id, parameter=parameter)

    def _parameter(self, column: str, name: str, words: list[str]) -> Parameter:
        name, unit = family(name, parameter_names()), self.units.get(column, "")
        parameter = Parameter.objects.filter(name=name).first() or add_parameter(
            None, name, unit="" if words else unit, categories=words
        )
        if words and not parameter.categories:
            raise ValidationError(f"“{words[0]}” is not a number.")
        if unit and not words and not units.convertible(unit, parameter.unit):
            held_in = units.symbol(parameter.unit) or "no unit"
            raise ValidationError(f"It is in {units.symbol(unit)}, but {parameter} has {held_in}.")
        if words:
            change_parameter(None, parameter, categories=words)
        return parameter

    def _value(self, column: str, cell: float | str) -> float | str:
        if spellings := self.spellings[column]:
            word = cell.strip() if isinstance(cell, str) else f"{cell:g}"
            return spellings.get(word.casefold(), word)
        own = self.parameters[column].unit
        return units.convert(cell, self.units.get(column) or own, own)
