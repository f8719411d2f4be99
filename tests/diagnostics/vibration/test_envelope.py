from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.bearing_data import records
from benchmarks.bearings import pieces, tally
from diagnostics import diagnose_bearing
from diagnostics.simulation.bearings import ORDERS_6205, simulate_capture
from diagnostics.vibration.assessment import assess_capture
from diagnostics.vibration.geometry import FAULTS, fault_orders

RATE, RPM = 12_000, 1_750
TIME = np.arange(3 * RATE) / RATE
NOISE = np.random.default_rng(0).standard_normal(len(TIME))


def fault_of(signal, rpm=RPM, orders=ORDERS_6205):
    return diagnose_bearing(signal, RATE, rpm, orders).fault


def knocks(hz, force=10):
    """With no slip at all."""
    impacts = np.zeros(len(TIME))
    impacts[(np.arange(0, 2.99, 1 / hz) * RATE).astype(int)] = force
    return NOISE + lfilter([1], [1, -0.13, 0.81], impacts)


def tones(frequencies):
    return 0.05 * NOISE + sum(np.sin(2 * np.pi * hz * TIME + hz) for hz in frequencies)


def test_orders_of_a_6205():
    published = [5.4152, 3.5848, 4.7135, 0.3983]
    np.testing.assert_allclose(list(fault_orders(9, 0.3126, 1.537).values()), published, atol=1e-3)
    assert fault_orders(10, 1, 5, 90)["outer_race"] == pytest.approx(5)


@pytest.mark.parametrize(
    "geometry", [(2, 1, 5), (9, 5, 1), (9, 1, 5, 100), (30, 1, 5), (9, np.nan, 5)]
)
def test_impossible_geometry(geometry):
    with pytest.raises(ValueError, match=r"must|has from|do not fit"):
        fault_orders(*geometry)


@pytest.mark.parametrize("fault", [*FAULTS, "none"])
@pytest.mark.parametrize("orders", [ORDERS_6205, fault_orders(13, 6.0, 46.0, 15)])
def test_names_simulated_faults(fault, orders):
    signal = simulate_capture(fault, seconds=3, rpm=RPM, orders=orders, seed=3)
    assert fault_of(signal, 1.008 * RPM, orders) == fault


def test_impacts_without_slip_are_found():
    assert fault_of(knocks(RPM / 60 * ORDERS_6205["outer_race"], 4)) == "outer_race"


@pytest.mark.parametrize(
    "signal",
    [
        NOISE,
        tones(np.arange(1, 40) * RPM / 60),
        tones(np.arange(1, 20) * 50),
        tones([(23 * mesh + side) * RPM / 60 for mesh in (1, 2) for side in range(-3, 4)]),
        tones([2000, 2000 + RPM / 60 * ORDERS_6205["outer_race"]]),
        knocks(RPM / 60),
        knocks(RPM / 120),
        NOISE * np.where(np.random.default_rng(1).random(len(TIME)) < 0.001, 40, 1),
    ],
    ids=["noise", "shaft", "hum", "gears", "beat", "looseness", "firing", "random knocks"],
)
def test_no_fault_is_named_for_other_sources(signal):
    assert fault_of(signal) in ("none", "unclear")


def test_a_line_that_something_else_explains_is_unclear():
    blades = diagnose_bearing(
        knocks(3 * RPM / 60), RATE, RPM, {"inner_race": 4.95, "outer_race": 3.03}
    )
    assert (blades.fault, blades.suspect) == ("unclear", False)
    assert "3 times the shaft speed" in blades.reason
    sparks = diagnose_bearing(knocks(100), RATE, 6000 / ORDERS_6205["outer_race"], ORDERS_6205)
    assert sparks.fault == "unclear"
    assert "electrical" in sparks.reason


def test_impacts_at_no_fault_frequency_give_an_advisory():
    signal = simulate_capture("outer_race", 2, rpm=RPM * 1.17)
    (finding,) = assess_capture(signal, RATE, RPM, ORDERS_6205).findings
    assert (finding.rule, finding.zone) == ("Unexplained impacts", "notify")


def test_scale_offset_and_type_do_not_matter():
    signal = simulate_capture("inner_race", rpm=RPM, seconds=2).astype(float)
    for changed in (signal * 1e-9, signal * 1e30, signal + 50, (signal * 9000).astype("i2")):
        assert fault_of(changed) == "inner_race"


@pytest.mark.parametrize(("length", "rpm"), [(2_000, RPM), (12_000, RPM), (36_000, 60_000)])
def test_too_little_data_is_unclear_and_never_healthy(length, rpm):
    diagnosis = diagnose_bearing(NOISE[:length], RATE, rpm, ORDERS_6205)
    assert diagnosis.fault == "unclear"
    assert "too short" in diagnosis.reason or "too low" in diagnosis.reason


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"signal": np.ones(9000)}, "flat"),
        ({"signal": np.r_[np.zeros(9000), 1]}, "flat"),
        ({"signal": np.clip(NOISE, -2, 2)}, "clipped"),
        ({"signal": np.minimum(NOISE, 1)}, "clipped"),
        ({"signal": np.sign(NOISE)}, "clipped"),
        ({"signal": NOISE[:100]}, "too short"),
        ({"signal": np.r_[NOISE, np.inf]}, "not finite"),
        ({"signal": ["a"] * 999}, "real numbers"),
        ({"sample_rate": None}, "sample rate is missing"),
        ({"signal": [*NOISE, None]}, "not finite"),
        ({"rpm": 0}, "shaft speed must be"),
        ({"rpm": "fast"}, "shaft speed must be"),
        ({"orders": {"inner_race": 5.4}}, "outer race is missing"),
        ({"orders": ORDERS_6205 | {"ball": 2}}, "no fault 'ball'"),
    ],
)
def test_refusals(changes, cause):
    usual = {"signal": NOISE, "sample_rate": RATE, "rpm": RPM, "orders": ORDERS_6205}
    with pytest.raises(ValueError, match=cause):
        diagnose_bearing(**usual | changes)


def test_takes_the_arrays_that_a_mat_file_gives():
    signal = knocks(ORDERS_6205["outer_race"] * RPM / 60)[:, None]
    rate, rpm = np.array([[RATE]], np.uint16), np.array([[RPM]], np.uint16)
    assert diagnose_bearing(signal, rate, rpm, ORDERS_6205).fault == "outer_race"


def test_coarse_steps_are_not_clipping():
    assert fault_of(np.rint(2 * NOISE)) == "none"


def test_real_records(real_data):
    every = list(records(data=real_data))
    assert tally(each for each in every if each.name.startswith("hit")) == {"right": 7}
    diagnosable = tally(each for each in every if each.diagnosable)
    assert diagnosable["right"] >= 41
    assert not diagnosable["wrong"]
    assert not tally(e for e in every if e.name.startswith("cwru") and not e.diagnosable)["wrong"]
    harder = [
        replace(next(pieces(e, 2)), rpm=e.rpm * (0.99, 1.01)[n % 2]) for n, e in enumerate(every)
    ]
    assert tally(harder).keys() == {"right", "unclear"}
