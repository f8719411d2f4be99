from datetime import timedelta

import pytest
from django.utils import timezone

from healthapp import refused_mail
from healthapp.fleet.components import change_component
from healthapp.health import alerts
from healthapp.health.models import AlertEvent
from healthapp.maintenance.mail import batching, subscriptions
from healthapp.maintenance.mail.subscriptions import subscribe
from healthapp.maintenance.models import AlertMail, Notice
from healthapp.maintenance.tasks import mail_alerts
from healthapp.recordings.models import File


@pytest.fixture
def wait(shop, mail_server, monkeypatch):
    """Lets time pass with two ticks at each step, and returns the mails so far."""
    real, passed = timezone.now, [timedelta()]
    monkeypatch.setattr(timezone, "now", lambda: real() + passed[0])
    for field in (File._meta.get_field("created_at"), AlertEvent._meta.get_field("time")):
        monkeypatch.setitem(vars(field), "_get_default", timezone.now)

    def wait(seconds):
        for _ in range(4):
            passed[0] += timedelta(seconds=seconds / 4)
            mail_alerts()
            mail_alerts()
            shop.run_jobs()
        return mail_server.received

    return wait


def test_a_lone_red_line_is_mailed_to_each_subscriber_once_within_a_minute(
    shop, wait, analyst, manager, admin
):
    subscribe(analyst.user, "notify")
    subscribe(manager.user, "auto", [shop.aircraft])
    subscribe(admin.user, "notify", [shop.add_aircraft()])
    alert = shop.wear(31, 20)
    mails = wait(45)
    assert sorted(mail["To"] for mail in mails) == ["analyst@example.org", "manager@example.org"]
    assert mails[0]["Subject"] == "AeroVitals: Auto (red line) on N1 Pump"
    assert f"/alerts/{alert.pk}/" in mails[0].get_content()
    shop.wear(32, 19)
    assert len(wait(7200)) == 2


def test_an_escalation_is_mailed_from_the_chosen_zone_up(shop, wait, analyst, manager):
    subscribe(analyst.user, "notify")
    subscribe(manager.user, "alarm")
    shop.wear(11, 3)
    assert [mail["To"] for mail in wait(60)] == ["analyst@example.org"]
    shop.wear(21, 2)
    escalations = wait(60)[1:]
    assert len(escalations) == 2 and "escalated to Alarm" in escalations[0].get_content()


def test_a_card_that_arrives_in_batches_is_one_summary_and_holds_up_no_other_red_line(
    shop, wait, analyst
):
    pumps = [shop.add_pump(shop.aircraft, f"pump{number}") for number in range(12)]
    other = shop.add_pump(shop.add_aircraft())
    subscribe(analyst.user, "notify")
    for batch in (pumps[:6], pumps[6:9], pumps[9:]):
        for pump in batch:
            shop.wear(31, 100, pump)
        assert not wait(180)
    shop.wear(31, 0.1, other)
    assert [mail["Subject"] for mail in wait(45)] == ["AeroVitals: Auto (red line) on N15 Pump"]
    (summary,) = wait(600)[1:]
    assert summary["Subject"] == "AeroVitals: 12 alerts on N1: 12 auto (red line)"


def test_two_ticks_that_read_the_same_rows_make_one_mail(shop, wait, analyst, monkeypatch):
    def overtaken(module, name, other_tick):
        real = getattr(module, name)

        def once(*arguments):
            monkeypatch.setattr(module, name, real)
            other_tick()
            return real(*arguments)

        monkeypatch.setattr(module, name, once)

    subscribe(analyst.user, "notify")
    shop.wear(31, 1)
    overtaken(subscriptions, "severity", subscriptions.give_notices)
    subscriptions.give_notices()
    assert Notice.objects.count() == 1
    monkeypatch.setattr(batching, "SETTLE", timedelta())
    overtaken(batching, "_arrivals", batching.make_mails)
    assert len(wait(60)) == 1


def test_a_refused_mail_is_tried_again_and_at_last_shown_as_failed(
    shop, wait, analyst, mail_server, monkeypatch
):
    async def refuse(*arguments):
        return "451 Try later"

    subscribe(analyst.user, "notify")
    with monkeypatch.context() as refusing:
        refusing.setattr(mail_server, "handle_DATA", refuse)
        shop.wear(31, 1)
        assert not wait(60)
        assert "Try later" in analyst.pages.get("/alerts/mail/").text
    assert len(wait(3600)) == 1

    monkeypatch.setattr(mail_server, "handle_DATA", refuse)
    monkeypatch.setattr(refused_mail, "MOST_TRIES", 2)
    shop.wear(31, 0.5, name="noise")
    wait(3600)
    assert list(AlertMail.objects.values_list("state", "tries")) == [("failed", 2), ("sent", 2)]


def test_users_text_stays_text_in_the_subject(shop, wait, analyst):
    change_component(None, shop.pump, name="Помпа\r\nBcc: x@example.org =?utf-8?q?a?= & <b>")
    subscribe(analyst.user, "notify")
    shop.wear(31, 1)
    (mail,) = wait(60)
    assert mail["Subject"].endswith("Помпа Bcc: x@example.org = ?utf-8?q?a?= & <b>")
    assert mail["Bcc"] is None and "& <b>" in mail.get_content()


def test_no_mail_for_what_is_older_or_closed_or_to_one_who_has_left(shop, wait, analyst, manager):
    shop.wear(31, 3)
    subscribe(analyst.user, "notify")
    alerts.close(None, shop.wear(31, 2, name="noise"), "sensor", "Loose wire.")
    assert not wait(600)
    shop.wear(31, 1, name="noise")
    wait(1)
    analyst.user.is_active = False
    analyst.user.save()
    assert not wait(600)


def test_subscribing_in_pages_and_api(shop, analyst, settings):
    settings.EMAIL_ENABLED = False
    own = "/api/v1/alert-subscription/"
    assert "No mail server is set up" in analyst.pages.get("/alerts/mail/").text
    analyst.pages.post("/alerts/mail/", {"zone": "auto", "aircraft": [shop.aircraft.pk]})
    assert analyst.api.get(own).data == {"zone": "auto", "aircraft": [shop.aircraft.pk]}
    assert analyst.api.put(own, {"zone": "notify"}).data == {"zone": "notify", "aircraft": []}
    analyst.pages.post("/alerts/mail/", {"zone": ""})
    assert analyst.api.get(own).status_code == 404
