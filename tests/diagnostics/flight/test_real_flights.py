import numpy as np
import pytest

from diagnostics.flight.activity import classify
from diagnostics.flight.assessment import assess_flight
from diagnostics.flight.view import view
from diagnostics.readers.files import read_file
from tests.diagnostics.flight.aircraft import changed, findings, grave, template, thinned

DEAD = ("20240314_123311", "20240322_101902")
JUMPING = (
    *("0617_100232", "0618_100033", "0618_112332", "0625_101433", "0705_100916", "0708_173632"),
    *("0718_172855", "0806_100803", "0806_111333", "0809_172920", "0809_183732"),
)
OWN_TEMPLATES = {"cessna": "cessna-172s", "sr22t": "cirrus-sr22t", "da40ng": "diamond-da40ng"}
ORDINARY = ("g1000", "log_2023", "120313", "dynon", "Flt", "edm830")


@pytest.fixture(scope="module")
def logs(real_data):
    paths = [p for p in (real_data / "logs").glob("*/*") if p.suffix != ".jpi"]
    return {
        f"{path.parent.name}/{path.name}": session.samples
        for path in sorted(paths)
        if path.parent.name != "plain-csv"
        for session in read_file(path, path.name).sessions
    }


def named(logs, *parts):
    chosen = {name: samples for name, samples in logs.items() if any(p in name for p in parts)}
    assert chosen
    return chosen


def sound_flights(logs):
    flown = (s for s in named(logs, *ORDINARY).values() if classify(s).airborne_hours > 0.3)
    return [samples for samples in flown if "engine1.egt4" in samples.columns]


def test_the_g3x_year_has_26_flights(logs):
    assert sum(classify(s).kind == "flight" for s in named(logs, "g3x").values()) == 26


def test_ordinary_logs_are_quiet_and_fully_checked(logs):
    for name, samples in named(logs, *ORDINARY).items():
        for own in ["piston", *(each for part, each in OWN_TEMPLATES.items() if part in name)]:
            judged = template(own) | {"engine2": template(own)["engine1"]}
            for position, result in assess_flight(samples, judged).items():
                overvoltage = "g3x" in name and position == "electrical"
                assert overvoltage or not result.findings, (name, own)
                if classify(samples).kind == "flight":
                    assert all(c.evaluated for c in result.checks if c.has_data and c.applies)


def test_only_the_two_dead_cylinder_flights_are_grave(logs):
    for name, samples in named(logs, "g3x").items():
        assert grave(findings(samples)) == ({("egt6",)} if named_in(name, DEAD) else set()), name


def named_in(name, parts):
    return any(part in name for part in parts)


def test_the_jumping_oil_probe_is_a_sensor_fault_and_no_overheat(logs):
    assert len(named(logs, *JUMPING)) == 11
    for name, samples in named(logs, *JUMPING).items():
        found = [(f.kind, f.parameters) for f in findings(samples)]
        assert found == [("sensor", ("oil_temperature",))], name


@pytest.mark.parametrize("own", ["piston", "cirrus-sr22"])
def test_the_avidyne_cht_is_a_sensor_fault(logs, own):
    (samples,) = named(logs, "050911").values()
    assert [(f.kind, f.parameters) for f in findings(samples, own)] == [("sensor", ("cht2",))]


@pytest.mark.parametrize("ramp", [0.1, 240])
def test_a_true_overheat_shows_through_a_really_failing_probe(logs, ramp):
    cases = [(s, "oil_temperature", 90) for s in named(logs, *JUMPING).values()]
    cases += [(s, "cht2", 170) for s in named(logs, "050911").values()]
    for samples, name, rise in cases:
        hot = samples.columns[f"engine1.{name}"] + rise * np.clip((samples.time - 900) / ramp, 0, 1)
        assert (name,) in grave(findings(changed(samples, **{name: hot})))


@pytest.mark.parametrize("every", [1, 6])
def test_a_planted_valve_swing_is_found_nine_times_in_ten(logs, every):
    hits = []
    for samples in sound_flights(logs):
        if view(samples, "engine1").clock.interval == 1:
            samples = thinned(samples, every)
        for name in ("egt1", "egt4"):
            swung = samples.columns[f"engine1.{name}"] + 30 * np.sin(2 * np.pi * samples.time / 60)
            found = findings(changed(samples, **{name: swung}))
            hits.append([f.parameters for f in found] == [(name,)])
    assert np.mean(hits) >= 0.9
