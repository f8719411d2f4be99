"""The management and maintenance reports."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pytest import approx

from diagnostics.simulation.faults import Fault
from healthapp.fleet.aircraft import add_aircraft
from healthapp.health import alerts
from healthapp.health.models import Alert, Finding
from healthapp.maintenance import actions, intervals
from healthapp.maintenance.meters import readings
from healthapp.recordings.models import Recording
from tests.fixtures.fleet import FIRST_DAY
from tests.fixtures.reports import pdf_text, sheets_of


@pytest.fixture
def fleet(fly, aircraft):
    """N1TEST has a jumping probe, N2TEST a dead cylinder, and N3TEST no data."""
    second = add_aircraft(None, "N2TEST", "cessna-172s")
    fly(-5)
    fly(2, [Fault("jumping_probe")])
    fly(3, [Fault("dead_cylinder", cylinder=2)], aircraft=second)
    return aircraft, second, add_aircraft(None, "N3TEST", "cessna-172s")


def test_the_management_figures(fleet, manager, issue):
    for day, hours in ((1.5, 100), (10, 110)):
        time = FIRST_DAY + timedelta(days=day)
        readings.add_reading(None, aircraft=fleet[0], meter="airframe", hours=hours, time=time)
    Alert.objects.filter(zone="auto").update(opened_at=timezone.now() - timedelta(days=40))
    alerts.close(manager.user, Alert.objects.get(kind="sensor"), "fault_confirmed", "Probe")
    sheets = sheets_of((get := issue("mis"))("workbook"))

    use = {row["From logs and readings"]: row for row in sheets["Use"]}
    assert (use["Flights"]["This period"], use["Flights"]["The one before"]) == (2, 1)
    assert use["Findings: Auto (red line)"]["This period"] == 1
    zones = ("Notify (advisory)", "Alarm (caution)", "Auto (red line)")
    assert sum(row[z] for row in sheets["Occurrences"] for z in zones) == Finding.objects.count()
    assert [row["Auto (red line)"] for row in sheets["Alerts by age"]] == [0, 0, 1, 0]
    assert sheets["Alert outcomes"][0] == {"Outcome": "Fault confirmed", "Alerts": 1, "Share": 1}
    assert sheets["Data coverage"][0]["Share"] == approx(2 / 3)
    rows = sheets["By aircraft"]
    assert [(row["Aircraft"], row["Status"]) for row in rows] == [
        ("N2TEST", "Inspect"),
        ("N3TEST", "Unknown"),
        ("N1TEST", "Healthy"),
    ]
    logged = Recording.objects.filter(aircraft=fleet[0]).first().running_hours
    assert rows[2]["Hours not in logs"] == approx(10 - logged)
    assert "confirmed in 1 of the 1 that people closed" in pdf_text(get("pdf"))


@pytest.mark.parametrize("kind", ["mis", "reliability"])
def test_queries_do_not_grow_with_the_fleet(aircraft, figures_of, kind):
    def queries():
        with CaptureQueriesContext(connection) as made:
            figures_of(kind)
        return len(made)

    few = queries()
    for number in range(3):
        add_aircraft(None, f"G-{number}", "cessna-172s")
    assert queries() == few


def test_maintenance_lists_work_by_aircraft_in_order_of_urgency(fleet, engine, manager, issue):
    for name, days in (("Oil change", 10), ("Annual", 365)):
        interval = intervals.add_interval(manager.user, name=name, component=engine, days=days)
        time = timezone.now() - timedelta(days=20)
        actions.record(
            manager.user, engine, "inspection", time, description=name, intervals=[interval]
        )
    sheets = sheets_of((get := issue("maintenance"))("workbook"))

    listed = [(row["About"], row["Urgency"]) for row in sheets["To do"]]
    assert listed[0] == ("N2TEST", "Due now")
    assert listed[-2:] == [("N1TEST", "Overdue"), ("N1TEST", "Watch")]
    assert "Due by calendar" in sheets["To do"][-2]["Why"]
    assert "Cylinder 2" in sheets["To do"][0]["Why"]
    assert [row["Work"] for row in sheets["Due later"]] == ["Annual"]
    assert len(sheets["Work done"]) == 2
    assert "work may be missing here, for: N3TEST" in pdf_text(get("pdf"))
    assert "Due now N2TEST Engine 1 (Inspect)." in pdf_text(get("pdf"))
    own = sheets_of(issue("maintenance", aircraft=fleet[0].pk)("workbook"))
    assert {row["About"] for row in own["To do"]} == {"N1TEST"}
