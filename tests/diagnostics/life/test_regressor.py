import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from benchmarks.cmapss import SETTINGS, histories
from diagnostics import RemainingLifeRegressor
from diagnostics.life.curves import trailing_sums
from diagnostics.life.features import features, lives
from diagnostics.simulation.turbofans import simulate_turbofans

T50, P30 = 6, 9  # columns


def fleet(count, seed):
    return simulate_turbofans(count, seed, fan_faults=0.5, conditions=3)


def quick(**settings):
    settings = {"n_networks": 3, "max_steps": 600, "random_state": 0} | settings
    return RemainingLifeRegressor(condition_columns=SETTINGS, **settings)


@pytest.fixture(scope="module")
def model():
    return quick().fit(fleet(40, 0))


@pytest.fixture
def engine():
    return fleet(1, 5)[0]


def test_two_fault_modes_under_three_conditions(model):
    truth = np.random.default_rng(0).integers(5, 115, 200)
    cut = [history[:-left] for history, left in zip(fleet(200, 1), truth, strict=True)]
    assert np.sqrt(np.mean((model.predict(cut) - truth) ** 2)) < 12
    low, high = model.predict_interval(cut).T
    assert 0.85 <= np.mean((low <= truth) & (truth <= high)) <= 0.97
    narrow_low, narrow_high = model.predict_interval(cut, coverage=0.5).T
    assert (low <= narrow_low).all() and (narrow_high <= high).all()


def test_nasas_first_set_even_with_short_training(real_data):
    model = quick(max_steps=1500).fit(histories("train_FD001", real_data))
    truth = np.loadtxt(real_data / "cmapss" / "RUL_FD001.txt").clip(max=125)
    errors = model.predict(histories("test_FD001", real_data)) - truth
    assert np.sqrt(np.mean(errors**2)) <= 10.2


@pytest.mark.parametrize(("conditions", "found"), [(1, 0), (3, 1)])
def test_finds_an_operating_condition_that_was_not_named(conditions, found):
    model = RemainingLifeRegressor(n_networks=2, max_steps=300, random_state=0)
    model.fit(simulate_turbofans(10, 0, conditions=conditions))
    assert len(model.condition_columns_) == found
    worn = [history[:-10] for history in simulate_turbofans(10, 1, conditions=conditions)]
    assert model.predict(worn) == pytest.approx(10, abs=12)


def test_a_forecast_never_looks_ahead(model, engine):
    engine[20:26] = engine[::3, T50] = np.nan
    forecast, ends = model.forecast(engine), [1, 2, 24, 60, len(engine)]
    beginnings, last_rows = [engine[:end] for end in ends], np.subtract(ends, 1)
    assert model.predict(beginnings) == pytest.approx(forecast.life[last_rows])
    assert model.predict_interval(beginnings)[:, 0] == pytest.approx(forecast.low[last_rows])


def test_explains_which_channels_moved(model):
    forecast = model.forecast(simulate_turbofans(1, 3, conditions=3)[0])
    assert forecast.change_in_noise[-1, T50] > 3 > -3 > forecast.change_in_noise[-1, P30]
    assert 12 < forecast.change[-1, T50] < 30
    assert np.isnan(forecast.change[-1, 0])


def test_missing_channels_widen_the_interval_without_looking_healthy(model, engine):
    whole = model.forecast(engine[:-20])
    engine[:, [T50, P30, 13, 14]] = np.nan
    partial = model.forecast(engine[:-20])
    assert partial.life[-1] == pytest.approx(whole.life[-1], abs=8)
    assert partial.support[-1] < 0.8 < whole.support[-1] == 1
    assert partial.high[-1] - partial.low[-1] > whole.high[-1] - whole.low[-1]


@pytest.mark.parametrize(("column", "value"), [(slice(None), np.nan), (T50, 9000), (0, 500)])
def test_no_data_or_wild_data_gives_the_whole_range(model, engine, column, value):
    engine[-15:, column] = value
    assert model.predict_interval([engine]).tolist() == [[0, 125]]


def test_a_part_first_seen_when_worn_is_not_taken_for_new(model):
    assert model.predict([history[-35:-10] for history in fleet(20, 2)]).max() < 40


def test_a_part_that_did_not_fail_is_never_labelled_as_if_it_had():
    assert lives(5, True, 3).tolist() == [3, 3, 2, 1, 0]
    assert np.array_equal(lives(5, False, 3), [3, 3, np.nan, np.nan, np.nan], equal_nan=True)
    removed = [history[:40] for history in fleet(20, 3)]
    model = quick(max_steps=300).fit(fleet(6, 0) + removed, failed=[True] * 6 + [False] * 20)
    assert model.predict(removed).mean() > 100


def test_survives_json_and_arrays(model, engine):
    data = json.loads(json.dumps(model.to_json()))
    loaded = RemainingLifeRegressor.from_json(data, model.to_arrays())
    assert np.array_equal(loaded.forecast(engine).low, model.forecast(engine).low)


def test_is_repeatable_reports_progress_and_can_be_cancelled():
    training, fractions = simulate_turbofans(5, 0), []
    first = quick(max_steps=50).fit(training, progress=fractions.append)
    second = clone(first)
    with pytest.raises(ZeroDivisionError):
        second.fit(training, progress=lambda fraction: 1 / 0)
    with pytest.raises(NotFittedError):
        second.predict(training)
    assert np.array_equal(first.predict(training), second.fit(training).predict(training))
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("training", "message"),
    [
        (fleet(4, 0), "Give at least 5"),
        ([*fleet(5, 0), np.ones((3, 24))], "History 6 has too few rows"),
        ([*fleet(5, 0), np.ones((30, 4))], "History 6 has 4 columns"),
        ([*fleet(5, 0), [["hot"] * 24] * 30], "History 6 must be a table of numbers.*hot"),
        ([np.ones((30, 24))] * 5, "Choose channels that vary"),
        (np.ones((30, 24)), "Give a list of such arrays"),
    ],
)
def test_bad_input_says_what_to_do(training, message):
    with pytest.raises(ValueError, match=message):
        quick().fit(training)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_life": None}, "a number of cycles"),
        ({"max_life": np.inf}, "a number of cycles"),
        ({"condition_columns": ["altitude"]}, "numbered 0 to 23"),
        ({"condition_columns": 24}, "numbered 0 to 23"),
    ],
)
def test_bad_settings_say_what_to_do(settings, message):
    with pytest.raises(ValueError, match=message):
        RemainingLifeRegressor(**settings).fit(fleet(5, 0))


def test_takes_histories_by_name_and_any_spelling_of_unknown(model, engine):
    gaps, typed = engine.copy(), engine.astype(object)
    gaps[::2, 5], typed[::4, 5], typed[2::4, 5] = np.nan, None, "<NA>"
    assert model.predict({"left engine": typed}) == model.predict([gaps])


@given(st.integers(1, 40), st.integers(1, 50))
def test_trailing_sums_agree_with_plain_slices(rows, window):
    series = np.random.default_rng(rows).normal(size=(rows, 2))
    expected = [series[max(end - window, 0) : end].sum(axis=0) for end in range(1, rows + 1)]
    assert trailing_sums(series, window) == pytest.approx(np.array(expected))


def test_the_last_features_are_the_rise_and_slope_over_the_longest_window():
    rise, slope = features(0.5 * np.arange(300.0)[:, None], 125)[-1, -2:]
    assert rise == pytest.approx(0.5 * (np.arange(140, 300).mean() - np.arange(30).mean()))
    assert slope == pytest.approx(0.5, rel=0.06)
