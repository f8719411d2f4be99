from django.db import connection
from django.test.utils import CaptureQueriesContext

from healthapp.fleet.installations import install
from healthapp.learning.capture_models import capture_definition, define_capture_model
from healthapp.recordings.captures.bearings import add_bearing, bearings
from healthapp.recordings.captures.queries import captures
from tests.fixtures.bearings import GEOMETRY, capture_file
from tests.fixtures.fleet import FIRST_DAY


def test_from_a_new_bearing_to_a_labelled_capture(manager, send, run_jobs):
    refused = manager.pages.post("/vibration/bearings/add/", {"name": "A", "elements": 9})
    assert "needs the element diameter" in refused.text
    assert not bearings().exists()
    manager.pages.post("/vibration/bearings/add/", {"name": "<b>A</b>", **GEOMETRY})
    file = send("a.npy", capture_file("outer_race"), component=bearings().get()).files.get()
    reply = {
        "sample_rate": 12_000,
        "rpm": 1_800,
        "unit": "standard_gravity",
        "taken": "2026-05-04T10:00",
    }
    manager.pages.post(f"/vibration/files/{file.pk}/", reply)
    run_jobs()

    capture = captures().get()
    page = manager.pages.get(f"/vibration/{capture.recording_id}/").text
    for words in ("4 May 2026", "The outer race looks damaged", "Outer race, 107.", "Waveform"):
        assert words in page
    assert "<b>A</b>" not in page
    assert "a.npy" in manager.pages.get("/vibration/?diagnosis=outer_race&q=npy").text
    assert "a.npy" not in manager.pages.get("/vibration/?diagnosis=none").text

    offered = manager.pages.get("/vibration/label/", follow=True)
    form = {each.name: each.value() or "" for each in offered.context["form"]} | {"labels": "marks"}
    queue = manager.pages.post(offered.redirect_chain[-1][0], form, follow=True)
    assert [row["observation"] for row in queue.context["rows"]] == [capture]
    url = manager.pages.get("/vibration/label/").url
    assert "nothing to label" in manager.pages.post(url, {capture.pk: "cage"}, follow=True).text
    assert captures().get().label == "cage"
    manager.pages.post(f"/vibration/{capture.recording_id}/label/", {"label": "outer race"})
    assert captures().get().label == "outer race"


def test_the_same_through_the_api(manager, send, run_jobs):
    api = manager.api
    made = api.post("/api/v1/bearings/", {"name": "A", "sample_rate": 12_000, "rpm": 1_500}).json()
    send("a.npy", capture_file("inner_race"), component=bearings().get())
    orders = {"inner_race": 5.4152, "outer_race": 3.5848}
    assert api.put(f"/api/v1/bearings/{made['id']}/", orders).json()["orders"] == orders
    (capture,) = api.get(f"/api/v1/captures/?component={made['id']}").json()["results"]
    url = f"/api/v1/captures/{capture['id']}/"
    assert api.patch(url, {"rpm": 0}).status_code == 400
    assert api.patch(url, {"rpm": 1_800}).json()["pending"]
    run_jobs()
    assert api.get(url).json()["diagnosis"]["fault"] == "inner_race"
    assert set(api.get(f"{url}curves/").json()) == {"waveform", "spectrum", "envelope", "modes"}

    type_id = bearings().get().component_type_id
    model = api.post("/api/v1/capture-models/", {"component_type": type_id}).json()
    queue = f"/api/v1/models/{model['id']}/worth-labelling/"
    assert api.get(queue).json()["results"][0]["observation"] == capture["observation"]
    assert api.post(f"{url}label/", {"label": "inner race"}).json()["label"] == "inner race"
    assert api.get(queue).json()["count"] == 0


def test_lists_take_no_more_queries_for_more_captures(analyst, bearing, send):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert analyst.pages.get("/vibration/").status_code == 200
            assert analyst.pages.get("/vibration/bearings/").status_code == 200
            assert analyst.api.get("/api/v1/captures/").status_code == 200
        return len(made)

    send("a.npy", capture_file(), component=bearing)
    queries()
    before = queries()
    send("b.npy", capture_file(seed=1), component=bearing)
    assert queries() == before


def test_flights_do_not_make_an_installed_bearings_data_fresh(manager, aircraft, send, fly):
    bearing = add_bearing(None, "A", sample_rate=12_000, rpm=1_800, **GEOMETRY)
    install(None, bearing, "alternator", aircraft)
    send(f"{FIRST_DAY:%Y-%m-%d}.npy", capture_file("none"), component=bearing)
    fly(5)
    bearing.refresh_from_db()
    assert (bearing.status, bearing.data_date.date()) == ("healthy", FIRST_DAY.date())
    assert "1 capture, 1 flight" in manager.pages.get(f"/components/{bearing.pk}/").text
    model = define_capture_model(None, bearing.component_type)
    offered = manager.pages.get(f"/models/{model.pk}/label/?show=all").context["rows"]
    assert [row["observation"].source for row in offered] == ["capture"]


def test_bands_and_modes_are_learned_from_only_at_one_sample_rate(bearing, send):
    send("a.npy", capture_file(), component=bearing)
    assert "spectrum_band1" in capture_definition(bearing.component_type)["parameters"]
    send(
        "b.npy", capture_file(sample_rate=24_000), component=bearing, answers={"sample_rate": 24e3}
    )
    chosen = capture_definition(bearing.component_type)["parameters"]
    assert {name.split("_")[0] for name in chosen}.isdisjoint({"spectrum", "mode"})
    assert "outer_race_score" in chosen
