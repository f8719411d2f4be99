import numpy as np
import pytest
from django.core.exceptions import ValidationError

from diagnostics.simulation.bearings import simulate_capture
from healthapp.fleet.bounds import set_bound
from healthapp.fleet.installations import install
from healthapp.health.findings import live
from healthapp.recordings.captures.bearings import add_bearing, bearings, describe_bearing
from healthapp.recordings.captures.changes import correct_capture
from healthapp.recordings.captures.queries import captures
from healthapp.recordings.questions import answer
from healthapp.recordings.withdrawal import withdraw
from tests.fixtures.bearings import GEOMETRY, capture_file, npy


def status_of(component):
    component.refresh_from_db()
    return component.status


def test_a_fault_is_named_with_no_training(bearing, send):
    send("2026-01-01.npy", capture_file(), component=bearing)
    send("now.npy", capture_file(seed=1), component=bearing)
    assert (status_of(bearing), live().count()) == ("healthy", 0)
    send("later.npy", capture_file("outer_race"), component=bearing)
    assert status_of(bearing) == "service"
    assert bearing.status_reason.startswith("The outer race looks damaged.")
    assert [each.recording.file.name for each in captures()][-1] == "2026-01-01.npy"


def test_bounds_apply_to_a_captures_values(bearing, send):
    level = bearing.component_type.allocations.get(parameter__name="rms")
    set_bound(None, level, "Level", upper={"auto": 0.01})
    send("a.npy", capture_file(), component=bearing)
    assert (live().get().kind, status_of(bearing)) == ("limit", "inspect")


def test_without_geometry_it_is_unknown_until_that_is_entered(db, send, run_jobs):
    bearing = add_bearing(None, "New", sample_rate=12_000, rpm=1_800)
    send("a.npy", capture_file("inner_race"), component=bearing)
    assert status_of(bearing) == "unknown"
    assert "geometry is not known" in bearing.status_reason
    describe_bearing(None, bearing, **GEOMETRY)
    run_jobs()
    assert (live().get().rule, status_of(bearing)) == ("Inner race fault", "service")


def test_a_corrected_speed_is_diagnosed_again(bearing, send, run_jobs):
    send("a.npy", capture_file("outer_race", rpm=2_100), component=bearing)
    assert live().get().rule == "Unexplained impacts"
    correct_capture(None, captures().get(), rpm=2_100)
    run_jobs()
    assert live().get().rule == "Outer race fault"


def test_a_dead_channel_gives_no_diagnosis(bearing, send, run_jobs):
    signal = simulate_capture(seconds=2.4)
    send("a.npy", npy([signal, 0 * signal]), component=bearing, answers={"channel": 1})
    correct_capture(None, captures().get(), channel="2")
    run_jobs()
    assert status_of(bearing) == "unknown"
    assert "flat" in bearing.status_reason


def test_asks_for_the_bearing_and_then_once_for_the_rest(engine, send, run_jobs):
    file = send("pump.npy", capture_file(), component=engine).files.get()
    assert file.question["key"] == "component"  # a capture must not vouch for a whole engine
    answer(None, file, "new")
    run_jobs()
    file.refresh_from_db()
    assert not bearings().exists()
    answer(None, file, file.question["proposal"] | {"sample_rate": 12_000, "rpm": 1_800})
    run_jobs()
    assert captures().get().component.name == "pump"


def test_goes_to_the_only_bearing_of_its_aircraft(aircraft, bearing, send):
    install(None, bearing, aircraft=aircraft, position="alternator")
    send("a.npy", capture_file("outer_race"), aircraft=aircraft)
    assert live().get().aircraft == aircraft
    assert status_of(aircraft) == "service"


def test_a_repeat_counts_once_and_withdrawal_takes_it_back(bearing, send, run_jobs):
    first = send("a.npy", capture_file("outer_race"), component=bearing)
    second = send("b.npy", capture_file("outer_race"), component=bearing)
    assert second.files.get().outcome == "duplicate"
    assert (captures().count(), live().count()) == (1, 1)
    withdraw(None, first)
    run_jobs()
    assert (captures().get().recording.file.name, live().count()) == ("b.npy", 1)
    withdraw(None, second)
    run_jobs()
    assert (captures().count(), live().count()) == (0, 0)
    assert (
        send("c.npy", capture_file("outer_race"), component=bearing).files.get().outcome
        == "imported"
    )


@pytest.mark.parametrize(
    ("signal", "cause"),
    [
        (np.zeros(9_000), "flat"),
        (simulate_capture(seconds=1).clip(-0.08, 0.08), "clipped"),
        (np.arange(50), "too short"),
        (np.r_[simulate_capture(seconds=1), np.nan], "not finite"),
    ],
)
def test_an_unusable_signal_fails_with_its_cause(bearing, send, signal, cause):
    file = send("a.npy", npy(signal), component=bearing).files.get()
    assert (file.outcome, captures().count()) == ("failed", 0)
    assert cause in file.message


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"elements": 9}, "needs the element diameter"),
        (GEOMETRY | {"inner_race": 5.4}, "not both"),
        ({"inner_race": 5.4}, "outer race is missing"),
        ({"rpm": -1}, "must be from"),
    ],
)
def test_a_bad_description_is_refused(bearing, given, cause):
    with pytest.raises(ValidationError, match=cause):
        describe_bearing(None, bearing, **given)


def test_a_real_run_to_failure_gives_a_trend_before_the_jump(bearing, send, real_data):
    series = (real_data / "bearings/femto_run_to_failure.npy").read_bytes()
    send("femto.npy", series, component=bearing, answers={"sample_rate": 25_600, "rpm": 1_650})
    places = {
        pk: place for place, pk in enumerate(bearing.observations.values_list("pk", flat=True))
    }
    found = [(places[each.observation_id], each.kind) for each in live()]
    assert len(places) == 230
    assert min(found)[0] >= 115
    assert min(place for place, kind in found if kind == "trend") < 225


def test_a_bearing_that_is_added_after_the_question_can_be_the_answer(bearing, send, run_jobs):
    file = send("a.npy", capture_file()).files.get()
    later = add_bearing(None, "Fan end", sample_rate=12_000, rpm=1_800, **GEOMETRY)
    answer(None, file, later.pk)
    run_jobs()
    assert captures().get().component == later
