import numpy as np
import pytest

from benchmarks import planted_faults as planted
from benchmarks.history import turbofan_warnings
from diagnostics.bounds import Parameter
from tests.diagnostics.history.flown import assess, rows, with_findings


@pytest.fixture(scope="module")
def year(real_data):
    return planted.flights_in(real_data / "logs/g3x-one-year")


def test_cylinder_6_is_found_one_flight_before_it_stops_firing(year, db):
    engine = planted.Engine.of_template("piston")
    names = list(year)[:5]
    assert names[-1] == "20240314_102156"
    points = [engine.alone(year[name])[0] for name in names]
    results = assess(points, engine.parameters, engine.bounds)
    assert with_findings(results) == [4]
    (finding,) = results[4].findings
    assert (finding.parameters, finding.must_repeat) == (("egt6",), False)
    assert 100 < finding.value < 230


def assert_rates(tally):
    assert len(tally.tried) == 12
    for what in tally.tried:
        least = 1 if what.startswith(tuple(planted.GRAVE.values())) else 0.9
        assert tally.rate(what) >= least, tally.failures


def test_planted_faults_in_the_g3x_year(year, db):
    flights = planted.sound_engine(year)
    histories = planted.few_others(list(flights))
    for name, lists in planted.in_order(list(flights)).items():
        histories[name] += lists
    engine = planted.Engine.of_template("piston")
    assert_rates(planted.try_flights(engine, flights, histories, planted.Tally()))


def test_planted_faults_in_the_cessnas_flights(real_data, db):
    flights = planted.flights_in(real_data / "logs/g1000-cessna-172s")
    engine, histories = (
        planted.Engine.of_template("cessna-172s"),
        planted.others_repeated(list(flights)),
    )
    assert_rates(planted.try_flights(engine, flights, histories, planted.Tally()))


def test_the_femto_bearing_gives_a_trend_before_its_level_jumps(real_data):
    captures = np.load(real_data / "bearings/femto_run_to_failure.npy").astype(float)
    centred = captures - captures.mean(axis=1, keepdims=True)
    level = centred.std(axis=1)
    points = rows(rms=level, kurtosis=(centred**4).mean(axis=1) / level**4)
    results = assess(points, [Parameter(name, name) for name in points[0].values])
    assert with_findings(results)[0] >= len(points) / 2
    assert 215 < with_findings(results, "trend")[0] < 225


@pytest.mark.parametrize("name", ["FD001", "FD002"])
def test_each_turbofan_is_warned_of_well_before_it_fails(real_data, name):
    table = np.loadtxt(real_data / f"cmapss/train_{name}.txt", max_rows=2600)
    for life, warned in turbofan_warnings(table[table[:, 0] <= 10]):
        assert life / 4 < warned[0] < life - 15
        assert warned[-1] == life
