import io
import random
from datetime import timedelta

import numpy as np
import pytest

from diagnostics.history.assessment import assess_history
from diagnostics.simulation.faults import Fault
from healthapp.fleet import bounds, components, installations
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.component_types import add_type, allocate
from healthapp.fleet.parameters import find_parameter
from healthapp.fleet.reassessment import replay_component
from healthapp.health.again import assess_again
from healthapp.health.findings import live
from healthapp.health.gathering import open_alerts
from healthapp.health.models import Finding
from healthapp.health.traces import panels_of, thin
from healthapp.recordings.labels import label_observations
from healthapp.recordings.models import Observation, Recording
from healthapp.recordings.typed_readings import type_readings
from healthapp.recordings.uploads import start_upload
from tests.fixtures.fleet import FIRST_DAY, short_log

DEAD = [Fault("dead_cylinder", cylinder=3)]


def fresh(record):
    record.refresh_from_db()
    return record


def test_an_ordinary_flight_leaves_every_component_healthy_with_an_observation(
    aircraft, engine, fly
):
    fly()
    assert not Finding.objects.exists()
    assert {each.status for each in aircraft.components.all()} == {"healthy"}
    assert fresh(aircraft).status == "healthy"
    observation = engine.observations.get()
    assert 0.3 < observation.hours < 0.7
    assert {"cht1.climb", "egt4.takeoff", "oil_pressure.cruise"} <= observation.values.keys()
    assert aircraft.components.get(position="landing_gear").observations.get().cycles == 1


def test_a_dead_cylinder_is_named_and_traced_to_its_bound(aircraft, engine, fly):
    fly(0, DEAD)
    finding = live().get(kind="limit", zone="auto")
    assert (finding.component, finding.aircraft) == (engine, aircraft)
    assert "engine1.egt3" in finding.parameters
    assert finding.start == FIRST_DAY + timedelta(seconds=finding.offset)
    assert finding.bound.name == finding.rule
    assert fresh(aircraft).status == "inspect"
    assert aircraft.status_reason.startswith("Engine 1: Cylinder 3")


def test_assessing_again_changes_nothing(aircraft, fly, run_jobs):
    fly(0, DEAD)
    before = list(Finding.objects.values())
    assess_again(None, aircraft)
    run_jobs()
    assert list(Finding.objects.values()) == before


@pytest.mark.parametrize("seed", range(3))
def test_the_order_and_repetition_of_uploads_change_no_finding(db, run_jobs, seed):
    chance = random.Random(seed)
    faults = {4: [Fault("high_egt", 110, 2)], 5: DEAD, 6: [Fault("high_egt", 110, 2)]}
    logs = [short_log(day, faults.get(day, ())) for day in range(8)]
    cut_short = logs[5][: len(logs[5]) * 4 // 5]
    untidy = [*logs, cut_short, *chance.sample(logs, 2)]
    chance.shuffle(untidy)

    def result(registration, batches):
        aircraft = add_aircraft(None, registration, "cessna-172s")
        for batch in batches:
            sources = [("log.csv", io.BytesIO(log)) for log in batch]
            start_upload(None, sources, answers={"aircraft": aircraft.pk})
            run_jobs()
        found = live().filter(aircraft=aircraft).values_list("start", "zone", "message")
        flown = Observation.objects.filter(component__aircraft=aircraft, counted=True)
        return sorted(found), sorted(flown.values_list("time", "position", "hours"))

    tidy = result("N1", [logs])
    assert len(tidy[0]) >= 3
    assert result("N2", [[log] for log in untidy]) == tidy


def test_history_and_alerts_go_with_a_part_that_moves(aircraft, engine, fly, run_jobs):
    fly(0, DEAD)
    other = add_aircraft(None, "N2TEST", "cessna-172s")
    swap = FIRST_DAY + timedelta(days=1)
    installations.remove(None, other.components.get(position="engine1"), swap)
    installations.move(None, engine, "engine1", other, at=swap)
    fly(2, aircraft=other)
    fly(3)
    assert fresh(other).status == "inspect"
    assert fresh(aircraft).status == "healthy"
    flown_on = engine.observations.filter(counted=True).values_list(
        "recording__aircraft", flat=True
    )
    assert list(flown_on) == [aircraft.pk, other.pk]


def test_correcting_an_installation_gives_the_flight_to_the_right_part(
    aircraft, engine, fly, run_jobs
):
    fly(2, DEAD)
    swap = FIRST_DAY + timedelta(days=1)
    new = components.add_component(None, engine.component_type, "New engine")
    installations.remove(None, engine, swap)
    installations.install(None, new, "engine1", aircraft, at=swap)
    run_jobs()
    assert {finding.component for finding in live()} == {new}
    assert not open_alerts().get(component=engine, zone="auto").supported


def test_a_part_on_an_engine_is_judged_on_that_engines_samples(engine, fly):
    kind = add_type(None, "Oil pump")
    allocation = allocate(None, kind, find_parameter(None, "oil_pressure"))
    bounds.set_bound(None, allocation, "Pressure", upper={"alarm": 40}, condition="airborne")
    pump = components.add_component(None, kind, "Oil pump")
    installations.install(None, pump, "oil-pump", parent=engine)
    fly()
    assert (fresh(pump).status, fresh(engine).status) == ("service", "healthy")
    assert live().get().parameters == ["engine1.oil_pressure"]


def engine_monitor_log(day, **more):
    readings = {"RPM": 2400, "Oil Press (psi)": 70, "Volts (V)": 28, "IAS (kt)": 100} | more
    start, cells = FIRST_DAY + timedelta(day), ",".join(map(str, readings.values()))
    rows = (f"{start + timedelta(seconds=at):%F %T},{cells}\n" for at in range(0, 300, 2))
    return f"Time,{','.join(readings)}\n{''.join(rows)}"


def test_parts_that_the_recorder_never_sees_are_named_and_do_not_hide_the_rest(aircraft, send):
    magneto = components.add_component(None, add_type(None, "Magneto"), "Magneto")
    installations.install(None, magneto, "magneto", aircraft)
    send("a.csv", engine_monitor_log(0), aircraft=aircraft)
    assert (fresh(aircraft).status, aircraft.status_reason) == (
        "healthy",
        "No open alerts. Not monitored: Airframe, Landing gear, Magneto.",
    )
    assert set(aircraft.components.values_list("monitored", "status")) == {
        (True, "healthy"),
        (False, "unknown"),
    }


def test_a_part_whose_data_has_stopped_still_makes_its_aircraft_unknown(aircraft, send):
    send("new.csv", engine_monitor_log(0), aircraft=aircraft)
    send("old.csv", engine_monitor_log(-60, **{"Normal Accel (g)": 1.1}), aircraft=aircraft)
    assert (fresh(aircraft).status, aircraft.status_reason[:9]) == ("unknown", "Airframe:")


def test_old_logs_that_are_clean_give_the_last_known_status(engine, fly):
    fly(-100)
    assert (fresh(engine).status, engine.last_known_status) == ("unknown", "healthy")


def test_an_engine_with_no_data_makes_its_aircraft_unknown(aircraft, send):
    log = engine_monitor_log(0, **{"RPM": "", "Oil Press (psi)": "", "Normal Accel (g)": 1.1})
    send("a.csv", log, aircraft=aircraft)
    assert aircraft.components.get(position="airframe").status == "healthy"
    assert (fresh(aircraft).status, aircraft.status_reason[:9]) == ("unknown", "Engine 1:")


def test_a_turboprop_stays_unknown_until_it_has_limits(db, send):
    aircraft = add_aircraft(None, "N3TURB", "turboprop")
    rows = "".join(f"{second},700,95,120\n" for second in range(600))
    send("t.csv", f"Time (s),E1 ITT (degC),E1 NG (%),IAS (kt)\n{rows}", aircraft=aircraft)
    engine = aircraft.components.get(position="engine1")
    assert engine.observations.count() == 1
    assert (engine.status, "no limits" in engine.status_reason) == ("unknown", True)


def test_charts_show_zones_findings_and_suspect_samples_in_the_readers_units(fly):
    fly(0, [Fault("jumping_probe")])
    panels = panels_of(Recording.objects.get(), {"degF": "degC"})
    oil = next(panel for panel in panels if panel.parameter.name == "oil_temperature")
    assert oil.title == "Engine 1: Oil temperature, °C"
    assert [finding.kind for finding in oil.findings] == ["sensor"]
    assert oil.lines[0].suspect is not None
    assert oil.shadings[0].upper["auto"] == pytest.approx(118.3, abs=0.1)


def test_thinning_keeps_every_peak():
    values = np.zeros(10_001, np.float32)
    values[[17, 5000, 10_000]] = 9, -4, 3
    values[6000:7000] = np.nan
    time, kept = thin(np.arange(10_001.0), values, 100)
    assert len(kept) <= 200
    assert {(17, 9), (5000, -4), (10_000, 3)} <= set(zip(time, kept, strict=True))
    assert np.isnan(kept).any()


def test_a_log_that_cannot_be_assessed_fails_alone_and_is_tried_again(engine, fly, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("healthapp.health.flights.assess_flight", lambda *_: 1 / 0)
        file = fly(0).files.get()
    assert (file.outcome, fresh(engine).status) == ("failed", "unknown")
    assert not file.recordings.get().assessed
    fly(1)
    assert fresh(engine).status == "healthy"
    assert (fresh(file).outcome, file.message) == ("imported", "")
    assert engine.observations.count() == 2


def test_a_change_during_a_replay_is_all_that_the_next_one_goes_over(
    engine, fly, run_jobs, monkeypatch
):
    for day in range(3):
        fly(day)
    latest, compared = engine.observations.last(), []

    def compare(earlier, new, *others):
        if not compared:
            replay_component(engine.pk, latest.order)
        compared.append(len(new))
        return assess_history(earlier, new, *others)

    monkeypatch.setattr("healthapp.health.replay.assess_history", compare)
    replay_component(engine.pk)
    run_jobs()
    assert compared == [3, 1]
    assert fresh(engine).assess_from is None


def test_a_lasting_step_is_one_alert_that_says_since_when(aircraft, engine, fly):
    for day in range(8):
        fly(day, [Fault("high_egt", 130, cylinder=2)] * (day >= 4))
    assert {finding.kind for finding in live()} == {"deviation", "trend"}
    alert = open_alerts().get()
    assert alert.flights == 4
    assert " since " in alert.message


def test_a_load_typed_for_the_gear_is_a_landings_and_one_for_the_aircraft_is_not(
    aircraft, send, run_jobs
):
    gear = aircraft.components.get(position="landing_gear")
    send("g.csv", f"date,normal_acceleration (g)\n{FIRST_DAY:%Y-%m-%d},2.8\n", aircraft=aircraft)
    assert gear.observations.exists() and not gear.alerts.exists()
    type_readings(None, gear, {"normal_acceleration": 2.8})
    run_jobs()
    assert gear.alerts.get().zone == "alarm"


def test_a_ground_run_alone_does_not_show_health(engine, fly):
    fly(0, lesson="ground_run")
    engine.refresh_from_db()
    assert engine.status == "unknown"
    assert "only a flight can show it healthy" in engine.status_reason


def test_a_label_stays_when_a_fuller_copy_of_the_log_takes_over(aircraft, engine, send):
    log = short_log()
    send("part.csv", log[: len(log) * 3 // 4], aircraft=aircraft)
    label_observations(None, [engine.observations.get()], "rough")
    send("full.csv", log, aircraft=aircraft)
    now = engine.observations.get(counted=True)
    assert (now.recording.file.name, now.label) == ("full.csv", "rough")
