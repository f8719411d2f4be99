import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from diagnostics import units
from healthapp.learning import approvals, verdicts, versions


@pytest.fixture
def model(rig):
    rig.fleet()
    return rig.model("er_rule")


def test_tables_trials_and_shares_are_all_visible(rig, model, trained, analyst):
    version = trained(model)
    learned = analyst.api.get(f"/api/v1/versions/{version.pk}/").data["details"]
    assert [trial["optimizer"] for trial in learned["trials"]] == [None, "ga", "pso", "soa"]
    heat, shake = learned["parameters"]
    assert heat["reliability"] == 1 > shake["reliability"]
    assert heat["evidence"][0]["beliefs"][0] > 0.9 < heat["evidence"][-1]["beliefs"][1]
    page = analyst.pages.get(reverse("version-detail", args=[version.pk])).text
    assert all(words in page for words in ("Evidence tables", "Chosen", "Seeker optimisation"))
    assert "<dd>Beliefs close to the truth (Brier score)</dd>" in page
    assert "<dd></dd>" not in page

    approvals.approve(None, version)
    component = rig.component([{"heat": 220.0, "shake": 2.2}])
    ((finding,),) = verdicts.judge(component, list(component.observations.all())).values()
    assert "Share of the evidence for “worn”: Heat" in units.render(finding.message)


def test_an_expert_sets_values_in_any_unit_and_weights(model, trained):
    settings = {"referential_values": "Heat: 60, 90, 110 °C", "weights": "shake: 0.25"}
    heat, shake = trained(model, settings=settings | {"optimizer": "pso"}).details["parameters"]
    assert [row["value"] for row in heat["evidence"]] == pytest.approx([140, 194, 230])
    assert {row["weight"] for row in shake["evidence"]} == {0.25}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("heat: 60, 90, 110", "end their line with their unit"),
        ("heat: 200, 150", "rising order"),
        ("heat: 1, 2 psi", "psi"),
        ("cold: 1, 2", "Use one of: heat, shake"),
    ],
)
def test_an_experts_slip_fails_the_version_with_its_cause(model, trained, line, message):
    assert message in trained(model, settings={"referential_values": line}).message


@pytest.mark.parametrize("line", ["heat 1, 2", "heat: 1; 2", "heat: 0,5 0,7", "heat: nan", ": 1"])
def test_a_line_that_cannot_be_read_is_refused_at_once(model, line):
    with pytest.raises(ValidationError, match="numbers with commas"):
        versions.train(None, model, {"weights": line})
