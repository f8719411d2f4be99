"""What a page's filters and side tables find, the API finds."""

from datetime import datetime

from diagnostics.simulation.faults import Fault
from healthapp.fleet.aircraft import add_aircraft
from healthapp.maintenance import actions
from healthapp.maintenance.meters import readings
from tests.fixtures.fleet import short_log
from tests.healthapp.api.test_flights import upload


def column(persona, address, name="id"):
    answer = persona.api.get(f"/api/v1/{address}")
    assert answer.status_code == 200, answer.text
    return [row[name] for row in answer.json()["results"]]


def test_finding_what_needs_attention(analyst, aircraft, engine, run_jobs):
    add_aircraft(None, "A-FIRST", "piston")
    dead = short_log(1, [Fault("dead_cylinder", cylinder=4)])
    sent = upload(analyst, {"a.csv": short_log(0), "b.csv": dead, "c": b""}, aircraft=aircraft.pk)
    assert column(analyst, "jobs/?active=true")
    run_jobs()
    assert not column(analyst, "jobs/?active=true")

    assert column(analyst, "aircraft/?sort=status", "status") == ["inspect", "unknown"]
    assert column(analyst, "aircraft/?q=firs", "registration") == ["A-FIRST"]
    assert column(analyst, f"components/?aircraft={aircraft.pk}&q=engine") == [engine.pk]
    assert column(analyst, "components/?sort=-status")[-1] == engine.pk
    assert column(analyst, "recordings/?sort=start", "worst_zone") == [None, "auto"]
    assert column(analyst, "uploads/?outcome=failed") == [sent["id"]]
    assert column(analyst, "uploads/?outcome=needs_input") == []
    assert column(analyst, "observations/?labelled=true") == []

    (alert,) = column(analyst, "alerts/?zone=auto&acknowledged=false&retired=false")
    analyst.api.post(f"/api/v1/alerts/{alert}/acknowledge/")
    assert column(analyst, "alerts/?acknowledged=true", "parameters") == [["egt4"]]


def test_finding_work_and_readings(manager, aircraft, engine):
    actions.record(manager.user, engine, "repair", description="New magneto")
    removal = actions.record(manager.user, engine, "removal", removal="unscheduled")
    assert column(manager, "actions/?q=MAGNETO", "kind") == ["repair"]
    assert column(manager, "actions/?removal=unscheduled&shop_finding=false") == [removal.pk]
    assert column(manager, "actions/?shop_finding=true") == []

    own = readings.add_reading(manager.user, component=aircraft.components.first(), hours=10)
    assert column(manager, f"meter-readings/?aircraft={aircraft.pk}") == [own.pk]


def test_anyone_sees_who_can_be_given_an_alert_and_an_admin_who_waits(stranger, analyst, admin):
    newcomer = {"username": "newcomer", "password": "seven cylinders humming"}
    stranger.api.post("/api/v1/account/register/", newcomer)
    assert sorted(column(analyst, "people/", "username")) == ["admin", "analyst"]
    assert column(admin, "users/?is_approved=false", "username") == ["newcomer"]


def test_a_schedule_is_previewed(manager):
    def preview(cron):
        return manager.api.get("/api/v1/schedules/preview/", {"cron": cron}).json()

    monday = preview("0 6 * * 1")
    assert monday["words"] == "At 06:00 on Monday, UTC"
    assert {datetime.fromisoformat(run).strftime("%a %H") for run in monday["next_runs"]} == {
        "Mon 06"
    }
    assert "five fields" in preview("Monday")["cron"][0]


def test_the_sheets_to_fill_in_have_their_columns(manager):
    assert b"Beach marks" in manager.api.get("/api/v1/cases/blank/").getvalue()
    assert b"Serial" in manager.api.get("/api/v1/actions/example/").getvalue()
