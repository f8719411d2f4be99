"""Setting schedules, and starting each of their runs once."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils import timezone as clock

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import Aircraft
from healthapp.reports import issuing, timetable
from healthapp.reports.models import Delivery, Kind, Report, Schedule

MOST_RECIPIENTS = 50


@transaction.atomic
def add_schedule(
    user: User | None,
    kind: str,
    cron: str,
    recipients: Iterable[str],
    timezone: str = "UTC",
    aircraft: Aircraft | None = None,
    paused: bool = False,
) -> Schedule:
    schedule = Schedule(
        kind=kind,
        aircraft=aircraft,
        cron=" ".join(cron.split()),
        timezone=timezone,
        recipients=_addresses(recipients),
        paused=paused,
        owner=user,
    )
    _plan(schedule)
    return saving.add(user, schedule, cron=schedule.cron, recipients=schedule.recipients)


@transaction.atomic
def change_schedule(user: User | None, schedule: Schedule, **fields: Any) -> None:
    Schedule.objects.select_for_update().get(pk=schedule.pk)
    schedule.refresh_from_db()
    before = (schedule.cron, schedule.timezone, schedule.paused)
    if "recipients" in fields:
        fields["recipients"] = _addresses(fields["recipients"])
    if "cron" in fields:
        fields["cron"] = " ".join(fields["cron"].split())
    saving.change(user, schedule, **fields)
    # A run that is due already must survive a change of recipients.
    if before != (schedule.cron, schedule.timezone, schedule.paused):
        _plan(schedule)
        schedule.save(update_fields=["next_run_at"])


@transaction.atomic
def send_now(user: User | None, schedule: Schedule) -> Delivery:
    """An extra run, over the kind's usual period. The timetable goes on as it was."""
    report = issuing.draft(user, schedule.kind, schedule.aircraft)
    audit.record(user, "sent now", schedule)
    return _start(schedule, report, None)


def coming_runs(schedule: Schedule, count: int = 5) -> list[datetime]:
    if schedule.next_run_at is None:
        return []
    after = max(schedule.next_run_at, clock.now())
    later = timetable.next_times(schedule.cron, schedule.timezone, after, count - 1)
    return [schedule.next_run_at, *later]


def due_schedules(now: datetime) -> list[Schedule]:
    return list(Schedule.objects.filter(next_run_at__lte=now).select_related("aircraft", "owner"))


@transaction.atomic
def start_run(schedule: Schedule, now: datetime) -> None:
    """However many times were missed, one report covers them all."""
    first, when = schedule.next_run_at, (schedule.cron, schedule.timezone)
    assert first
    due = max(first, timetable.previous_time(*when, now + timedelta(seconds=1)) or first)
    # Of two schedulers that read this row, only one finds it unchanged.
    if not Schedule.objects.filter(pk=schedule.pk, next_run_at=first).update(
        next_run_at=next(iter(timetable.next_times(*when, max(now, due))), None), covered_until=due
    ):
        return
    start = None
    if schedule.kind == Kind.MIS:
        start = schedule.covered_until or timetable.previous_time(*when, first)
    report = issuing.draft(schedule.owner, schedule.kind, schedule.aircraft, None, start, due)
    report.requested_by = None
    _start(schedule, report, due)


def _start(schedule: Schedule, report: Report, due: datetime | None) -> Delivery:
    return Delivery.objects.create(
        schedule=schedule,
        report=issuing.queue_report(report),
        due_at=due,
    )


def _plan(schedule: Schedule) -> None:
    timetable.check(schedule.cron, schedule.timezone)
    after = max(clock.now(), schedule.covered_until or clock.now())
    coming = timetable.next_times(schedule.cron, schedule.timezone, after)
    schedule.next_run_at = None if schedule.paused else coming[0]


def _addresses(given: Iterable[str]) -> list[str]:
    addresses = list(
        {each.strip().lower(): each.strip() for each in given if each.strip()}.values()
    )
    if not 0 < len(addresses) <= MOST_RECIPIENTS:
        raise ValidationError({"recipients": f"Give 1 to {MOST_RECIPIENTS} email addresses."})
    for address in addresses:
        try:
            validate_email(address)
        except ValidationError as error:
            problem = f"“{address[:100]}” is not an email address."
            raise ValidationError({"recipients": problem}) from error
    return addresses
