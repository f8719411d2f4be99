from datetime import UTC, datetime

import numpy as np
import pytest

from benchmarks.planted_faults import Engine
from diagnostics.flight.activity import classify
from diagnostics.readers.files import read_file
from diagnostics.simulation.faults import KINDS, Fault
from diagnostics.simulation.flight_plans import LESSONS
from diagnostics.simulation.flights import AIRFRAMES, recorder_id, simulate_flight, simulate_log

START = datetime(2025, 7, 1, 23, 55, tzinfo=UTC)


def test_a_log_reads_back_as_its_flight(tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes(simulate_log("cirrus-sr22t", START, 1, aircraft="N1", minutes=10))
    contents = read_file(path, path.name)
    (session,) = contents.sessions
    assert (session.start, contents.recorder) == (START, recorder_id("N1"))
    flown = simulate_flight("cirrus-sr22t", START, 1, aircraft="N1", minutes=10)
    assert session.samples.units == flown.units
    for name, values in flown.columns.items():
        np.testing.assert_allclose(session.samples.columns[name], values, atol=0.51)


@pytest.mark.parametrize("airframe", AIRFRAMES)
def test_healthy_flights_are_quiet_under_their_template(airframe, db):
    engine = Engine.of_template(airframe)
    for seed, lesson in enumerate(LESSONS * 2):
        start = START.replace(month=1 + 2 * seed)
        samples = simulate_flight(airframe, start, seed, aircraft=str(seed), lesson=lesson)
        assert classify(samples).kind == "flight"
        assert engine.alone(samples)[1] == []


def test_a_ground_run_stays_on_the_ground():
    samples = simulate_flight("cessna-172s", START, 0, minutes=10, lesson="ground_run")
    assert classify(samples).kind == "ground_run"


@pytest.mark.parametrize("kind", KINDS)
def test_a_fault_changes_only_its_own_columns(kind):
    fault = Fault(kind, cylinder=3)
    sound, faulty = (simulate_flight("cessna-172s", START, 0, f, minutes=10) for f in ([], [fault]))
    changed = [
        name for name in sound.columns if (sound.columns[name] != faulty.columns[name]).any()
    ]
    assert sorted(changed) == sorted(fault.columns)
