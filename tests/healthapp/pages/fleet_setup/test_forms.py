from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from healthapp.accounts import users
from healthapp.fleet import installations
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.bound_edits import revise_bound, terms_of
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.models import Aircraft, Bound, Component, ComponentType
from healthapp.pages.shared.links import url_of


@pytest.fixture
def submit(manager):
    """Opens a form, changes some fields and sends it, as a browser would."""

    def submit(address, **changes):
        shown = {field.name: field.value() for field in manager.pages.get(address).context["form"]}
        given = {name: value for name, value in (shown | changes).items() if value is not None}
        return manager.pages.post(address, given)

    return submit


def bound_named(name, component):
    return next(bound for bound in bounds_of(component) if bound.name == name)


def test_a_celsius_user_changes_one_edge_and_the_rest_stay_exact(manager, engine, submit):
    users.edit_user(manager.user, manager.user, temperature_unit="degC")
    before = bound_named("Cylinder head temperature", engine)
    address = f"/types/bounds/{before.pk}/edit/"
    assert manager.pages.get(address).context["form"]["upper_auto"].value() == 260

    submit(address, upper_notify=200)

    upper = before.upper | {"notify": pytest.approx(392)}
    assert terms_of(bound_named(before.name, engine)) == terms_of(before) | {"upper": upper}


def test_a_difference_is_converted_without_the_offset(manager, engine, submit):
    users.edit_user(manager.user, manager.user, temperature_unit="degC")
    before = bound_named("Cylinder not firing", engine)
    submit(f"/types/bounds/{before.pk}/edit/", lower_alarm=-100, deadband=10)
    after = bound_named(before.name, engine)
    assert (after.lower["alarm"], after.deadband) == pytest.approx((-180, 18))


def test_numbers_keep_the_unit_that_the_form_showed(manager, engine, submit):
    before = bound_named("Cylinder head temperature", engine)
    edges = {"upper_notify": 200, "upper_alarm": None, "upper_auto": None}
    submit(f"/types/bounds/{before.pk}/edit/", unit="degC", **edges)
    assert bound_named(before.name, engine).upper == {"notify": pytest.approx(392)}


def test_a_condition_is_typed_and_shown_in_the_users_units(manager, engine, submit):
    def current():
        return bound_named("Oil temperature", engine)

    users.edit_user(manager.user, manager.user, temperature_unit="degC", pressure_unit="bar")
    address = f"/types/bounds/{current().pk}/edit/"
    assert "Give 200 its unit" in submit(address, condition="cht > 200").text
    submit(address, condition="cht > 200 °C and oil_pressure > 30 psi")
    assert current().condition == "cht > 392 and oil_pressure > 30"

    submit(f"/types/bounds/{current().pk}/edit/", seconds=5)
    assert (current().seconds, current().condition) == (5, "cht > 392 and oil_pressure > 30")
    for address in (f"/types/bounds/{current().pk}/", f"/components/{engine.pk}/limits/"):
        assert "cht &gt; 200 °C and oil pressure &gt; 2.068 bar" in manager.pages.get(address).text


def test_the_api_takes_and_gives_a_condition_with_units(manager, engine):
    address = f"/api/v1/bounds/{bound_named('Oil temperature', engine).pk}/revise/"
    refusal = manager.api.post(address, {"unit": "degC", "condition": "cht > 200"}, format="json")
    assert refusal.status_code == 400
    answer = manager.api.post(address, {"condition": "cht > 200 degC"}, format="json")
    assert answer.data["condition"] == "cht > 392 °F"


def test_a_refused_bound_comes_back_as_typed(engine, submit):
    before = bound_named("Oil temperature", engine)
    page = submit(f"/types/bounds/{before.pk}/edit/", upper_notify=999, source="My note").text
    assert "out of order" in page
    assert 'value="999"' in page
    assert 'value="My note"' in page
    assert bound_named(before.name, engine) == before


def test_an_override_leaves_the_other_engines_alone(engine, submit):
    other = add_aircraft(None, "N2TEST", "cessna-172s").components.get(position="engine1")
    shared = bound_named("Oil temperature", engine)
    submit(f"/components/{engine.pk}/limits/{shared.pk}/", upper_notify=210)
    assert bound_named(shared.name, engine).upper["notify"] == 210
    assert bound_named(shared.name, other) == shared

    own = f"/components/{engine.pk}/limits/add/{shared.allocation_id}/"
    submit(own, name="Cold oil", lower_notify=100)
    assert len(bounds_of(engine)) == len(bounds_of(other)) + 1


def test_a_type_with_a_category_is_built_by_hand(manager, submit):
    submit("/types/add/", name="Strut")
    strut = ComponentType.objects.get()
    submit("/parameters/add/", name="seal", categories="dry, damp,leaking,")
    submit(f"/types/{strut.pk}/allocate/", parameters=["seal", "normal_acceleration"])
    allocation = strut.allocations.get(parameter__name="seal")
    submit(f"/types/allocations/{allocation.pk}/add-bound/", category_2="alarm")

    assert Bound.objects.get().category_zones == {"leaking": "alarm"}
    assert "dry, damp, leaking" in manager.pages.get(f"/types/{strut.pk}/").text
    assert "1 unconfirmed" in manager.pages.get("/types/").text


def test_only_the_versions_that_were_shown_are_confirmed(manager, aircraft, engine):
    oil, cht = (bound_named(n, engine) for n in ("Oil temperature", "Cylinder head temperature"))
    address, form = f"/aircraft/{aircraft.pk}/confirm/", {"manual_revision": "POH rev 5"}
    revise_bound(manager.user, cht, seconds=1)
    assert "has changed" in manager.pages.post(address, form | {"bounds": [oil.pk, cht.pk]}).text

    manager.pages.post(address, form | {"bounds": [oil.pk]})
    assert list(Bound.objects.filter(confirmed_by=manager.user, **form)) == [oil]


@pytest.mark.parametrize(("template", "shared"), [("piston", False), ("cessna-172s", True)])
def test_one_manual_confirms_other_aircraft_only_of_its_make(manager, run_jobs, template, shared):
    own, other = (add_aircraft(None, name, template) for name in ("N2TEST", "N3TEST"))
    assert own.limits_unconfirmed
    address = f"/aircraft/{own.pk}/confirm/"
    page = manager.pages.get(address)
    assert ("/types/bounds/" in page.text) == shared
    manager.pages.post(address, {"manual_revision": "POH", "bounds": [*page.context["ticked"]]})
    run_jobs()
    confirmed = Aircraft.objects.filter(limits_unconfirmed=False)
    assert list(confirmed) == ([own, other] if shared else [own])


def test_a_new_oil_pressure_bound_spares_the_start_and_the_stop(engine, submit):
    allocation = bound_named("Minimum oil pressure", engine).allocation
    submit(f"/components/{engine.pk}/limits/add/{allocation.pk}/", name="Low", lower_alarm=20)
    assert bound_named("Low", engine).condition == "settled"


def test_an_aircrafts_page_knows_of_its_limits_before_any_job_has_run(manager):
    form = {"registration": "N2TEST", "template": "cessna-172s"}
    page = manager.pages.post("/aircraft/add/", form, follow=True)
    assert "Limits unconfirmed" in page.text
    form = {"manual_revision": "POH", "bounds": list(Bound.objects.values_list("pk", flat=True))}
    page = manager.pages.post(page.request["PATH_INFO"] + "confirm/", form, follow=True)
    assert "The limits are confirmed" in page.text and "Limits unconfirmed" not in page.text


def test_a_component_whose_place_is_taken_is_not_half_added(aircraft, engine, submit):
    form = {"component_type": engine.component_type_id, "name": "Spare", "position": "engine1"}
    assert "holds Engine 1" in submit(f"/components/add/?aircraft={aircraft.pk}", **form).text
    assert not Component.objects.filter(name="Spare").exists()

    submit(f"/components/{engine.pk}/remove/", at="2024-05-01T10:00")
    submit(f"/components/add/?aircraft={aircraft.pk}", at="2024-05-01T10:00", **form)
    assert aircraft.components.get(position="engine1").name == "Spare"


def test_a_part_on_another_part_follows_it(aircraft, engine, submit):
    other = add_aircraft(None, "N2TEST")
    form = {"component_type": engine.component_type_id, "name": "Magneto", "position": "left"}
    submit("/components/add/", aircraft=aircraft.pk, parent=engine.pk, **form)
    submit(f"/components/{engine.pk}/install/", aircraft=other.pk)
    assert {part.name for part in other.components.all()} == {"Engine 1", "Magneto"}


def test_correcting_an_installation_keeps_the_seconds_of_its_dates(engine, submit):
    moment = datetime(2024, 5, 1, 10, 0, 42, tzinfo=UTC)
    moved = installations.move(None, engine, "engine1", add_aircraft(None, "N2TEST"), at=moment)
    address = f"/components/installations/{moved.pk}/"
    submit(address, position="engine2", installed_at="2024-05-01T10:00")
    moved.refresh_from_db()
    assert (moved.position, moved.installed_at) == ("engine2", moment)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\n1,2\n", "not a TOML file"),
        (b'name = "x"', "is missing"),
        (b"#" * 300_000, "at most"),
        (b"%PDF-1.7", "is not text"),
    ],
    ids=["csv", "incomplete", "large", "pdf"],
)
def test_a_bad_template_names_its_fault(submit, content, cause):
    assert cause in submit("/templates/import/", file=SimpleUploadedFile("a.toml", content)).text


def test_in_a_browser_the_bound_form_draws_and_counts_before_saving(
    page, log_in, manager, engine, fly, assert_accessible
):
    fly()
    log_in(manager)
    page.goto(f"/types/{engine.component_type_id}/")
    page.get_by_role("row", name="Oil temperature").get_by_role("link", name="Change").click()
    page.get_by_text("It would flag 0 of 1").wait_for()

    page.get_by_label("Notify above (°F)").fill("100")
    page.locator(".strip-edge", has_text="100 °F").wait_for()
    page.get_by_text("It would flag 1 of 1").wait_for()
    assert bound_named("Oil temperature", engine).version == 1
    assert_accessible()

    page.get_by_role("button", name="Save").click()
    page.get_by_text("above 100 °F").wait_for()

    page.goto("/components/add/")
    page.get_by_label("Aircraft").select_option(Aircraft.objects.get().registration)
    page.get_by_label("As part of").select_option("Engine 1")


def test_the_home_page_asks_for_limits_before_any_data(manager, run_jobs):
    form = {"registration": "N2TEST", "template": "piston"}
    assert manager.api.post("/api/v1/aircraft/", form).json()["limits_unconfirmed"]
    assert "Aircraft with limits to confirm" in manager.pages.get("/").text
    run_jobs()
    assert not Component.objects.filter(limits_unconfirmed=False, position="engine1").exists()
    assert "Aircraft with limits to confirm" in manager.pages.get("/").text


def test_a_parts_template_is_offered_for_a_component_and_not_for_an_aircraft(manager, submit):
    offered = dict(manager.pages.get("/aircraft/add/").context["form"].fields["template"].choices)
    assert "piston" in offered
    assert not offered.keys() & {"bearing", "landing-gear", "turbofan-cmapss"}
    submit("/components/add/", component_type="landing-gear", name="Left main")
    assert Component.objects.get().component_type.name == "Landing gear"


def test_a_limit_against_the_other_cylinders_says_so(manager, aircraft):
    page = manager.pages.get(f"/aircraft/{aircraft.pk}/confirm/")
    zones = {row.bound.name: row.zones for row in page.context["bounds"]}
    assert [("below the others by over", "150 °F")] in zones["Cylinder running cold"]


def test_a_bound_for_other_engines_is_not_listed_as_unchecked(manager, fly):
    aircraft = add_aircraft(None, "N2TEST", "piston")
    fly(aircraft=aircraft)
    flight = manager.pages.get(url_of(aircraft.recordings.get()))
    reasons = [rule.reason for each in flight.context["observations"] for rule in each["unchecked"]]
    assert not [reason for reason in reasons if "revving" in reason or "not apply" in reason]
    engine = manager.pages.get(url_of(aircraft.components.get(position="engine1")))
    assert "It does not apply, as the engine cruises below 3,400 rpm." in engine.text


@pytest.mark.parametrize("edges", [{"lower": {"alarm": 150}}, {"upper": {"alarm": -10}}])
def test_an_edge_against_the_other_cylinders_needs_the_right_sign(manager, engine, edges):
    with pytest.raises(ValidationError, match="minus sign"):
        revise_bound(manager.user, bound_named("Cylinder running cold", engine), **edges)
