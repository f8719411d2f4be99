"""The form behind the grid. All rules travel in one hidden field, and a page of them in cells."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django import forms
from django.core.exceptions import BadRequest, ValidationError

from diagnostics import units
from diagnostics.readers.numbers import parse_number
from healthapp.learning.data import Input
from healthapp.learning.kinds.belief_rules.grid import Grid
from healthapp.pages.learning.forms import NamesField, titled

_CELLS_A_PAGE = 500  # Django takes 1,000 fields in a request


class ValuesField(forms.CharField):
    """Numbers in the reader's unit, typed with spaces or semicolons between."""

    def __init__(self, unit: str, preferred: Mapping[str, str], **options: Any) -> None:
        super().__init__(**options)
        self.unit, self.shown = unit, units.shown_unit(unit, preferred)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "  ".join(self._text(number) for number in value)

    def clean(self, value: Any) -> list[float]:
        text = super().clean(value)
        words = re.split(r"\s*;\s*|,?\s+" if re.search(r"[;\s]", text) else ",", text.strip(";, "))
        # A number that was only shown, in another unit and rounded, must come back as it was.
        unchanged = {self._text(number): number for number in self.initial or []}
        numbers = []
        for word in words:
            number = parse_number(word)
            if number is None or math.isnan(number):
                raise ValidationError(f"“{word:.20}” is not a number.")
            converted = float(f"{units.convert(number, self.shown, self.unit):.10g}")
            numbers.append(unchanged.get(word, converted))
        return numbers

    def _text(self, number: float) -> str:
        return f"{units.convert(number, self.unit, self.shown):.6g}"


class RulesForm(forms.Form):
    file = forms.FileField(label="Spreadsheet", required=False)

    def __init__(
        self,
        *args: Any,
        inputs: Sequence[Input],
        grades: Sequence[str],
        values: Sequence[list[Any]],
        preferred: Mapping[str, str],
        **options: Any,
    ) -> None:
        super().__init__(*args, **options)
        self.inputs, self.grades = inputs, grades
        for place, (each, axis) in enumerate(zip(inputs, values, strict=True)):
            field = NamesField() if each.categories else ValuesField(each.unit, preferred)
            field.label, field.initial = titled(each, preferred), axis
            self.fields[f"values{place}"] = field
            self.fields[f"weight{place}"] = forms.FloatField(
                label="Weight", min_value=0, max_value=1, initial=1
            )
        for place, grade in enumerate(grades):
            self.fields[f"utility{place}"] = forms.FloatField(label=grade)

    def attributes(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"values{i}"], self[f"weight{i}"]) for i in range(len(self.inputs))]

    def utilities(self) -> list[forms.BoundField]:
        return [self[f"utility{place}"] for place in range(len(self.grades))]

    def frame(self) -> dict[str, Any]:
        """All but the cells, as `versions.edit` takes it."""
        given, places = self.cleaned_data, range(len(self.inputs))
        return {
            "referential_values": [given[f"values{place}"] for place in places],
            "attribute_weights": [given[f"weight{place}"] for place in places],
            "utilities": [given[f"utility{place}"] for place in range(len(self.grades))],
        }

    def add_refusal(self, error: ValidationError) -> None:
        """Shows a service's refusal beside the parameter that it names."""
        fields = {each.name: f"values{place}" for place, each in enumerate(self.inputs)}
        for name, problems in error.update_error_dict({}).items():
            self.add_error(fields.get(name, "file" if name == "file" else None), problems)


def rules_a_page(grades: Sequence[str]) -> int:
    return _CELLS_A_PAGE // (len(grades) + 1)


def packed(grid: Grid | None) -> str:
    return json.dumps(asdict(grid), separators=(",", ":")) if grid else ""


def posted_grid(post: Mapping[str, Any], attributes: int, grades: int) -> Grid | None:
    """The hidden grid, with the cells that were on the page written over it."""
    if not post.get("grid"):
        return None
    try:
        sent = json.loads(post["grid"])
        values = [[v if isinstance(v, str) else float(v) for v in axis] for axis in sent["values"]]
        cells = [
            [str(post.get(f"cell-{rule}-{column}", row[column])) for column in range(grades + 1)]
            for rule, row in enumerate(sent["cells"])
        ]
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise BadRequest("The grid does not fit this model. Open the page again.") from error
    if len(values) != attributes or not 0 < len(cells) == math.prod(map(len, values)):
        raise BadRequest("The grid does not fit this model. Open the page again.")
    return Grid(values, cells)
