import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse

from diagnostics import units
from healthapp.fleet.components import add_component
from healthapp.fleet.template_setup import set_up_types
from healthapp.fleet.templates import find_template
from healthapp.learning import approvals, definitions, verdicts, versions


@pytest.fixture
def version(rig, trained):
    rig.fleet()
    return trained(rig.model("rules"))


def judged(rig, row):
    component = rig.component([row])
    verdicts.judge(component, list(component.observations.all()))
    return verdicts.latest(component)[0]


def test_the_papers_landing_gear_case(real_data, send, trained, manager):
    gear_type = set_up_types(None, find_template("landing-gear"))[0][1]
    gear = add_component(None, gear_type, "Left main gear")
    send("landing-gear.csv", (real_data / "landing-gear.csv").read_bytes(), component=gear)
    form = manager.pages.get(f"/models/add/?component_type={gear_type.pk}&kind=rules")
    assert "Its rows have the labels no, yes." in form.text
    model = definitions.define(
        None,
        gear_type,
        "Does it need maintenance?",
        "rules",
        parameters=form.context["form"]["parameters"].initial,
        grades=["yes", "no"],
        attention=["no"],
    )
    version = trained(model)
    assert version.scores["training_rows"] == version.scores["contenders"][0]["rows"] == 18
    assert version.notes == ["The score rests on only 18 rows, so it is a rough guide."]
    assert [rule["training"]["accuracy"] for rule in version.details["rules"]] == [1] * 5
    page = manager.pages.get(reverse("version-detail", args=[version.pk])).text
    assert "Landing condition is rough" in page
    assert "<b>OTHERWISE</b> no rule calls for maintenance" in page

    approvals.approve(None, version)
    header = "route_temperature,landing_condition,load\n"
    send("next.csv", header + "normal,smooth,heavy\n", component=gear)
    assert verdicts.latest(gear)[0].headline == "No rule calls for maintenance"
    send("last.csv", header + "high,smooth,average\n", component=gear)
    message = gear.findings.get(kind="model").message
    assert "Maintenance is called for, with" in message
    assert "Route temperature is high" in message


@pytest.mark.parametrize(("components", "unit"), [(1, "rows"), (4, "components")])
def test_a_small_table_is_cross_validated_and_learned_whole(rig, trained, components, unit):
    rig.fleet(components, rows=40 // components)
    scores = trained(rig.model("rules")).scores
    assert f"each without the {unit} that" in scores["split"]
    assert scores["training_rows"] == sum(map(sum, scores["confusion"]["counts"])) == 40
    assert min(each["accuracy"] for each in scores["contenders"]) > 0.8


def test_a_small_tables_edited_rules_have_no_score(rig, trained, done):
    rig.fleet(2)
    version = trained(rig.model("rules"))
    edited = done(
        versions.edit(None, version.model, {"rules": version.details["rules"][1:]}, version)
    )
    assert (edited.scores["contenders"], edited.reliability) == ([], None)
    assert edited.scores["split"].endswith("all of them. There is no score.")


def test_rules_have_figures_on_training_and_test_rows(version):
    rule, default = version.details["rules"]
    assert rule["conditions"] == [
        {"name": "heat", "operator": ">", "value": pytest.approx(190, abs=2)}
    ]
    assert (rule["training"]["rows"], rule["held_out"]["rows"]) == (120, 40)
    assert rule["held_out"]["coverage"] + default["held_out"]["coverage"] == pytest.approx(1)
    assert rule["training"]["accuracy"] == 1


def test_a_verdict_quotes_its_rule_and_needs_its_input(rig, version):
    approvals.approve(None, version)
    worn = judged(rig, {"heat": 212.0, "shake": 2.0})
    assert worn.headline.startswith("Maintenance is called for (worn)")
    assert "Heat was 100 °C" in units.render(worn.finding().message, {"degF": "degC"})
    assert judged(rig, {"shake": 2.0}).headline == "No verdict"


def test_switching_a_rule_off_makes_a_new_version_scored_on_the_same_rows(version, manager, done):
    manager.pages.post(reverse("rule-switch", args=[version.pk, 1]))
    edited = done(version.model.versions.first())
    assert (edited.number, edited.parent) == (2, version)
    assert not edited.details["rules"][0]["enabled"]
    before, after = (each.scores["contenders"][0] for each in (version, edited))
    assert before["missed_faults"] < after["missed_faults"] == after["faults"] == before["faults"]


def test_a_rule_is_edited_in_the_managers_units(version, manager, done, monkeypatch):
    monkeypatch.setattr(type(manager.user), "preferred_units", {"degF": "degC"})
    url = reverse("rule-edit", args=[version.pk, 1])
    typed = manager.pages.get(url).context["form"].initial
    assert "Nothing has changed" in manager.pages.post(url, typed).text
    assert "Enter a number" in manager.pages.post(url, typed | {"value0": "hot"}).text
    manager.pages.post(url, typed | {"value0": "100"})
    (condition,) = done(version.model.versions.first()).details["rules"][0]["conditions"]
    assert condition["value"] == pytest.approx(212)


def test_a_rule_is_added_at_the_top(version, manager, done):
    typed = {"name0": "shake", "operator0": ">", "value0": "2.5", "conclusion": "worn"}
    manager.pages.post(reverse("rule-add", args=[version.pk]), typed)
    rules = done(version.model.versions.first()).details["rules"]
    assert [len(rules), rules[0]["text"]] == [3, "IF shake > 2.5 THEN worn"]


def test_the_api_takes_back_the_rules_that_it_shows(version, manager, analyst, done):
    rules = analyst.api.get(f"/api/v1/versions/{version.pk}/").data["details"]["rules"]
    rules[0]["conditions"][0]["value"] = 180
    with pytest.raises(PermissionDenied):
        versions.edit(analyst.user, version.model, {"rules": rules}, version)
    manager.api.post(f"/api/v1/versions/{version.pk}/edit/", {"changes": {"rules": rules}})
    assert (
        done(version.model.versions.first()).details["rules"][0]["text"]
        == "IF heat > 180 THEN worn"
    )


@pytest.mark.parametrize(
    "changes",
    [
        None,
        {"rules": []},
        {"rules": "all"},
        {"rules": [{"conditions": [1], "conclusion": "good"}]},
        {"rules": [{"conditions": [], "conclusion": ["good"]}]},
        {"rules": [{"conditions": [], "conclusion": "good", "enabled": False}]},
        {"rules": [{"conditions": [], "conclusion": "worn", "enabled": "false"}]},
    ],
)
def test_malformed_changes_are_refused(version, changes):
    with pytest.raises(ValidationError):
        versions.edit(None, version.model, changes, version)
