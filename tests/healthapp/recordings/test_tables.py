import io
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import OperationalError
from django.urls import reverse

from healthapp.fleet import components, installations
from healthapp.fleet.models import Component, Parameter
from healthapp.health.findings import live
from healthapp.jobs.claims import claim
from healthapp.jobs.models import Job
from healthapp.jobs.running import execute
from healthapp.recordings import questions, tables, withdrawal
from healthapp.recordings.models import Observation, Recording, RememberedAnswer
from healthapp.recordings.typed_readings import type_readings
from healthapp.recordings.uploads import start_upload
from tests.fixtures.fleet import FIRST_DAY


def counted():
    return Observation.objects.filter(counted=True)


def table(header, *rows):
    """Each row starts with its day."""
    lines = [f"{FIRST_DAY + timedelta(days=day):%Y-%m-%d},{cells}" for day, cells in rows]
    return "\n".join([f"Date,{header}", *lines, ""])


def turbofans(units, level=0):
    sensors = " ".join(f"{500 + level + index}.5" for index in range(21))
    rows = (f"{unit} {cycle} 0.0 0.0 100.0 {sensors}\n" for unit in units for cycle in (1, 2, 3))
    return "".join(rows)


@pytest.fixture
def confirm(send, run_jobs):
    """Sends a table, and accepts the proposed mapping if there is one."""

    def confirm(name, content, **about):
        file = send(name, content, **about).files.get()
        if file.question and file.question["proposal"]:
            questions.answer(None, file, file.question["proposal"])
            run_jobs()
            file.refresh_from_db()
        return file

    return confirm


def test_rows_for_an_aircraft_go_to_its_components_and_meet_their_bounds(aircraft, engine, confirm):
    content = table("Oil Temp (degC),Bus Voltage (V)", (0, "90,28"), (1, "125,28"))
    assert confirm("trend.csv", content, aircraft=aircraft).outcome == "imported"
    assert [each.values for each in engine.observations.all()] == [
        {"oil_temperature": 194},
        {"oil_temperature": 257},
    ]
    assert aircraft.components.get(position="electrical").observations.count() == 2
    assert (live().get().component, live().get().zone) == (engine, "auto")


def test_an_unknown_column_is_confirmed_once_and_becomes_a_parameter(engine, send, confirm):
    first = table("Iron (ppm)", (0, "11"), (1, "12"))
    assert send("a.csv", first, component=engine).files.get().question["key"] == "mapping"
    confirm("a.csv", first, component=engine)
    later = send("b.csv", table("Iron (ppm)", (2, "13"), (3, "12")), component=engine)
    assert later.files.get().outcome == "imported"
    assert counted().count() == 4
    assert engine.component_type.allocations.filter(parameter__name="iron").exists()


def test_a_reply_holds_only_for_the_tables_of_its_upload_that_are_alike(engine, run_jobs):
    rows = {"a": "05/06/2024,190", "alike": "07/08/2024,192", "american": "7/9/2024,191"}
    rows |= {"celsius": "09/10/2024,95", "plain": "2024-12-01,193"}
    files = [(name, io.BytesIO(f"Date,Oil Temp\n{row}\n".encode())) for name, row in rows.items()]
    upload = start_upload(None, files, component=engine)
    run_jobs()
    first = upload.files.get(name="a")
    questions.answer(None, first, first.question["proposal"] | {"date_order": "day_first"})
    run_jobs()
    assert [each.time.month for each in counted()] == [6, 8, 12]
    assert [each.name for each in upload.files.exclude(question=None)] == ["american", "celsius"]


def test_a_reply_that_does_not_work_is_asked_again_and_not_remembered(engine, send, run_jobs):
    file = send("a.csv", table("Iron", (0, "11"), (1, "12")), component=engine).files.get()
    questions.answer(None, file, {"layout": "sideways"})
    run_jobs()
    file.refresh_from_db()
    assert file.outcome == "needs_input"
    assert not RememberedAnswer.objects.exists()


def test_overlapping_tables_count_each_row_once_and_lose_no_value(engine, confirm, run_jobs):
    def values():
        return [each.values for each in counted()]

    first = table("Oil Temp (degF),Oil Press (psi)", (0, "180,70"), (1, "181,71"))
    confirm("a.csv", first, component=engine)
    assert confirm("a.csv", first, component=engine).outcome == "duplicate"
    before = values()
    second = confirm("b.csv", table("Oil Temp (degF)", (1, "185"), (2, "186")), component=engine)
    assert values() == [
        {"oil_temperature": 180, "oil_pressure": 70},
        {"oil_temperature": 185, "oil_pressure": 71},
        {"oil_temperature": 186},
    ]
    withdrawal.withdraw(None, second.upload)
    run_jobs()
    assert values() == before


def test_two_rows_of_one_day_are_both_kept_with_the_hours_between_them(engine, confirm):
    content = table("Hours,Oil Temp (degF)", (0, "100.0,180"), (0, "101.5,181"), (1, "103.5,182"))
    confirm("a.csv", content, component=engine)
    assert [each.hours for each in counted()] == [0, 1.5, 2]


def test_rows_follow_a_corrected_installation(aircraft, engine, confirm, run_jobs):
    confirm("a.csv", table("Oil Temp (degF)", (0, "180"), (2, "260")), aircraft=aircraft)
    new = components.add_component(None, engine.component_type, "New engine")
    installations.remove(None, engine, swap := FIRST_DAY + timedelta(days=1))
    installations.install(None, new, "engine1", aircraft, at=swap)
    run_jobs()
    assert [each.component for each in counted()] == [engine, new]
    assert live().get().component == new


def test_unit_numbers_belong_to_their_batch(send, run_jobs):
    send("train_FD009.txt", turbofans([1, 2]))
    send("test_FD009.txt", turbofans([1], level=1))
    assert send("train_FD009.txt", turbofans([1, 2])).files.get().outcome == "duplicate"
    assert list(Component.objects.values_list("batch", "name", "aircraft")) == [
        ("train_FD009", "Unit 1", None),
        ("train_FD009", "Unit 2", None),
        ("test_FD009", "Unit 1", None),
    ]
    namesake = send("test_FD009.txt", turbofans([1], level=2)).files.get()
    assert namesake.question["key"] == "batch"
    questions.answer(None, namesake, "Another fleet")
    run_jobs()
    assert counted().count() == 12


def test_new_serial_numbers_need_a_type_and_known_ones_do_not(engine, confirm, run_jobs):
    content = table("Serial,Oil Temp (degF)", (0, "L-100,180"), (0, "L-200,181"), (1, "L-100,182"))
    file = confirm("a.csv", content)
    assert file.question["key"] == "component_type"
    questions.answer(None, file, engine.component_type_id)
    run_jobs()
    later = table("Serial,Oil Temp (degF)", (2, "L-100,183"), (2, "L-200,184"))
    assert confirm("b.csv", later).outcome == "imported"
    assert Component.objects.get(serial_number="L-100").observations.count() == 3


def test_typed_readings_are_checked_before_anything_is_kept(engine):
    known = Parameter.objects.count()
    for values in [{}, {"nonsense": 1}, {"rpm": "fast"}, {"rpm": float("nan")}]:
        with pytest.raises(ValidationError):
            type_readings(None, engine, values)
    assert (counted().count(), Parameter.objects.count()) == (0, known)


def test_a_table_whose_import_was_cut_short_ends_with_each_row_once(db, run_jobs, monkeypatch):
    def lose_the_second(component, *rest, keep=tables._keep):
        if component.name == "Unit 2":
            raise OperationalError
        return keep(component, *rest)

    upload = start_upload(None, [("train.txt", io.BytesIO(turbofans([1, 2]).encode()))])
    with monkeypatch.context() as patch:
        patch.setattr(tables, "_keep", lose_the_second)
        execute(claim(Job.objects.get().pk, "test", 60))
    assert counted().count() == 3
    run_jobs()
    assert upload.files.get().outcome == "imported"
    assert (Observation.objects.count(), counted().count(), Recording.objects.count()) == (6, 6, 1)


def test_a_withdrawn_table_takes_its_part_out_of_a_merged_row(engine, confirm):
    header = "Hours,Oil Press (psi),Label"
    first = confirm("a.csv", table(header, (0, "1,70,good"), (1, "3,71,worn")), component=engine)
    confirm("b.csv", table("Oil Temp (degF)", (1, "185"), (2, "186")), component=engine)
    assert (counted()[1].label, counted()[1].hours, len(counted()[1].values)) == ("worn", 2, 2)
    withdrawal.withdraw(None, first.upload)
    assert (counted()[0].label, counted()[0].hours, len(counted()[0].values)) == ("", 0, 1)


def test_a_part_added_since_the_question_comes_first_even_once_it_has_flown(
    aircraft, engine, send, fly, run_jobs, manager
):
    file = send("t.csv", table("Oil pressure (psi)", (0, "60"), (1, "61"))).files.get()
    if file.question["key"] == "mapping":
        questions.answer(None, file, file.question["proposal"])
        run_jobs()
        file.refresh_from_db()
    assert "Add a component" in manager.pages.get(reverse("file-answer", args=[file.pk])).text

    new = components.add_component(None, engine.component_type, "Spare")
    installations.install(None, new, "engine2", aircraft)
    fly()
    assert next(iter(questions.options_for(file.question))) == str(new.pk)
    questions.answer(None, file, new.pk)
    run_jobs()
    assert new.observations.filter(source="table").count() == 2
