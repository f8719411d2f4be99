import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.models import Aircraft
from healthapp.jobs.queue import cancel
from healthapp.reports import issuing, mailing, schedules, timetable
from healthapp.reports.models import Delivery, Report, Schedule
from healthapp.reports.tasks import run_schedules

TO = ["chief@example.org", "owner@example.org"]


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.fixture
def set_clock(monkeypatch):
    return lambda moment: monkeypatch.setattr(timezone, "now", lambda: moment)


def due_times():
    return list(Delivery.objects.order_by("id").values_list("due_at", flat=True))


@pytest.mark.parametrize(
    ("zone", "cron", "expected"),
    [
        # 01:30 never comes on the 30th, and comes twice on the 26th.
        (
            "Europe/London",
            "30 1 * * *",
            ["2025-03-29 01:30", "2025-03-30 01:00", "2025-03-31 00:30"],
        ),
        (
            "Europe/London",
            "30 1 * * *",
            ["2025-10-25 00:30", "2025-10-26 00:30", "2025-10-27 01:30"],
        ),
        ("America/New_York", "0 7 * * *", ["2025-11-01 11:00", "2025-11-02 12:00"]),
        (
            "Europe/London",
            "0 * * * *",
            ["2025-10-26 00:00", "2025-10-26 01:00", "2025-10-26 02:00"],
        ),
    ],
)
def test_each_period_makes_one_report_across_a_clock_change(db, set_clock, zone, cron, expected):
    expected = list(map(utc, expected))
    set_clock(now := expected[0] - timedelta(minutes=20))
    schedules.add_schedule(None, "mis", cron, TO, zone)
    while now < expected[-1]:
        set_clock(now := now + timedelta(minutes=13))
        run_schedules()
    assert due_times() == expected
    periods = list(Report.objects.order_by("id").values_list("start", "end"))
    assert [start for start, _ in periods[1:]] == [end for _, end in periods[:-1]]


def test_from_inside_the_repeated_hour_the_next_run_is_tomorrows():
    coming = timetable.next_times("30 1 * * *", "Europe/London", utc("2025-10-26 01:10"))
    assert coming == [utc("2025-10-27 01:30")]


def test_after_downtime_one_report_covers_all_that_was_missed(db, set_clock):
    set_clock(utc("2025-01-01 12:00"))
    schedule = schedules.add_schedule(None, "mis", "0 7 * * *", TO)
    set_clock(utc("2025-01-20 09:00"))
    schedules.change_schedule(None, schedule, recipients=TO[:1])
    run_schedules()
    run_schedules()
    report = Report.objects.get()
    assert (report.start, report.end) == (utc("2025-01-01 07:00"), utc("2025-01-20 07:00"))
    assert Schedule.objects.get().next_run_at == utc("2025-01-21 07:00")


def test_a_paused_schedule_does_not_run_and_does_not_catch_up(db, set_clock):
    set_clock(utc("2025-01-01 12:00"))
    schedule = schedules.add_schedule(None, "mis", "0 7 * * *", TO)
    schedules.change_schedule(None, schedule, paused=True)
    set_clock(utc("2025-01-20 09:00"))
    run_schedules()
    schedules.change_schedule(None, schedule, paused=False)
    run_schedules()
    assert (due_times(), schedule.next_run_at) == ([], utc("2025-01-21 07:00"))


def test_two_schedulers_that_saw_the_same_due_time_make_one_report(transactional_db):
    now = schedules.add_schedule(None, "health", "0 7 * * *", TO).next_run_at
    both_have_read, ended = threading.Barrier(2), []

    def scheduler():
        (schedule,) = schedules.due_schedules(now)
        both_have_read.wait()
        schedules.start_run(schedule, now)
        connection.close()
        ended.append(True)

    threads = [threading.Thread(target=scheduler) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert (len(ended), due_times(), Report.objects.count()) == (2, [now], 1)


def test_a_schedule_delivers_its_pdf_and_a_name_adds_no_header(manager, mail_server, run_jobs):
    aircraft = add_aircraft(None, "N1")
    Aircraft.objects.update(registration="=?Ж1\nBcc: x@y.org")
    asked = {"kind": "health", "cron": "0 7 * * 1", "timezone": "Asia/Tokyo", "recipients": TO}
    answer = manager.api.post("/api/v1/schedules/", {**asked, "aircraft": aircraft.pk})
    assert (answer.status_code, len(answer.data["next_runs"])) == (201, 5)
    Schedule.objects.update(next_run_at=timezone.now())
    run_schedules()
    run_jobs()

    assert [mail["To"] for mail in mail_server.received] == TO
    mail = mail_server.received[0]
    assert (mail["Bcc"], "Ж1 Bcc: x@y.org" in mail["Subject"]) == (None, True)
    assert "= ?Ж1" in mail["Subject"]
    (attachment,) = mail.iter_attachments()
    assert attachment.get_content() == issuing.read(Report.objects.get(), "pdf")
    (run,) = manager.api.get("/api/v1/deliveries/").data["results"]
    assert (run["outcome"], run["sent_to"]) == ("sent", TO)


def test_a_refused_mail_is_shown_as_failed_and_tried_again(
    manager, mail_server, run_jobs, monkeypatch
):
    accept, refusing = mail_server.handle_DATA, {TO[0]}

    async def handle(server, session, envelope):
        if refusing & set(envelope.rcpt_tos):
            return "452 Mailbox full"
        return await accept(server, session, envelope)

    monkeypatch.setattr(mail_server, "handle_DATA", handle)
    schedule = schedules.add_schedule(None, "health", "0 7 * * *", TO)
    delivery = schedules.send_now(manager.user, schedule)
    run_jobs()
    page = manager.pages.get(f"/schedules/{schedule.pk}/").text
    assert all(each in page for each in ("Failed", "452 Mailbox full", "Next try"))

    monkeypatch.setattr("healthapp.refused_mail.MOST_TRIES", 5)
    for _ in range(6):
        mailing.retry_due(timezone.now() + timedelta(days=1))
        run_jobs()
    delivery.refresh_from_db()
    assert (delivery.outcome, delivery.tries, delivery.next_try_at) == ("failed", 5, None)

    refusing.clear()
    manager.pages.post(f"/schedules/runs/{delivery.pk}/send/")
    run_jobs()
    assert [mail["To"] for mail in mail_server.received] == [TO[1], TO[0]]
    assert (Delivery.objects.get().outcome, Report.objects.count()) == ("sent", 1)
    assert manager.api.post(f"/api/v1/deliveries/{delivery.pk}/send/").status_code == 400


def test_a_retry_goes_to_the_recipients_as_they_are_now(db, mail_server, run_jobs, settings):
    schedule = schedules.add_schedule(None, "health", "0 7 * * *", ["mistyped@example.org"])
    settings.EMAIL_ENABLED = False
    delivery = schedules.send_now(None, schedule)
    run_jobs()
    settings.EMAIL_ENABLED = True
    schedules.change_schedule(None, schedule, recipients=TO[:1])
    mailing.send_again(None, Delivery.objects.get(pk=delivery.pk))
    run_jobs()
    assert [mail["To"] for mail in mail_server.received] == TO[:1]


def test_without_a_mail_server_the_report_is_kept_and_the_page_says_so(manager, run_jobs, settings):
    settings.EMAIL_ENABLED = False
    form = {"kind": "mis", "repeat": "monthly", "day": "L", "at": "06:30", "timezone": "UTC"}
    manager.pages.post("/schedules/new/", {**form, "recipients": "a@example.org; A@example.org"})
    schedule = Schedule.objects.get()
    assert (schedule.cron, len(schedule.recipients)) == ("30 6 L * *", 1)
    assert 'value="L" selected' in manager.pages.get(f"/schedules/{schedule.pk}/edit/").text
    manager.pages.post(f"/schedules/{schedule.pk}/send/")
    run_jobs()
    assert Schedule.objects.get().next_run_at == schedule.next_run_at
    for path in (f"/schedules/{schedule.pk}/", f"/reports/{Report.objects.get().pk}/"):
        assert "so it was not sent" in manager.pages.get(path).text
    assert "Not sent" in manager.pages.get("/schedules/").text


def test_a_run_whose_report_was_not_made_is_listed_as_failed(db):
    delivery = schedules.send_now(None, schedules.add_schedule(None, "mis", "0 7 * * *", TO))
    cancel(delivery.report.job)
    delivery.refresh_from_db()
    assert (delivery.outcome, delivery.report.state) == ("failed", "failed")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("cron", "* * * * * *"),
        ("cron", "61 7 * * *"),
        ("cron", "0 7 30 2 *"),
        ("cron", "0 7 * * ²"),
        ("timezone", "Mars/Olympus"),
        ("recipients", []),
        ("recipients", ["a@example.org\nBcc: b@example.org"]),
        ("recipients", [f"p{number}@example.org" for number in range(51)]),
    ],
)
def test_a_bad_schedule_is_refused_by_its_field(manager, field, value):
    good = {"kind": "mis", "cron": "0 7 * * *", "timezone": "UTC", "recipients": TO}
    pk = manager.api.post("/api/v1/schedules/", good).data["id"]
    for answer in (
        manager.api.post("/api/v1/schedules/", {**good, field: value}),
        manager.api.patch(f"/api/v1/schedules/{pk}/", {field: value}),
    ):
        assert (answer.status_code, list(answer.data)) == (400, [field])
    assert getattr(Schedule.objects.get(), field) == good[field]
