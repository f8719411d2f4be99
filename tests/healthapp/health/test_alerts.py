"""The life of an alert, on a part that is judged by one typed reading a day."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from diagnostics.history.assessment import HistoryAssessment
from healthapp.fleet import bounds, component_types, components, parameters
from healthapp.fleet.installations import install
from healthapp.health import alerts
from healthapp.health.findings import live
from healthapp.health.gathering import open_alerts
from healthapp.health.models import Alert, Finding
from healthapp.health.status import refresh_component
from healthapp.health.tasks import expire_healthy_statuses
from healthapp.health.what_if import preview_bound
from healthapp.recordings.typed_readings import type_readings
from healthapp.recordings.withdrawal import withdraw
from tests.fixtures.fleet import FIRST_DAY

SAFE, NOTIFY, ALARM, AUTO = 9.9, 10.1, 20.1, 30.1
EDGES = {"notify": 10, "alarm": 20, "auto": 30}


class Part:
    def __init__(self, run_jobs):
        self.run_jobs = run_jobs
        kind = component_types.add_type(None, "Pump")
        self.allocation, _ = (
            component_types.allocate(None, kind, parameters.add_parameter(None, name))
            for name in ("wear", "noise")
        )
        self.component = components.add_component(None, kind, "Pump 1")
        self.day = 0
        self.set_bound(EDGES)

    def set_bound(self, upper, **terms):
        bounds.set_bound(None, self.allocation, "Wear", upper=upper, **terms)
        self.run_jobs()

    def read(self, *values, day=None, name="wear"):
        for value in values:
            self.day += 1
            time = FIRST_DAY + timedelta(days=self.day if day is None else day)
            upload = type_readings(None, self.component, {name: value}, time)
        self.run_jobs()
        return upload

    @property
    def alert(self):
        return open_alerts().get(kind="limit")

    @property
    def status(self):
        self.component.refresh_from_db()
        return self.component.status


@pytest.fixture
def part(run_jobs, monkeypatch):
    # Steps between these readings are no trend: only the bound is under test.
    def nothing_new(earlier, new, *others):
        return [HistoryAssessment([], [], point.flagged) for point in new]

    monkeypatch.setattr("healthapp.health.replay.assess_history", nothing_new)
    return Part(run_jobs)


@pytest.mark.parametrize(
    ("value", "status"),
    [(SAFE, "healthy"), (NOTIFY, "watch"), (ALARM, "service"), (AUTO, "inspect")],
)
def test_status_follows_the_zone(part, value, status):
    assert part.status == "unknown"
    part.read(value)
    assert part.status == status
    assert part.component.limits_unconfirmed


def test_three_in_ten_flights_escalate_but_never_to_a_red_line(part):
    part.read(NOTIFY, *[SAFE] * 7, NOTIFY)
    alerts.acknowledge(None, part.alert)
    assert (part.alert.zone, part.alert.flights) == ("notify", 2)
    part.read(NOTIFY)
    assert (part.alert.zone, part.alert.acknowledged_at) == ("alarm", None)
    part.read(*[NOTIFY] * 10)
    assert (part.alert.zone, part.status, Alert.objects.count()) == ("alarm", "service", 1)


def test_three_in_eleven_flights_do_not_escalate(part):
    part.read(NOTIFY, *[SAFE] * 8, NOTIFY, NOTIFY)
    assert part.alert.zone == "notify"


def test_a_notify_alert_clears_only_once_acknowledged_and_checked_ten_times(part):
    part.read(NOTIFY, *[SAFE] * 9)
    alerts.acknowledge(None, alert := part.alert)
    part.read(1, 1, name="noise")  # wear was not checked on these
    assert part.alert.clean_flights == 9
    part.read(SAFE)
    alert.refresh_from_db()
    assert (alert.outcome, part.status) == ("cleared", "healthy")


def test_clean_flights_close_neither_an_unacknowledged_notify_nor_an_alarm(part):
    part.read(NOTIFY, *[SAFE] * 11)
    assert part.status == "watch"
    part.read(ALARM)
    alerts.acknowledge(None, part.alert)
    part.read(*[SAFE] * 12)
    assert (part.status, part.alert.clean_flights) == ("service", 12)


def test_a_looser_bound_does_not_talk_a_red_line_down(part):
    part.read(AUTO)
    part.set_bound({"auto": 50})
    assert not live().exists()
    assert Finding.objects.count() == 1
    assert (part.status, part.alert.zone, part.alert.supported) == ("inspect", "auto", False)
    alerts.close(None, part.alert, "limit_was_wrong", "The manual says 50.")
    assert part.status == "healthy"


def test_withdrawal_ends_a_notify_alert_and_only_marks_an_alarm(part):
    part.read(SAFE)
    withdraw(None, part.read(NOTIFY))
    part.run_jobs()
    assert (part.status, Alert.objects.get().outcome) == ("healthy", "superseded")
    withdraw(None, part.read(ALARM))
    part.run_jobs()
    assert (part.status, part.alert.supported) == ("service", False)


def test_a_tighter_bound_judges_the_past_and_is_previewed(part):
    part.read(2, 6, 8)
    draft = bounds.draft_bound(part.allocation, "Wear", upper={"notify": 5, "alarm": 7})
    preview = preview_bound(draft)
    assert (preview.looked_at, preview.flagged, preview.flagged_now) == (3, 2, 0)
    assert preview.by_zone == {"notify": 1, "alarm": 1, "auto": 0}
    part.set_bound(draft.upper)
    assert (part.status, live().count()) == ("service", 2)
    assert {finding.bound.version for finding in live()} == {2}


def test_closing_covers_its_findings_across_versions_unless_they_get_worse(part):
    part.read(ALARM)
    alerts.close(None, part.alert, "fault_confirmed", "Seal replaced.")
    part.set_bound(EDGES, source="The manual")
    assert part.status == "healthy"
    part.set_bound({"auto": 15})
    assert part.status == "inspect"


def test_closing_restarts_the_count_and_a_late_upload_opens_a_marked_alert(part):
    part.read(NOTIFY, NOTIFY, NOTIFY)
    alerts.close(None, part.alert, "already_repaired", "Done last week.")
    part.read(NOTIFY, day=0)
    assert (part.alert.zone, part.alert.predates_repair) == ("notify", True)
    part.read(NOTIFY)
    assert (part.alert.zone, part.alert.predates_repair) == ("notify", False)


def test_closing_needs_a_reason_and_happens_once(part):
    part.read(AUTO)
    alert = part.alert
    for outcome, reason in [("sensor", " "), ("cleared", "By hand")]:
        with pytest.raises(ValidationError):
            alerts.close(None, alert, outcome, reason)
    alerts.close(None, alert, "sensor", "Loose connector.")
    with pytest.raises(ValidationError, match="closed already"):
        alerts.acknowledge(None, alert)


def test_missing_is_not_healthy(part):
    part.read(1, name="noise")
    assert part.status == "unknown"
    part.read(SAFE)
    assert part.status == "healthy"
    refresh_component(part.component, timezone.now() + timedelta(days=20))
    assert (part.status, part.component.last_known_status) == ("unknown", "healthy")
    assert "45 days" in part.component.status_reason


def test_a_healthy_status_runs_out_by_itself(part, monkeypatch):
    part.read(SAFE)
    later = timezone.now() + timedelta(days=20)
    monkeypatch.setattr(timezone, "now", lambda: later)
    expire_healthy_statuses()
    part.run_jobs()
    assert part.status == "unknown"


def test_a_red_line_whose_condition_cannot_be_told_keeps_it_unknown(part):
    noise = part.allocation.component_type.allocations.get(parameter__name="noise")
    bounds.set_bound(None, noise, "Noise", upper={"auto": 5}, condition="rpm > 100")
    type_readings(None, part.component, {"wear": SAFE, "noise": 1})
    part.run_jobs()
    assert part.status == "unknown"
    assert "“Noise” was not evaluated" in part.component.status_reason


def test_a_deviation_can_be_taken_as_the_new_normal(run_jobs):
    part = Part(run_jobs)
    part.read(*[5.0, 5.1, 4.9] * 5, 50.0, 50.1, name="noise")
    alert = open_alerts().get()
    alerts.close(None, alert, "no_fault_found", "A new microphone", accept_as_normal=True)
    reset = part.component.resets.get()
    assert (reset.parameters, reset.time) == (["noise"], FIRST_DAY + timedelta(days=16))
    part.read(50.0, 49.9, 50.1, name="noise")
    assert not open_alerts().exists()


def test_a_passed_limit_cannot_be_taken_as_the_new_normal(part):
    part.read(ALARM)
    with pytest.raises(ValidationError, match="Only a deviation or a trend"):
        alerts.close(None, part.alert, "no_fault_found", "It is sound", accept_as_normal=True)
    assert part.alert.closed_at is None and not part.component.resets.exists()


def test_findings_go_to_the_aircraft_when_the_installation_is_entered_later(part, aircraft):
    part.read(ALARM, ALARM)
    install(None, part.component, "pump", aircraft, at=FIRST_DAY + timedelta(days=1.5))
    part.run_jobs()
    assert [each.aircraft for each in live().order_by("order")] == [None, aircraft]


def test_a_red_line_that_was_closed_by_mistake_is_reopened(part, manager):
    part.read(AUTO)
    alert = part.alert
    page, call = (f"{root}/alerts/{alert.pk}/reopen/" for root in ("", "/api/v1"))
    assert "that a person closed" in str(manager.api.post(call, {"reason": "x"}).data)
    for client, url in ((manager.pages, page), (manager.api, call)):
        alerts.close(None, alert, "already_repaired", "Old logs.")
        part.read(SAFE)
        assert part.status == "healthy"
        assert page in manager.pages.get(f"/alerts/{alert.pk}/").text
        client.post(url, {"reason": "Ticked by mistake."})
        assert (part.alert, part.status) == (alert, "inspect")
    assert (part.alert.outcome, part.alert.clean_flights) == ("", 2)


def test_a_reopened_alert_does_not_predate_the_repair_that_it_was_closed_for(part):
    part.read(AUTO)
    alerts.close(None, alert := part.alert, "fault_confirmed", "The wrong alert.")
    alerts.reopen(None, alert, "Nothing was repaired.")
    assert not part.alert.predates_repair


def test_an_alert_whose_findings_join_a_later_one_says_where_they_went(part):
    part.read(AUTO)
    alerts.close(None, alert := part.alert, "fault_confirmed", "The wrong alert.")
    part.read(NOTIFY, day=0)
    later = alerts.reopen(None, alert, "Nothing was repaired.")
    assert (part.alert, later.zone, later.predates_repair) == (later, "auto", False)
    assert alert.outcome == "superseded"
    assert alert.events.filter(text=f"Its findings joined {later}. Nothing was repaired.")
    with pytest.raises(ValidationError, match="that a person closed"):
        alerts.reopen(None, alert, "Again.")


def test_reopening_takes_back_the_new_normal(run_jobs):
    part = Part(run_jobs)
    part.read(*[5.0, 5.1, 4.9] * 5, 50.0, 50.1, name="noise")
    kept = components.reset_baseline(None, part.component, "accepted", parameters=["wear"])
    alert = open_alerts().get()
    alerts.close(None, alert, "no_fault_found", "A new probe", accept_as_normal=True)
    part.run_jobs()
    alerts.reopen(None, alert, "The probe was never changed.")
    part.run_jobs()
    assert (open_alerts().get(supported=True), part.status) == (alert, "watch")
    assert part.component.resets.get() == kept
