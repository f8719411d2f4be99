import numpy as np
import pytest

from diagnostics.catalogue import family, known_parameters
from diagnostics.flight.condition_units import as_message, as_stored, as_written
from diagnostics.flight.conditions import check_condition
from diagnostics.flight.view import view
from diagnostics.units import render
from tests.diagnostics.flight.aircraft import samples_of


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", "TTT"),
        ("RPM > 1800", "FT?"),
        ("not rpm > 1800", "TF?"),
        ("500 < rpm <= 1000", "TF?"),
        ("rpm / 2 - 100 >= 900", "FT?"),
        ("rpm > 1800 or cht > 305", "FTT"),
        ("rpm > 1800 and cht1 > 305", "FFF"),
        ("torque > 1 or rpm > 1800", "?T?"),
        ("rpm == 'fast'", "???"),
        ("rpm < 1e99", "TT?"),
    ],
)
def test_logic_has_three_values(text, wanted):
    samples = samples_of(range(3), rpm=[1000, 2000, np.nan], cht1=300, cht2=[300, 305, 310])
    holds, fails = view(samples, "engine1").condition(text)
    assert "".join(np.where(holds, "T", np.where(fails, "F", "?"))) == wanted


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rpm >", "not a condition"),
        ("rpm = 3", "not a condition"),
        ("rpm", "neither a comparison"),
        ("speed > 3", "“speed” is neither a parameter"),
        ("abs(rpm) > 3", "cannot be compared"),
        ("rpm.real > 3", "cannot be compared"),
        ("rpm > 9 ** 9", "cannot be compared"),
        ("airborne > 0", "cannot be compared"),
        ("not " * 20 + "airborne", "nested"),
        ("airborne and " * 30 + "airborne", "300 characters"),
    ],
)
def test_a_bad_condition_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        check_condition(text, ["rpm"])


METRIC = {"degF": "degC", "psi": "bar"}
OWN_UNITS = {"apart": "delta_degF", "cooling": "delta_degF/minute", "load": ""}


def unit_of(name):
    return OWN_UNITS[name] if name in OWN_UNITS else known_parameters()[family(name)].unit


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("airborne and rpm > 1800", "airborne and rpm > 1800"),
        ("-40 °C < oil_temperature <= 80 °C", "-40 < oil_temperature <= 176"),
        ("cht1 > -10 °C or not cht2 > 0 °C", "cht1 > 14 or not cht2 > 32"),
        ("cht1 - cht2 > 30 °C", "cht1 - cht2 > 54"),
        ("cht1 > cht2 + 30 °C", "cht1 > cht2 + 54"),
        ("cht - 10 °C > 200 °C", "cht - 18 > 392"),
        ("cht - apart > 200 °C", "cht - apart > 392"),
        ("apart < -50 °C and cooling < -10 °C/min", "apart < -90 and cooling < -18"),
        ("oil_pressure < 2 bar", "oil_pressure < 29.00755"),
        ("load == '2 über' and airspeed > 80 kt", "load == '2 über' and airspeed > 80"),
        ("rpm / 2 > airspeed * 10", "rpm / 2 > airspeed * 10"),
    ],
)
def test_a_condition_is_typed_and_shown_in_the_readers_units(written, stored):
    assert as_stored(written, unit_of) == stored
    assert as_written(stored, unit_of, METRIC) == written
    assert as_stored(as_written(stored, unit_of), unit_of) == stored


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("CHT>200C", "cht>392"),
        ("outside_air_temperature < −4 degF", "outside_air_temperature < -20"),
        ("altitude > 3048 m and(power > 65%)", "altitude > 10000 and(power > 65)"),
        ("airspeed > 80 and rpm > 1800 rpm", "airspeed > 80 and rpm > 1800"),
    ],
)
def test_other_spellings_of_units(written, stored):
    assert as_stored(written, unit_of) == stored


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("oil_temperature > 80", "“80 °F” or “80 °C”"),
        ("oil_pressure < 2", "“2 psi” or “2 bar”"),
        ("cooling < -10", "“-10 °F/min” or “-10 °C/min”"),
        ("oil_temperature > 80 bar", "cannot be converted"),
        ("oil_temperature > 80 smoots", "not a known unit"),
        ("rpm / 2 kt > 3", "plain number"),
        ("oil_temperature > outside_air_temperature", "depend on the units"),
        ("cht1 + cht2 > 400 °C", "depend on the units"),
        ("cht > 100 °C + 100 °C", "depend on the units"),
        ("oil_pressure < rpm / 100", "depend on the units"),
    ],
)
def test_a_number_that_could_be_misread_is_refused(written, cause):
    with pytest.raises(ValueError, match=cause):
        as_stored(written, unit_of)


def test_a_message_quotes_a_condition_in_the_readers_units():
    message = as_message("at_power and cht > 392 and apart > 18", unit_of)
    assert render(message, METRIC) == "at power and cht > 200 °C and apart > 10 °C"
