from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from diagnostics import units
from healthapp.fleet.models import ComponentType
from healthapp.learning import versions
from healthapp.learning.data import Input
from healthapp.learning.models import MODEL_ZONES


class NamesField(forms.CharField):
    """A list, typed with commas."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in super().clean(value).split(",") if name.strip()]


class TrainingForm(forms.Form):
    held_out = forms.IntegerField(
        label="Share kept aside for the test (%)",
        min_value=0,
        max_value=round(versions.MOST_HELD_OUT * 100),
        initial=round(versions.HELD_OUT * 100),
        help_text="Training never sees them. With 0 it learns from all, and gets no score.",
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=versions.LARGEST_SEED,
        initial=0,
        help_text="The same rows, settings and seed give the same version.",
    )


class ApprovalForm(forms.Form):
    zone = forms.ChoiceField(
        label="Its findings are",
        choices=MODEL_ZONES,
        initial="notify",
        widget=forms.RadioSelect,
        help_text="Notify puts a component on watch, and alarm calls for service. "
        "A model never raises a red line.",
    )
    earlier = forms.BooleanField(
        label="Also judge the observations that are here already",
        required=False,
        help_text="Otherwise it says nothing of a component until its next data arrives.",
    )


class ImportForm(forms.Form):
    file = forms.FileField(help_text="A model exported from AeroVitals.")
    component_type = forms.ModelChoiceField(
        ComponentType.objects.all(),
        required=False,
        help_text="The type that it is to judge. It must have the parameters that the model reads, "
        "in the same units.",
    )


class TrialForm(forms.Form):
    """A field for each input, in the reader's units."""

    prefix = "try"

    def __init__(self, data: Any, columns: Sequence[Input], preferred: Mapping[str, str]) -> None:
        super().__init__(data if any(key.startswith("try-") for key in data) else None)
        self._units = {
            each.name: (units.shown_unit(each.unit, preferred), each.unit) for each in columns
        }
        for each in columns:
            self.fields[each.name] = (
                forms.ChoiceField(
                    choices=[("", ""), *zip(each.categories, each.categories, strict=True)]
                )
                if each.categories
                else forms.FloatField()
            )
            self.fields[each.name].label = titled(each, preferred)
            self.fields[each.name].required = False

    def values(self) -> dict[str, Any]:
        return {
            name: units.convert(value, *self._units[name]) if isinstance(value, float) else value
            for name, value in self.cleaned_data.items()
        }


def titled(column: Input, preferred: Mapping[str, str]) -> str:
    symbol = units.symbol(units.shown_unit(column.unit, preferred))
    return f"{column.label}, {symbol}" if symbol else column.label
