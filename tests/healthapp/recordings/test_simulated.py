import io
from datetime import timedelta

from diagnostics.simulation.bearings import simulate_capture, simulated_wav
from diagnostics.simulation.turbofans import cmapss_text, simulate_turbofans
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.components import add_component
from healthapp.fleet.installations import install
from healthapp.fleet.models import Aircraft, Component
from healthapp.recordings import withdrawal
from healthapp.recordings.captures.bearings import add_bearing
from healthapp.recordings.uploads import start_upload
from tests.fixtures.fleet import FIRST_DAY, short_log


def simulated_log(day=0):
    return short_log(day).replace(b"mode=NORMAL", b"mode=SIMULATED")


def marks(aircraft):
    aircraft.refresh_from_db()
    return {aircraft.simulated, *aircraft.components.values_list("simulated", flat=True)}


def test_an_aircraft_is_marked_only_while_all_its_data_is_simulated(
    aircraft, engine, send, fly, run_jobs, analyst
):
    upload = send("a.csv", simulated_log(), aircraft=aircraft)
    assert marks(aircraft) == {True}
    assert analyst.api.get(f"/api/v1/uploads/{upload.pk}/").json()["simulated"] is True

    real = fly(1)
    assert marks(aircraft) == {False}
    assert analyst.api.get(f"/api/v1/uploads/{real.pk}/").json()["simulated"] is False

    for taken_back, expected in [(real, True), (upload, False)]:
        withdrawal.withdraw(None, taken_back)
        run_jobs()
        assert marks(aircraft) == {expected}


def test_a_real_log_is_not_marked_for_its_neighbour_in_an_upload(aircraft, send, fly, run_jobs):
    other = add_aircraft(None, "N2TEST", "cessna-172s")
    send("first.csv", simulated_log(), aircraft=aircraft)
    fly(aircraft=other)
    logs = {"a.csv": simulated_log(1), "b.csv": short_log(1, registration="N2TEST")}
    start_upload(None, [(name, io.BytesIO(log)) for name, log in logs.items()])
    run_jobs()
    assert list(other.recordings.values_list("simulated", flat=True)) == [False, False]
    assert (marks(aircraft), marks(other)) == ({True}, {False})


def test_a_part_that_inherited_the_mark_loses_it_to_real_data(aircraft, send, fly):
    send("a.csv", simulated_log(), aircraft=aircraft)
    kind = aircraft.components.get(position="engine1").component_type
    new = add_component(None, kind, "Engine 2", simulated=True)
    install(None, new, "engine2", aircraft, at=FIRST_DAY + timedelta(days=1))
    fly(2)
    assert not Component.objects.get(pk=new.pk).simulated


def test_an_aircraft_that_was_added_as_simulated_stays_so(db, fly):
    declared = add_aircraft(None, "SIM-9", "cessna-172s", simulated=True)
    fly(aircraft=declared)
    assert marks(declared) == {True}
    assert Aircraft.objects.filter(simulated=True).count() == 1


def test_cmapss_engines_are_simulated(send):
    send("train_FD001.txt", cmapss_text([each[:5] for each in simulate_turbofans(2, seed=1)]))
    assert list(Component.objects.values_list("simulated", flat=True)) == [True, True]


def test_a_simulated_capture_marks_its_bearing(send):
    bearing = add_bearing(None, "Bench", rpm=1800)
    send("a.wav", simulated_wav(simulate_capture(sample_rate=12_000), 12_000), component=bearing)
    bearing.refresh_from_db()
    assert bearing.observations.get().recording.simulated and bearing.simulated
