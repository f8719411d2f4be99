from dataclasses import replace

import numpy as np
import pytest

from diagnostics.flight.assessment import assess_flight
from tests.diagnostics.flight.aircraft import (
    changed,
    findings,
    flight,
    grave,
    samples_of,
    template,
)

pytestmark = pytest.mark.parametrize("every", [1, 6])
ONSET = 1000
SHAPES = {
    "step": ([ONSET, ONSET + 0.1], [0, 1]),
    "step and back": ([ONSET, ONSET + 0.1, ONSET + 120, ONSET + 120.1], [0, 1, 1, 0]),
    "ramp": ([ONSET, ONSET + 200], [0, 1]),
    "ramp and back": ([ONSET, ONSET + 60, ONSET + 180, ONSET + 240], [0, 1, 1, 0]),
}
PROBES = {
    "sound": lambda time, values: values,
    "spiking up": lambda time, values: values + 110 * (time % 31 < 4),
    "spiking down": lambda time, values: values - 110 * (time % 31 < 4),
    "opening": lambda time, values: np.where(time % 61 < 12, 0, values),
    "both": lambda time, values: np.where(time % 61 < 12, 0, values + 110 * (time % 31 > 26)),
    "noisy": lambda time, values: values + np.random.default_rng(0).normal(0, 15, len(time)),
}


def towards(samples, name, level, shape):
    share = np.interp(samples.time, *SHAPES[shape])
    return samples.columns[f"engine1.{name}"] * (1 - share) + level * share


def during(samples, seconds):
    return (samples.time >= ONSET) & (samples.time < ONSET + seconds)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("name", "level"),
    [("cht3", 510), ("oil_temperature", 280), ("oil_pressure", 0), ("oil_pressure", 20)],
)
def test_an_overheat_or_oil_loss_is_never_explained_away(every, name, level, shape):
    samples = flight(every)
    for probe, distort in PROBES.items():
        values = distort(samples.time, towards(samples, name, level, shape))
        assert (name,) in grave(findings(changed(samples, **{name: values}))), probe


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("level", [0, 200, 750])
def test_a_dead_cylinder_is_named_alone(every, shape, level):
    samples = flight(every)
    dead = changed(
        samples,
        egt4=towards(samples, "egt4", level, shape),
        cht4=towards(samples, "cht4", 150, shape),
    )
    (found,) = findings(dead)
    assert (found.kind, found.parameters) == ("limit", ("egt4",))
    assert found.zone in ("alarm", "auto")
    assert found.message.startswith("Cylinder 4 stopped firing. ")


def test_a_dead_cylinder_is_found_by_its_head_where_its_egt_is_blank(every):
    samples = flight(every)
    blank = np.where(samples.time > ONSET, np.nan, samples.columns["engine1.egt4"])
    found = findings(changed(samples, egt4=blank, cht4=towards(samples, "cht4", 120, "ramp")))
    assert grave(found) == {("cht4",)}


def test_where_probe_and_engine_cannot_be_told_apart_the_finding_says_both(every):
    samples = flight(every)
    (hot,) = findings(changed(samples, cht3=towards(samples, "cht3", 510, "step and back")))
    assert hot.zone == "auto"
    assert "the probe may be at fault" in hot.message
    headless = dict.fromkeys(f"cht{number}" for number in range(1, 7))
    cold = findings(changed(samples, egt2=towards(samples, "egt2", 0, "ramp"), **headless))[0]
    assert cold.zone == "auto"
    assert "or its EGT probe is failing" in cold.message


@pytest.mark.parametrize("name", ["cht2", "egt5", "oil_temperature", "rpm", "fuel_flow"])
@pytest.mark.parametrize("reading", [0, np.nan])
@pytest.mark.parametrize("seconds", [30, 400])
def test_a_dropout_is_the_probes_fault_alone(every, name, reading, seconds):
    samples = flight(every)
    values = np.where(during(samples, seconds), reading, samples.columns[f"engine1.{name}"])
    result = assess_flight(changed(samples, **{name: values}), template("piston"))["engine1"]
    assert [(f.kind, f.zone, f.parameters) for f in result.findings] == [
        ("sensor", "notify", (name,))
    ]
    assert result.suspect[name] == [(pytest.approx(ONSET, abs=6), pytest.approx(seconds, abs=6))]


@pytest.mark.parametrize(("name", "size"), [("cht2", 200), ("oil_temperature", 130), ("egt1", 800)])
def test_spikes_stay_out_of_bounds_and_key_values(every, name, size):
    samples = flight(every)
    sound = samples.columns[f"engine1.{name}"]
    spiky = changed(
        samples, **{name: sound + size * during(samples, 600) * (samples.time % 60 < 6)}
    )
    result = assess_flight(spiky, template("piston"))["engine1"]
    assert [(f.kind, f.parameters) for f in result.findings] == [("sensor", (name,))]
    assert result.values[f"{name}.max"] == pytest.approx(sound.max(), abs=5)


def test_a_stuck_probe(every):
    samples = flight(every)
    values = samples.columns["engine1.egt3"]
    (found,) = findings(changed(samples, egt3=np.where(samples.time > ONSET, 1300, values)))
    assert (found.kind, found.parameters) == ("sensor", ("egt3",))
    assert "stood at exactly" in found.message


def test_a_dead_tachometer_does_not_hide_a_loss_of_oil_pressure(every):
    samples = flight(every)
    lost = {name: towards(samples, name, 0, "step") for name in ("rpm", "oil_pressure")}
    assert ("oil_pressure",) in grave(findings(changed(samples, **lost)))


def test_oil_loss_is_no_shutdown_where_it_is_the_only_engine_reading(every):
    time = np.arange(0, 900, every)
    samples = samples_of(time, airspeed=100, oil_pressure=np.where(time < 400, 60, 3))
    assert grave(findings(samples)) == {("oil_pressure",)}


def test_a_probe_that_is_not_fitted_is_no_fault(every):
    samples = flight(every)
    result = assess_flight(changed(samples, oil_temperature=samples.time * 0), template("piston"))
    (check,) = (c for c in result["engine1"].checks if c.rule == "Oil temperature")
    assert (result["engine1"].findings, check.has_data) == ([], False)


def test_a_lone_cold_head_does_not_vouch_for_its_cylinder(every):
    samples = flight(every)
    others = dict.fromkeys(f"cht{number}" for number in range(2, 7))
    dead = changed(
        samples, egt1=samples.time * 0, cht1=samples.columns["engine1.cht1"] / 2, **others
    )
    assert grave(findings(dead)) == {("egt1",)}


def test_an_overheat_that_begins_inside_a_dropout_of_a_jumping_probe(every):
    samples = flight(every)
    time = samples.time
    values = towards(samples, "cht3", 510, "step and back")
    values = values + 110 * ((np.abs(time - ONSET) < 150) & (time % 36 < 6))
    values[np.abs(time - ONSET) < 10] = 0
    assert grave(findings(changed(samples, cht3=values))) == {("cht3",)}


@pytest.mark.parametrize("heads", [(), (2,)])
def test_an_egt_that_switches_to_zero_is_an_open_circuit_without_other_heads(every, heads):
    samples = flight(every)
    others = dict.fromkeys(f"cht{number}" for number in range(1, 7) if number not in heads)
    found = findings(changed(samples, egt2=towards(samples, "egt2", 0, "step"), **others))
    assert [(f.kind, f.parameters) for f in found] == [("sensor", ("egt2",))]


@pytest.mark.parametrize("name", ["cht4", "egt1", "egt6"])
@pytest.mark.parametrize("reading", [None, 0])
def test_a_cylinder_probe_that_is_out_for_a_whole_short_flight(every, name, reading):
    whole = flight(every)
    part = during(whole, 600)
    columns = {column: values[part] for column, values in whole.columns.items()}
    samples = replace(whole, time=whole.time[part], columns=columns)
    found = findings(changed(samples, **{name: None if reading is None else samples.time * 0}))
    assert [(f.kind, f.parameters) for f in found] == [("sensor", (name,))]


@pytest.mark.parametrize(("breaks", "kinds"), [(1, ["limit", "sensor"]), (4, ["sensor"])])
def test_oil_pressure_that_keeps_switching_off_and_on_is_a_loose_wire(every, breaks, kinds):
    time = np.arange(0, 1800, every)
    off = (time >= 600) & (time < 600 + 120 * breaks) & (time % 120 < 24)
    samples = samples_of(time, rpm=2400, airspeed=120, oil_pressure=np.where(off, 0, 70))
    assert [f.kind for f in findings(samples)] == kinds


@pytest.mark.parametrize(("name", "level"), [("cht3", 510), ("oil_pressure", 5)])
def test_an_excursion_past_two_bounds_is_one_finding(every, name, level):
    samples = flight(every)
    values = towards(samples, name, level, "ramp")
    found = findings(changed(samples, **{name: values}), "cessna-172s")
    assert [f.zone for f in found if f.parameters == (name,)] == ["auto"]
