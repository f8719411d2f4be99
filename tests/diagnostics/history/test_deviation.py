from dataclasses import replace

import pytest

from diagnostics.history.bands import expected_band
from diagnostics.history.echoes import news
from diagnostics.history.fleet import fleet_band, snapshot
from diagnostics.history.points import WINDOW, Point
from diagnostics.simulation.faults import Fault
from diagnostics.simulation.flights import simulate_flight
from diagnostics.units import render
from tests.diagnostics.flight import aircraft
from tests.diagnostics.history.flown import (
    assess,
    assess_in_calls,
    day,
    flight,
    flights,
    found,
    raised,
    reset,
    stored,
    with_findings,
)

HOT = Fault("hot_cylinder", 40, cylinder=3)


def ground_run(number):
    return Point(day(number), None, 0.1, {"cht3.max": 250.0}, kind="ground_run")


def test_three_earlier_flights_start_it():
    results = assess([*flights(0, 3), flight(3, HOT)])
    assert [result.checks[0].evaluated for result in results] == [False, False, False, True]
    assert results[2].checks[0].reason == "Needs three earlier flights to compare with, and has 2."
    (finding,) = results[3].findings
    assert (finding.parameters, finding.zone, finding.must_repeat) == (("cht3",), "notify", False)
    assert render(finding.message).startswith("Cylinder 3's CHT was 4")
    assert "Baffles" in finding.causes[0]
    assert results[3].flagged == {"cht3"}


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ([Fault("high_egt", 90, cylinder=2)], [("egt2",)]),
        ([Fault("low_oil_pressure", 15)], [("oil_pressure",)]),
        ([Fault("hot_oil", 35)], [("oil_temperature",)]),
        ([HOT, replace(HOT, cylinder=1)], [("cht1",), ("cht3",)]),
        ([Fault("hot_cylinder", 55, n) for n in (1, 2, 3, 4)], [("cht1", "cht2", "cht3", "cht4")]),
        ([Fault("hot_cylinder", 8)], []),
    ],
)
def test_a_fault_is_put_down_to_its_own_parameters(faults, expected):
    assert sorted(found(assess([*flights(0, 6), flight(6, *faults)])[-1])) == expected


def test_a_small_deviation_must_repeat_and_a_very_large_one_is_an_alarm():
    small, large = (assess([*[flight(0)] * 3, raised(flight(0), "cht2", n)])[-1] for n in (24, 90))
    assert [(f.zone, f.must_repeat) for f in small.findings] == [("notify", True)]
    assert [(f.zone, f.must_repeat) for f in large.findings] == [("alarm", False)]


def test_a_change_late_in_the_flight_is_found_and_placed():
    late = flight(6)
    offsets, egts = late.profile["offsets"], late.profile["columns"]["egt2"]
    columns = {"egt2": [egt + 110 * (at > 1400) for at, egt in zip(offsets, egts, strict=True)]}
    late = replace(late, profile=late.profile | {"columns": late.profile["columns"] | columns})
    (finding,) = assess([*flights(0, 6), late])[-1].findings
    assert finding.parameters == ("egt2",)
    assert finding.offset == min(at for at in offsets if at > 1400)


def test_the_bus_is_compared_too():
    sound = flights(0, 5, position="electrical")
    assert found(assess([*sound, raised(sound[0], "voltage1", -1.6)])[-1]) == [("voltage1",)]


def test_a_hot_day_is_no_fault():
    summer = flight(6)
    for column, amount in {"outside_air_temperature": 28, "oil_temperature": 22}.items():
        summer = raised(summer, column, amount)
    for number in "1234":
        summer = raised(summer, f"cht{number}", 45)
    assert assess([*flights(0, 6), summer])[-1].findings == []


def test_a_lasting_fault_never_becomes_the_baseline():
    points = flights(0, 4) + flights(4, 250, HOT) + flights(250, 254)
    results = assess_in_calls(points, 23)
    assert with_findings(results, "deviation") == list(range(4, 250))
    assert {name for result in results for f in result.findings for name in f.parameters} == {
        "cht3"
    }
    assert "since 5 Jun 2025" in results[249].findings[-1].message
    assert results[-1].findings == []


def test_ground_runs_neither_count_nor_crowd_out_the_baseline():
    points = [*flights(0, 3), *map(ground_run, range(3, 3 + 2 * WINDOW)), flight(200, HOT)]
    results = assess_in_calls(points, 7)
    assert "Ground runs" in results[3].checks[0].reason
    assert found(results[-1]) == [("cht3",)]


def test_flagged_flights_stay_out_unless_there_are_no_others():
    def flagged(points):
        return [replace(point, flagged=frozenset({"cht3"})) for point in points]

    among_sound = assess(flights(0, 3) + flagged(flights(3, 12, HOT)) + [flight(12)])
    assert among_sound[-1].findings == []
    always = assess([*flagged(flights(0, 4)), flight(4, HOT)])
    assert found(always[-1]) == [("cht3",)]


def test_a_dead_cylinder_in_the_first_flights_is_never_taken_as_normal():
    dead = Fault("dead_cylinder", cylinder=2, onset=0)
    results = assess(flights(0, 4, dead) + flights(4, 9))
    assert with_findings(results) == []
    assert found(assess(flights(0, 4, dead) + flights(4, 7) + [flight(7, dead)])[-1])


def test_a_failed_repair_is_found_and_a_good_one_is_quiet():
    before, repair = flights(0, 5) + flights(5, 12, HOT), [reset(12, "repair")]
    assert found(assess(before + flights(12, 20, HOT), resets=repair)[-1]) == [("cht3",)]
    assert with_findings(assess(before + flights(12, 20), resets=repair)[12:]) == []


def test_a_replaced_part_is_judged_by_the_old_flights_until_it_is_broken_in():
    new_part = reset(8, "replacement", break_in_hours=4, parameters=("cht3",))
    points = flights(0, 5) + flights(5, 18, HOT) + [raised(flight(18, HOT), "cht3", 40)]
    results = assess(points, resets=[new_part])
    assert with_findings(results, "deviation") == [5, 6, 7, 8, 9, 10, 11, 18]
    assert "broken in" in results[8].findings[0].message


def test_accepting_one_change_leaves_the_other_baselines():
    thin = Fault("low_oil_pressure", 15)
    points = flights(0, 5) + flights(5, 14, HOT, thin)
    some = assess(points, resets=[reset(8, "accepted", parameters=("cht3",))])
    assert [found(result) for result in some[8:]] == [[("oil_pressure",)]] * 6
    everything = assess(points, resets=[reset(8, "accepted")])
    assert with_findings(everything[8:]) == []
    assert [result.checks[0].evaluated for result in everything[8:12]] == [False] * 3 + [True]


@pytest.mark.parametrize("size", [1, 37])
def test_the_result_is_the_same_however_the_history_is_cut(size):
    points = flights(0, 20) + flights(20, 45, HOT) + [ground_run(45)] + flights(46, 125)
    points[70:] = [raised(point, "oil_pressure", -0.2 * n) for n, point in enumerate(points[70:])]
    resets = [reset(46, "replacement", break_in_hours=9, parameters=("cht3", "egt3"))]
    assert assess_in_calls(points, size, resets=resets) == assess(points, resets=resets)


def test_a_point_lies_outside_its_band_just_when_it_deviates():
    points = [*flights(0, 8), flight(8, HOT)]
    bands = expected_band(stored(points, assess(points)), "cht3.max")
    assert bands[:3] == [None] * 3
    pairs = zip(points[3:], bands[3:], strict=True)
    assert [low < p.values["cht3.max"] < high for p, (low, high) in pairs] == [True] * 5 + [False]


def test_a_shift_in_part_of_a_flight_draws_no_band_around_its_other_values():
    points = [*flights(0, 6), flight(6, Fault("dead_cylinder", cylinder=2, onset=0.7))]
    remembered = stored(points, assess(points))
    assert expected_band(remembered, "egt2.max")[-1] is None
    low, high = expected_band(remembered, "egt1.max")[-1]
    assert low < points[-1].values["egt1.max"] < high


def test_an_engine_that_was_always_unlike_its_fleet_is_found():
    peers = [flights(0, 4, aircraft=name) for name in "abcdef"]
    fleet = snapshot(peers)
    assert snapshot(peers[:4]) == {}
    low, high = fleet_band(fleet, "oil_pressure.cruise")
    assert 60 < low < high < 85
    assert [with_findings(assess(peer, fleet=fleet)) for peer in peers] == [[]] * 6

    weak = flights(0, 4, Fault("low_oil_pressure", 30))
    assert with_findings(assess(weak)) == []
    result = assess(weak, fleet=fleet)[-1]
    (finding,) = result.findings
    assert (finding.rule, finding.parameters, result.flagged) == ("fleet", ("oil_pressure",), set())
    assert "as of 4 Jun 2025" in finding.message


def without(point, *names):
    columns = {k: v for k, v in point.profile["columns"].items() if k not in names}
    values = {k: v for k, v in point.values.items() if k.partition(".")[0] not in names}
    return replace(point, values=values, profile=point.profile | {"columns": columns})


def test_an_engine_of_another_build_is_not_compared_with_the_fleet():
    peers = [flights(0, 4, aircraft=name) for name in "abcdef"]
    other = [without(p, "cht4", "egt4") for p in flights(0, 4, Fault("low_oil_pressure", 30))]
    assert snapshot([other, *peers]) == snapshot(peers)
    assert with_findings(assess(other, fleet=snapshot(peers))) == []


def test_a_probe_that_earlier_flights_had_is_missed_until_it_is_back():
    points = flights(0, 9)
    points[4:8] = [without(point, "oil_temperature") for point in points[4:8]]
    results = assess(points)
    assert with_findings(results) == [4, 5, 6, 7]
    assert found(results[7], "sensor") == [("oil_temperature",)]
    assert [r.findings for r in assess_in_calls(points, 2)] == [r.findings for r in results]
    assert with_findings(assess(points, resets=[reset(6, "accepted")])) == [4, 5]


def test_a_log_from_a_simpler_recorder_has_no_silent_probes():
    simpler = without(flight(4), "oil_temperature", "oil_pressure", "cht2", "cht3", "cht4")
    assert with_findings(assess([*flights(0, 4), simpler])) == []


@pytest.mark.parametrize(("earlier", "findings"), [(0, [("egt2",)]), (130, [])])
def test_a_place_that_a_cylinder_has_often_had_is_no_change(earlier, findings):
    def point(rises):
        columns = {f"egt{n}": [1300] * 4 for n in (1, 3, 4)} | {"rpm": [2400] * 4}
        columns["egt2"] = [1300 + rise for rise in rises]
        profile = {"offsets": [0, 400, 800, 1200], "seconds": [400] * 4, "columns": columns}
        return Point(None, None, 1, {}, profile)

    assert found(assess([point([earlier, 0, 0, 0])] * 3 + [point([0, 0, 0, 130])])[-1]) == findings


@pytest.mark.parametrize("kind", ["dead_cylinder", "overheat", "oil_pressure_loss"])
def test_a_grave_fault_needs_no_second_finding_from_history(kind):
    samples = simulate_flight("cessna-172s", day(4), 4, [Fault(kind, cylinder=3)], minutes=40)
    own = aircraft.findings(samples, "cessna-172s")
    compared = assess([*flights(0, 4), flight(4, Fault(kind, cylinder=3))])[-1].findings
    assert (len(own), bool(compared), news(own, compared)) == (1, True, [])
