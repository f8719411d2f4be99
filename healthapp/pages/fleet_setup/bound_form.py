"""A bound's terms as a form, in the user's units."""

from collections.abc import Mapping
from typing import Any

from django import forms

from diagnostics import units
from healthapp.fleet.bound_edits import converted, terms_of
from healthapp.fleet.conditions import MAX_WRITTEN_LENGTH, stored_condition, written_condition
from healthapp.fleet.models import Bound, Zone

_SIDES = ("lower", "upper")


def _rounded(value: float) -> float | int:
    rounded = float(f"{value:.6g}")
    return int(rounded) if rounded.is_integer() else rounded


class BoundForm(forms.Form):
    """Starts from `bound`, which for a new one has only its allocation."""

    name = forms.CharField(max_length=100, help_text="Findings and alerts carry it.")
    # Sent back with the numbers, in case the user's preference changes while the form is open.
    unit = forms.ChoiceField(widget=forms.HiddenInput, required=False)
    condition = forms.CharField(
        label="Only while",
        max_length=MAX_WRITTEN_LENGTH,
        required=False,
        help_text="Such as: airborne and oil_temperature > 80 °C. Blank means always.",
    )
    seconds = forms.FloatField(label="Counts after (s)", min_value=0)
    deadband = forms.FloatField(label="Clear margin", min_value=0)
    clear_seconds = forms.FloatField(label="Clears after (s)", min_value=0)
    escalate_after = forms.IntegerField(label="Notify becomes an alarm on", min_value=1)
    escalate_window = forms.IntegerField(label="Of the last so many flights", min_value=1)
    source = forms.CharField(
        max_length=500, required=False, help_text="Where the figures are from."
    )
    manual_revision = forms.CharField(
        label="Checked against",
        max_length=200,
        required=False,
        help_text="The manual and its revision. Left blank, this version is marked unconfirmed.",
    )

    def __init__(self, bound: Bound, preferred: Mapping[str, str], **options: Any) -> None:
        super().__init__(**options)
        self.parameter = parameter = bound.allocation.parameter
        offered = {parameter.unit, *units.units_like(parameter.unit)} if parameter.unit else set()
        offered.add(unit := units.shown_unit(parameter.unit, preferred))
        self.unit_shown = self.data["unit"] if self.data.get("unit") in offered else unit
        self.fields["unit"].choices = [(each, each) for each in offered]  # type: ignore[attr-defined]
        self.fields["name"].disabled = bool(bound.pk)

        self.stored = terms_of(bound)
        shown = converted(self.stored, parameter.unit, self.unit_shown)
        self.initial = {**shown, "name": bound.name or parameter.label, "unit": self.unit_shown}
        self.initial["condition"] = written_condition(bound.condition, preferred)
        for name in ("seconds", "deadband", "clear_seconds"):
            self.initial[name] = _rounded(shown[name])
        if parameter.categories:
            self._add_categories(bound)
        else:
            self._add_edges(shown)

    @property
    def symbol(self) -> str:
        return units.symbol(self.unit_shown)

    def _add_categories(self, bound: Bound) -> None:
        del self.fields["deadband"]
        for index, category in enumerate(self.parameter.categories):
            self.fields[f"category_{index}"] = forms.ChoiceField(
                label=category,
                choices=[("", "Safe"), *Zone.choices],
                required=False,
                initial=bound.category_zones.get(category),
            )

    def _add_edges(self, shown: dict[str, Any]) -> None:
        in_unit = f" ({self.symbol})" if self.symbol else ""
        self.fields["deadband"].label = f"{self.fields['deadband'].label}{in_unit}"
        for side, word in zip(_SIDES, ("below", "above"), strict=True):
            for zone in Zone.values:
                name, edge = f"{side}_{zone}", shown[side].get(zone)
                label = f"{zone.capitalize()} {word}{in_unit}"
                self.fields[name] = forms.FloatField(label=label, required=False)
                self.initial[name] = None if edge is None else _rounded(edge)

    def zone_rows(self) -> list[list[forms.BoundField]]:
        if self.parameter.categories:
            return [[self[name] for name in self.fields if name.startswith("category_")]]
        return [[self[f"{side}_{zone}"] for zone in Zone.values] for side in reversed(_SIDES)]

    def terms(self) -> dict[str, Any]:
        """In the parameter's unit. A number left as it was shown keeps its exact stored value."""
        given = self.cleaned_data
        terms = {name: given[name] for name in [*self.stored, "manual_revision"] if name in given}
        edited = "condition" in self.changed_data
        terms["condition"] = (
            stored_condition(given["condition"]) if edited else self.stored["condition"]
        )
        if self.parameter.categories:
            chosen = enumerate(self.parameter.categories)
            zones = {category: given[f"category_{index}"] for index, category in chosen}
            return terms | {"category_zones": {key: zone for key, zone in zones.items() if zone}}
        for side in _SIDES:
            edges = {zone: given[f"{side}_{zone}"] for zone in Zone.values}
            terms[side] = {zone: edge for zone, edge in edges.items() if edge is not None}
        terms = converted(terms, self.unit_shown, self.parameter.unit)
        for side in _SIDES:
            for zone in terms[side]:
                if f"{side}_{zone}" not in self.changed_data:
                    terms[side][zone] = self.stored[side][zone]
        if "deadband" not in self.changed_data:
            del terms["deadband"]
        return self.stored | terms
