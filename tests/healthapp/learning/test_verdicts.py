import pytest
from django.core.exceptions import ValidationError

from diagnostics import combine_evidence
from healthapp.fleet.components import change_component
from healthapp.learning import approvals, versions
from healthapp.learning.failures import mark_run_to_failure
from healthapp.learning.models import Model
from healthapp.learning.verdicts import judge, latest, ranking

GOOD, WORN = {"heat": 150.0, "shake": 1.5}, {"heat": 225.0, "shake": 2.2}


@pytest.fixture
def version(rig, trained):
    rig.fleet()
    return trained(rig.model("threshold"))


def judged(component):
    observations = list(component.observations.all())
    findings = judge(component, observations)
    return [findings.get(each.pk) for each in observations]


def test_with_no_approved_model_judging_is_one_query(rig, version, django_assert_num_queries):
    pump = rig.component([WORN])
    observations = list(pump.observations.all())
    with django_assert_num_queries(1):
        assert judge(pump, observations) == {}


def test_new_observations_are_judged_and_earlier_ones_on_request(rig, version):
    pump = rig.component([WORN])
    approvals.approve(None, version, "alarm")
    rig.observe(pump, [GOOD, WORN])
    earlier, good, (finding,) = judged(pump)
    assert (earlier, good) == (None, [])
    assert (finding.kind, finding.zone, finding.source_id) == ("model", "alarm", version.pk)
    assert finding.message == "Is the pump worn? Worn (90% belief)."
    approvals.judge_earlier(None, version.model)
    assert judged(pump)[0] == [finding]
    assert [each.headline for each in latest(pump)] == ["Worn (90% belief)"]


def test_each_observation_keeps_the_version_of_its_day(rig, version, trained):
    pump, second = rig.component(), trained(version.model, seed=1)
    for each in (version, second, version):
        approvals.approve(None, each)
        rig.observe(pump, [WORN])
    findings = [finding for (finding,) in judged(pump)]
    assert [each.source_id for each in findings] == [version.pk, second.pk, version.pk]
    assert len({each.rule for each in findings}) == 1
    approvals.withdraw(None, version.model)
    assert (judged(pump), latest(pump)) == ([None] * 3, [])


def test_a_model_never_raises_a_red_line(version):
    with pytest.raises(ValidationError, match="never a red line"):
        approvals.approve(None, version, "auto")


def test_missing_and_far_out_inputs_never_give_a_confident_verdict(rig, version):
    approvals.approve(None, version, "alarm")
    pump = rig.component(
        [{"heat": 150.0}, *(GOOD | {"heat": heat} for heat in (100.0, -40.0, 500.0)), {"other": 1}]
    )
    missing, odd, cold, (hot,), unrelated = judged(pump)
    assert (missing, odd, cold, unrelated) == (None, [], None, None)
    assert hot.zone == "notify"
    assert "No verdict. Heat is ⟦500|degF⟧, well outside" in hot.message
    assert hot.message.endswith("the model calls for attention.")
    _, far_out, odd, missing = pump.verdicts.all()
    assert (missing.decided, missing.reasons) == (False, ["Missing: Shake."])
    assert 0.1 < odd.unassigned < 0.5
    assert far_out.unassigned == 1


def expert(rig, done, beliefs, **definition):
    rules = {"referential_values": [[100, 300], [0, 5]], "beliefs": [beliefs] * 4}
    return done(versions.edit(None, rig.model(**definition), rules))


def test_models_of_one_question_are_fused_by_their_reliability(rig, version, done):
    other = expert(rig, done, [1, 0], question="is the pump worn")
    approvals.approve(None, version)
    approvals.approve(None, other)
    pump = rig.component([WORN])
    ((finding,),), (opinion,) = judged(pump), latest(pump)
    trust = [version.reliability, other.reliability]
    assert trust[0] > 0.8 > 0.55 > trust[1]
    expected = combine_evidence([[0.1, 0.9], [1, 0]], trust, trust)[0]
    assert [opinion.beliefs["good"], opinion.beliefs["worn"]] == pytest.approx(expected)
    assert opinion.attention
    assert "The models disagree" in finding.message
    assert opinion.lines()[0] == opinion.disagreement


@pytest.mark.parametrize(("zone", "raised"), [("notify", []), ("alarm", ["notify"])])
def test_a_model_that_may_alarm_is_not_voted_into_silence(rig, version, done, zone, raised):
    grades = {"grades": ["good", "fair", "worn"]}
    approvals.approve(None, version)
    approvals.approve(None, expert(rig, done, [0.2, 0.2, 0.6], **grades), zone)
    pump = rig.component([GOOD])
    assert [finding.zone for finding in judged(pump)[0]] == raised
    assert latest(pump)[0].headline.startswith("Nothing calls for attention")


def test_other_questions_are_not_fused(rig, version, done):
    approvals.approve(None, version)
    approvals.approve(None, expert(rig, done, [0, 1], question="Is the seal leaking?"))
    pump = rig.component([GOOD])
    assert [finding.rule for finding in judged(pump)[0]] == ["is the seal leaking"]
    assert [each.attention for each in latest(pump)] == [True, False]


def test_life_is_judged_from_the_whole_history_and_ranked(rig, trained):
    rig.fleet(6, batch="rig")
    mark_run_to_failure(None, rig.type, "rig")
    approvals.approve(None, version := trained(rig.model("countdown", horizon=5)))
    young, old = rig.component([GOOD] * 3), rig.component([GOOD] * 13)
    assert judged(young) == [[]] * 3
    last = old.observations.last()
    assert judge(old, [last])[last.pk][0].value == 7
    assert [(each.component, each.low) for each in ranking(version.model)] == [
        (old, 5),
        (young, 15),
    ]


def test_the_past_of_a_retired_component_is_judged_only_when_it_comes_back(rig, version, run_jobs):
    in_use, retired = rig.component([WORN]), rig.component([WORN], retired=True)
    approvals.approve(None, version, earlier=True)
    assert approvals.with_judging(Model.objects.all()).get().judging
    run_jobs()
    assert not approvals.with_judging(Model.objects.all()).get().judging
    assert (in_use.verdicts.count(), retired.verdicts.count()) == (1, 0)
    change_component(None, retired, retired=False)
    run_jobs()
    assert retired.verdicts.get().attention
