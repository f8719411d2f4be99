"""Alerts as a work list."""

from collections.abc import Iterable
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from healthapp.accounts.access import requires
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft, Zone
from healthapp.health import alerts
from healthapp.health.findings import parameters_in
from healthapp.health.gathering import MOST_CLEAN_FLIGHTS, worst_zone_first
from healthapp.health.models import Alert, Kind
from healthapp.health.trends import parameter_of
from healthapp.maintenance import actions
from healthapp.pages.findings import FindingTable, finding_rows, finding_url
from healthapp.pages.shared import display
from healthapp.pages.shared.ids import is_id
from healthapp.pages.shared.tables import NOWRAP, NUMBER, LinkColumn
from healthapp.pages.shared.views import FormPage, ListPage, Page, paged, user_of
from healthapp.wording import counted

OUTCOMES = {
    Alert.Outcome.FAULT_CONFIRMED: "Fault confirmed: the fault was real",
    Alert.Outcome.NO_FAULT_FOUND: "No fault found: it was inspected, and is sound",
    Alert.Outcome.SENSOR: "Sensor: the probe or its wiring was at fault",
    Alert.Outcome.ALREADY_REPAIRED: "Already repaired: the log is older than the repair",
    Alert.Outcome.LIMIT_WAS_WRONG: "Limit was wrong: correct the limit too",
}


def alert_rows() -> QuerySet[Alert]:
    rows = Alert.objects.select_related("component__aircraft", "assigned_to")
    rows = rows.annotate(
        last_cycle=F("last_finding__observation__cycle"), worked_on=actions.worked_on()
    )
    return rows.order_by(worst_zone_first(), "-last_seen", "-id")


def clean_flights(alert: Alert) -> str:
    return f"{alert.clean_flights}{' or more' * (alert.clean_flights >= MOST_CLEAN_FLIGHTS)}"


class AlertTable(tables.Table):
    id = tables.TemplateColumn(template_name="health/alert_name.html", verbose_name="Alert")
    aircraft = LinkColumn(accessor="component__aircraft", verbose_name="Aircraft", attrs=NOWRAP)
    component = LinkColumn(orderable=False)
    message = tables.TemplateColumn(
        template_name="health/alert_summary.html", verbose_name="Why", orderable=False
    )
    last_seen = tables.Column("Last seen", empty_values=(), attrs=NOWRAP)
    flights = tables.Column("Flights", attrs=NUMBER)
    clean_flights = tables.Column(
        "Clean since", attrs={"cell": {"class": "number d-none d-lg-table-cell"}}
    )

    class Meta:
        empty_text = "No open alerts."

    def render_last_seen(self, record: Any) -> str:
        if record.last_seen or record.last_cycle is None:
            return display.day(record.last_seen)
        return f"Cycle {record.last_cycle}"

    def render_clean_flights(self, record: Alert) -> str:
        return clean_flights(record)


class TickColumn(tables.Column):
    def render(self, record: Alert) -> str:
        box = '<input type="checkbox" name="alerts" value="{0}" aria-label="Select alert {0}">'
        return "" if record.closed_at else format_html(box, record.pk)


class SelectableAlertTable(AlertTable):
    select = TickColumn("", accessor="pk", orderable=False)

    class Meta(AlertTable.Meta):
        sequence = ("select", "...")


class AlertFilter(django_filters.FilterSet):
    show = django_filters.ChoiceFilter(
        label="Show",
        empty_label="Open",
        method="keep",
        choices=[
            ("new", "Not acknowledged"),
            ("mine", "Assigned to me"),
            ("worked", "With work done"),
            ("retired", "Open on retired components"),
            ("closed", "Closed"),
        ],
    )
    aircraft = django_filters.ModelChoiceFilter(
        "component__aircraft", label="Aircraft", queryset=Aircraft.objects.all()
    )
    zone = django_filters.ChoiceFilter(label="Zone", choices=Zone.choices)
    kind = django_filters.ChoiceFilter(label="Kind", choices=Kind.choices)

    def keep(self, rows: QuerySet[Alert], name: str, show: str) -> QuerySet[Alert]:
        if show == "closed":
            return rows.order_by("-closed_at")
        if show == "worked":
            return rows.filter(actions.worked_on())
        if show == "mine":
            return rows.filter(assigned_to=self.request.user)
        return rows.filter(acknowledged_at=None) if show == "new" else rows


@requires(Right.VIEW)
class AlertList(ListPage):
    title, template_name = "Alerts", "health/alerts.html"
    intro = "Each gathers the repeats of one problem on one component. Worst first."
    table_class, filterset_class = SelectableAlertTable, AlertFilter
    empty = "No alerts are open."

    def get_queryset(self) -> QuerySet[Alert]:
        show = self.request.GET.get("show")
        if show == "closed":
            return alert_rows().exclude(closed_at=None)
        return alert_rows().filter(closed_at=None, component__retired=show == "retired")


class CommentForm(forms.Form):
    text = forms.CharField(
        label="Comment", widget=forms.Textarea, max_length=alerts.MAX_TEXT_LENGTH
    )


@requires(Right.VIEW)
class AlertDetail(Page):
    queryset, template_name = alert_rows(), "health/alert.html"

    def get_title(self) -> str:
        return f"{self.object}: {self.object.component}"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        alert = self.object
        findings = finding_rows().filter(alert=alert)
        worst = findings.order_by(worst_zone_first(), "-order").first()
        table = FindingTable(findings, exclude=["component", "alert_id", "kind"])
        return super().get_context_data(
            worst=worst,
            chart_url=worst and finding_url(worst),
            parameter=parameter_of(alert.component, parameters_in(alert.condition)),
            clean_flights=clean_flights(alert),
            findings=paged(self.request, table, 10),
            events=alert.events.select_related("user"),
            comment_form=CommentForm(),
            **context,
        )


def _selected(ids: list[str]) -> QuerySet[Alert]:
    return alert_rows().filter(pk__in=[each for each in ids if is_id(each)], closed_at=None)


def _none_selected(request: HttpRequest) -> HttpResponse:
    messages.warning(request, "Select at least one open alert first.")
    return redirect("alert-list")


def _acknowledge(request: HttpRequest, alert: Alert) -> None:
    try:
        alerts.acknowledge(user_of(request), alert)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        if alert.outcome == Alert.Outcome.CLEARED:
            flights = clean_flights(alert)
            messages.info(
                request, f"{alert} closed by itself: {flights} clean flights followed it."
            )


@requires(Right.ACKNOWLEDGE_ALERTS)
@require_POST
def acknowledge(request: HttpRequest, pk: int) -> HttpResponse:
    _acknowledge(request, get_object_or_404(Alert, pk=pk))
    return redirect("alert-detail", pk)


@requires(Right.ACKNOWLEDGE_ALERTS)
@require_POST
def acknowledge_many(request: HttpRequest) -> HttpResponse:
    if not (chosen := _selected(request.POST.getlist("alerts"))):
        return _none_selected(request)
    messages.success(request, f"Acknowledged {counted(len(chosen), 'alert')}.")
    for alert in chosen:
        _acknowledge(request, alert)
    return redirect("alert-list")


@requires(Right.ACKNOWLEDGE_ALERTS)
class Comment(FormPage):
    title, submit, done = "Comment on {object}", "Add the comment", ""
    queryset, form_class = Alert.objects.all(), CommentForm

    def save(self, form: CommentForm) -> None:
        alerts.comment(self.user, self.object, **form.cleaned_data)


class AssignForm(forms.Form):
    assignee = forms.ModelChoiceField(
        User.objects.approved(), label="Assign to", required=False, empty_label="Nobody"
    )


@requires(Right.ACKNOWLEDGE_ALERTS)
class Assign(FormPage):
    title, submit, done = "Assign {object}", "Assign", ""
    queryset, form_class = Alert.objects.all(), AssignForm

    def get_initial(self) -> dict[str, Any]:
        return {"assignee": self.object.assigned_to_id or self.user.pk}

    def save(self, form: AssignForm) -> None:
        alerts.assign(self.user, self.object, **form.cleaned_data)


class OutcomeForm(forms.Form):
    outcome = forms.ChoiceField(choices=OUTCOMES, widget=forms.RadioSelect)
    reason = forms.CharField(label="What was found or done", widget=forms.Textarea)


class CloseForm(OutcomeForm):
    accept_as_normal = forms.BooleanField(
        label="With no fault found, take these readings as the new normal",
        required=False,
        help_text="Resets the baseline of these parameters. The limits stay as they are.",
    )


def _work_done(closing: Iterable[Any]) -> dict[str, str]:
    """The reason starts as the latest work that was recorded for each."""
    latest = (actions.standing().filter(alerts=each).first() for each in closing if each.worked_on)
    return {"reason": "\n".join(dict.fromkeys(actions.in_words(each) for each in latest if each))}


@requires(Right.CLOSE_ALERTS)
class Close(FormPage):
    title, submit, done = "Close {object}", "Close the alert", "{object} is closed."
    intro = "This covers the findings that it has now. Any other finding opens a new alert."
    queryset, template_name = alert_rows(), "health/close.html"

    def get_initial(self) -> dict[str, Any]:
        return _work_done([self.object])

    def get_form_class(self) -> type[forms.Form]:
        return CloseForm if self.object.kind in (Kind.DEVIATION, Kind.TREND) else OutcomeForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(closing=[self.object], **context)

    def save(self, form: OutcomeForm) -> None:
        alerts.close(self.user, self.object, **form.cleaned_data)


@requires(Right.CLOSE_ALERTS)
class CloseMany(FormPage):
    title, submit, done, back = "Close alerts", "Close them", "They are closed.", "alert-list"
    intro = "For alerts with one explanation, such as those from old logs."
    form_class, template_name = OutcomeForm, "health/close.html"

    def chosen(self) -> QuerySet[Alert]:
        return _selected(self.request.GET.getlist("alerts"))

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request, *args, **kwargs) if self.chosen() else _none_selected(request)

    def get_initial(self) -> dict[str, Any]:
        return _work_done(self.chosen())

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(closing=self.chosen(), **context)

    def save(self, form: OutcomeForm) -> None:
        alerts.close_many(self.user, self.chosen(), **form.cleaned_data)


class ReopenForm(forms.Form):
    reason = forms.CharField(label="Why it should not have been closed", max_length=500)


@requires(Right.CLOSE_ALERTS)
class Reopen(FormPage):
    title, submit, done = "Reopen {object}", "Reopen the alert", ""
    intro = "If a later alert is open for the same problem, its findings join that one."
    queryset, form_class = Alert.objects.all(), ReopenForm

    def save(self, form: ReopenForm) -> Alert:
        return alerts.reopen(self.user, self.object, **form.cleaned_data)


urlpatterns = [
    path("alerts/", AlertList.as_view(), name="alert-list"),
    path("alerts/acknowledge/", acknowledge_many, name="alert-acknowledge-many"),
    path("alerts/close/", CloseMany.as_view(), name="alert-close-many"),
    path("alerts/<int:pk>/", AlertDetail.as_view(), name="alert-detail"),
    path("alerts/<int:pk>/acknowledge/", acknowledge, name="alert-acknowledge"),
    path("alerts/<int:pk>/assign/", Assign.as_view(), name="alert-assign"),
    path("alerts/<int:pk>/comment/", Comment.as_view(), name="alert-comment"),
    path("alerts/<int:pk>/close/", Close.as_view(), name="alert-close"),
    path("alerts/<int:pk>/reopen/", Reopen.as_view(), name="alert-reopen"),
]
