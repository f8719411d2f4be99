import io

from django.core.files.uploadedfile import SimpleUploadedFile


def test_the_whole_workflow(rig, analyst, manager, run_jobs):
    def post(path, body=None, status=200, api=analyst.api, **options):
        response = api.post(f"/api/v1/{path}/", body or {}, **options)
        assert response.status_code == status, response.content
        run_jobs()
        return response.data

    def get(path, **query):
        return analyst.api.get(f"/api/v1/{path}/", query).json()

    pump = rig.fleet()[0]
    assert [each["name"] for each in get(f"component-types/{rig.type.pk}/inputs")["results"]] == [
        "heat",
        "shake",
    ]
    kinds = {each["name"]: each for each in get("models/kinds")["results"]}
    assert kinds["belief_rules"]["settings"]["optimizer"] == "gradient"
    definition = {
        "parameters": ["heat", "shake"],
        "grades": ["good", "worn"],
        "attention": ["worn"],
    }
    asked = {"component_type": rig.type.pk, "question": "Worn?", "kind": "belief_rules"}
    model = f"models/{post('models', asked | definition, 201)['id']}"
    post(f"{model}/label", {"observations": [pump.observations.first().pk], "grade": "good"}, 204)
    post(f"{model}/write", {"changes": {}}, 202)
    assert (
        "no setting speed" in post(f"{model}/train", {"settings": {"speed": 1}}, 400)["settings"][0]
    )
    version = f"versions/{post(f'{model}/train', {'settings': {'penalty': 1}}, 202)['id']}"
    assert get(version)["scores"]["contenders"][0]["accuracy"] > 0.9

    trial = post(f"{version}/try", {"values": {"heat": 220, "shake": 2}})
    assert trial["verdict"]["reasons"][0] == "Heat is 220 °F, Shake is 2."
    assert [each["values"] for each in trial["trace"]["activated_rules"]] in (
        [[200, 2], [240, 2]],
        [[240, 2], [200, 2]],
    )

    post(f"{version}/approve", {"zone": "auto"}, 400, manager.api)
    assert post(f"{version}/approve", {"earlier": True}, 200, manager.api)["approved"]
    (approval,) = get(f"{model}/approvals")["results"]
    assert (f"versions/{approval['version']}", approval["user"]) == (version, manager.user.pk)
    assert get("verdicts", component=pump.pk)["count"] == 20
    assert get(f"{model}/ranking")["count"] == 8
    (opinion,) = get(f"components/{pump.pk}/opinions")["results"]
    assert (opinion["zone"], opinion["verdicts"][0]["grade"]) == ("notify", "worn")

    file = io.BytesIO(analyst.api.get(f"/api/v1/{version}/export/").content)
    copy = post(
        "models/import", {"file": file, "component_type": rig.type.pk}, 202, format="multipart"
    )
    assert get(f"versions/{copy['id']}")["state"] == "ready"
    post(f"{model}/retire", None, 400, manager.api)
    post(f"{model}/withdraw", None, 200, manager.api)
    assert post(f"{model}/retire", None, 200, manager.api)["retired"]


def test_rules_as_a_spreadsheet(rig, analyst):
    url = f"/api/v1/models/{rig.model().pk}/belief-sheet/"

    def upload(name, content):
        return analyst.api.post(
            url, {"file": SimpleUploadedFile(name, content)}, format="multipart"
        )

    assert upload("rules.xlsx", analyst.api.get(url).content).status_code == 202
    refused = upload("rules.csv", b"heat,shake,good,worn\n0,0,1,0\n0,1,1,1\n9,0,0,1\n9,1,0,1\n")
    assert refused.json() == {"file": ["Rule 2: The beliefs add up to 2, which is more than 1."]}
