from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Model

from diagnostics import catalogue, units
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.models import Component, Parameter
from healthapp.pages.shared.views import FormPage
from healthapp.recordings.typed_readings import type_readings

_PREFIX = "reading_"
MOST_PROBES = {"cht": 6, "egt": 6, "tit": 2}


class ReadingsForm(forms.Form):
    time = forms.DateTimeField(label="When, in UTC", required=False, help_text="By default, now.")
    hours = forms.FloatField(label="Hours flown", required=False, min_value=0, max_value=1000)

    def __init__(self, component: Component, preferred: Mapping[str, str], **options: Any) -> None:
        super().__init__(**options)
        self.units: dict[str, tuple[str, str]] = {}
        for parameter in parameters_of(component.component_type_id):
            if not parameter.derivation:
                self._add(parameter, units.shown_unit(parameter.unit, preferred))

    def _add(self, parameter: Parameter, shown: str) -> None:
        if parameter.categories:
            self.fields[_PREFIX + parameter.name] = forms.ChoiceField(
                label=parameter.label,
                choices=[(each, each) for each in ["", *parameter.categories]],
                required=False,
            )
            return
        probes = range(1, MOST_PROBES.get(parameter.name, 0) + 1)
        numbered = {f"{parameter.name}{n}": catalogue.label(f"{parameter.name}{n}") for n in probes}
        for name, label in (numbered or {parameter.name: parameter.label}).items():
            self.units[name] = shown, parameter.unit
            self.fields[_PREFIX + name] = forms.FloatField(
                label=f"{label}, {units.symbol(shown)}" if shown else label, required=False
            )

    def readings(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(_PREFIX)]

    def values(self) -> dict[str, float | str]:
        given = {
            field.name.removeprefix(_PREFIX): self.cleaned_data[field.name]
            for field in self.readings()
        }
        return {
            name: units.convert(value, *self.units[name]) if name in self.units else value
            for name, value in given.items()
            if value not in (None, "")
        }


@requires(Right.UPLOAD)
class Readings(FormPage):
    title, submit, done = "Type readings for {object}", "Assess", ""
    intro = "For one flight or landing. Give what you have: what is left blank is not evaluated."
    queryset = Component.objects.filter(retired=False)
    form_class, template_name = ReadingsForm, "uploads/readings.html"

    def get_form_kwargs(self) -> dict[str, Any]:
        own = {"component": self.object, "preferred": self.user.preferred_units}
        return super().get_form_kwargs() | own

    def save(self, form: ReadingsForm) -> Model:
        given = form.cleaned_data
        return type_readings(
            self.user, self.object, form.values(), time=given["time"], hours=given["hours"]
        )
