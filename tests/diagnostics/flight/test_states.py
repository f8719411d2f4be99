from dataclasses import replace

import numpy as np
import pytest

from diagnostics.flight.activity import classify
from diagnostics.flight.assessment import assess_flight
from diagnostics.flight.view import view
from tests.diagnostics.flight.aircraft import flight, samples_of, template


def only(samples, *parts):
    kept = {name: v for name, v in samples.columns.items() if any(part in name for part in parts)}
    return replace(samples, columns=kept)


@pytest.mark.parametrize("every", [1, 6])
@pytest.mark.parametrize(
    "parts", [("engine1.",), ("egt", "cht"), ("rpm",), ("ground_speed", "rpm")]
)
def test_a_flight_is_recognised_from_few_columns(every, parts):
    full, sparse = classify(flight()), classify(only(flight(every), *parts))
    assert (sparse.kind, sparse.landings) == ("flight", 1)
    assert sparse.running_hours == pytest.approx(full.running_hours, rel=0.05)
    assert sparse.airborne_hours == pytest.approx(full.airborne_hours, rel=0.3)


def test_phases_come_in_order():
    seen = view(flight(), "engine1")
    words = ("starting", "takeoff", "climb", "cruise", "descent", "landing", "stopping")
    middles = [np.median(seen.time[seen.state(word)]) for word in words]
    assert middles == sorted(middles)


def test_a_run_up_is_no_flight_and_power_on_is_no_run():
    time = np.arange(900)
    rpm = np.where((time > 400) & (time < 460), 2000, 1000)
    assert classify(samples_of(time, rpm=rpm)).kind == "ground_run"
    assert classify(samples_of(time, rpm=0, oil_pressure=0, voltage=12.4)).kind == "power_on"


def test_a_touch_and_go_is_a_landing_and_a_stall_is_not():
    time = np.arange(1300)
    altitude = np.interp(time, [100, 250, 400, 410, 600, 900, 1200], [0, 1000, 0, 0, 3000, 3000, 0])
    speed = np.interp(
        time, [80, 110, 700, 710, 740, 750, 1190, 1230], [0, 80, 80, 40, 40, 80, 80, 0]
    )
    activity = classify(samples_of(time, altitude=altitude + 500, airspeed=speed))
    assert activity.landings == 2
    assert activity.airborne_hours * 3600 == pytest.approx(1100, abs=20)


def test_a_turbines_start_is_told_from_its_running_and_counted():
    time = np.arange(1200)
    once = np.interp(
        time % 600, [30, 70, 200, 220, 400, 420, 500, 540], [0, 60, 60, 98, 98, 60, 60, 0]
    )
    itt = np.interp(time % 600, [40, 52, 70, 500, 540], [60, 1800, 1100, 1100, 300])
    samples = samples_of(time, ng=once, itt=itt)
    seen = view(samples, "engine1")
    assert seen.columns["itt"][seen.state("starting")].max() == 1800
    assert seen.columns["itt"][seen.state("settled")].max() == 1100
    result = assess_flight(samples, template("turboprop"))["engine1"]
    assert (result.cycles, result.findings, result.values["itt.max"]) == (2, [], 1800)


def test_a_column_with_a_slower_rate_is_not_a_dropout():
    sparse = {
        name: np.where(np.arange(len(values)) % 4, np.nan, values) if "cht" in name else values
        for name, values in flight().columns.items()
    }
    result = assess_flight(replace(flight(), columns=sparse), template("piston"))["engine1"]
    assert not result.findings
    assert result.checks[0].evaluated


@pytest.mark.parametrize("length", [0, 1, 2])
def test_the_shortest_recordings_are_assessed(length):
    columns = {name: values[1000 : 1000 + length] for name, values in flight().columns.items()}
    samples = replace(flight(), time=flight().time[:length], columns=columns)
    assert not any(each.findings for each in assess_flight(samples, template("piston")).values())


@pytest.mark.parametrize("name", ["piston", "cirrus-sr22"])
def test_an_ordinary_flight_is_quiet_and_fully_checked(name):
    results = assess_flight(flight(), template(name))
    for result in results.values():
        assert not result.findings
        assert any(check.evaluated for check in result.checks)
        assert all(c.evaluated for c in result.checks if c.has_data and c.applies)
    values = results["engine1"].values
    assert values["cht6.max"] == pytest.approx(flight().columns["engine1.cht6"].max(), abs=0.01)
    assert values["fuel_flow.takeoff"] > values["fuel_flow.cruise"]
    assert results["landing_gear"].cycles == 1
