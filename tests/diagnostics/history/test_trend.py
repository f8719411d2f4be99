import re
from dataclasses import replace

import numpy as np
import pytest

from diagnostics.bounds import Bound, Parameter
from diagnostics.catalogue import known_parameters
from diagnostics.history.points import Reset
from diagnostics.units import render
from tests.diagnostics.history.flown import (
    assess,
    assess_in_calls,
    flights,
    found,
    raised,
    reset,
    rows,
    with_findings,
)

WEAR = [Parameter("wear", "Wear", "mm")]
ITT = known_parameters()["itt"]


def noise(length, seed=0):
    return np.random.default_rng(seed).standard_normal(length)


def ramp(length, start, rate):
    return rate * np.maximum(np.arange(length) - start, 0)


def trend_message(result):
    (message,) = (render(f.message) for f in result.findings if f.kind == "trend")
    return message


def numbers(pattern, message):
    return [float(each.replace(",", "")) for each in re.search(pattern, message).groups()]


def test_noise_alone_gives_no_trend_and_opens_no_alert():
    for seed in range(10):
        results = assess(rows(wear=50 + noise(150, seed)), WEAR)
        assert all(finding.must_repeat for result in results for finding in result.findings)
        assert len(with_findings(results)) <= 1


def test_a_step_says_since_when_and_how_far():
    results = assess(rows(wear=50 + noise(140) + 12 * (np.arange(140) >= 30)), WEAR)
    assert with_findings(results, "deviation") == list(range(30, 140))
    for result in results[33], results[-1]:
        (size,) = numbers(r"has been up by ([\d.]+) mm since cycle 31\.", trend_message(result))
        assert size == pytest.approx(12, abs=2)


def test_a_drift_says_since_when_how_fast_and_when_it_reaches_a_bound():
    red_line = Bound("ITT", ITT, upper={"auto": 1450})
    results = assess(rows(itt=1300 + 3 * noise(90) + ramp(90, 40, 1.0)), bounds=[red_line])
    assert 50 < with_findings(results)[0] < 66
    assert with_findings(results, "deviation") == []
    message = trend_message(results[-1])
    since, rate = numbers(
        r"drifted up .* since cycle (\d+), lately by ([\d.]+) °F every 10", message
    )
    soonest, latest = numbers(r"red line of 1,450 °F in (\d+) to (\d+) cycles", message)
    assert (since, rate) == (pytest.approx(41, abs=6), pytest.approx(10, abs=3))
    assert soonest < 101 < latest < 3 * soonest


def test_a_drift_too_slow_for_any_window_is_found_against_the_reference():
    results = assess_in_calls(rows(wear=50 + noise(600) + ramp(600, 0, 0.01)), 45, WEAR)
    assert 150 < with_findings(results, "trend")[0] < 400
    assert found(results[-1], "trend") == [("wear",)]


def test_a_cylinder_that_drifts_across_flights():
    limit = Bound("CHT", known_parameters()["cht"], upper={"auto": 500})
    sound = flights(0, 70)
    points = [raised(point, "cht2", up) for point, up in zip(sound, ramp(70, 20, 0.8), strict=True)]
    results = assess(points, bounds=[limit])
    assert 36 < with_findings(results)[0] < 50
    assert {f.parameters for result in results for f in result.findings} == {("cht2",)}
    assert re.search(
        r"Cylinder 2's CHT has drifted up .* red line of 500 °F in", trend_message(results[-1])
    )
    repaired = assess(points + flights(70, 75), resets=[reset(70, "repair")])
    assert with_findings(repaired[70:]) == []


def test_a_users_own_parameter_is_followed_across_flights():
    wear = 5 + 0.1 * noise(30) + 2 * (np.arange(30) >= 20)
    pairs = zip(flights(0, 30), wear.tolist(), strict=True)
    points = [replace(point, values=point.values | {"wear.cruise": n}) for point, n in pairs]
    results = assess(points, [*known_parameters().values(), *WEAR])
    assert with_findings(results) == list(range(20, 30))
    assert found(results[-1], "trend") == [("wear",)]


def test_weather_and_power_are_taken_out_of_a_turbines_table():
    outside = 10 - 15 * np.cos(np.arange(240) / 30) + 4 * noise(240, 1)
    torque = 1400 + 120 * noise(240, 2)
    sound = 1250 + 6 * outside + 0.3 * (torque - 1400) + 3 * noise(240, 3)
    conditions = {"outside_air_temperature": outside, "torque": torque}
    assert with_findings(assess(rows(itt=sound, **conditions))) == []
    worn = assess(rows(itt=sound + 40 * (np.arange(240) >= 200), **conditions))
    assert with_findings(worn)[0] in (200, 201, 202)
    assert found(worn[-1], "trend") == [("itt",)]


def mixed_running():
    high = noise(160, 1) > 0
    wear = np.where(high, 900, 400) + noise(160) + 10 * (np.arange(160) >= 120)
    return rows(wear=wear, setting1=40 * high + 0.01 * noise(160, 2))


def test_rows_are_compared_only_with_rows_of_their_own_regime():
    assert with_findings(assess(mixed_running(), WEAR)) == list(range(120, 160))


@pytest.mark.parametrize("size", [1, 49])
def test_the_result_is_the_same_however_the_rows_are_cut(size):
    points = mixed_running()
    points[90] = replace(points[90], values={"setting1": 0.0, "wear": "not read"})
    resets = [Reset(None, 130, "replacement", break_in_hours=5)]
    whole = assess(points, WEAR, resets=resets)
    assert assess_in_calls(points, size, WEAR, resets=resets) == whole
    assert with_findings(whole) == list(range(120, 135))


def test_columns_that_move_together_give_few_findings():
    columns = {f"sensor_{c}": noise(80, n) + ramp(80, 30, 0.3) for n, c in enumerate("abcdefgh")}
    results = assess(rows(**columns), [Parameter(name, name) for name in columns])
    assert len({f.parameters for result in results for f in result.findings}) <= 3
    assert "Moving with it" in results[-1].findings[0].message
    assert results[-1].flagged == set(columns)


def test_a_last_digit_that_flickers_is_no_change():
    assert with_findings(assess(rows(wear=[21.61] * 30 + [21.6] * 30), WEAR)) == []
    assert with_findings(assess(rows(wear=[21.61] * 30 + [22.5] * 30), WEAR))[0] == 30


def test_a_floor_follows_the_parameters_unit():
    celsius = [Parameter("itt", "ITT", "degC")]
    steps = (700 + 0.1 * noise(40) + size * (np.arange(40) >= 30) for size in (8, 13))
    assert [bool(with_findings(assess(rows(itt=each), celsius))) for each in steps] == [False, True]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_a_ragged_table_is_judged_the_same_in_any_calls(seed):
    rng = np.random.default_rng(seed)
    names = ["wear", "itt", "rms", "rpm", "torque"]
    table = 100 + rng.standard_normal((130, 5)) + 30 * (rng.random((130, 5)) < 0.02).cumsum(axis=0)
    table[rng.random(table.shape) < 0.02] = rng.choice([0, 1e300, -np.inf, np.nan, 1e-300])
    points = [
        replace(row, values={k: v for k, v in row.values.items() if rng.random() > seed / 10})
        for row in rows(**dict(zip(names, table.T, strict=True)))
    ]
    parameters = [Parameter(name, name) for name in names]
    bounds = [Bound("Wear", parameters[0], upper={"auto": 400})]
    resets = [Reset(None, 55, "accepted", parameters=("itt",)), Reset(None, 101, "repair")]
    whole = assess(points, parameters, bounds, resets=resets)
    assert assess_in_calls(points, 9, parameters, bounds, resets=resets) == whole
