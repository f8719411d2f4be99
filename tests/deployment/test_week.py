"""A week's work on a new installation, through the API alone, with real files."""

import csv
import json
import time

import requests

from tests.fixtures.processes import Client, wait_until
from tests.fixtures.reports import pdf_text

PASSWORD = "seven cylinders humming"
CWRU_BEARING = {"elements": 9, "element_diameter": 7.94, "pitch_diameter": 39.04}


class Person(Client):
    def send(self, path, **body):
        response = self.request("POST", path, json=body)
        assert response.ok, response.text
        return response.json() if response.content else None

    def one(self, path, **query):
        (row,) = self.every(path, **query)
        return row

    def wait(self, path, *busy):
        def settled():
            time.sleep(0.15)  # asking without a pause takes a core from the worker
            record = self.get(path)
            return record["state"] not in busy and record

        return wait_until(settled, path, 300)

    def wait_for_jobs(self):
        wait_until(lambda: not self.get("jobs/", active=True)["count"], "the jobs", 300)

    def upload(self, *paths, **about):
        files = [("file", (path.name, path.read_bytes())) for path in paths]
        response = self.request("POST", "uploads/", files=files, data=about)
        assert response.status_code == 202, response.text
        return self.wait(f"uploads/{response.json()['id']}/", "queued", "running")

    def answer(self, upload, reply):
        self.send(f"files/{upload['files'][0]['id']}/answer/", reply=reply)
        return self.wait(f"uploads/{upload['id']}/", "queued", "running")


def test_a_week(start_server, mail_server, settings, real_data, tmp_path):
    server = start_server(EMAIL_URL=f"smtp://127.0.0.1:{settings.EMAIL_PORT}")
    admin = server.client()
    manager, analyst = add_the_team(server, admin)
    fleet = set_up_the_fleet(manager)
    load_the_logs(analyst, fleet, real_data / "logs")
    alert = find_the_bad_cylinder(analyst, fleet["aerobatic"])
    repair_it(analyst, manager, alert)

    write_an_experts_rules(analyst, manager, alert["component"])
    learn_rules_from_a_table(analyst, manager, real_data / "landing-gear.csv")
    learn_from_engines_that_failed(analyst, manager, real_data / "cmapss", tmp_path)
    diagnose_bearings(analyst, manager, real_data / "bearings")
    identify_a_failure(analyst, manager, real_data / "cases" / "soybean.csv")
    approved = {model["kind"] for model in analyst.every("models/") if model["approved"]}
    assert approved == {kind["name"] for kind in analyst.every("models/kinds/")}

    make_each_report(analyst, fleet["aerobatic"])
    schedule_the_monday_report(manager, mail_server)
    assert admin.every("jobs/", state="failed") == []
    assert requests.get(f"{server.url}/healthz", timeout=60).ok


def add_the_team(server, admin):
    """The admin adds the manager. The analyst registers, and is approved."""

    def without_a_token(path, username):
        credentials = {"username": username, "password": PASSWORD}
        return requests.post(f"{server.url}/api/v1/account/{path}/", credentials, timeout=60).json()

    admin.post("users/", json={"username": "manager", "role": "manager", "password": PASSWORD})
    newcomer = without_a_token("register", "analyst")
    admin.post(f"users/{newcomer['id']}/approve/", json={"role": "analyst"})
    return [
        Person(server, without_a_token("login", name)["token"]) for name in ("manager", "analyst")
    ]


def set_up_the_fleet(manager):
    fleet = {}
    for name, template in (("aerobatic", "piston"), ("trainer", "cessna-172s"), ("twin", "piston")):
        added = manager.request(
            "POST", "aircraft/", json={"registration": name, "template": template}
        )
        assert added.status_code == 201
        fleet[name] = added.json()["id"]
        assert added.json()["limits_unconfirmed"]
        manager.send(f"aircraft/{fleet[name]}/confirm/", manual_revision="Revision 5")
    assert manager.every("aircraft/", limits_unconfirmed=True) == []
    return fleet


def load_the_logs(analyst, fleet, logs):
    year = analyst.upload(*logs.glob("g3x-one-year/*"), aircraft=fleet["aerobatic"])
    assert year["state"] == "done"
    assert {file["outcome"] for file in year["files"]} == {"imported", "no_engine_run"}
    assert analyst.get("recordings/", aircraft=fleet["aerobatic"], kind="flight")["count"] == 26

    unknown = analyst.upload(logs / "g1000-cessna-172s" / "log_111123_121305_ZZZZ.csv")
    assert unknown["files"][0]["question"]["key"] == "aircraft"
    assert analyst.answer(unknown, fleet["trainer"])["state"] == "done"
    assert analyst.every("alerts/", aircraft=fleet["trainer"]) == []

    table = analyst.upload(logs / "plain-csv" / "twin-no-time-column.csv", aircraft=fleet["twin"])
    assert table["state"] == "needs_input"
    assert analyst.answer(table, table["files"][0]["question"]["proposal"])["state"] == "done"
    engines = analyst.every("components/", aircraft=fleet["twin"], q="engine")
    assert [engine["name"] for engine in engines] == ["Engine 1", "Engine 2"]


def find_the_bad_cylinder(analyst, aircraft):
    worst = analyst.every("components/", sort="status")[0]
    assert (worst["aircraft"], worst["name"], worst["status"]) == (aircraft, "Engine 1", "inspect")
    alert = analyst.every("alerts/", aircraft=aircraft, open=True)[0]
    assert alert["message"].startswith("Cylinder 6 stopped firing")

    first = analyst.every("findings/", aircraft=aircraft, alert=alert["id"])[-1]
    assert first["file"] == "log_20240314_123311_ZZZZ.csv"
    assert (first["kind"], first["zone"], first["parameters"]) == (
        "limit",
        "auto",
        ["engine1.egt6"],
    )
    assert first["start"].startswith("2024-03-14T11:")
    assert 6_000 < first["seconds"] < 7_000
    assert analyst.send(f"alerts/{alert['id']}/acknowledge/")["acknowledged_at"]
    return alert


def repair_it(analyst, manager, alert):
    work = {"kind": "repair", "description": "Cleaned injector 6", "time": "2024-04-29T15:00:00Z"}
    repair = analyst.send("actions/", component=alert["component"], alerts=[alert["id"]], **work)
    assert repair["fix"]["state"] == "held"

    close = f"alerts/{alert['id']}/close/"
    why = {"outcome": "fault_confirmed", "reason": "The injector was blocked."}
    assert analyst.request("POST", close, json=why).status_code == 403
    manager.send(close, **why)
    # The oil temperature probe is still failing.
    assert analyst.get(f"components/{alert['component']}/")["status"] == "watch"


def approve(manager, version, **options):
    version = manager.wait(f"versions/{version['id']}/", "training")
    assert version["state"] == "ready", version["message"]
    return manager.send(f"versions/{version['id']}/approve/", **options)


def train(analyst, model):
    return analyst.send(f"models/{model['id']}/train/")


def score(version):
    return version["scores"]["contenders"][0]


def write_an_experts_rules(analyst, manager, engine):
    model = analyst.send(
        "models/",
        kind="belief_rules",
        component_type=analyst.get(f"components/{engine}/")["component_type"],
        question="Is the oil system well?",
        parameters=["oil_pressure.cruise", "oil_temperature.max"],
        grades=["good", "poor"],
        attention=["poor"],
    )
    approve(manager, analyst.send(f"models/{model['id']}/write/"), earlier=True)
    analyst.wait_for_jobs()
    assert analyst.one(f"components/{engine}/opinions/")["decided"]


def learn_rules_from_a_table(analyst, manager, table):
    (gear_type,) = manager.send("templates/landing-gear/set-up/")
    gear = manager.send("components/", component_type=gear_type["id"], name="Left main gear")
    assert analyst.upload(table, component=gear["id"])["state"] == "done"
    model = analyst.send(
        "models/",
        kind="rules",
        component_type=gear_type["id"],
        question="Does it need maintenance?",
        parameters=["route_temperature", "landing_condition", "load"],
        grades=["yes", "no"],
        attention=["no"],
    )
    version = approve(manager, train(analyst, model))
    landing = {"route_temperature": "high", "landing_condition": "rough", "load": "heavy"}
    assert analyst.send(f"versions/{version['id']}/try/", values=landing)["verdict"]["attention"]


def some_engines(source, units, folder):
    lines = source.read_text().splitlines(keepends=True)
    (folder / source.name).write_text("".join(row for row in lines if int(row.split()[0]) in units))
    return folder / source.name


def learn_from_engines_that_failed(analyst, manager, cmapss, folder):
    analyst.upload(some_engines(cmapss / "train_FD001.txt", range(9), folder))
    turbofan = analyst.every("components/", batch="train_FD001")[0]["component_type"]
    sensors = [each["name"] for each in analyst.every(f"component-types/{turbofan}/inputs/")]
    about = {"component_type": turbofan, "parameters": sensors, "batch": "train_FD001"}
    life = analyst.send("models/", kind="life", question="How much life is left?", **about)
    signs = analyst.send(
        "models/", kind="er_rule", question="Is it failing?", label_source="failures", **about
    )
    analyst.send(f"models/{life['id']}/ran-to-failure/", batch="train_FD001")
    versions = [train(analyst, model) for model in (life, signs)]
    assert score(approve(manager, versions[0]))["rmse"] < 30
    assert score(approve(manager, versions[1]))["accuracy"] > 0.85

    # NASA gives unit 20 another 16 cycles, and unit 19 another 87.
    analyst.upload(some_engines(cmapss / "test_FD001.txt", (19, 20), folder))
    worn, sound = analyst.every(f"models/{life['id']}/ranking/")
    assert analyst.get(f"components/{worn['component']}/")["name"] == "Unit 20"
    assert (worn["attention"], sound["attention"]) == (True, False)


def diagnose_bearings(analyst, manager, folder):
    bearing = manager.send("bearings/", name="Drive end", **CWRU_BEARING)
    asking = analyst.upload(folder / "as-published" / "105.mat", component=bearing["id"])
    analyst.answer(asking, asking["files"][0]["question"]["proposal"] | {"sample_rate": 12_000})
    assert analyst.one("captures/", upload=asking["id"])["diagnosis"]["fault"] == "inner_race"
    assert analyst.get(f"bearings/{bearing['id']}/")["status"] == "service"

    # Ten labels, from four more bearings.
    for name in ("Normal", "IR021", "OR007@6", "OR021@6"):
        rig = manager.send("bearings/", name=name, **CWRU_BEARING)
        index = csv.DictReader((folder / "index.csv").read_text().splitlines())
        for row in [row for row in index if row["bearing"] == name and "cwru" in row["file"]][:3]:
            answers = json.dumps({key: float(row[key]) for key in ("sample_rate", "rpm")})
            sent = analyst.upload(folder / row["file"], component=rig["id"], answers=answers)
            capture = analyst.one("captures/", upload=sent["id"])
            assert capture["diagnosis"]["fault"] == row["fault"]
            analyst.send(f"captures/{capture['id']}/label/", label=row["fault"])
    model = analyst.send("capture-models/", component_type=bearing["component_type"])
    approve(manager, train(analyst, model))
    assert analyst.one(f"models/{model['id']}/worth-labelling/")["votes"]


def identify_a_failure(analyst, manager, cases):
    """Diseases of soybeans stand in for fractures, of which there is no public case base."""
    header, unseen, *rows = cases.read_text().splitlines()
    sheet = "\n".join([header, *rows[::4]])
    analyst.post("cases/import/", files={"file": (cases.name, sheet)}, data={"add_unknown": True})
    waiting = [case["id"] for case in manager.every("cases/", state="waiting")]
    manager.send("cases/confirm-many/", cases=waiting)
    model = analyst.send("models/", kind="cases", question="Which failure is it?")
    version = approve(manager, train(analyst, model))

    *features, (_, mode) = zip(header.split(","), unseen.split(","), strict=True)
    found = analyst.send("cases/identify/", features=dict(features))
    assert (found["outcome"], found["version"]) == ("identified", version["id"])
    assert found["modes"][0]["name"] == mode


def make_each_report(analyst, aircraft):
    for kind in ("health", "mis", "reliability", "maintenance"):
        asked = analyst.request("POST", "reports/", json={"kind": kind, "aircraft": aircraft})
        assert asked.status_code == 202
        job = analyst.wait(f"jobs/{asked.json()['job']}/", "queued", "running")
        assert (job["state"], job["progress"], job["message"]) == ("succeeded", 1, "")
        pdf = analyst.request("GET", f"reports/{asked.json()['id']}/pdf/").content
        assert "aerobatic" in pdf_text(pdf)


def schedule_the_monday_report(manager, mail_server):
    monday = {"kind": "maintenance", "cron": "0 6 * * 1", "timezone": "Europe/London"}
    made = manager.request("POST", "schedules/", json=monday | {"recipients": ["a@example.org"]})
    assert made.status_code == 201
    manager.send(f"schedules/{made.json()['id']}/send/")
    (mail,) = wait_until(lambda: mail_server.received, "the mail")
    assert mail["To"] == "a@example.org"
    assert "Drive end" in pdf_text(next(mail.iter_attachments()).get_content())
