from dataclasses import replace

import numpy as np
import pytest

from tests.diagnostics.flight.aircraft import changed, findings, flight, samples_of

pytestmark = pytest.mark.parametrize("every", [1, 6])


@pytest.mark.parametrize("period", [40, 60, 90])
def test_a_valves_swing_is_found_with_its_size(every, period):
    samples = flight(every)
    swing = 30 * np.sin(2 * np.pi * samples.time / period)
    (found,) = findings(changed(samples, egt3=samples.columns["engine1.egt3"] + swing))
    assert (found.kind, found.rule, found.parameters) == ("deviation", "egt_oscillation", ("egt3",))
    assert found.value == pytest.approx(30, abs=5)
    assert not found.must_repeat


def test_a_swing_of_every_cylinder_is_the_pilots(every):
    samples = flight(every)
    swing = 30 * np.sin(2 * np.pi * samples.time / 60)
    columns = {f"egt{n}": samples.columns[f"engine1.egt{n}"] + swing * n / 3 for n in range(1, 7)}
    assert not findings(changed(samples, **columns))


@pytest.mark.parametrize(("seconds", "rules"), [(120, ["charging_dropout"]), (7, [])])
@pytest.mark.parametrize("scale", [1, 2])
def test_a_charging_dropout_but_not_a_passing_load(every, seconds, rules, scale):
    samples = flight(every)
    volts = np.where((samples.time >= 1000) & (samples.time < 1000 + seconds), 12.6, 14.1) * scale
    columns = {name: v for name, v in samples.columns.items() if not name.startswith("bus")}
    samples = replace(samples, columns=columns | {"bus1.voltage": volts.astype(np.float32)})
    assert [f.rule for f in findings(samples, position="electrical")] == rules


@pytest.mark.parametrize(("seconds", "zones"), [(300, ["alarm"]), (6, [])])
def test_half_the_oil_pressure_is_an_alarm_inside_wide_limits(every, seconds, zones):
    time = np.arange(0, 1800, every)
    pressure = np.where((time >= 900) & (time < 900 + seconds), 42, 80)
    samples = samples_of(time, rpm=2400, airspeed=120, oil_pressure=pressure)
    assert [f.zone for f in findings(samples)] == zones


RUNNING = {"rpm": 2400, "fuel_flow": 9, "egt1": 1300, "oil_pressure": 70, "oil_temperature": 180}


def interrupted(every, **readings):
    """A flight with other readings for two minutes."""
    time = np.arange(0, 1800, every)
    out = (time >= 900) & (time < 1020)
    columns = {name: np.where(out, readings.get(name, v), v) for name, v in RUNNING.items()}
    return samples_of(time, airspeed=100, **columns)


@pytest.mark.parametrize(
    ("readings", "zones"),
    [
        ({"rpm": 0, "fuel_flow": 0, "egt1": 200, "oil_pressure": 0}, ["alarm"]),
        ({"rpm": 900, "fuel_flow": 0, "egt1": 200}, ["alarm"]),  # windmilling
        ({"rpm": 900, "fuel_flow": 1.5, "egt1": 450}, []),  # an idle descent
        ({"rpm": 0}, []),  # the tachometer
        (dict.fromkeys(RUNNING, 0), []),  # the engine's data
    ],
)
def test_an_engine_that_stops_in_flight(every, readings, zones):
    found = findings(interrupted(every, **readings))
    assert [f.zone for f in found if f.kind != "sensor"] == zones


@pytest.mark.parametrize(
    ("idles", "minutes", "sink", "zones"),
    [
        (True, 20, 150, []),
        (False, 20, 150, ["alarm"]),
        (True, 8, 700, ["alarm"]),
        (True, 2, 0, ["alarm"]),
    ],
)
def test_only_a_shutdown_for_soaring_is_no_stoppage(every, idles, minutes, sink, zones):
    time = np.arange(0, 900 + 60 * minutes, every)
    idle = {"rpm": 1000, "fuel_flow": 1.5, "egt1": 900} if idles else {}
    off = {"rpm": 0, "fuel_flow": 0, "egt1": 200, "oil_pressure": 0}
    columns = {
        name: np.select([time >= 900, time >= 840], [off.get(name, v), idle.get(name, v)], v)
        for name, v in RUNNING.items()
    }
    altitude = 8000 - sink * np.maximum(time - 900, 0) / 60
    found = findings(samples_of(time, airspeed=60, altitude=altitude, **columns))
    assert [f.zone for f in found if f.kind != "sensor"] == zones


def test_a_twins_stopped_engine_may_be_a_lesson(every):
    samples = interrupted(every, rpm=0, fuel_flow=0, egt1=200, oil_pressure=0)
    other = {"engine2.rpm": np.full(len(samples.time), 2400, np.float32)}
    (found,) = findings(replace(samples, columns=samples.columns | other))
    assert (found.rule, found.zone, found.offset) == ("engine_stoppage", "notify", 900)


@pytest.mark.parametrize(
    ("fall", "seconds", "zones"), [(400, 36, []), (400, 120, ["alarm"]), (600, 36, ["alarm"])]
)
def test_a_moment_of_leaning_too_far_is_no_dead_cylinder(every, fall, seconds, zones):
    samples = flight(every)
    lean = np.interp(samples.time, [988, 1000, 1000 + seconds, 1012 + seconds], [0, fall, fall, 0])
    found = findings(changed(samples, egt2=samples.columns["engine1.egt2"] - lean))
    assert [f.zone for f in found] == zones
