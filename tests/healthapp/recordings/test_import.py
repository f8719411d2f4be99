import io
import zipfile

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage

from diagnostics.simulation.faults import Fault
from healthapp import storage
from healthapp.fleet.aircraft import add_aircraft
from healthapp.health.findings import live
from healthapp.recordings import questions, withdrawal
from healthapp.recordings.models import File, Observation, Recording, Upload
from healthapp.recordings.uploads import start_upload, visible_files, with_state
from tests.fixtures.fleet import short_log

counted = Recording.objects.filter(counted=True)


def state(upload):
    return with_state(Upload.objects).get(pk=upload.pk).state


def outcomes(upload):
    return {file.name: file.outcome for file in visible_files().filter(upload=upload)}


def sources(files):
    return [(name, io.BytesIO(content)) for name, content in files.items()]


def test_each_file_has_its_own_outcome_and_holds_up_no_other(aircraft, run_jobs):
    log = short_log()
    files = {
        "empty.csv": b"",
        "photo.png": b"\x89PNG\r\n\x1a\n" + bytes(200),
        "flight.csv": log,
        "again.csv": log.replace(b"\n", b"\r\n"),
        "power-on.csv": b"".join(log.splitlines(keepends=True)[:8]),
    }
    upload = start_upload(None, sources(files), aircraft=aircraft)
    assert state(upload) == "queued"
    run_jobs()
    assert state(upload) == "done"
    assert list(outcomes(upload).values()) == [
        *("failed", "failed", "imported", "duplicate", "no_engine_run")
    ]
    for file in upload.files.all():
        assert file.outcome == "imported" or file.message.startswith(f"{file.name}: ")
        assert default_storage.open(file.stored_as).read() == files[file.name]
    assert "empty" in upload.files.first().cause
    assert "flight.csv" in upload.files.get(outcome="duplicate").cause
    assert counted.count() == 1


def test_done_includes_the_assessment(aircraft, run_jobs):
    from healthapp.jobs.claims import claim, startable
    from healthapp.jobs.running import execute

    run_jobs()
    upload = start_upload(None, sources({"a.csv": short_log()}), aircraft=aircraft)
    while job := startable().first():
        assert state(upload) != "done"
        execute(claim(job.pk, "test", 60), strict=True)
    assert state(upload) == "done"


@pytest.mark.parametrize("fuller_first", [True, False])
def test_the_fuller_copy_counts_and_the_other_takes_over_when_it_is_withdrawn(
    aircraft, send, run_jobs, fuller_first
):
    log = short_log()
    copies = {"full.csv": log, "part.csv": log[: len(log) * 3 // 4]}
    names = sorted(copies, reverse=not fuller_first)
    uploads = {name: send(name, copies[name], aircraft=aircraft) for name in names}
    assert outcomes(uploads[names[1]]) == {names[1]: "duplicate"}
    assert counted.get().file.name == "full.csv"
    withdrawal.withdraw(None, uploads["full.csv"])
    run_jobs()
    assert counted.get().file.name == "part.csv"
    assert {each.recording for each in Observation.objects.filter(counted=True)} == {counted.get()}


def test_different_flights_with_the_same_clock_time_both_count(aircraft, fly):
    fly(0)
    upload = fly(0, lesson="circuits", minutes=30)
    assert list(outcomes(upload).values()) == ["imported"]
    assert counted.count() == 2


def test_files_find_their_aircraft_once_the_recorder_is_known(aircraft, send, run_jobs):
    add_aircraft(None, "N2TEST", "cessna-172s")
    upload = start_upload(None, sources({f"{day}.csv": short_log(day) for day in range(2)}))
    run_jobs()
    assert state(upload) == "needs_input"
    ((file, count),) = questions.distinct_questions(upload)
    assert count == 2
    with pytest.raises(ValidationError, match="options"):
        questions.answer(None, file, "999999")
    questions.answer(None, file, aircraft.pk)
    send("later.csv", short_log(2))
    assert counted.filter(aircraft=aircraft).count() == 3


@pytest.mark.parametrize("known_elsewhere", [True, False])
def test_another_aircrafts_log_is_held_and_not_mixed_in(aircraft, fly, send, known_elsewhere):
    other = add_aircraft(None, "N2TEST", "cessna-172s")
    fly(0, aircraft=other if known_elsewhere else aircraft)
    held = send("stray.csv", short_log(1, registration="N2TEST"), aircraft=aircraft).files.get()
    assert held.outcome == "needs_input"
    assert ("belongs to N2TEST" in held.message) == known_elsewhere
    assert counted.count() == 1


def test_what_came_from_an_upload_follows_it_to_another_aircraft(aircraft, fly, send, run_jobs):
    other = add_aircraft(None, "N2TEST", "cessna-172s")
    upload = fly(0, [Fault("dead_cylinder")])
    withdrawal.reassign(None, upload, aircraft=other)
    run_jobs()
    assert counted.get().aircraft == other
    assert {finding.component.aircraft for finding in live()} == {other}
    assert send("next.csv", short_log(1)).files.get().recordings.get().aircraft == other


def test_an_upload_withdrawn_before_its_import_is_not_imported(aircraft, run_jobs):
    upload = start_upload(None, sources({"a.csv": short_log()}), aircraft=aircraft)
    withdrawal.withdraw(None, upload)
    run_jobs()
    assert (state(upload), Recording.objects.count()) == ("done", 0)


def test_a_zip_of_a_card_stands_as_its_entries(aircraft, send):
    card = io.BytesIO()
    with zipfile.ZipFile(card, "w") as archive:
        archive.writestr("data_log/a.csv", short_log(0))
        archive.writestr("../../b.csv", short_log(1))
        archive.writestr("data_log/empty.csv", b"")
    upload = send("card.zip", card.getvalue(), aircraft=aircraft)
    assert sorted(outcomes(upload).values()) == ["failed", "imported", "imported"]
    assert not any(".." in name for name in outcomes(upload))
    assert state(upload) == "done"


def test_a_twin_gets_a_second_engine_with_its_own_findings(db, send):
    twin = add_aircraft(None, "N2TWIN", "piston")
    header = "Time (s),IAS (kt),E1 RPM,E1 OilP (psi),E2 RPM,E2 OilP (psi)\n"
    rows = "".join(
        f"{s},120,{2400 + s % 7},{60 + s % 2},{2400 + s % 5},{max(60 - s / 10, 4) + s % 2}\n"
        for s in range(900)
    )
    send("twin.csv", header + rows, aircraft=twin)
    engines = twin.components.filter(position__startswith="engine")
    assert [(each.name, each.status) for each in engines] == [
        ("Engine 1", "healthy"),
        ("Engine 2", "inspect"),
    ]
    assert {name for finding in live() for name in finding.parameters} == {"engine2.oil_pressure"}


def test_a_file_over_the_limit_is_refused_alone(aircraft, run_jobs, monkeypatch):
    log = short_log()
    monkeypatch.setattr("diagnostics.readers.limits.FILE_BYTES", len(log))
    upload = start_upload(None, sources({"big.csv": log + b"1", "a.csv": log}), aircraft=aircraft)
    run_jobs()
    assert outcomes(upload) == {"big.csv": "failed", "a.csv": "imported"}
    assert "over the limit" in upload.files.first().message


def test_a_full_disk_leaves_nothing_half_stored(aircraft, monkeypatch, settings):
    def fill_after_one(name, source, store=storage.store):
        if any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*")):
            raise storage.StorageFull
        return store(name, source)

    monkeypatch.setattr(storage, "store", fill_after_one)
    with pytest.raises(storage.StorageFull):
        start_upload(None, sources({"a.csv": b"1", "b.csv": b"2"}), aircraft=aircraft)
    assert not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))
    assert not File.objects.exists()
    assert not Upload.objects.exists()


def test_a_turbines_log_is_not_judged_as_a_piston_engines(aircraft, send):
    rows = "".join(f"{second},700,95,110\n" for second in range(300))
    log = f"Time (s),E1 ITT (degC),E1 NG (%),E1 OilP (psi)\n{rows}"
    held = send("turbine.csv", log, aircraft=aircraft).files.get()
    assert (held.outcome, "turbine engine" in held.cause) == ("needs_input", True)


def test_a_log_with_no_clock_is_not_named_by_its_id():
    assert str(Recording(pk=117, kind=Recording.Kind.FLIGHT)) == "Flight with no date"
