import io
from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError

from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.models import Component, Installation
from healthapp.maintenance import actions
from healthapp.maintenance.due.store import due_list
from healthapp.maintenance.history import background
from healthapp.maintenance.history.background import start_import
from healthapp.maintenance.intervals import add_interval
from healthapp.maintenance.meters.readings import add_reading
from healthapp.maintenance.models import Action, Reading

SHEET = """\
Type,Serial number,Aircraft,Position,Installed,Hours at installation,Removed,Removal,\
Failure confirmed,Work,Date,Hours,Intervals,Work order,Description
Cessna 172S engine,L-2,N1TEST,Engine 1,2023-06-15,12.5,,,,,,,,,
,L-2,,,,,,,,Inspection,2023-09-20,1502.4,Oil,WO-17,Öl gewechselt
Cessna 172S engine,L-1,n1-test,engine1,2016-03-15,0,2023-06-15,Unscheduled,Yes,,,1410.2,,WO-9,Metal
"""


@pytest.fixture
def oil(engine):
    kind = engine.component_type
    return add_interval(None, component_type=kind, name="Oil", hours=50, meter="engine")


def counts():
    return [model.objects.count() for model in (Component, Installation, Action, Reading)]


def history():
    done = Action.objects.order_by("time")
    return list(done.values_list("component__serial_number", "kind", "hours", "failure_confirmed"))


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET.encode(),
        ("Engine history\n\n" + SHEET.replace(",", ";").replace(".", ",")).encode("cp1252"),
        SHEET.upper().replace("2023-09-20", "20/09/2023").encode("utf-16"),
    ],
)
def test_components_and_their_history_import_once(engine, oil, sheet):
    added = start_import(None, sheet, "history.csv")
    assert (added.components, added.actions) == (2, 2)
    engine.refresh_from_db()
    assert engine.serial_number == "L-2"  # the template's own engine, with its flights
    assert engine.installations.get().installed_at == datetime(2023, 6, 15, tzinfo=UTC)
    assert history() == [("L-1", "removal", 1410.2, True), ("L-2", "inspection", 1502.4, None)]
    assert oil.actions.count() == 1
    before = counts()
    assert str(start_import(None, sheet, "again.csv")) == "All of it was here already."
    assert counts() == before


def test_importing_again_undoes_no_correction_and_adds_what_is_new(engine, oil):
    start_import(None, SHEET.encode(), "history.csv")
    actions.correct(None, Action.objects.get(kind="inspection"), description="Oil changed")
    later = SHEET.replace("12.5,,,", "12.5,2024-02-20,scheduled,no")
    later += "Cessna 172S engine,L-1,N1TEST,engine1,2024-02-20,,,,,,,,,,\n"
    added = start_import(None, later.encode(), "history.csv")
    assert (added.components, added.installations, added.actions) == (0, 1, 1)
    assert engine.aircraft.components.get(position="engine1").serial_number == "L-1"


@pytest.mark.parametrize(
    ("columns", "figures"),
    [("Hours since new", "700"), ("Hours at installation,Hours", "600,1400")],
)
def test_a_total_is_given_for_now_or_for_the_installation(engine, columns, figures):
    add_interval(None, component=engine, name="Overhaul", hours=2000, meter="engine")
    add_reading(None, engine.aircraft, meter="engine1", hours=1500)
    sheet = f"S/N,Tail,Position,Installed,{columns}\nL-2,N1TEST,engine1,2023-06-15,{figures}\n"
    for _ in range(2):
        start_import(None, sheet.encode(), "parts.csv")
    assert due_list().get().hours_left == 1300 and engine.meter_readings.count() == 1


def test_one_fault_imports_nothing_and_each_names_its_line(engine, oil):
    before = counts()
    wrong = SHEET.replace("n1-test", "N9") + "Magneto,M-1,,,,,,,,,,,,,\n,L-2,,,,,,,,Repair,,,,,\n"
    with pytest.raises(ValidationError) as refusal:
        start_import(None, wrong.encode(), "history.csv")
    assert refusal.value.messages == [
        "Line 4: Aircraft “N9” is not in the fleet. Add it first.",
        "Line 5: There is no component type “Magneto”. Add it first.",
        "Line 6: Give both Work (inspection or repair) and its Date.",
    ]
    assert counts() == before and not Component.objects.exclude(serial_number="")


def test_a_date_in_doubt_is_not_guessed(engine, oil, manager):
    def send(**more):
        file = io.BytesIO(SHEET.replace("2023-09-20", "01/09/2023").encode())
        file.name = "history.csv"
        return manager.api.post(
            "/api/v1/actions/import/", {"file": file, **more}, format="multipart"
        )

    assert send().status_code == 400
    assert send(date_order="day_first").data["actions"] == 2
    assert Action.objects.first().time == datetime(2023, 9, 1, tzinfo=UTC)


def test_the_example_imports_through_the_page(manager):
    add_aircraft(None, "N12345", "cessna-172s")
    file = io.BytesIO(manager.pages.get("/work/import/example/").content)
    file.name = "example.xlsx"
    page = manager.pages.post("/work/import/", {"file": file}, follow=True).text
    assert "Added 2 components, 1 installation, 2 readings, 2 work records." in page


def test_a_long_file_is_a_job_that_imports_all_or_nothing(
    transactional_db, engine, oil, manager, run_jobs, monkeypatch
):
    monkeypatch.setattr(background, "ROWS_AT_ONCE", 2)
    before = counts()

    def upload(text):
        file = io.BytesIO(text.encode())
        file.name = "history.csv"
        return {"file": file}

    answer = manager.api.post(
        "/api/v1/actions/import/", upload(SHEET.replace("n1-test", "N9")), format="multipart"
    )
    assert answer.status_code == 202
    run_jobs()
    job = manager.api.get(f"/api/v1/jobs/{answer.data['id']}/").data
    assert job["state"] == "failed" and "Line 4: Aircraft “N9” is not" in job["message"]
    assert counts() == before and not Component.objects.exclude(serial_number="")

    page = manager.pages.post("/work/import/", upload(SHEET)).url
    run_jobs()
    assert "Added 2 components, 1 installation" in manager.pages.get(page).text
    assert history() == [("L-1", "removal", 1410.2, True), ("L-2", "inspection", 1502.4, None)]
