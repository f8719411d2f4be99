"""Labelling observations with a model's grades, a page at a time."""

from collections import defaultdict
from functools import cached_property
from itertools import dropwhile
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning import gathering, inputs, labelling
from healthapp.learning.checks import FEWEST_ROWS
from healthapp.learning.models import LabelSource
from healthapp.pages.learning.models import MODELS
from healthapp.pages.shared.ids import is_id
from healthapp.pages.shared.links import with_query
from healthapp.pages.shared.views import PAGE_SIZE, FormPage
from healthapp.pages.vibration.captures import diagnosis_tag
from healthapp.recordings.models import Observation

_COLUMNS_SHOWN = 6
_ROWS = Observation.objects.defer("memory").prefetch_related(
    "component__aircraft", "recording__file"
)


class Filters(forms.Form):
    q = forms.CharField(label="Component or aircraft", required=False)
    show = forms.ChoiceField(required=False)
    start = forms.IntegerField(required=False, widget=forms.HiddenInput)  # an observation's id

    def __init__(self, asked: Any, ranks: bool) -> None:
        shows = {"worth": "Those that teach most"} if ranks else {}
        shows |= {"all": "All", "unlabelled": "Those with no label"}
        super().__init__({"show": next(iter(shows)), **asked.dict()})
        self.fields["show"].choices = shows  # type: ignore[attr-defined]


@requires(Right.LABEL)
class ModelLabel(FormPage):
    queryset = MODELS.filter(label_source=LabelSource.MARKS)
    form_class, template_name = forms.Form, "learning/label.html"
    title, submit = "Label observations", "Save"
    intro = "Give a label only where you know the part's true state, such as after an inspection."

    @cached_property
    def filters(self) -> Filters:
        ranks = labelling.labelling_models().filter(pk=self.object.pk).exists()
        filters = Filters(self.request.GET, ranks)
        filters.is_valid()
        return filters

    @cached_property
    def queue(self) -> dict[int, labelling.Candidate]:
        """By observation, where those that teach most were asked for."""
        if self.filters.cleaned_data.get("show") != "worth":
            return {}
        return {each.observation_id: each for each in labelling.worth_labelling(self.object)}

    @cached_property
    def observations(self) -> list[Observation]:
        """A page of them. What is sent back is about the page as it was shown."""
        if self.request.method == "POST":
            ids = [int(name) for name in self.request.POST if is_id(name)]
        else:
            ids = self.listed[:PAGE_SIZE]
        found = (_ROWS.filter(pk__in=ids) & gathering.observations_for(self.object)).in_bulk()
        return [found[pk] for pk in ids if pk in found]

    @cached_property
    def listed(self) -> list[int]:
        """A page and one more, found from where the last page ended: counting all would be slow."""
        model, asked = self.object, self.filters.cleaned_data
        rows = labelling.with_inputs(gathering.usable(), model)
        components = model.component_type.components.all()
        if model.batch:
            components = components.filter(batch=model.batch)
        if words := asked.get("q"):
            components = components.filter(
                Q(name__icontains=words)
                | Q(serial_number__icontains=words)
                | Q(aircraft__registration__icontains=words)
            )
        if asked.get("show") == "worth":
            ids = list(dropwhile(lambda pk: pk != asked.get("start"), self.queue)) or [*self.queue]
            if words:
                own = rows.filter(pk__in=ids, component__in=components).only("pk").in_bulk()
                ids = [pk for pk in ids if pk in own]
            return ids[: PAGE_SIZE + 1]
        if asked.get("show") == "unlabelled":
            rows = rows.filter(label="")
        if start := Observation.objects.filter(pk=asked.get("start") or 0).first():
            components = components.filter(pk__gte=start.component_id)
            rows = rows.exclude(component=start.component_id, order__lt=start.order)
        with_rows = components.filter(Exists(rows.filter(component=OuterRef("pk")))).order_by("pk")
        first = list(with_rows.values_list("pk", flat=True)[: PAGE_SIZE + 1])
        rows = rows.filter(component__in=first).order_by("component_id", "order", "id")
        return list(rows.values_list("pk", flat=True)[: PAGE_SIZE + 1])

    def get_form(self, form_class: Any = None) -> forms.Form:
        form: forms.Form = super().get_form(form_class)
        grades = [(grade, grade) for grade in self.object.grades]
        spelled = {grade.casefold(): grade for grade in self.object.grades}
        for each in self.observations:
            if each.label != Observation.FAILED:
                form.fields[str(each.pk)] = forms.ChoiceField(
                    choices=[*grades, ("", "not known")],
                    initial=spelled.get(each.label.casefold(), ""),
                    required=False,
                    show_hidden_initial=True,  # so that only this person's changes are saved
                    widget=forms.RadioSelect,
                )
        form.fields["rest"] = forms.ChoiceField(
            label="Label the rest of this page as",
            choices=[("", "(leave them)"), *grades],
            required=False,
        )
        return form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(filters=self.filters, **context)
        form, shown = context["form"], self.observations
        of_captures = all(each.source == Observation.Source.CAPTURE for each in shown)
        columns = inputs.describe([] if of_captures else self.object.parameters[:_COLUMNS_SHOWN])
        rows = [
            {
                "observation": each,
                "values": [(each.values.get(column.name), column.unit) for column in columns],
                "diagnosis": of_captures and diagnosis_tag(each),
                "candidate": self.queue.get(each.pk),
                "choice": form[str(each.pk)] if str(each.pk) in form.fields else None,
            }
            for each in shown
        ]
        return context | {
            "columns": columns,
            "rows": rows,
            "of_captures": of_captures,
            "has_votes": any(each.votes for each in self.queue.values()),
            "fewest": FEWEST_ROWS,
            "next_page": self.next_page(),
        }

    def next_page(self) -> str:
        if len(self.listed) <= PAGE_SIZE:
            return ""
        return with_query(self.request.path, self.request.GET.dict() | {"start": self.listed[-1]})

    @transaction.atomic
    def save(self, form: forms.Form) -> str:
        after, by_grade = self.next_page(), defaultdict(list)
        for each in self.observations:
            if (name := str(each.pk)) in form.changed_data:
                by_grade[form.cleaned_data[name]].append(each.pk)
            elif form.cleaned_data["rest"] and not each.label:
                by_grade[form.cleaned_data["rest"]].append(each.pk)
        for grade, ids in by_grade.items():
            labelling.label(self.user, self.object, ids, grade)
        self.done = f"Labels saved: {sum(map(len, by_grade.values()))}."
        if "train" in self.request.POST:
            return reverse("model-train", args=[self.object.pk])
        return after or self.request.get_full_path()
