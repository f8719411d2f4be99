"""The calls that programs rely on, from an aircraft to a closed alert."""

from django.core.files.uploadedfile import SimpleUploadedFile

from diagnostics.simulation.faults import Fault
from tests.fixtures.fleet import short_log


def upload(persona, files, path="uploads/", **about):
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    response = persona.api.post(f"/api/v1/{path}", {"file": sent, **about}, format="multipart")
    assert response.status_code == 202, response.data
    return response.json()


def get(persona, path):
    return persona.api.get(f"/api/v1/{path}").json()


def test_from_an_aircraft_to_a_closed_alert(analyst, manager, run_jobs):
    new = {"registration": "N1TEST", "template": "cessna-172s"}
    aircraft = manager.api.post("/api/v1/aircraft/", new).json()["id"]
    sent = upload(analyst, {"a.csv": short_log(0), "empty.csv": b""}, aircraft=aircraft)
    assert sent["state"] == "queued"
    dead = short_log(1, [Fault("dead_cylinder", cylinder=4)])
    upload(analyst, {"b.csv": dead}, f"uploads/{sent['id']}/files/")
    run_jobs()

    done = get(analyst, f"uploads/{sent['id']}/")
    assert done["state"] == "done"
    assert [(each["name"], each["outcome"]) for each in done["files"]] == [
        ("a.csv", "imported"),
        ("empty.csv", "failed"),
        ("b.csv", "imported"),
    ]
    assert get(analyst, f"recordings/?aircraft={aircraft}")["count"] == 2
    (finding,) = get(analyst, f"findings/?aircraft={aircraft}&zone=auto")["results"]
    assert (finding["file"], finding["kind"]) == ("b.csv", "limit")
    assert "engine1.egt4" in finding["parameters"]
    assert "°F" in finding["message"]
    assert finding["start"].endswith("Z")
    engine = f"components/{finding['component']}/"
    assert get(analyst, engine)["status"] == "inspect"
    counts = {
        each["rule"]: each["occurrences"] for each in get(analyst, f"{engine}zones/")["rules"]
    }
    assert counts[finding["rule"]]["auto"] == 1

    alerts = [each["id"] for each in get(analyst, f"alerts/?aircraft={aircraft}")["results"]]
    assert analyst.api.post(f"/api/v1/alerts/{alerts[0]}/acknowledge/").json()["acknowledged_at"]
    closing = {"alerts": alerts, "outcome": "fault_confirmed", "reason": "Injector replaced."}
    assert manager.api.post("/api/v1/alerts/close-many/", closing).status_code == 204
    assert get(analyst, engine)["status"] == "healthy"
    acts = [event["act"] for event in get(analyst, f"alerts/{alerts[0]}/")["events"]]
    assert acts == ["opened", "acknowledged", "closed"]


def test_a_mapping_is_confirmed_through_the_api(analyst, aircraft, run_jobs):
    rows = "".join(f"{2400 + second % 9},{90 + second % 2}\n" for second in range(300))
    sent = upload(analyst, {"t.csv": f"RPM,Oil Temp\n{rows}".encode()}, aircraft=aircraft.pk)
    run_jobs()
    waiting = get(analyst, f"uploads/{sent['id']}/")
    assert waiting["state"] == "needs_input"
    proposal = waiting["files"][0]["question"]["proposal"]
    proposal["columns"][1]["unit"], proposal["interval"] = "degC", 2
    url = f"/api/v1/files/{waiting['files'][0]['id']}/answer/"
    misspelt = analyst.api.post(url, {"reply": {"intervall": 2}})
    assert misspelt.json() == {"reply": ["A mapping has no “intervall”."]}
    assert analyst.api.post(url, {"reply": proposal}).status_code == 202
    run_jobs()
    (recording,) = get(analyst, "recordings/")["results"]
    assert recording["seconds"] == 598
    assert recording["parameters"]["engine1.oil_temperature"]["min"] == 194


def test_a_wrong_reply_is_told_the_options(analyst, aircraft, run_jobs):
    sent = upload(analyst, {"a.csv": short_log(0, registration="N0OTHER")})
    run_jobs()
    (file,) = get(analyst, f"files/?upload={sent['id']}&outcome=needs_input")["results"]
    url = f"/api/v1/files/{file['id']}/answer/"
    refused = analyst.api.post(url, {"reply": "the red one"}, format="multipart")
    assert f"{aircraft.pk} for {aircraft.registration}" in refused.json()["reply"][0]
    assert analyst.api.post(url, {"reply": aircraft.pk}, format="multipart").status_code == 202


def test_readings_can_be_typed(analyst, engine, run_jobs):
    url = f"/api/v1/components/{engine.pk}/readings/"
    assert analyst.api.post(url, {"values": {"cht3": "hot"}}).status_code == 400
    assert analyst.api.post(url, {"values": {"cht3": 505}}).status_code == 202
    run_jobs()
    assert get(analyst, f"components/{engine.pk}/")["status"] == "inspect"
