"""The form that says what a model learns from, filled in as far as the data allows."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.html import format_html

from healthapp.fleet.models import ComponentType
from healthapp.learning import inputs
from healthapp.learning.capture_models import capture_definition
from healthapp.learning.data import Input
from healthapp.learning.kind import Kind
from healthapp.learning.models import LabelSource, Model
from healthapp.pages.learning.forms import NamesField

_TICKED_AT_FIRST = 40  # with more parameters than this, all of them is a poor first choice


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
        required=False, help_text="The answers it can give, best first: healthy, worn, faulty."
    )
    attention = NamesField(
        label="Grades that call for attention",
        required=False,
        help_text="Those that mean a fault: worn, faulty. They open an alert.",
    )
    horizon = Model._meta.get_field("horizon").formfield(label="Planning horizon")
    batch = forms.ChoiceField(label="Learn from", required=False)
    ran_to_failure = forms.BooleanField(
        label="Every component of that batch ran until it failed",
        required=False,
        help_text="As on a test rig, or in NASA's training files. Once a manager approves the "
        "model, those that are not installed are retired.",
    )
    parameters = forms.MultipleChoiceField(
        label="Parameters that it goes by", widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, model: Model, **options: Any) -> None:
        super().__init__(*args, **options)
        self.kind = model.method
        if model.pk:
            del self.fields["question"]
            self.initial.update(model.definition(), labels=_source_of(model))
        else:
            self.fields["question"].initial = self.kind.question
        if model.component_type is None or LabelSource.OWN in self.kind.label_sources:
            self.fields = {name: each for name, each in self.fields.items() if name == "question"}
            return
        self._offer_columns(model.component_type, model.parameters)
        self._offer_grades(model.component_type)
        self._offer_batches(model.component_type)
        if LabelSource.MARKS in self.kind.label_sources and not self.kind.written_by_hand:
            self.initial = {**capture_definition(model.component_type), **self.initial}

    def _offer_columns(self, component_type: ComponentType, chosen: list[str]) -> None:
        kind, fields = self.kind, dict[str, Any](self.fields)
        columns = inputs.available(component_type)
        columns += inputs.describe({*chosen} - {each.name for each in columns})
        usable = [each for each in columns if kind.takes_categories or not each.categories]
        fields["parameters"].choices = [(each.name, each.label) for each in usable]
        if not kind.written_by_hand and len(usable) <= _TICKED_AT_FIRST:
            held = {name for row in inputs.recent_values(component_type) for name in row}
            fields["parameters"].initial = [c.name for c in usable if c.name in held or not held]
        fields["labels"].choices = _label_choices(kind, columns)
        if len(kind.label_sources) == 1:
            fields["labels"].widget = forms.HiddenInput()
        fields["labels"].initial = kind.label_sources[0]

    def _offer_grades(self, component_type: ComponentType) -> None:
        if labels := inputs.recent_labels(component_type):
            grades = self.fields["grades"]
            grades.help_text = format_html(
                "The answers it can give, best first. Its rows have the labels {}.",
                ", ".join(labels),
            )
            if (
                not self.kind.written_by_hand
            ):  # whose rules rest on an order that only a person knows
                grades.initial = labels
        elif LabelSource.FAILURES in self.kind.label_sources and inputs.has_failures(
            component_type
        ):
            self.fields["labels"].initial = LabelSource.FAILURES

    def _offer_batches(self, component_type: ComponentType) -> None:
        if not (batches := batches_of(component_type)):
            del self.fields["batch"], self.fields["ran_to_failure"]
            return
        self.fields["batch"].choices = [("", "Every component"), *batches]  # type: ignore[attr-defined]
        if self.kind.predicts_life and len(batches) == 1:
            self.fields["batch"].initial = batches[0][0]

    def definition(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        given.pop("ran_to_failure", None)
        if "labels" in given:
            source, _, column = given.pop("labels").partition(":")
            parameters = [name for name in given["parameters"] if name != column]
            given |= {"label_source": source, "label_column": column, "parameters": parameters}
            if not self.kind.written_by_hand:
                bad = {grade.casefold() for grade in given["attention"]}
                given["grades"].sort(key=lambda grade: grade.casefold() in bad)
        return given


def _source_of(model: Model) -> str:
    return f"{model.label_source}:{model.label_column}".removesuffix(":")


def _label_choices(kind: Kind, columns: Sequence[Input]) -> list[tuple[str, Any]]:
    words = {
        LabelSource.MARKS: "Labels, given on a page or in a table's “label” column",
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
