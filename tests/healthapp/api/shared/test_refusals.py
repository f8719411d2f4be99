import pytest
from django.core.management import call_command
from django.db.models import ProtectedError

from healthapp.api.shared.errors import exception_handler

HUGE = 10**30


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"registration": "N\\u00001"}', "NUL"),
        ('{"registration": "\\ud800"}', "surrogates"),
        ('{"registration": NaN}', "not usable JSON"),
        ('{"registration": 1e999}', "too large"),
        ("[" * 100_000, "nested"),
        ('{"a":' * 30 + "1" + "}" * 30, "nested"),
        ("null", "JSON object"),
        ("{", "not usable JSON"),
        (" " * 3_000_000, "exceeded"),
    ],
    ids=lambda value: value[:24],
)
def test_unusable_json_is_refused_with_its_cause(manager, settings, body, cause):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000
    answer = manager.api.post("/api/v1/aircraft/", body, content_type="application/json")
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    ("address", "status"),
    [
        (f"aircraft/{HUGE}/", 404),
        ("aircraft/abc/", 404),
        ("no-such-thing/", 404),
        (f"aircraft/?page={HUGE}", 404),
        (f"components/?aircraft={HUGE}", 400),
        ("aircraft/?registration=%00", 400),
    ],
)
def test_a_wrong_address_is_answered_in_json(analyst, address, status):
    answer = analyst.api.get(f"/api/v1/{address}")
    assert (answer.status_code, answer["Content-Type"]) == (status, "application/json")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("alerts/?state=open", "no such filter. It has: component, kind, zone"),
        ("models/kinds/?name=life", "no such filter. It has none."),
        ("search/?q=oil&in=cases", "It has: q, source."),
        ("alerts/?open=yes", "Choose true or false."),
        ("alerts/?zone=red", "Choose one of: notify, alarm, auto."),
        ("alerts/?zone=alarm&zone=auto", "Give it once."),
        ("alerts/?aircraft=999999", "No aircraft has that id."),
        ("components/?sort=age", "Choose one of: status, -status"),
    ],
)
def test_a_filter_is_never_passed_over(analyst, address, cause):
    answer = analyst.api.get(f"/api/v1/{address}")
    assert (answer.status_code, cause in answer.text) == (400, True), answer.text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"kind": "health", "aircaft": 1}, "no such field. It takes: aircraft, component, kind"),
        ({"kind": "weekly"}, "Choose one of: health"),
        ({"kind": "health", "aircraft": "N1"}, "Give the aircraft's id, which is a number."),
        ({"kind": "health", "aircraft": 999999}, "No aircraft here has the id 999999."),
        ({'{"kind": "health"}': ""}, "Content-Type: application/json"),
    ],
)
def test_a_refused_body_is_told_what_would_be_right(analyst, body, cause):
    answer = analyst.api.post("/api/v1/reports/", body)
    assert (answer.status_code, cause in answer.text) == (400, True), answer.text


def test_a_record_may_be_sent_back_whole(manager, engine):
    url = f"/api/v1/components/{engine.pk}/"
    changed = manager.api.get(url).json() | {"serial_number": "L-1"}
    assert manager.api.patch(url, changed).json() == changed


def test_a_call_that_is_made_wrongly_says_how_to_make_it(stranger, manager):
    assert "Authorization: Token" in stranger.api.get("/api/v1/aircraft/").json()["detail"]
    assert "slash" in manager.api.post("/api/v1/aircraft").json()["detail"]
    assert "takes POST, not GET" in manager.api.get("/api/v1/alerts/close-many/").json()["detail"]


def test_a_services_refusal_names_the_field(manager):
    answer = manager.api.post("/api/v1/aircraft/", {"registration": "N1", "template": "glider"})
    assert answer.status_code == 400
    assert "There is no template “glider”" in answer.json()["template"][0]


def test_deleting_what_others_depend_on_is_a_conflict(aircraft):
    with pytest.raises(ProtectedError) as raised:
        aircraft.delete()
    assert exception_handler(raised.value, {}).status_code == 409


def test_lists_are_paged(analyst, aircraft):
    page = analyst.api.get("/api/v1/components/?page_size=3").json()
    assert list(page) == ["count", "next", "previous", "results"]
    assert (page["count"], len(page["results"])) == (4, 3)
    assert len(analyst.api.get(page["next"]).json()["results"]) == 1


def test_a_session_changes_nothing_without_its_csrf_token(manager):
    manager.pages.handler.enforce_csrf_checks = True
    assert manager.pages.get("/api/v1/aircraft/").status_code == 200
    for address in ("/api/v1/aircraft/", "/aircraft/add/"):
        assert manager.pages.post(address, {"registration": "N1"}).status_code == 403


def test_the_schema_is_valid_and_names_the_roles(stranger, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")
    schema = stranger.api.get("/api/schema/?format=json").json()
    assert (
        ""
        in schema["components"]["schemas"]["Component"]["properties"]["last_known_status"]["enum"]
    )
    aircraft = schema["paths"]["/api/v1/aircraft/"]
    assert aircraft["post"]["description"].endswith("Roles: manager, admin.")
    assert aircraft["post"]["security"] == [{"token": []}]
