"""Listing, reading, confirming and retiring cases."""

from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.cases import cases, catalogue
from healthapp.cases.filters import CaseFilter
from healthapp.cases.models import Case, Feature, Photograph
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
        return f"{self._act()} {self.object}?"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | {"submit": self._act()}

    def _act(self) -> str:
        return "Restore" if self.object.retired else "Retire"

    def save(self, form: forms.Form) -> None:
        cases.retire_case(self.user, self.object, not self.object.retired)
