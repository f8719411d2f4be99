"""The part of a form in which a person says what they see."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms

from diagnostics import units
from healthapp.cases import catalogue
from healthapp.cases.models import Feature, Value

# First the features that an import of the fleet's own cases adds, then what is seen by eye.
_OPEN = (Feature.Group.OTHER, Feature.Group.SURFACE)


@dataclass(frozen=True)
class Row:
    feature: Feature
    name: str
    text: str
    symbol: str


class FeatureForm(forms.Form):
    """Hundreds of Django widgets would be slow to draw, so `cases/ticks.html` draws the rows."""

    def __init__(
        self,
        *args: Any,
        preferred: Mapping[str, str],
        had: Mapping[str, Value] = {},
        **options: Any,
    ) -> None:
        super().__init__(*args, **options)
        self._preferred, self._had = preferred, had
        listed = catalogue.features_by_id()
        self._features = [each for pk, each in listed.items() if not each.retired or pk in had]

    def groups(self) -> list[tuple[str, list[Row], bool]]:
        """Each group's title, its rows, and whether it starts open."""
        groups = []
        for group in dict.fromkeys([*_OPEN, *Feature.Group]):
            rows = [self._row(each) for each in self._features if each.group == group]
            if rows:
                is_open = group in _OPEN or any(row.text for row in rows)
                groups.append((str(group.label), rows, is_open))
        return groups

    def clean(self) -> dict[str, Any]:
        rows = (self._row(feature) for feature in self._features)
        features = {row.feature.name: self._value(row) for row in rows if row.text}
        return self.cleaned_data | {"features": features}

    def _row(self, feature: Feature) -> Row:
        name = f"f{feature.pk}"
        typed = self.data if self.is_bound else self.initial
        text = str(typed.get(name, self._stored_text(feature))).strip()
        return Row(feature, name, text, units.symbol(self._unit(feature)))

    def _unit(self, feature: Feature) -> str:
        return units.shown_unit(feature.unit, self._preferred)

    def _stored_text(self, feature: Feature) -> str:
        value = self._had.get(str(feature.pk))
        if value is None:
            return ""
        if feature.form == Feature.Form.NUMBER:
            return f"{units.convert(float(value), feature.unit, self._unit(feature)):.6g}"
        return feature.say(value)

    def _value(self, row: Row) -> Value:
        feature = row.feature
        if row.text == self._stored_text(feature):  # rounding for the page is not a change
            return self._had[str(feature.pk)]
        if feature.form != Feature.Form.NUMBER:
            return row.text
        try:
            return units.convert(float(row.text), self._unit(feature), feature.unit)
        except ValueError:
            return row.text  # the service says what is wrong with it
