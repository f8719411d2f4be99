import io
from html import unescape

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from healthapp.health.models import Alert
from healthapp.learning import approvals, versions
from healthapp.learning.models import Model, Version
from healthapp.pages.learning.figures import score_context
from healthapp.recordings.models import Observation


def text(response):
    assert response.status_code == 200
    return unescape(response.content.decode())


def typed(response, **changes):
    """What the browser would send from the page of rules, with some fields typed over."""
    context = response.context
    sent = {each.name: each.value() for each in context["form"] if each.name != "file"}
    for row in context.get("rows", []):
        sent |= {f"cell-{row['rule']}-{i}": cell[1] for i, cell in enumerate(row["cells"])}
    page = context["page"].number if "page" in context else ""
    return sent | {"grid": context["grid"], "page": page} | changes


@pytest.fixture
def write(rig, analyst):
    """Presses a button on the page of rules, as it was last shown."""
    url = f"/models/{rig.model().pk}/beliefs/"

    def press(button, value="", **changes):
        changes = {name.replace("_", "-"): each for name, each in changes.items()}
        response = analyst.pages.post(url, typed(press.shown, **changes, **{button: value}))
        press.shown = response if response.context else press.shown
        return response

    press.shown = analyst.pages.get(url)
    return press


def saved(run_jobs):
    run_jobs()
    return Version.objects.get().details["expert"]


def test_from_a_question_to_an_alert_in_the_browser(
    rig, manager, page, log_in, run_jobs, assert_accessible
):
    pump = rig.fleet(4)[0]
    log_in(manager)
    page.goto("/models/add/")
    page.get_by_label("Component type").select_option(label="Pump")
    page.get_by_label("Expert's rules").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Question").fill("Is the pump worn?")
    page.get_by_label("Grades", exact=True).fill("good, worn")
    page.get_by_label("Grades that call").fill("Worn")
    page.get_by_label("Heat").check()
    page.get_by_label("Shake").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Rule 1, worn").fill("0.3")
    page.get_by_role("button", name="Save as a new version").first.click()
    assert "Rule 1: The beliefs add up to 1.3" in page.get_by_role("alert").inner_text()
    assert_accessible()
    page.get_by_label("Rule 1, good").fill("70%")
    page.get_by_role("button", name="Save as a new version").first.click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    page.get_by_role("link", name="Approve").click()  # the page notices by itself
    assert page.get_by_label("Also judge").is_checked()
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("In use").wait_for()
    run_jobs()
    assert Alert.objects.get(component=pump, kind="model").message.startswith(
        "Is the pump worn? Worn"
    )


def test_mistakes_point_at_their_cells_and_edits_are_kept(write):
    shown = text(write("save", cell_0_0="0.25", cell_2_0="0.7", cell_3_1="lots", cell_4_2="2"))
    assert "Rule 3: The beliefs add up to 1.7, which is more than 1." in shown
    assert "Rule 4, worn: “lots” is not a number." in shown
    assert "Rule 5, weight: A weight must lie from 0 to 1, not 2." in shown
    assert "out of order: 150 comes after 200" in text(write("save", values0="100 200 150 280"))
    many = " ".join(map(str, range(101)))
    assert "10,201 rules, and the limit is 10,000" in text(
        write("save", values0=many, values1=many)
    )
    assert typed(write.shown)["cell-0-0"] == "0.25"
    assert not Version.objects.exists()


def test_edits_survive_turning_pages_and_new_referential_values(write, run_jobs):
    write("check", cell_1_0="0,11", values1=", ".join(str(each / 2) for each in range(50)))
    assert typed(write.shown)["cell-4-0"] == "0,11"  # the rule for a shake of 2
    write("go", "2")
    write("save", cell_199_1="0.77")
    beliefs = saved(run_jobs)["beliefs"]
    assert (len(beliefs), beliefs[4][0], beliefs[199][1]) == (200, 0.11, 0.77)


def test_values_are_typed_in_the_readers_unit(analyst, rig, run_jobs):
    type(analyst.user).objects.update(temperature_unit="degC")
    url = f"/models/{rig.model().pk}/beliefs/"
    sent = typed(analyst.pages.get(url), save="")
    assert sent["values0"] == "48.8889  93.3333  115.556  137.778"
    analyst.pages.post(url, sent | {"values0": sent["values0"].replace("48.8889", "50")})
    assert saved(run_jobs)["referential_values"][0] == [122, 200, 240, 280]


def test_a_spreadsheet_goes_out_and_comes_back(write, run_jobs):
    content = write("download", cell_1_0="0.125").content
    write("propose")
    assert "Loaded 12 rules" in text(write("load", file=SimpleUploadedFile("rules.xlsx", content)))
    write("save")
    assert saved(run_jobs)["beliefs"][1] == [0.125, 0.5]


SHEET = (
    "Pump rules\n\nSHAKE;heat [°C];Good;Worn\n1,5;100;0;1\n0;100;50%;0,5\n\n0;0;1;\n1,5;0;0,2;0,7\n"
)


def test_a_spreadsheet_as_people_save_it(write, run_jobs):
    write("load", file=SimpleUploadedFile("rules.csv", SHEET.encode("cp1252")))
    write("save")
    rules = saved(run_jobs)
    assert rules["referential_values"] == [[32, 212], [0, 1.5]]
    assert rules["beliefs"] == [[1, 0], [0.2, 0.7], [0.5, 0.5], [0, 1]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0;0;1;\n", "", "no rule for Heat 32.0 and Shake 0.0"),
        ("0;0;1;", "0;100;1;", "Lines 5 and 7 are the same rule"),
        ("0;0;1;", "0;9;1;", "Only line 8 has “32.0”"),
        ("Worn", "Bad", "no column “Belief in worn”"),
        ("0;0;1;", "0;cold;1;", "Line 7, heat [°C]: “cold” is not a number"),
        ("°C", "psi", "Heat cannot be in psi"),
    ],
)
def test_a_spreadsheet_that_cannot_be_used_leaves_the_grid_alone(write, old, new, message):
    file = SimpleUploadedFile("rules.csv", SHEET.replace(old, new).encode())
    assert message in text(write("load", file=file, cell_0_0="0.25"))
    assert typed(write.shown)["cell-0-0"] == "0.25"


def test_labelling_saves_only_this_persons_changes(rig, analyst):
    pump = rig.component([{"heat": 150.0}] * 51 + [{"heat": 150.0, "label": "failed"}])
    first, second, *_ = ids = list(pump.observations.values_list("pk", flat=True))
    url = f"/models/{rig.model().pk}/label/"
    assert "Cycle 50" in text(analyst.pages.get(url))
    Observation.objects.filter(pk=second).update(label="worn")  # by a colleague, meanwhile
    sent = {key: "" for pk in ids[:50] for key in (str(pk), f"initial-{pk}")}
    response = analyst.pages.post(url, sent | {str(first): "worn", "rest": "good"}, follow=True)
    labels = list(pump.observations.values_list("label", flat=True))
    assert labels == ["worn", "worn", *["good"] * 48, "", "failed"]
    assert [row["observation"].cycle for row in response.context["rows"]] == [51, 52]


def test_training_trying_exporting_and_going_back(
    rig, manager, run_jobs, django_assert_max_num_queries
):
    pumps, pages = rig.fleet(), manager.pages
    written = versions.edit(None, model := rig.model(), {})
    settings = {
        "optimizer": "gradient",
        "min_activation_rate": 0.02,
        "penalty": 10,
        "belief_weight": 0.03,
        "n_partitions": 2,
    }
    url = pages.post(f"/models/{model.pk}/train/", settings | {"seed": 1, "held_out": 25}).url
    run_jobs()
    shown = text(pages.get(url, {"try-heat": 220, "try-shake": 2}))
    for part in (
        "Random forest",
        "Threshold, 2.00%",
        "kept as written",
        "The rules that fire",
        "Calls for attention",
    ):
        assert part in shown
    file = io.BytesIO(pages.get(f"{url}export/").content)
    pages.post("/models/import/", {"file": file, "component_type": rig.type.pk})
    pages.post(f"{url}approve/", {"zone": "alarm", "earlier": "on"})
    run_jobs()
    assert [each.state for each in model.versions.all()] == ["ready"] * 3
    verdict = pumps[0].verdicts.get(latest=True)
    for path in ("", f"{model.pk}/", f"verdicts/{verdict.pk}/"):
        with django_assert_max_num_queries(12):
            assert "Is the pump worn?" in text(pages.get(f"/models/{path}"))
    pages.post(f"/models/versions/{written.pk}/approve/", {"zone": "notify"})
    assert Model.objects.get().approved == written
    pages.post(f"/models/{model.pk}/withdraw/")
    run_jobs()
    alert = Alert.objects.get(component=pumps[0], kind="model")
    assert (alert.zone, alert.supported, alert.closed_at) == ("alarm", False, None)


def test_the_list_links_to_a_version_that_has_never_been_approved(rig, manager, run_jobs):
    model = rig.model()
    first, second = (versions.edit(None, model, {}) for _ in range(2))
    run_jobs()
    link = f'href="/models/versions/{second.pk}/">'
    assert f"{link}Ready to approve" in manager.pages.get("/models/").text
    approvals.approve(None, first)
    assert f"{link}A newer one is ready" in manager.pages.get("/models/").text
    for version in (second, first):
        approvals.approve(None, version)
    assert link not in manager.pages.get("/models/").text


def test_a_new_model_is_filled_in_from_the_labels(rig, analyst):
    rig.fleet(2)
    url = f"/models/add/?component_type={rig.type.pk}&kind=rules"
    sent = {each.name: each.value() or "" for each in analyst.pages.get(url).context["form"]}
    response = analyst.pages.post(url, sent | {"question": "Is it new?", "attention": "Good"})
    model = Model.objects.get()
    assert (model.grades, model.parameters) == (["worn", "good"], ["heat", "shake"])
    assert response.url == f"/models/{model.pk}/train/"


def test_many_grades_are_listed_with_what_they_were_taken_for():
    counts = np.eye(9, 10, dtype=int) * 3
    counts[1, [0, 9]] = 2, 1
    version = Version(scores={"confusion": {"grades": [*"abcdefghi"], "counts": counts.tolist()}})
    assert score_context(version)["mistakes"][:2] == [
        ("a", 3, 3, ""),
        ("b", 3, 6, "a (2), no verdict (1)"),
    ]


def test_only_the_models_own_batch_is_offered_as_having_failed(rig, manager):
    for batch in ("in service", "rig"):
        rig.fleet(1, batch=batch)
    for batch in ("", "rig"):
        page = manager.pages.get(f"/models/{rig.model(batch=batch).pk}/failures/")
        assert f'<option value="{batch}" selected>' in page.text
