import io
from math import nan

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from diagnostics.simulation.faults import Fault
from healthapp.cases import cases, catalogue, photographs
from healthapp.cases.identifying import identify
from healthapp.cases.models import Case, FailureMode, Feature
from healthapp.cases.spreadsheet import import_cases
from healthapp.fleet.aircraft import add_aircraft
from healthapp.learning import approvals, archive, definitions, exchange, versions
from healthapp.learning.answering import inputs_of
from healthapp.learning.data import Data
from tests.fixtures.cases import photograph_file

FATIGUE = {"Beach marks": True, "Necking": False, "Fine striations": True}


def field(name):
    catalogue.install_starter()
    return f"f{Feature.objects.get(name=name).pk}"


def mode(name):
    return FailureMode.objects.get(name=name)


def test_only_confirmed_cases_diagnose_and_a_change_needs_confirming_again(analyst, manager):
    body = {"features": FATIGUE | {"Heat tint": None}}
    case = analyst.api.post("/api/v1/cases/", body).json()
    url = f"/api/v1/cases/{case['id']}/"
    assert case["features"] == FATIGUE
    assert "no failure mode" in manager.api.post(f"{url}confirm/").text
    analyst.api.patch(url, {"mode": mode("High-cycle fatigue").pk})
    assert identify(FATIGUE).outcome == "no_cases"
    assert manager.api.post(f"{url}confirm/").json()["state"] == "confirmed"
    answer = analyst.api.post("/api/v1/cases/identify/", body).json()
    assert answer["modes"][0]["name"] == "High-cycle fatigue"
    assert "only one confirmed case" in answer["message"]
    assert analyst.api.patch(url, body).json()["state"] == "confirmed"
    assert analyst.api.patch(url, {"remedy": "Replaced"}).json()["state"] == "waiting"


def test_identification_compares_features_and_says_what_to_look_at(case_base):
    found = identify({"Shear lips": True, "Heat tint": False, "Beach marks": True})
    assert [each.mode.name for each in found.modes] == ["High-cycle fatigue", "Ductile overload"]
    assert found.nearest[0].case == case_base[1]
    assert [each.feature.name for each in found.nearest[1].differ] == ["Shear lips"]
    assert found.look_at.feature.name == "Necking"
    assert found.look_at.expected[1] == "Ductile overload: present in 2 of 2"


@pytest.mark.parametrize(
    ("seen", "outcome"),
    [
        ({}, "too_little_known"),
        ({"Beach marks": True, "Galling": True, "Scoring": True}, "too_little_known"),
        ({"Necking": False, "Heat tint": False, "Shear lips": False}, "too_little_known"),
        ({"Heat tint": True, "Necking": False, "Shear lips": False}, "nothing_close"),
    ],
)
def test_no_mode_is_offered_without_grounds(case_base, seen, outcome):
    found = identify(seen)
    assert (found.outcome, found.modes) == (outcome, [])


def test_simulated_cases_never_outvote_a_real_one(case_base):
    Case.objects.filter(mode__name="High-cycle fatigue").update(simulated=True)
    assert identify(FATIGUE).outcome == "nothing_close"


def test_a_file_that_is_no_image_loses_nothing_typed(analyst):
    typed = {"description": "Lug <b>broke</b>", field("Necking"): "present"}
    fake = SimpleUploadedFile("notes.jpg", b"<svg></svg>")
    page = analyst.pages.post("/cases/add/", typed | {"photographs": [photograph_file(), fake]})
    assert "“notes.jpg” is not an image" in page.text
    assert "Lug &lt;b&gt;broke" in page.text
    assert f'name="{field("Necking")}" value="present" checked' in page.text
    assert not Case.objects.exists()


def test_a_photograph_is_shown_upright_and_without_its_place(analyst, manager):
    analyst.pages.post("/cases/add/", {"description": "Lug", "photographs": photograph_file()})
    url = f"/cases/photographs/{Case.objects.get().photographs.get().pk}/"
    shown = analyst.pages.get(url).getvalue()
    assert Image.open(io.BytesIO(shown)).size == (40, 60)
    assert b"SECRET-PLACE" not in shown + analyst.pages.get(f"{url}?small").getvalue()
    assert manager.pages.get(f"{url}original/").getvalue() == photograph_file().read()


def test_a_microscopes_sixteen_bits_are_scaled_and_huge_or_cut_images_refused():
    def file(image, form):
        image.save(content := io.BytesIO(), form)
        return SimpleUploadedFile("image", content.getvalue())

    deep = Image.new("I;16", (32, 32), 20_000)
    deep.putpixel((0, 0), 40_000)
    (picture,) = photographs.read_pictures([file(deep, "TIFF")])
    assert Image.open(io.BytesIO(picture.shown)).getpixel((20, 20))[0] == pytest.approx(127, abs=3)
    with pytest.raises(ValidationError, match="60 megapixels"):
        photographs.read_pictures([file(Image.new("1", (8000, 8000)), "PNG")])
    with pytest.raises(ValidationError, match="damaged"):
        photographs.read_pictures([SimpleUploadedFile("cut", photograph_file().read()[:-30])])


def test_a_number_is_typed_in_the_readers_unit_and_saving_again_changes_nothing(manager):
    heat = catalogue.add_entry(None, Feature, name="Heat", form="number", unit="K")
    case = cases.enter_case(None, {"Heat": 1 / 3}, mode=mode("Overheating"), description="a\nb")
    cases.confirm_cases(None, [case])
    same = {f"f{heat.pk}": "0.333333", "mode": case.mode_id, "description": "a\r\nb"}
    manager.pages.post(f"/cases/{case.pk}/edit/", same | {"photographs": photograph_file()})
    case.refresh_from_db()
    assert case.confirmed_at
    assert case.photographs.count() == 1
    page = manager.pages.post(f"/cases/{case.pk}/edit/", same | {f"f{heat.pk}": "nan"})
    assert "is not a number" in page.text


def test_the_catalogue_starts_unconfirmed_and_protects_its_cases(manager):
    assert "Model-written, unconfirmed" in manager.pages.get("/cases/catalogue/").text
    feature = Feature.objects.get(name="Necking")
    url = f"/api/v1/features/{feature.pk}/"
    assert manager.api.post(f"{url}confirm/").json()["confirmed"]
    assert not manager.api.patch(url, {"recognition": "Thinner."}).json()["confirmed"]
    case = cases.enter_case(None, {"necking": "yes"})
    assert f"{case} has this feature" in manager.api.patch(url, {"form": "number"}).text
    assert "already" in manager.api.post("/api/v1/features/", {"name": "NECKING"}).text
    typed = {"name": "Alloy", "group": "other", "form": "category", "categories": "A\r\nB"}
    manager.pages.post("/cases/features/add/", typed | {"confirmed": "on"})
    assert Feature.objects.get(name="Alloy", confirmed=True).categories == ["A", "B"]


@pytest.mark.parametrize("choices", [{}, {"optimizer": "ga", "test_ratio": 0.5}])
def test_weights_are_trained_approved_and_used(manager, run_jobs, choices):
    rows = [
        f"{name},{tick},{number % 2},{number % 3},{'ab'[number % 2]}"
        for name, tick in [("Creep rupture", 1), ("Corrosion", 0)]
        for number in range(8)
    ]
    sheet = "\n".join(["Mode,Beach marks,Necking,Depth,Alloy", *rows, "Overheating,1,1,9,c"])
    import_cases(None, "cases.csv", sheet.encode(), add_unknown=True, confirm=True)
    model = definitions.define(None, None, "How did it fail?", "cases")
    version = versions.train(manager.user, model, choices)
    run_jobs()
    approvals.approve(manager.user, version)
    assert "only one confirmed case: Overheating" in version.notes[0]
    assert version.scores["contenders"][0]["accuracy"] == 1
    assert "What tells the modes apart" in manager.pages.get(f"/models/versions/{version.pk}/").text
    found = identify({"Beach marks": True, "Necking": False, "Alloy": "a"})
    assert (found.version, found.modes[0].mode.name) == (version, "Creep rupture")
    assert (found.modes[0].share is None) == bool(choices)
    one_feature = Data.of(inputs_of(version), [1, nan, nan, nan])
    assert not model.method.answer(archive.fitted(version), one_feature).beliefs.any()
    catalogue.change_entry(None, Feature.objects.get(name="Beach marks"), name="Tide marks")
    assert identify({"Tide marks": True, "Necking": False, "Alloy": "a"}).modes == found.modes
    assert identify({"Galling": True, "Scoring": True, "Necking": False}).version is None
    copy = exchange.import_version(None, io.BytesIO(exchange.export_version(version)), None)
    run_jobs()
    copy.refresh_from_db()
    assert copy.details == version.details


def test_training_on_too_few_cases_says_so(case_base, run_jobs):
    version = versions.train(None, definitions.define(None, None, "How?", "cases"))
    run_jobs()
    version.refresh_from_db()
    assert "Training needs 10 confirmed cases" in version.message


def test_an_alert_recalls_the_same_fault_on_another_cylinder_once_confirmed(fly, engine, analyst):
    other = add_aircraft(None, "N2TEST", "cessna-172s")
    fly(0, [Fault("dead_cylinder", cylinder=2)])
    fly(1, [Fault("dead_cylinder", cylinder=4)], aircraft=other)
    old, new = (
        part.alerts.get(condition__contains="not firing")
        for part in (engine, other.components.get(position="engine1"))
    )
    assert "From the alert" in analyst.pages.get(f"/cases/add/?alert={old.pk}").text
    typed = {"mode": mode("Overheating").pk, "remedy": "Cleaned the injector"}
    analyst.pages.post(f"/cases/add/?alert={old.pk}", typed)
    case, similar = Case.objects.get(), f"/api/v1/alerts/{new.pk}/similar/"
    assert (case.component, case.alert_id) == (engine, old.pk)
    assert analyst.api.get(similar).json()["cases"] == []
    cases.confirm_cases(None, [case])
    (near,) = analyst.api.get(similar).json()["cases"]
    assert near["agree"][0]["feature"] == "Limit finding: Cylinder not firing"
    assert len(near["agree"]) > len(near["differ"])
    assert "Cleaned the injector" in analyst.pages.get(f"/alerts/{new.pk}/").text
    assert analyst.api.post("/api/v1/cases/", {"alert": new.pk}).json()["alert"] == new.pk


def test_ticking_identifies_and_the_result_becomes_a_case(
    page, log_in, analyst, case_base, assert_accessible
):
    log_in(analyst)
    page.goto("/cases/identify/")
    for summary in page.locator("details.ticks:not([open]) > summary").all()[::-1]:
        summary.click()
    for name, present in FATIGUE.items():
        page.check(f"[name={field(name)}][value={'present' if present else 'absent'}]")
    page.get_by_text("Most like: High-cycle fatigue").wait_for()
    assert_accessible()
    page.get_by_role("button", name="Keep as a case").click()
    page.get_by_role("button", name="Save the case").click()
    page.get_by_text("A manager can now confirm it").wait_for()
    assert Case.objects.first().features == catalogue.stored_values(FATIGUE)
