import numpy as np
import pytest

from diagnostics import catalogue, units
from diagnostics.bounds import Parameter


@pytest.mark.parametrize(
    ("spelling", "unit"),
    [
        ("deg F", "degF"),
        ("ºC", "degC"),
        ("G", "standard_gravity"),
        ("PSI", "psi"),
        ("inch Hg", "inHg"),
        ("gal/hr", "gallon/hour"),
        ("(%RPM)", "percent"),
        ("°F/min", "delta_degF/minute"),
        ("enum", None),
        ("", None),
    ],
)
def test_spellings(spelling, unit):
    assert units.parse_unit(spelling) == unit


def test_every_listed_unit_is_its_own_spelling_and_converts_within_its_kind():
    for unit in units.units_like(""):
        assert units.parse_unit(unit) == unit
        first = units.units_like(unit)[0]
        assert units.convert(units.convert(3.0, unit, first), first, unit) == pytest.approx(3)


def test_conversion():
    assert units.convert(100.0, "degC", "degF") == 212
    assert units.convert(10.0, "delta_degC", "delta_degF") == 18
    assert units.convert(60.0, "rpm", "hertz") == pytest.approx(1)
    assert units.convert(np.ones(2, np.float32), "bar", "psi").dtype == np.float32


@pytest.mark.parametrize("pair", [("psi", "degF"), ("degree", "percent"), ("no)such", "psi")])
def test_unlike_units_do_not_convert(pair):
    assert not units.convertible(*pair)
    with pytest.raises(ValueError, match="cannot be converted"):
        units.convert(1.0, *pair)


def test_a_stored_message_is_shown_in_each_readers_units():
    marks = [
        (1200, "degF"),
        (90, "delta_degF"),
        (18, "delta_degF/minute"),
        (-1.52, "standard_gravity"),
    ]
    message = "; ".join(units.quantity(*mark) for mark in marks)
    assert units.render(message) == "1,200 °F; 90 °F; 18 °F/min; −1.52 g"
    assert units.render(message, {"degF": "degC"}) == "649 °C; 50 °C; 10 °C/min; −1.52 g"
    assert units.render(units.quantity(2388.11, "rpm", digits=6)) == "2,388.11 rpm"
    assert units.render("⟦1.2.3|psi⟧") == "⟦1.2.3|psi⟧"


def test_labels():
    columns = ["engine1.egt6", "egt6", "n1", "bus2.voltage", "voltage2", "brake_wear"]
    expected = ["EGT 6", "EGT 6", "N1", "Bus 2 voltage", "Bus 2 voltage", "Brake wear"]
    assert [catalogue.label(column) for column in columns] == expected


def test_a_parameter_lends_its_own_label_to_its_columns():
    voltage = catalogue.known_parameters()["voltage"]
    assert catalogue.label("voltage2", voltage) == "Bus 2 voltage"
    assert catalogue.label("cht3", Parameter("cht", "Head temperature")) == "Head temperature 3"
    assert catalogue.label("t24", Parameter("t24", "LPC outlet")) == "LPC outlet"
