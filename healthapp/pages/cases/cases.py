"""Listing, entering, changing and confirming cases."""

from functools import cached_property
from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.cases import cases, catalogue, photographs
from healthapp.cases.filters import CaseFilter
from healthapp.cases.models import MOST_TEXT, Case, FailureMode, Feature, Photograph
from healthapp.fleet.models import Component, ComponentType
from healthapp.health import alert_cases
from healthapp.health.models import Alert
from healthapp.pages.cases.ticks import FeatureForm
from healthapp.pages.shared.display import tag
from healthapp.pages.shared.tables import NOWRAP, DayColumn, LinkColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage, Page, user_of

CASES = Case.objects.select_related("mode", "component_type", "component")
PHOTOGRAPHS = Photograph.objects.filter(retired=False)
_STATE_TAGS = {
    "waiting": ("Not confirmed", "warning"),
    "confirmed": ("Confirmed", "good"),
    "retired": ("Retired", "plain"),
}


def state_tags(case: Case) -> str:
    state = tag(*_STATE_TAGS[cases.state_of(case)])
    return state + tag("Simulated", "info") if case.simulated else state


class CaseTable(tables.Table):
    id = LinkColumn("Case", attrs=NOWRAP)
    mode = tables.Column("Failure mode", order_by="mode__key")
    summary = tables.Column("Description", orderable=False)
    component_type = tables.Column("Component type", order_by="component_type__name")
    entered_at = DayColumn("Entered")
    confirmed_at = tables.Column("State", empty_values=(), attrs={"td": {"class": "case-tags"}})

    def render_confirmed_at(self, record: Case) -> str:
        return state_tags(record)


@requires(Right.VIEW)
class CaseList(ListPage):
    title, template_name = "Past failures", "cases/list.html"
    intro = "What failed, why, and what fixed it. Only confirmed cases give a diagnosis."
    queryset, table_class, filterset_class = CASES.defer("features"), CaseTable, CaseFilter
    buttons = [
        ("Enter a case", "case-create"),
        ("Import", "case-import"),
        ("Catalogue", "feature-list"),
    ]
    empty = "There is no case yet. Enter one, import a spreadsheet, or make one from an alert."

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        waiting = Case.objects.filter(**cases.STATES["waiting"]).count()
        return super().get_context_data(waiting=waiting, **context)


@requires(Right.VIEW)
class CaseDetail(Page):
    queryset = CASES.select_related("entered_by", "confirmed_by")
    title, template_name = "{object}", "cases/case.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        case, groups = self.object, []
        had = [
            (feature, case.features[pk])
            for pk, feature in catalogue.features_by_id().items()
            if pk in case.features
        ]
        for group, title in Feature.Group.choices:
            own = [(feature, value) for feature, value in had if feature.group == group]
            seen = [(feature, feature.say(value)) for feature, value in own if value is not False]
            if own:
                groups.append((title, seen, [each.name for each, value in own if value is False]))
        return super().get_context_data(
            tags=state_tags(case),
            feature_groups=groups,
            photographs=PHOTOGRAPHS.filter(case=case),
            **context,
        )


class _ManyFiles(forms.FileInput):
    allow_multiple_selected = True


def _text(help_text: str) -> forms.CharField:
    return forms.CharField(
        required=False, max_length=MOST_TEXT, widget=forms.Textarea, help_text=help_text
    )


class CaseForm(FeatureForm):
    component_type = forms.ModelChoiceField(ComponentType.objects.all(), required=False)
    description = _text("What failed, where and when, and what was seen.")
    mode = forms.ModelChoiceField(
        FailureMode.objects.filter(retired=False),
        label="Failure mode",
        required=False,
        empty_label="Not known yet",
    )
    cause = _text("Why it happened.")
    remedy = _text("What was done about it.")
    photographs = forms.Field(
        required=False,
        widget=_ManyFiles({"accept": "image/*"}),
        help_text=f"JPEG, PNG, TIFF, WebP or BMP, up to {photographs.MOST_BYTES >> 20} MB each.",
    )

    def given(self) -> dict[str, Any]:
        fields = dict(self.cleaned_data)
        return {"pictures": photographs.read_pictures(fields.pop("photographs") or []), **fields}


class CasePage(FormPage):
    form_class, template_name, back = CaseForm, "cases/form.html", "case-list"
    component: Component | None

    def get_form_kwargs(self) -> dict[str, Any]:
        had = self.object.features if self.object else {}
        return super().get_form_kwargs() | {"preferred": self.user.preferred_units, "had": had}

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if self.component:
            del form.fields["component_type"]
        if self.object:
            form.fields["mode"].queryset |= FailureMode.objects.filter(pk=self.object.mode_id)
        return form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(component=self.component, **context)


@requires(Right.ENTER_CASES)
class CaseCreate(CasePage):
    title, submit, done = "Enter a case", "Save the case", "Saved. A manager can now confirm it."

    def _named(self, name: str, model: Any) -> Any:
        pk = self.request.GET.get(name, "")
        if pk and not (pk.isdecimal() and len(pk) < 18):
            raise Http404
        return get_object_or_404(model, pk=pk) if pk else None

    @cached_property
    def alert(self) -> Alert | None:
        return self._named("alert", Alert)

    @cached_property
    def component(self) -> Component | None:  # type: ignore[override]
        return self.alert.component if self.alert else self._named("component", Component)

    def get_initial(self) -> dict[str, Any]:
        described = {"description": alert_cases.description_of(self.alert)} if self.alert else {}
        return described | super().get_initial() | self.request.POST.dict()

    def get_form_kwargs(self) -> dict[str, Any]:
        options = super().get_form_kwargs()
        # “Identify a failure” hands over its ticks, to be finished before they are saved.
        return options | {"data": None, "files": None} if "keep" in self.request.POST else options

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        observed = alert_cases.features_of(self.alert) if self.alert else []
        said = [(feature, feature.say(value)) for feature, value in observed]
        return super().get_context_data(alert=self.alert, observed=said, **context)

    def save(self, form: CaseForm) -> Case:
        if self.alert:
            return alert_cases.enter_case_from(self.user, self.alert, **form.given())
        return cases.enter_case(self.user, component=self.component, **form.given())


@requires(Right.ENTER_CASES)
class CaseEdit(CasePage):
    queryset, title = CASES, "Change {object}"
    intro = "A confirmed case waits for a manager again after any change but a new photograph."

    @cached_property
    def component(self) -> Component | None:  # type: ignore[override]
        return self.object.component

    def get_initial(self) -> dict[str, Any]:
        names = ("component_type", "description", "mode", "cause", "remedy")
        return {name: getattr(self.object, name) for name in names}

    def save(self, form: CaseForm) -> Case:
        return cases.change_case(self.user, self.object, **form.given())


@requires(Right.APPROVE)
@require_POST
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        cases.confirm_cases(user_of(request), [get_object_or_404(Case, pk=pk)])
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect("case-detail", pk)


class WaitingForm(forms.Form):
    cases = forms.ModelMultipleChoiceField(
        CASES.filter(**cases.STATES["waiting"]), error_messages={"required": "Tick some cases."}
    )


@requires(Right.APPROVE)
class ConfirmMany(FormPage):
    title, submit, done, back = "Confirm cases", "Confirm those ticked", "Confirmed.", "case-list"
    intro = "From then on they take part in every diagnosis."
    form_class, template_name = WaitingForm, "cases/confirm.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        waiting = CASES.filter(**cases.STATES["waiting"]).exclude(mode=None).defer("features")
        return super().get_context_data(waiting=waiting[: cases.MOST_CONFIRMED_AT_ONCE], **context)

    def save(self, form: WaitingForm) -> None:
        cases.confirm_cases(self.user, form.cleaned_data["cases"])


@requires(Right.APPROVE)
class CaseRetire(ConfirmPage):
    queryset = CASES
    intro = "A retired case is kept, but left out of diagnoses, searches and training."

    def get_title(self) -> str:
        return f"{'Restore' if self.object.retired else 'Retire'} {self.object}?"

    def save(self, form: forms.Form) -> None:
        cases.retire_case(self.user, self.object, not self.object.retired)


@requires(Right.VIEW)
@require_safe
def photograph(request: HttpRequest, pk: int) -> HttpResponseBase:
    return photographs.shown(get_object_or_404(PHOTOGRAPHS, pk=pk), "small" in request.GET)


@requires(Right.DOWNLOAD_ORIGINALS)
@require_safe
def original_photograph(request: HttpRequest, pk: int) -> HttpResponseBase:
    return photographs.original(user_of(request), get_object_or_404(Photograph, pk=pk))


@requires(Right.ENTER_CASES)
class PhotographRemove(ConfirmPage):
    queryset, title, submit, done = PHOTOGRAPHS, "Remove {object}?", "Remove", "Removed."

    def back_url(self) -> str:
        return reverse("case-detail", args=[self.object.case_id])

    def save(self, form: forms.Form) -> None:
        photographs.remove(self.user, self.object)
