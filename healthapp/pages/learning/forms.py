from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.html import format_html

from diagnostics import units
from healthapp.fleet.models import ComponentType
from healthapp.learning import inputs, versions
from healthapp.learning.data import Input
from healthapp.learning.kind import Kind
from healthapp.learning.models import MODEL_ZONES, LabelSource, Model

_TICKED_AT_FIRST = 40  # with more parameters than this, all of them is a poor first choice


class NamesField(forms.CharField):
    """A list, typed with commas."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in super().clean(value).split(",") if name.strip()]


def batches_of(component_type: ComponentType) -> list[tuple[str, str]]:
    names = component_type.components.exclude(batch="").values_list("batch", flat=True)
    return [(name, name) for name in names.order_by("batch").distinct()]


class DefinitionForm(forms.Form):
    question = forms.CharField(
        max_length=100,
        help_text="Such as “Is the gyro drifting?” Models with the same question are combined.",
    )
    labels = forms.ChoiceField(label="Learn the answer from")
    grades = NamesField(
        required=False, help_text="Best first, with commas between: healthy, worn, faulty."
    )
    attention = NamesField(
        label="Grades that call for attention", required=False, help_text="These raise a finding."
    )
    horizon = Model._meta.get_field("horizon").formfield(label="Planning horizon")
    batch = forms.ChoiceField(label="Learn from", required=False)
    ran_to_failure = forms.BooleanField(
        label="Every component of that batch ran until it failed",
        required=False,
        help_text="As on a test rig, or in NASA's training files. Once a manager approves the "
        "model, those that are not installed are retired.",
    )
    parameters = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    def __init__(self, *args: Any, model: Model, **options: Any) -> None:
        super().__init__(*args, **options)
        kind, fields = model.method, dict[str, Any](self.fields)
        if model.pk:
            del self.fields["question"]
            self.initial.update(model.definition(), labels=_source_of(model))
        if model.component_type is None or LabelSource.OWN in kind.label_sources:
            self.fields = {name: each for name, each in self.fields.items() if name == "question"}
            return
        seen = {each.name: each for each in inputs.available(model.component_type)}
        columns = [
            *(seen | {c.name: c for c in inputs.describe({*model.parameters} - {*seen})}).values()
        ]
        usable = [each for each in columns if kind.takes_categories or not each.categories]
        fields["parameters"].choices = [(each.name, each.label) for each in usable]
        if not kind.written_by_hand and len(usable) <= _TICKED_AT_FIRST:
            held = {name for row in inputs.recent_values(model.component_type) for name in row}
            fields["parameters"].initial = [c.name for c in usable if c.name in held or not held]
        fields["labels"].choices = _label_choices(kind, columns)
        if labels := inputs.recent_labels(model.component_type):
            fields["grades"].help_text = format_html(
                "Best first, with commas between. Its rows have the labels {}.", ", ".join(labels)
            )
        fields["batch"].choices = [("", "Every component"), *batches_of(model.component_type)]
        if len(fields["batch"].choices) == 1:
            del self.fields["batch"], self.fields["ran_to_failure"]

    def definition(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        given.pop("ran_to_failure", None)
        if "labels" in given:
            source, _, column = given.pop("labels").partition(":")
            parameters = [name for name in given["parameters"] if name != column]
            given |= {"label_source": source, "label_column": column, "parameters": parameters}
        return given


def _source_of(model: Model) -> str:
    return f"{model.label_source}:{model.label_column}".removesuffix(":")


def _label_choices(kind: Kind, columns: Sequence[Input]) -> list[tuple[str, Any]]:
    words = {
        LabelSource.MARKS: "Labels: marked on a page, or in a table's “label” column",
        LabelSource.FAILURES: "Recorded failures",
    }
    choices: list[tuple[str, Any]] = [
        (k.value, w) for k, w in words.items() if k in kind.label_sources
    ]
    if LabelSource.COLUMN in kind.label_sources:
        named = [
            (
                f"column:{each.name}",
                f"{each.label} ({', '.join(each.categories[:6])})".removesuffix(" ()"),
            )
            for each in sorted(columns, key=lambda each: not each.categories)
        ]
        choices.append(("A column", named))
    return choices


class TrainingForm(forms.Form):
    held_out = forms.IntegerField(
        label="Components held out for scoring (%)",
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
        label="Also judge the observations that are here already", required=False
    )


class ImportForm(forms.Form):
    file = forms.FileField(help_text="A model exported from AeroVitals.")
    component_type = forms.ModelChoiceField(
        ComponentType.objects.all(),
        required=False,
        help_text="It must have the parameters that the model reads, in the same units.",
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
