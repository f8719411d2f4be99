"""Work done."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import truncatechars
from django.utils import timezone
from django.utils.html import format_html

from diagnostics.catalogue import label
from healthapp.accounts import audit
from healthapp.accounts.access import requires
from healthapp.accounts.models import AuditEntry
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft, Component
from healthapp.health.gathering import worst_zone_first
from healthapp.health.models import Alert
from healthapp.health.trends import parameter_of
from healthapp.maintenance import actions, rights
from healthapp.maintenance.fixes import fix_of
from healthapp.maintenance.models import Action, Interval
from healthapp.pages.components import ComponentList, ComponentTable
from healthapp.pages.maintenance.action_form import ActionForm
from healthapp.pages.shared.display import tag
from healthapp.pages.shared.ids import asked_id
from healthapp.pages.shared.links import link_to, url_of
from healthapp.pages.shared.tables import NAME, NOWRAP, NUMBER, DayColumn, LinkColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage, Page


def action_rows() -> QuerySet[Action]:
    return Action.objects.select_related("component", "aircraft", "replacement")


class ActionTable(tables.Table):
    time = DayColumn("Date")
    kind = tables.Column("Work", attrs=NOWRAP)
    aircraft = LinkColumn(attrs=NOWRAP)
    component = LinkColumn(attrs=NAME, orderable=False)
    description = tables.Column("What was done", orderable=False, empty_values=())
    hours = tables.Column(attrs=NUMBER, orderable=False)
    performed_by = tables.Column("Done by", orderable=False)
    work_order = tables.Column(attrs=NAME)

    class Meta:
        empty_text = "No work has been recorded."

    def render_kind(self, value: str, record: Action) -> str:
        return link_to(record, value)

    def render_hours(self, value: float) -> str:
        return f"{value:,.1f} h"

    def render_description(self, value: str, record: Action) -> str:
        found = {True: ("Failure confirmed", "bad"), False: ("No failure found", "plain")}
        tags = [(record.get_removal_display(), "plain")] if record.removal else []
        if record.failure_confirmed is not None:
            tags.append(found[record.failure_confirmed])
        if record.component.simulated:
            tags.append(("Simulated", "info"))
        if record.voided_at:
            tags.append(("Void", "warning"))
        words = [truncatechars(value, 140), *(tag(*each) for each in tags)]
        return format_html(" ".join(["{}"] * len(words)), *words)


class ActionFilter(django_filters.FilterSet):
    words = django_filters.CharFilter(label="Words, work order or serial", method="mentioning")
    aircraft = django_filters.ModelChoiceFilter(label="Aircraft", queryset=Aircraft.objects.all())
    kind = django_filters.ChoiceFilter(label="Work", choices=Action.Kind.choices)
    show = django_filters.ChoiceFilter(
        label="Show",
        empty_label="All but void",
        method="keep",
        choices=[("shop", "Awaiting the shop's finding"), ("void", "Void")],
    )

    def mentioning(self, rows: QuerySet[Action], name: str, words: str) -> QuerySet[Action]:
        fields = ("description", "work_order", "performed_by", "component__serial_number")
        return rows.filter(Q(*((f"{each}__icontains", words) for each in fields), _connector=Q.OR))

    def keep(self, rows: QuerySet[Action], name: str, show: str) -> QuerySet[Action]:
        return (
            rows.filter(removal="unscheduled", failure_confirmed=None) if show == "shop" else rows
        )


@requires(Right.VIEW)
class ActionList(ListPage):
    title, intro = "Work done", "Inspections, repairs, removals and replacements, the latest first."
    table_class, filterset_class = ActionTable, ActionFilter
    buttons = [("Record work", "action-create"), ("Import a spreadsheet", "history-import")]
    empty = "No work has been recorded. Record it here, or from an alert's or a component's page."

    def get_queryset(self) -> QuerySet[Action]:
        return action_rows().filter(voided_at__isnull=self.request.GET.get("show") != "void")


@requires(Right.VIEW)
class ActionDetail(Page):
    title, template_name, queryset = "{object}", "maintenance/action.html", action_rows()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        action = self.object
        alerts = list(action.alerts.order_by(worst_zone_first(), "id"))
        corrections = audit.entries_about(action).filter(verb="corrected").reverse()
        return super().get_context_data(
            fix=fix_of(action),
            alerts=alerts,
            still_open=[] if action.voided_at else [a.pk for a in alerts if not a.closed_at],
            may_change=rights.may_change(self.user, action) and not action.voided_at,
            parameters=[label(name) for name in action.parameters],
            parameter=parameter_of(action.replacement or action.component, action.parameters),
            corrections=[(entry, list(_changes(entry))) for entry in corrections],
            **context,
        )


def _changes(entry: AuditEntry) -> Iterator[tuple[str, ...]]:
    """Each field's name, with what it said before and after."""
    for name, values in entry.details.items():
        yield name.replace("_", " "), *map(_in_words, values)


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)


class ChoiceTable(ComponentTable):
    record = tables.TemplateColumn(
        '{% button "Record work" "action-create" component=record.pk %}',
        verbose_name="",
        orderable=False,
        attrs=NOWRAP,
    )

    class Meta(ComponentTable.Meta):
        pass


@requires(Right.RECORD_WORK)
class ChooseComponent(ComponentList):
    title, intro = "Record work", "Choose the component that it was done on."
    table_class, buttons = ChoiceTable, []


@requires(Right.RECORD_WORK)
class Record(FormPage):
    form_class, template_name = ActionForm, "maintenance/action_form.html"
    submit, done = "Record the work", "The work is recorded."

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not (asked_id(request, "component") or asked_id(request, "alert")):
            return redirect("action-choose")
        return super().dispatch(request, *args, **kwargs)

    @cached_property
    def alert(self) -> Alert | None:
        pk = asked_id(self.request, "alert")
        return get_object_or_404(Alert, pk=pk) if pk else None

    @cached_property
    def component(self) -> Component:
        pk = asked_id(self.request, "component") or (self.alert and self.alert.component_id)
        return get_object_or_404(Component, pk=pk)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(component=self.component, **context)

    def get_title(self) -> str:
        return f"Record work on {self.component.aircraft or ''} {self.component}"

    def back_url(self) -> str:
        return url_of(self.alert or self.component)

    def get_initial(self) -> dict[str, Any]:
        interval = Interval.objects.filter(pk=asked_id(self.request, "interval") or 0).first()
        return {
            "description": interval.name if interval else "",
            "kind": self.request.GET.get("kind", Action.Kind.INSPECTION),
            "performed_by": str(self.user),
            "meter": actions.usual_meter(self.component, timezone.now()),
            "alerts": [self.alert.pk] if self.alert else [],
            "intervals": [interval.pk] if interval else [],
        }

    def get_form_kwargs(self) -> dict[str, Any]:
        return {**super().get_form_kwargs(), "user": self.user, "component": self.component}

    def save(self, form: ActionForm) -> Action:
        return actions.record(self.user, self.component, **form.entry())


@requires(Right.RECORD_WORK)
class Correct(FormPage):
    form_class, template_name = ActionForm, "maintenance/action_form.html"
    queryset, title, done = action_rows(), "Correct: {object}", "The entry is corrected."
    intro = "What it said before is kept. For the wrong kind of work or the wrong part, void it."

    def get_initial(self) -> dict[str, Any]:
        action = self.object
        return {name: getattr(action, name, None) for name in ActionForm.base_fields} | {
            "time": action.time.replace(second=0, microsecond=0),  # the picker shows minutes
            "alerts": [alert.pk for alert in action.alerts.all()],
            "intervals": [interval.pk for interval in action.intervals.all()],
        }

    def get_form_kwargs(self) -> dict[str, Any]:
        rights.require_right(self.user, self.object)
        about = {"user": self.user, "component": self.object.component, "action": self.object}
        return super().get_form_kwargs() | about

    def save(self, form: ActionForm) -> None:
        actions.correct(self.user, self.object, **form.entry())


class VoidForm(forms.Form):
    reason = forms.CharField(label="What was wrong with it", max_length=500)


@requires(Right.RECORD_WORK)
class Void(ConfirmPage):
    queryset, form_class = action_rows(), VoidForm
    title, submit, danger, done = "Void: {object}", "Void the entry", True, "The entry is void."
    intro = (
        "The entry is kept, marked void. Parts go back where they were, and its readings, baseline "
        "resets and labels are taken back. Alerts that were closed after it open again."
    )

    def get_form_kwargs(self) -> dict[str, Any]:
        rights.require_right(self.user, self.object)
        return super().get_form_kwargs()

    def save(self, form: VoidForm) -> None:
        actions.void(self.user, self.object, **form.cleaned_data)
