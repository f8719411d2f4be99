import re

import numpy as np
import pytest
from django.core.exceptions import ValidationError

from healthapp.fleet.reassessment import replay_component
from healthapp.jobs import queue
from healthapp.learning import approvals, archive, definitions, versions
from healthapp.learning.data import Data, Input
from healthapp.learning.failures import mark_run_to_failure, retire_failed
from healthapp.learning.holdout import hold_out
from healthapp.learning.kind import kinds


def test_scores_come_from_components_that_training_never_saw(rig, trained):
    rig.fleet()
    version = trained(rig.model("threshold"))
    data = archive.data_of(version)
    held = set(data.groups[data.held_out])
    assert len(held) == 2
    assert held.isdisjoint(archive.fitted(version)["groups"])
    ours, baseline = version.scores["contenders"]
    (right, false_alarms, _), (missed, caught, _) = version.scores["confusion"]["counts"]
    assert (ours["false_alarms"], ours["missed_faults"]) == (false_alarms, missed)
    assert ours["accuracy"] == (right + caught) / 40 > 0.8
    assert baseline["accuracy"] > 0.8
    with pytest.raises(TypeError, match="never changes"):
        version.save()


def test_the_approved_version_is_scored_on_rows_that_it_never_saw_either(rig, trained):
    rig.fleet()
    model = rig.model("threshold")
    approvals.approve(None, first := trained(model))
    definitions.redefine(None, model, parameters=["shake"])
    second = trained(model, seed=5)
    assert first.parameters == ["heat", "shake"]
    assert second.scores["contenders"][2] == first.scores["contenders"][0] | {
        "name": "Version 1 (approved then)"
    }


def test_one_component_is_scored_on_its_later_rows_and_says_so(rig, trained):
    rig.fleet(components=1, rows=40)
    version = trained(rig.model("threshold"))
    assert "too few components" in version.scores["split"]
    assert version.scores["contenders"][0]["faults"] > 0
    assert "rough guide" in version.notes[0]


def test_cross_validation_tests_each_component_on_a_model_that_never_saw_it(
    rig, trained, monkeypatch
):
    kind, seen = kinds()["threshold"], []
    answer = kind.answer

    def watched(fitted, data):
        seen.append((set(fitted["groups"]), set(data.groups)))
        return answer(fitted, data)

    monkeypatch.setattr(kind, "cross_validates", True)
    monkeypatch.setattr(kind, "answer", watched)
    pumps = {pump.pk for pump in rig.fleet(5, rows=10)}
    assert set(archive.fitted(trained(rig.model("threshold")))["groups"]) == pumps
    assert sorted(pump for _, tested in seen for pump in tested) == sorted(pumps)
    assert all(learned == pumps - tested for learned, tested in seen)


def test_a_rare_fault_is_on_both_sides_of_the_split():
    labels = ["worn" if group in (3, 17) else "good" for group in range(40)]
    data = Data.of([Input("heat", "Heat")], np.arange(40), labels=labels)
    for seed in range(10):
        held = hold_out(data, 0.25, seed).held_out
        assert held[3] != held[17]


def rows(count=12, **columns):
    usual = {
        "heat": lambda i: 150.0 + i,
        "shake": float,
        "label": lambda i: ("good", "worn")[i % 2],
    }
    return [{name: make(i) for name, make in (usual | columns).items()} for i in range(count)]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "No observation holds any"),
        (rows(4), "Too few rows have a label: 4.*Label more"),
        (rows(label=lambda i: "Good"), "Every labelled row is “good”, and one class"),
        (rows(heat=lambda i: 1.0, shake=lambda i: None), "Every parameter is constant or empty"),
        (rows(heat=lambda i: "hot" if i == 6 else i), "Pump 1 has the text “hot” at Cycle 7"),
    ],
)
def test_rows_that_teach_nothing_get_a_message(rig, trained, given, message):
    rig.component(given)
    version = trained(rig.model("threshold"))
    assert version.state == "failed"
    assert re.search(message, version.message)


def test_a_constant_column_is_left_out_with_a_note(rig, trained):
    rig.component(rows(shake=lambda i: 1.0))
    version = trained(rig.model("threshold"))
    assert [each["name"] for each in version.inputs] == ["heat"]
    assert "left out: Shake" in version.notes[0]


def test_labels_from_a_column_in_any_letter_case(rig, trained):
    rig.component(rows(24, state=lambda i: ("OK", "ok", "Bad", "BAD")[i % 4]))
    model = rig.model(
        "threshold", label_source="column", label_column="state", grades=[], attention=["bad"]
    )
    assert trained(model).scores["confusion"]["grades"] == ["OK", "bad"]


def test_only_a_failure_makes_rows_failing(rig, trained):
    rig.fleet(4, batch="rig")
    running = rig.fleet(1)[0]
    assert mark_run_to_failure(None, rig.type, "rig") == 4
    data = archive.data_of(trained(rig.model("threshold", label_source="failures", horizon=5)))
    assert (data.labels == "failing").sum() == 4 * 6
    assert data.labels[data.groups == running.pk].tolist() == ["healthy"] * 14


def test_a_batch_that_ran_to_failure_is_retired_by_a_manager(rig, run_jobs, analyst, manager):
    for batch in ("rig", ""):
        replay_component(rig.component([{"heat": 300.0}], batch=batch).pk)
    run_jobs()

    def listed():
        home, alerts = analyst.pages.get("/"), analyst.pages.get("/alerts/")
        assert home.context["waiting"][0][0] == len(alerts.context["table"].rows)
        return [name for name in ("Pump 1", "Pump 2") if name in home.text + alerts.text]

    mark_run_to_failure(analyst.user, rig.type, "rig")
    assert listed() == ["Pump 1", "Pump 2"]
    retire_failed(manager.user, rig.type, "rig")
    assert listed() == ["Pump 2"]
    assert "Pump 1" in analyst.pages.get("/alerts/?show=retired").text
    mark_run_to_failure(manager.user, rig.type, "rig", failed=False)
    assert listed() == ["Pump 1", "Pump 2"]


def test_life_is_scored_by_its_error_and_its_intervals(rig, trained):
    rig.fleet(4, batch="rig")
    mark_run_to_failure(None, rig.type, "rig")
    model = rig.model("countdown", horizon=5)
    assert "Too few components have a recorded failure: 4" in trained(model).message
    rig.fleet(4, batch="rig")
    mark_run_to_failure(None, rig.type, "rig")
    ours, baseline = trained(model).scores["contenders"]
    assert (ours["rmse"], ours["coverage"], ours["missed_faults"], ours["false_alarms"]) == (
        0,
        1,
        0,
        4,
    )
    assert "rmse" in baseline


@pytest.mark.parametrize("through_the_job", [False, True])
def test_cancelling(rig, done, through_the_job):
    rig.fleet(2)
    version = versions.train(None, rig.model("threshold"))
    queue.cancel(version.jobs.get()) if through_the_job else versions.cancel(None, version)
    assert (done(version).state, version.jobs.get().state) == ("cancelled", "cancelled")
    with pytest.raises(ValidationError, match="not ready"):
        approvals.approve(None, version)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parameters": ["noise"]}, "no values named noise"),
        ({"parameters": []}, "at least one parameter"),
        ({"attention": ["broken"]}, "not one of the grades"),
        ({"attention": ["good", "worn"]}, "must not call for attention"),
        ({"grades": ["good", "Good"]}, "twice"),
        ({"label_source": "column", "label_column": "heat"}, "holds the answer"),
        ({"kind": "magic"}, "Choose one of"),
    ],
)
def test_a_wrong_definition_is_refused(rig, change, message):
    with pytest.raises(ValidationError, match=message):
        rig.model(**change)
