"""Schedules, their coming runs, and what became of the past ones."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import django_tables2 as tables
from django.conf import settings
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.pages.reports.schedule_form import ScheduleForm, TimingForm
from healthapp.pages.shared import display
from healthapp.pages.shared.links import link_to
from healthapp.pages.shared.tables import WhenColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage, Page, paged
from healthapp.reports import mailing, schedules, timetable
from healthapp.reports.models import Delivery, Schedule
from healthapp.wording import some_of

TONES = {"sent": "good", "failed": "bad", "not_sent": "warning", "pending": "plain"}


def _local(moments: Iterable[datetime], zone: str) -> list[str]:
    local = (moment.astimezone(ZoneInfo(zone)) for moment in moments)
    return [f"{each:%a} {display.day(each.date())}, {each:%H:%M %Z}" for each in local]


def _outcome(name: str) -> str:
    return display.tag(Delivery.Outcome(name).label, TONES[name])


class ScheduleTable(tables.Table):
    kind = tables.Column("Report")
    cron = tables.Column("When", orderable=False)
    recipients = tables.Column("To", orderable=False)
    next_run_at = tables.Column("Next run", default="Paused")
    last_outcome = tables.Column("Last run")

    def render_kind(self, record: Schedule) -> str:
        return link_to(record)

    def render_cron(self, record: Schedule) -> str:
        return timetable.in_words(record.cron, record.timezone)

    def render_recipients(self, value: list[str]) -> str:
        return some_of(value, 3)

    def render_next_run_at(self, value: datetime, record: Schedule) -> str:
        return _local([value], record.timezone)[0]

    def render_last_outcome(self, value: str) -> str:
        return _outcome(value)


class DeliveryTable(tables.Table):
    due_at = WhenColumn("Due", default="On request")
    report = tables.Column()
    outcome = tables.Column()
    message = tables.TemplateColumn(
        template_name="reports/delivery.html", verbose_name="Mail", orderable=False
    )

    def render_report(self, record: Delivery) -> str:
        return link_to(record.report, f"No. {record.report_id}")

    def render_outcome(self, record: Delivery) -> str:
        return _outcome(record.outcome)


@requires(Right.SCHEDULE)
class ScheduleList(ListPage):
    title, template_name = "Report schedules", "reports/schedules.html"
    queryset = Schedule.objects.select_related("aircraft").annotate(
        last_outcome=Subquery(
            Delivery.objects.filter(schedule=OuterRef("pk")).values("outcome")[:1]
        )
    )
    table_class = ScheduleTable
    buttons = [("Add a schedule", "schedule-create")]
    empty = "Add a schedule to have a report made and sent every day, week or month."
    extra_context = {"mail_enabled": lambda: settings.EMAIL_ENABLED}


@requires(Right.SCHEDULE)
class ScheduleDetail(Page):
    queryset = Schedule.objects.select_related("aircraft")
    title, template_name = "{object}", "reports/schedule.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        schedule = self.object
        deliveries = schedule.deliveries.select_related("report")
        return super().get_context_data(
            timing=timetable.in_words(schedule.cron, schedule.timezone),
            coming=_local(schedules.coming_runs(schedule), schedule.timezone),
            deliveries=paged(self.request, DeliveryTable(deliveries), per_page=20),
            busy=deliveries.filter(outcome=Delivery.Outcome.PENDING).exists(),
            mail_enabled=settings.EMAIL_ENABLED,
            **context,
        )


@requires(Right.SCHEDULE)
class EditSchedule(FormPage):
    queryset = Schedule.objects.all()
    form_class, template_name, back = ScheduleForm, "reports/schedule_form.html", "schedule-list"
    extra_context = ScheduleList.extra_context

    def get_title(self) -> str:
        return "Change the schedule" if self.object else "Add a schedule"

    def get_initial(self) -> dict[str, Any]:
        if not (schedule := self.object):
            return {"recipients": self.user.email, **super().get_initial()}
        names = ("kind", "aircraft", "cron", "timezone", "paused")
        return {
            **{name: getattr(schedule, name) for name in names},
            **timetable.choices_in(schedule.cron),
            "recipients": "\n".join(schedule.recipients),
        }

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if not self.object:
            del form.fields["paused"]
        return form

    def save(self, form: ScheduleForm) -> Schedule:
        if not self.object:
            return schedules.add_schedule(self.user, **form.cleaned_data)
        schedules.change_schedule(self.user, self.object, **form.cleaned_data)
        return self.object


@requires(Right.SCHEDULE)
def preview(request: HttpRequest) -> HttpResponse:
    """The coming runs of a schedule that is being typed."""
    form = TimingForm(request.GET)
    coming = []
    if form.is_valid():
        cron, zone = form.cleaned_data["cron"], form.cleaned_data["timezone"]
        coming = _local(timetable.next_times(cron, zone, timezone.now(), 5), zone)
    return render(request, "reports/coming.html", {"coming": coming, "problems": form.errors})


@requires(Right.SCHEDULE)
class SendNow(ConfirmPage):
    queryset = Schedule.objects.all()
    title, submit, done = "Send {object} now?", "Send now", "The report is being made."

    def save(self, form: Any) -> None:
        schedules.send_now(self.user, self.object)


@requires(Right.SCHEDULE)
class SendAgain(ConfirmPage):
    queryset = Delivery.objects.all()
    title, submit, done, back = "Send it again?", "Send again", "Trying again.", "schedule-list"

    def save(self, form: Any) -> Schedule:
        mailing.send_again(self.user, self.object)
        return self.object.schedule
