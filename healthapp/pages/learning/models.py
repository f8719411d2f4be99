"""The list of models, and one model's page and definition."""

from functools import cached_property
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import ComponentType
from healthapp.learning import approvals, definitions, gathering, inputs, verdicts, versions
from healthapp.learning.checks import FEWEST_ROWS
from healthapp.learning.failures import mark_run_to_failure
from healthapp.learning.kind import kinds
from healthapp.learning.models import LabelSource, Model, Verdict, Version
from healthapp.pages.learning.definition_form import DefinitionForm, batches_of
from healthapp.pages.learning.tables import ModelTable, RankingTable, VersionTable
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage, Page, paged
from healthapp.recordings.models import Observation

MODELS = Model.objects.select_related("component_type", "approved").defer(
    "approved__details", "approved__inputs"
)


class TickFilter(django_filters.Filter):
    field_class = forms.BooleanField


class ModelFilter(django_filters.FilterSet):
    component_type = django_filters.ModelChoiceFilter(
        label="Component type", queryset=ComponentType.objects.all()
    )
    retired = TickFilter(label="Retired")


@requires(Right.VIEW)
class ModelList(ListPage):
    title = "Models"
    intro = "Questions that are asked of each new flight or reading, beside the limits."
    table_class: type[tables.Table] = ModelTable
    filterset_class = ModelFilter
    buttons = [("New model", "model-create"), ("Import", "model-import")]
    empty = (
        "There is no model yet. Write down an expert's rules, or learn from past readings and "
        "failures, with New model."
    )

    def get_queryset(self) -> Any:
        calling = (
            Verdict.objects.filter(model=OuterRef("pk"), latest=True, attention=True)
            .filter(component__retired=False)
            .exclude(observation__label=Observation.FAILED)
            .order_by()
            .values("model")
        )
        waiting = Version.objects.filter(
            model=OuterRef("pk"),
            state=Version.State.READY,
            approvals=None,
            pk__gt=Coalesce(OuterRef("approved"), 0),
        )
        return MODELS.annotate(
            calling=Subquery(calling.annotate(n=Count("pk")).values("n")),
            waiting=Subquery(waiting.values("pk")[:1]),
        )


@requires(Right.VIEW)
class ModelDetail(Page):
    queryset = approvals.with_judging(MODELS)
    title, template_name = "{object}", "learning/model.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        model = self.object
        made = model.versions.select_related("created_by").defer("details", "inputs")
        *parameters, label_column = inputs.describe([*model.parameters, model.label_column])
        return super().get_context_data(
            model=model,
            inputs=parameters,
            label_column=label_column,
            write_page=f"{model.kind}-write" if model.method.written_by_hand else "",
            can_train=not model.method.written_by_hand or versions.newest(model),
            versions=paged(self.request, VersionTable(made, prefix="v-"), 10),
            ranking=paged(self.request, RankingTable(verdicts.ranking(model), prefix="r-"), 25),
            approvals=model.approvals.values(
                "version__number", "since", "zone", "user__username", "created_at"
            )[:5],
            **context,
        )


class Choice(forms.Form):
    component_type = forms.ModelChoiceField(
        ComponentType.objects.filter(obsolete=False),
        required=False,
        empty_label="Choose…",
        help_text="Failure cases need none.",
    )
    kind = forms.ChoiceField(choices=lambda: [(name, name) for name in kinds()])

    def clean(self) -> None:
        kind = kinds().get(self.cleaned_data.get("kind", ""))
        if (
            kind
            and LabelSource.OWN not in kind.label_sources
            and not self.cleaned_data.get("component_type")
        ):
            self.add_error("component_type", "Choose the component type to ask about.")


class DefinitionPage(FormPage):
    form_class = DefinitionForm
    template_name, back = "learning/definition.html", "model-list"
    model: Model

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"model": self.model}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(model=self.model, **context)

    def record_failures(self, form: DefinitionForm, model: Model) -> None:
        if form.cleaned_data.get("ran_to_failure") and model.label_source == LabelSource.FAILURES:
            assert model.component_type
            mark_run_to_failure(self.user, model.component_type, model.batch)


@requires(Right.TRAIN)
class ModelCreate(DefinitionPage):
    """First the component type and the kind, on which the rest of the form depends."""

    title, submit, done = "New model", "Continue", ""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        choice = Choice(request.GET if "kind" in request.GET else None, initial=request.GET.dict())
        if not choice.is_valid():
            context = {"title": self.title, "form": choice, "kinds": kinds().values()}
            return render(request, "learning/choice.html", context)
        self.model = Model(**choice.cleaned_data)
        return super().dispatch(request, *args, **kwargs)

    @transaction.atomic
    def save(self, form: DefinitionForm) -> str:
        model = definitions.define(
            self.user, self.model.component_type, kind=self.model.kind, **form.definition()
        )
        self.record_failures(form, model)
        return reverse(_first_step(model), args=[model.pk])


def _first_step(model: Model) -> str:
    if model.method.written_by_hand:
        return f"{model.kind}-write"
    labelled = gathering.observations_for(model).exclude(label__in=["", Observation.FAILED])
    if model.label_source == LabelSource.MARKS and labelled[:FEWEST_ROWS].count() < FEWEST_ROWS:
        return "model-label"
    return "model-train"


@requires(Right.TRAIN)
class ModelEdit(DefinitionPage):
    queryset = MODELS
    title = "Change “{object}”"
    intro = "This applies to the next version. Those that exist stay as they are."

    @cached_property
    def model(self) -> Model:  # type: ignore[override]
        return self.object

    @transaction.atomic
    def save(self, form: DefinitionForm) -> Model:
        model = definitions.redefine(self.user, self.object, **form.definition())
        self.record_failures(form, model)
        return model


class FailuresForm(forms.Form):
    batch = forms.ChoiceField()
    failed = forms.BooleanField(
        label="Each of its components failed after its last observation",
        required=False,
        initial=True,
        help_text="Those that are not installed are then retired. Leave this off to take it back.",
    )


@requires(Right.LABEL)
class ModelFailures(FormPage):
    queryset = MODELS.exclude(component_type=None)
    form_class = FailuresForm
    title = "A batch that ran to failure"
    intro = "For rig tests and public data. A single part's failure is recorded with its removal."

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["batch"].choices = [("", "Choose…"), *batches_of(self.object.component_type)]
        form.fields["batch"].initial = self.object.batch
        return form

    def save(self, form: FailuresForm) -> None:
        count = mark_run_to_failure(self.user, self.object.component_type, **form.cleaned_data)
        self.done = f"The last observation of {count:,} components was changed."


@requires(Right.APPROVE)
class ModelJudgeEarlier(ConfirmPage):
    queryset = MODELS
    title, submit, done = "Judge earlier observations?", "Judge them", "They are being judged."
    intro = (
        "The approved version judges the past of every component in use, in place of any earlier "
        "version. Old faults may open alerts."
    )

    def save(self, form: forms.Form) -> None:
        approvals.judge_earlier(self.user, self.object)


@requires(Right.APPROVE)
class ModelWithdraw(ConfirmPage):
    queryset = MODELS
    title, submit, danger, done = "Withdraw “{object}”?", "Withdraw", True, "Withdrawn."
    intro = (
        "It stops judging, and its findings are superseded. An alarm that it raised stays open "
        "until a manager closes it. Its versions are kept."
    )

    def save(self, form: forms.Form) -> None:
        approvals.withdraw(self.user, self.object)


@requires(Right.APPROVE)
class ModelRetire(ConfirmPage):
    queryset = MODELS
    title, submit, danger, done = "Retire “{object}”?", "Retire", True, "Retired."
    intro = "It leaves the list, and takes no new versions. Those it has can still be read."

    def save(self, form: forms.Form) -> None:
        definitions.retire(self.user, self.object)
