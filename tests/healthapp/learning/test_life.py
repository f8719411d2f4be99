import numpy as np
import pytest
from django.urls import reverse

from healthapp.fleet.reassessment import replay_component
from healthapp.learning import approvals, verdicts

CAP = 40


def wearing(life, seed):
    """A pump whose heat climbs ever faster, and that fails at its last row."""
    rng = np.random.default_rng(seed)
    heat = 150 + 40 * np.exp((np.arange(life) - life + 1) / 15) + rng.normal(0, 0.5, life)
    rows = [{"heat": each, "shake": rng.normal(1, 0.1)} for each in heat.tolist()]
    return [*rows[:-1], rows[-1] | {"label": "failed"}]


def life_model(rig, failures, horizon=10):
    for seed in range(failures):
        rig.component(wearing(70 + 5 * seed, seed))
    return rig.model("life", "How much life is left?", horizon=horizon)


def judge(component):
    return verdicts.judge(component, list(component.observations.all()))


def test_ranks_warns_explains_and_draws(rig, trained, analyst, run_jobs):
    model = life_model(rig, 8)
    rig.component(wearing(90, 9)[:30])  # removed for another reason
    rig.component(wearing(90, 9)[:3])
    version = trained(model, settings={"max_life": CAP})
    assert version.details["failures"] == 6
    assert "Histories of fewer than 10 rows left out: 1." in version.notes
    ours, baseline = version.scores["contenders"]
    assert ours["rmse"] < min(baseline["rmse"], 4)
    approvals.approve(None, version)

    fresh, worn, sparse, wild = (rig.component(wearing(90, 20)[:n]) for n in (20, 84, 84, 30))
    sparse.observations.exclude(cycle__in=range(0, 90, 3)).delete()
    rig.observe(wild, [{"heat": 900.0, "shake": 1.0}])
    assert not any(judge(fresh).values())
    (finding,) = judge(worn)[worn.observations.last().pk]
    assert "Since its early life: Heat up" in finding.message
    judge(sparse), judge(wild)
    ranked = {verdict.component: verdict for verdict in verdicts.ranking(model)}
    assert list(ranked)[2:] == [wild, fresh]
    assert ranked[fresh].headline.startswith("40 or more cycles left")
    assert ranked[wild].headline == "No verdict"
    assert [ranked[worn].value, ranked[sparse].value] == pytest.approx([6, 6], abs=3)

    page = analyst.pages.get(reverse("verdict-detail", args=[ranked[worn].pk]))
    high, low, life, horizon = (trace["y"] for trace in page.context["figure"]["data"])
    assert len(life) == 84
    assert (low <= life).all() and (life <= high).all()
    assert horizon == [10, 10]
    assert "40 or more" in page.text

    replay_component(worn.pk)
    run_jobs()
    worn.refresh_from_db()
    assert {alert.kind for alert in worn.alerts.filter(zone="notify")} > {"model"}
    assert worn.status_reason == finding.message
    trend = analyst.pages.get(reverse("component-trend", args=[worn.pk]) + "?last=30")
    ((verdict, figure),) = trend.context["lives"]
    assert verdict.headline in trend.text
    assert figure["data"][2]["y"].tolist() == life[-30:].tolist()


@pytest.mark.parametrize(
    ("failures", "horizon", "given", "message"),
    [
        (0, 10, {}, "Record more failures"),
        (5, 10, {}, "or hold out fewer"),
        (8, 125, {}, "must be shorter than the longest life"),
        (8, 10, {"conditions": "altitude"}, "“altitude” is not among"),
        (8, 10, {"conditions": "heat, shake"}, "must be left as a channel"),
    ],
)
def test_what_cannot_be_learned_says_what_to_do(rig, trained, failures, horizon, given, message):
    rig.component(wearing(90, 9)[:30])
    assert message in trained(life_model(rig, failures, horizon), settings=given).message
