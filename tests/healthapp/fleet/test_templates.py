import pytest
from django.core.exceptions import ValidationError

from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.bounds import TERMS, bounds_of
from healthapp.fleet.template_setup import export_template, import_template
from healthapp.fleet.templates import parse_template, shipped_templates, template_for

NAMES = ["piston", "cessna-172s", "cirrus-sr22", "cirrus-sr22t", "diamond-da40ng", "turboprop"]
NAMES += ["turbofan-cmapss", "landing-gear", "bearing"]


def limits(aircraft):
    return {
        (part.position, bound.name): [getattr(bound, term) for term in TERMS]
        for part in aircraft.components.all()
        for bound in bounds_of(part)
    }


def test_the_documented_templates_are_shipped():
    assert set(NAMES) <= shipped_templates().keys()


@pytest.mark.parametrize("name", shipped_templates())
def test_a_template_survives_export_and_import_and_sources_each_limit(db, name):
    original = add_aircraft(None, "N1", name)
    text = export_template(name).replace(f'name = "{name}"', 'name = "copy"', 1)
    for part in shipped_templates()[name].types:
        text = text.replace(
            f'[[types]]\nname = "{part.name}"', f'[[types]]\nname = "My {part.name}"'
        )
    import_template(None, text)
    assert limits(add_aircraft(None, "N2", "copy")) == limits(original)
    assert all(terms[TERMS.index("source")] for terms in limits(original).values())


@pytest.mark.parametrize(
    ("airframe", "columns", "template"),
    [
        ("Cessna 172S", ["engine1.rpm"], "cessna-172s"),
        ("Cirrus SR22 (3600 GW)", ["engine1.rpm"], "cirrus-sr22"),
        ("Cirrus SR22 Turbo (3600 GW)", ["engine1.rpm"], "cirrus-sr22t"),
        ("Cirrus SR22T", ["engine1.rpm"], "cirrus-sr22t"),
        ("Cirrus SR22 Turbo Normalized", ["engine1.rpm"], "cirrus-sr22"),
        ("Cirrus SR22TN", ["engine1.rpm"], "cirrus-sr22"),
        ("Cessna Model 525", ["engine1.oil_pressure"], "turboprop"),
        ("", ["engine1.rpm", "engine1.torque", "engine1.cht1"], "piston"),
        ("Diamond DA40NG", ["engine1.rpm"], "diamond-da40ng"),
        ("Diamond DA40", ["engine1.rpm", "engine1.cht1"], "piston"),
        ("", ["engine1.itt", "engine1.rpm", "engine1.oil_pressure"], "turboprop"),
        ("", ["engine1.n1", "engine1.egt", "engine1.oil_pressure"], "turboprop"),
        ("", ["route_temperature", "landing_condition", "load"], "landing-gear"),
    ],
)
def test_a_file_finds_its_template(airframe, columns, template):
    assert template_for(airframe, columns) == template


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name = ", "not a TOML file"),
        ('name = "a"\ntypes = []', "“title” is missing"),
        ('name = "a"\ntitle = "A"\ntypes = []\ncolour = 1', "“colour” is not a known key"),
        ('name = "a"\ntitle = 1\ntypes = []', "Expected text for title"),
        ('name = "a"\ntitle = "A"\ntypes = []\nformat = 99', "newer version"),
    ],
)
def test_a_mistake_in_a_template_is_named(text, cause):
    with pytest.raises(ValidationError, match=cause):
        parse_template(text)


WARM = """
name = "warm"
title = "Warm"
format = {}
[[types]]
name = "Warm engine"
position = "engine1"
component = "Engine 1"
[[types.bounds]]
name = "Warm oil"
parameter = "oil_pressure"
lower = {{ alarm = 25 }}
condition = "oil_temperature > {}"
"""


@pytest.mark.parametrize(("version", "number"), [(1, "176"), (2, "80 °C")])
def test_a_templates_condition_keeps_its_meaning(db, version, number):
    import_template(None, WARM.format(version, number))
    (bound,) = bounds_of(add_aircraft(None, "N1", "warm").components.get())
    assert bound.condition == "oil_temperature > 176"
    assert 'condition = "oil_temperature > 176 °F"' in export_template("warm")


def test_a_templates_temperature_needs_its_unit(db):
    with pytest.raises(ValidationError, match="“Warm oil”: Give 80 its unit"):
        import_template(None, WARM.format(2, "80").replace("format = 2", ""))


def test_a_registration_is_taken_however_it_is_spelt(db):
    add_aircraft(None, "D-EABC")
    with pytest.raises(ValidationError, match="in the fleet already"):
        add_aircraft(None, "deabc")
