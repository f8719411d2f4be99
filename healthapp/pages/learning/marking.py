"""Marking observations with a model's grades, a page at a time."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning import gathering, inputs
from healthapp.learning.marks import mark
from healthapp.learning.models import LabelSource
from healthapp.pages.learning.models import MODELS
from healthapp.pages.shared.links import with_query
from healthapp.pages.shared.views import PAGE_SIZE, FormPage
from healthapp.recordings.models import Observation

_COLUMNS_SHOWN = 6


class Filters(forms.Form):
    q = forms.CharField(label="Component or aircraft", required=False)
    unmarked = forms.BooleanField(label="Only those with no label", required=False)
    start = forms.IntegerField(required=False, widget=forms.HiddenInput)  # an observation's id


@requires(Right.LABEL)
class ModelMark(FormPage):
    queryset = MODELS.filter(label_source=LabelSource.MARKS)
    form_class, template_name = forms.Form, "learning/mark.html"
    title, submit = "Mark observations", "Save the marks"
    intro = "Give the grade that you know each one had. Leave alone those that you are unsure of."

    @cached_property
    def filters(self) -> Filters:
        filters = Filters(self.request.GET)
        filters.is_valid()
        return filters

    @cached_property
    def observations(self) -> list[Observation]:
        """A page and one more, found from where the last page ended: counting all would be slow."""
        model, asked = self.object, self.filters.cleaned_data
        rows, components = gathering.usable(), model.component_type.components.all()
        if asked.get("unmarked"):
            rows = rows.filter(label="")
        if model.batch:
            components = components.filter(batch=model.batch)
        if words := asked.get("q"):
            components = components.filter(
                Q(name__icontains=words)
                | Q(serial_number__icontains=words)
                | Q(aircraft__registration__icontains=words)
            )
        if start := Observation.objects.filter(pk=asked.get("start") or 0).first():
            components = components.filter(pk__gte=start.component_id)
            rows = rows.exclude(component=start.component_id, order__lt=start.order)
        ids = components.filter(Exists(rows.filter(component=OuterRef("pk")))).values_list(
            "pk", flat=True
        )
        rows = rows.filter(component__in=list(ids[: PAGE_SIZE + 1])).order_by(
            "component_id", "order", "id"
        )
        return list(
            rows.defer("detail", "memory").prefetch_related("component__aircraft")[: PAGE_SIZE + 1]
        )

    def get_form(self, form_class: Any = None) -> forms.Form:
        form: forms.Form = super().get_form(form_class)
        grades = [(grade, grade) for grade in self.object.grades]
        spelled = {grade.casefold(): grade for grade in self.object.grades}
        for each in self.observations[:PAGE_SIZE]:
            if each.label != Observation.FAILED:
                form.fields[str(each.pk)] = forms.ChoiceField(
                    choices=[*grades, ("", "none")],
                    initial=spelled.get(each.label.casefold(), ""),
                    required=False,
                    show_hidden_initial=True,  # so that only this person's changes are saved
                    widget=forms.RadioSelect,
                )
        form.fields["rest"] = forms.ChoiceField(
            label="Mark the rest of this page as",
            choices=[("", "(leave them)"), *grades],
            required=False,
        )
        return form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(filters=self.filters, **context)
        columns, form = inputs.describe(self.object.parameters[:_COLUMNS_SHOWN]), context["form"]
        rows = [
            (
                each,
                [(each.values.get(column.name), column.unit) for column in columns],
                form[str(each.pk)] if str(each.pk) in form.fields else None,
            )
            for each in self.observations[:PAGE_SIZE]
        ]
        return context | {"columns": columns, "rows": rows, "next_page": self.next_page()}

    def next_page(self) -> str:
        if len(self.observations) <= PAGE_SIZE:
            return ""
        return with_query(
            self.request.path, self.request.GET.dict() | {"start": self.observations[-1].pk}
        )

    @transaction.atomic
    def save(self, form: forms.Form) -> str:
        by_grade = defaultdict(list)
        for each in self.observations[:PAGE_SIZE]:
            name = str(each.pk)
            if name not in form.data:  # it arrived after the page was shown
                continue
            if name in form.changed_data:
                by_grade[form.cleaned_data[name]].append(each.pk)
            elif form.cleaned_data["rest"] and not each.label:
                by_grade[form.cleaned_data["rest"]].append(each.pk)
        for grade, ids in by_grade.items():
            mark(self.user, self.object, ids, grade)
        self.done = f"Marks saved: {sum(map(len, by_grade.values()))}."
        return self.next_page() or self.request.get_full_path()
