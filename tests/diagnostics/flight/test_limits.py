from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnostics.bounds import Bound, Parameter
from diagnostics.catalogue import known_parameters
from diagnostics.flight.derived import sibling_difference
from diagnostics.flight.limits import judge
from diagnostics.flight.positions import full_name, local_name
from diagnostics.flight.rows import assess_row
from diagnostics.flight.view import view
from diagnostics.units import render
from tests.diagnostics.flight.aircraft import findings, samples_of, template

STRAIN = Parameter("strain", "Strain")
ZONED = Bound("Strain", STRAIN, upper={"notify": 10, "alarm": 20, "auto": 30})


def verdict(bound, time, **columns):
    return judge(view(samples_of(time, **columns), "engine1", [bound.parameter]), bound)


def plain_counts(values, bound):
    """The oracle: a state machine over one sample a second."""
    counts, episode, safe_for = {}, [], 0
    for value in [*values, *[0] * 20]:
        safe_for = 0 if value > 10 - bound.deadband else safe_for + 1
        episode.append(value)
        if safe_for >= max(bound.clear_seconds, 1):
            for zone in ("auto", "alarm", "notify"):
                if sum(each > bound.upper[zone] for each in episode) >= max(bound.seconds, 1):
                    counts[zone] = counts.get(zone, 0) + 1
                    break
            episode = []
    return counts


@given(
    st.lists(st.sampled_from([0, 9, 15, 25, 35]), min_size=2, max_size=60),
    st.integers(0, 5),
    st.sampled_from([0, 2]),
    st.integers(0, 5),
)
def test_counts_agree_with_a_plain_state_machine(values, seconds, deadband, clear_seconds):
    bound = replace(ZONED, seconds=seconds, deadband=deadband, clear_seconds=clear_seconds)
    _, check = verdict(bound, range(len(values)), strain=values)
    assert check.occurrences == plain_counts(values, bound)


@pytest.mark.parametrize("interval", [0.25, 1, 6])
def test_time_is_counted_in_seconds_whatever_the_sampling(interval):
    time = np.arange(0, 300, interval)
    (found,), check = verdict(ZONED, time, strain=np.where((time >= 60) & (time < 120), 25, 0))
    assert (found.zone, found.offset, found.seconds, found.value) == ("alarm", 60, 60, 25)
    assert check.seconds == {"alarm": 60}


def test_a_gap_is_not_time_in_a_zone():
    found, check = verdict(replace(ZONED, seconds=30), np.r_[0:20, 600:620], strain=35)
    assert check.evaluated
    assert not found


def test_many_occurrences_give_one_finding_at_the_worst():
    values = np.tile([15, 0, 0], 50)
    values[90] = 35
    (found,), check = verdict(ZONED, range(150), strain=values)
    assert (found.zone, found.offset) == ("auto", 90)
    assert check.occurrences == {"notify": 49, "auto": 1}


def test_a_family_bound_names_the_cylinder_in_each_readers_units():
    bound = Bound("Hot", known_parameters()["cht"], upper={"auto": 460})
    (found,), _ = verdict(bound, range(60), cht1=380, cht2=482, cht3=375)
    assert found.parameters == ("cht2",)
    assert "Baffles" in found.causes[0]
    assert render(found.message, {"degF": "degC"}) == (
        "CHT 2 reached 250 °C, and was above the red line of 238 °C for 60 s."
    )


@pytest.mark.parametrize(
    ("condition", "columns", "has_data", "applies", "reason"),
    [
        ("", {"rpm": 2000}, False, True, "not recorded"),
        ("rpm > 1800", {"strain": 50}, True, True, "needs rpm"),
        ("not airborne", {"strain": 50}, True, True, "needs airborne"),
        ("rpm > 1800", {"strain": 50, "rpm": 900}, True, False, "never held"),
        ("", {"strain": [0, 0, *[np.nan] * 58]}, True, True, "missing or suspect"),
    ],
)
def test_a_bound_that_was_not_checked_says_why(condition, columns, has_data, applies, reason):
    found, check = verdict(replace(ZONED, condition=condition), range(60), **columns)
    assert (found, check.evaluated, check.has_data, check.applies) == ([], False, has_data, applies)
    assert reason in check.reason


@given(st.integers(3, 14), st.integers(0, 1000))
def test_sibling_difference_is_from_the_median_of_the_known_others(count, seed):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 9, (count, 20)).astype(np.float32)
    rows[random.random(rows.shape) < 0.2] = np.nan
    for (row, column), got in np.ndenumerate(sibling_difference(rows)):
        others = np.delete(rows[:, column], row)
        others = others[~np.isnan(others)]
        wanted = rows[row, column] - np.median(others) if len(others) > 1 else np.nan
        assert got == pytest.approx(wanted, nan_ok=True)


@pytest.mark.parametrize(
    ("derivation", "sources", "unit", "last", "about"),
    [
        ("spread", ("cht",), "delta_degF", 90, ("cht3",)),
        ("spread", ("cht",), "delta_degC", 50, ("cht3",)),
        ("highest", ("cht",), "degF", 390, ("cht3",)),
        ("lowest", ("cht2", "cht3"), "degF", 310, ("cht2", "cht3")),
        ("mean", ("cht",), "degF", 1000 / 3, ("cht1", "cht2", "cht3")),
        ("difference", ("cht3", "cht1"), "delta_degF", 90, ("cht3", "cht1")),
        ("rate", ("cht3",), "delta_degF/minute", 60, ("cht3",)),
    ],
)
def test_derived_parameters(derivation, sources, unit, last, about):
    derived = Parameter("worked_out", "Worked out", unit, derivation=derivation, sources=sources)
    bound = Bound("Any", derived, upper={"notify": 1})
    (found,), _ = verdict(bound, range(61), cht1=300, cht2=310, cht3=np.arange(330, 391))
    assert (found.value, found.parameters) == (pytest.approx(last, rel=1e-4), about)


def test_names_by_position():
    assert local_name("engine1", "engine1.egt6") == "egt6"
    assert local_name("engine1", "engine2.egt6") is None
    assert local_name("electrical", "bus2.voltage") == "voltage2"
    assert full_name("electrical", "voltage2") == "bus2.voltage"
    assert full_name("engine2", "airspeed") == "airspeed"
    assert full_name("engine1", "strain", ["strain"]) == "strain"


def test_typed_readings_are_judged_as_steady_flight():
    row = {"oil_pressure": 15.0, "cht3": 510.0, "oil_temperature": 180.0}
    found, _ = assess_row(row, *template("cessna-172s")["engine1"])
    assert {(f.parameters, f.zone) for f in found} == {
        (("oil_pressure",), "auto"),
        (("cht3",), "auto"),
    }


@pytest.mark.parametrize(
    ("landing", "load", "zones"),
    [
        ("smooth", "light", set()),
        ("rough", "light", {"notify"}),
        (" Rough", "HEAVY", {"notify", "alarm"}),
    ],
)
def test_categories(landing, load, zones):
    row = {"route_temperature": "normal", "landing_condition": landing, "load": load}
    found, _ = assess_row(row, *template("landing-gear")["landing_gear"])
    assert {finding.zone for finding in found} == zones


def test_an_unknown_category_is_not_a_safe_one():
    _, checks = assess_row(
        {"landing_condition": "awful"}, *template("landing-gear")["landing_gear"]
    )
    assert not any(check.evaluated for check in checks)


@pytest.mark.parametrize(
    ("figures", "load", "zones"),
    [
        (0, 4, []),
        (0, 5, ["notify"]),
        (1, 5, ["notify"]),
        (1, 7, ["alarm"]),
        (3, 7, []),
        (3, 9, ["notify"]),
    ],
)
def test_any_piston_aircraft_may_pull_aerobatic_loads_only_in_aerobatics(figures, load, zones):
    time = np.arange(600)
    roll = np.where((time % 100 > 95) & (time < 100 * figures), 175, 355)
    pulled = np.where(time == 102, load, 1)
    samples = samples_of(time, airspeed=120, roll=roll, normal_acceleration=pulled)
    assert [each.zone for each in findings(samples, position="airframe")] == zones


@pytest.mark.parametrize(
    ("cruise", "peak", "zones"),
    [(2400, 3100, ["alarm"]), (5000, 5800, []), (5000, 6500, ["alarm"])],
)
def test_any_piston_engine_can_overspeed(cruise, peak, zones):
    time = np.arange(600)
    samples = samples_of(time, airspeed=100, rpm=np.where(abs(time - 300) < 10, peak, cruise))
    assert [each.zone for each in findings(samples)] == zones


@pytest.mark.parametrize(
    ("condition", "columns", "reason"),
    [
        ("running and high_revving", {"rpm": 2400}, "as the engine cruises below 3,400 rpm."),
        ("not cylinder_probes", {"rpm": 2400, "cht1": 350}, "as the engine has CHT or EGT probes."),
        ("high_revving and cylinder_probes", {"rpm": 2400, "cht1": 350}, "below 3,400 rpm."),
        ("high_revving or rpm > 2500", {"rpm": 2400}, ""),
        ("high_revving", {"cht1": 350}, ""),
        ("cylinder_probes", {"rpm": 2400}, ""),
    ],
)
def test_a_bound_for_other_equipment_is_told_from_a_gap(condition, columns, reason):
    _, check = verdict(replace(ZONED, condition=condition), range(600), strain=50, **columns)
    assert (check.evaluated, check.fits) == (False, not reason)
    assert check.reason.endswith(reason) and "_" not in check.reason
