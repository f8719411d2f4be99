import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from healthapp.fleet.bounds import bounds_of
from tests.conftest import ROOT


@pytest.fixture
def call(manager):
    def call(method, address, status=200, **body):
        answer = getattr(manager.api, method)(f"/api/v1/{address}", body or None)
        assert answer.status_code == status, answer.text
        return answer.json() if answer.content else None

    return call


@pytest.fixture
def cht(engine):
    return next(bound for bound in bounds_of(engine) if bound.name == "Cylinder head temperature")


def test_an_aircraft_comes_with_its_templates_components(call):
    made = call("post", "aircraft/", 201, registration="D-EABC", template="cessna-172s")
    parts = call("get", f"components/?aircraft={made['id']}")["results"]
    assert (parts[0]["name"], parts[0]["status"]) == ("Engine 1", "unknown")
    assert "in the fleet already" in str(call("post", "aircraft/", 400, registration="deabc"))

    changed = call("patch", f"aircraft/{made['id']}/", registration="D-EABC", retired=True)
    assert changed["retired"]
    assert call("get", "aircraft/?retired=false")["count"] == 0


def test_a_type_is_built_by_hand_and_made_obsolete(call):
    kind = call("post", "component-types/", 201, name="Brake", code="3242")["id"]
    wear = call("post", "parameters/", 201, name="pad_state", categories=["new", "worn"])
    call("post", "parameters/", 201, name="disc_temperature", unit="°C")
    rate = {"derivation": "rate", "sources": ["disc_temperature"]}
    assert call("post", "parameters/", 201, name="heating", **rate)["unit"] == "delta_degC/minute"
    allocation = call("post", "allocations/", 201, component_type=kind, parameter="pad_state")["id"]
    zones = {"category_zones": {"worn": "alarm"}}
    call("post", "bounds/", 201, allocation=allocation, name="Pads", **zones)
    brake = call("post", "components/", 201, component_type=kind, name="Left brake")["id"]
    assert call("get", f"components/{brake}/bounds/")["count"] == 1

    call("post", f"allocations/{allocation}/retire/")
    assert call("get", f"components/{brake}/bounds/")["count"] == 0
    assert call("patch", f"parameters/{wear['id']}/", retired=True)["retired"]
    call("patch", f"component-types/{kind}/", name="Brake", obsolete=True)
    assert "obsolete" in str(call("post", "components/", 400, component_type=kind, name="Right"))


def test_a_component_moves_between_aircraft(call, engine, aircraft):
    other = call("post", "aircraft/", 201, registration="N2TEST")["id"]
    assert call("patch", f"components/{engine.pk}/", serial_number="L-1")["serial_number"] == "L-1"
    place = {"aircraft": other, "position": "engine1", "at": "2024-05-01T10:00Z"}
    call("post", f"components/{engine.pk}/install/", 201, **place)
    assert call("get", f"components/{engine.pk}/")["aircraft"] == other

    first, second = call("get", f"installations/?component={engine.pk}")["results"]
    assert (first["aircraft"], first["removed_at"]) == (aircraft.pk, "2024-05-01T10:00:00Z")
    overlap = call("patch", f"installations/{second['id']}/", 400, installed_at="2024-04-01T10:00Z")
    assert "was on N1TEST" in str(overlap)

    assert call("post", f"components/{engine.pk}/remove/", removal="unscheduled")["removed_at"]
    assert "not installed" in str(call("post", f"components/{engine.pk}/remove/", 400))


def test_revising_keeps_the_other_terms_and_converts_the_unit(call, cht):
    new = call("post", f"bounds/{cht.pk}/revise/", 201, unit="°C", upper={"auto": 250})
    assert (new["version"], new["unit"], new["upper"]) == (2, "degF", {"auto": pytest.approx(482)})
    assert (new["seconds"], new["deadband"]) == (cht.seconds, cht.deadband)
    assert not call("get", f"bounds/{cht.pk}/")["current"]
    wrong = call("post", f"bounds/{new['id']}/revise/", 400, unit="psi", upper={"auto": 250})
    assert "cannot be converted" in wrong["unit"][0]


def test_no_bound_is_replaced_by_accident(call, cht):
    namesake = {"allocation": cht.allocation_id, "name": cht.name, "upper": {"notify": 400}}
    assert "has this name already" in call("post", "bounds/", 400, **namesake)["name"][0]
    call("post", f"bounds/{cht.pk}/revise/", 201, seconds=5)
    assert "Version 2 has replaced" in str(call("post", f"bounds/{cht.pk}/revise/", 400, seconds=9))


def test_an_override_holds_until_it_is_retired(call, cht, engine):
    own = call("post", f"bounds/{cht.pk}/revise/", 201, component=engine.pk, seconds=3)["id"]
    assert own in [bound.pk for bound in bounds_of(engine)]
    assert cht not in bounds_of(engine)
    call("post", f"bounds/{own}/retire/")
    assert cht in bounds_of(engine)


def test_a_preview_counts_past_flights_and_saves_nothing(call, cht, fly):
    fly()
    draft = {"allocation": cht.allocation_id, "name": cht.name, "upper": {"alarm": 200}}
    preview = call("post", "bounds/preview/", **draft)
    assert (preview["flagged"], preview["flagged_now"], preview["by_zone"]["alarm"]) == (1, 0, 1)
    assert call("get", f"bounds/?name={cht.name}")["count"] == 1


def test_limits_are_confirmed_one_by_one_or_all_at_once(call, cht, aircraft):
    def revisions():
        bounds = call("get", f"aircraft/{aircraft.pk}/bounds/")["results"]
        return {bound["manual_revision"] for bound in bounds}

    call("post", "bounds/confirm/", 204, bounds=[cht.pk], manual_revision="Rev 4")
    assert revisions() == {"", "Rev 4"}
    call("post", f"aircraft/{aircraft.pk}/confirm/", 204, manual_revision="Rev 5")
    assert revisions() == {"Rev 5"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_exported_template_imports_under_new_names(call, manager, cht, encoding):
    call("post", f"bounds/{cht.pk}/revise/", 201, upper={"auto": 481})
    text = manager.api.get("/api/v1/templates/cessna-172s/").text
    assert "already" in str(call("post", "templates/", 400, text=text))

    text = text.replace("cessna-172s", "club-172").replace("Cessna 172S", "Club 172")
    file = SimpleUploadedFile("club.toml", text.replace("\n", "\r\n").encode(encoding))
    assert manager.api.post("/api/v1/templates/", {"file": file}, "multipart").status_code == 201

    made = call("post", "aircraft/", 201, registration="N2TEST", template="club-172")["id"]
    bounds = call("get", f"aircraft/{made}/bounds/")["results"]
    assert {bound["name"]: bound["upper"] for bound in bounds}[cht.name] == {"auto": 481}


def test_the_manuals_template_imports(call):
    manual = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")
    text = manual.split("```toml")[1].split("```")[0]
    assert call("post", "templates/", 201, text=text)["types"] == ["Club trainer engine"]
    in_degf = pytest.approx({"notify": 224.6, "auto": 244.4})
    assert call("get", "bounds/")["results"][0]["upper"] == in_degf


def test_a_plain_number_cannot_become_a_category(call):
    ratio = call("post", "parameters/", 201, name="ratio")
    refusal = call("patch", f"parameters/{ratio['id']}/", 400, categories=["low"])
    assert "is a number, not a category" in str(refusal)


def test_some_of_a_components_bounds_are_confirmed_for_it_alone(manager):
    def engine_of(registration):
        new = {"registration": registration, "template": "piston"}
        aircraft = manager.api.post("/api/v1/aircraft/", new).json()["id"]
        found = manager.api.get(f"/api/v1/components/?aircraft={aircraft}&position=engine1")
        return f"/api/v1/components/{found.json()['results'][0]['id']}/"

    def confirmed(engine):
        bounds = manager.api.get(f"{engine}bounds/").json()["results"]
        return [bound["name"] for bound in bounds if bound["confirmed_at"]]

    mine, other = engine_of("N1"), engine_of("N2")
    first = manager.api.get(f"{mine}bounds/").json()["results"][0]
    checked = {"manual_revision": "Revision 5", "bounds": [first["id"]]}
    assert manager.api.post(f"{mine}confirm/", checked).status_code == 204
    assert (confirmed(mine), confirmed(other)) == ([first["name"]], [])
    assert "not judged by" in manager.api.post(f"{mine}confirm/", checked).json()["bounds"][0]
