import numpy as np
import pytest
from django.core.exceptions import ValidationError

from diagnostics import BeliefRuleBase
from healthapp.learning import approvals, archive, versions
from healthapp.learning.verdicts import judge, latest


def test_rules_proposed_from_the_bounds_judge_before_there_is_any_data(rig, done):
    model = rig.model(grades=["good", "fair", "worn"])
    version = done(versions.edit(None, model, {}))
    expert = version.details["expert"]
    assert expert["referential_values"] == [[120, 200, 240, 280], [0, 2, 4]]
    assert [expert["beliefs"][rule] for rule in (0, 1, 2, 4)] == [
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
        [0, 0.5, 0.5],
    ]
    assert (version.reliability, version.scores["contenders"]) == (None, [])
    approvals.approve(None, version)
    pump = rig.component([{"heat": 270.0, "shake": 0.0}])
    ((finding,),) = judge(pump, list(pump.observations.all())).values()
    assert (
        "Rule 10 counts for 75%: IF Heat is ⟦280|degF⟧ AND Shake is ⟦0|⟧ THEN worn"
        in finding.message
    )
    assert latest(pump)[0].beliefs["worn"] > 0.9


def test_a_reading_beyond_the_outer_values_is_clipped_until_it_is_absurd(rig, done):
    rig.component([{"heat": heat, "shake": 0.0} for heat in (100.0, 195.0, 195.0)])
    values = [[195, 200, 210], [0, 4]]
    approvals.approve(None, done(versions.edit(None, rig.model(), {"referential_values": values})))
    pump = rig.component([{"heat": heat, "shake": 0.0} for heat in (105.0, 240.0, 900.0)])
    judge(pump, list(pump.observations.all()))
    assert [(each.grade, each.far_out) for each in pump.verdicts.all()] == [
        ("", True),
        ("worn", False),
        ("good", False),
    ]


def test_parts_run_as_jobs_and_give_the_librarys_answer(rig, done, trained):
    rig.fleet()
    model = rig.model()
    with pytest.raises(ValidationError, match="Write the rules first"):
        versions.train(None, model)
    expert = done(versions.edit(None, model, {})).details["expert"]
    version = trained(model, settings={"n_partitions": 3, "min_activation_rate": 0.02})
    assert version.jobs.filter(name="train_model_part", state="succeeded").count() == 3
    data = archive.data_of(version)
    rows = data.take(~data.held_out)
    library = BeliefRuleBase(**expert, n_partitions=3, min_activation_rate=0.02, belief_weight=0.03)
    library.fit(rows.values, rows.targets)
    answers = model.method.answer(archive.fitted(version), data)
    np.testing.assert_allclose(answers.values, library.predict(data.values))
    error = version.details["mean_squared_error"]["held_out"]
    assert error["after"] < error["before"]


def test_cancelling_one_part_ends_them_all(rig, done):
    from healthapp.jobs import claims, queue, running

    rig.fleet(2)
    done(versions.edit(None, model := rig.model(), {}))
    version = versions.train(None, model, {"n_partitions": 2})
    running.execute(claims.claim(version.jobs.get().pk, "test", 60), strict=True)
    queue.cancel(version.jobs.order_by("id").last())
    assert done(version).state == "cancelled"
    assert version.jobs.filter(state="cancelled").count() == 2


def test_a_numeric_column_and_a_category(rig, done, trained):
    rig.component(
        {"heat": 150.0 + i, "seal": ("dry", "wet")[i % 2], "leak": 6.0 * (i % 2) + i / 40}
        for i in np.random.default_rng(0).permutation(40).tolist()
    )
    model = rig.model(
        parameters=["heat", "seal"],
        label_source="column",
        label_column="leak",
        grades=["0", "4", "8"],
        attention=["4", "8"],
    )
    done(versions.edit(None, model, {"beliefs": [[0.4, 0.3, 0.3]] * 8}))
    version = trained(model)
    assert version.details["trained"]["referential_values"][1] == ["dry", "wet"]
    assert version.scores["contenders"][0]["rmse"] < 0.3


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"referential_values": [[1, 3, 2], [0, 1]]}, "Heat: .* out of order: 2 comes after 3"),
        ({"referential_values": [[*range(101)], [*range(100)]]}, "10,100 rules.*limit is 10,000"),
        ({"referential_values": [[0, "x"], [0, 1]]}, "Heat: give a list of numbers"),
        ({"beliefs": [[1, 0]] * 11 + [[0.6, 0.6]]}, "Rule 12: The beliefs add up to 1.2"),
        ({"utilities": [1, 1]}, "a different utility"),
        ({"beliefs": {"a": 1}}, "must be numbers"),
        ([], "Give an object"),
    ],
)
def test_mistakes_are_named(rig, changes, message):
    with pytest.raises(ValidationError, match=message):
        versions.edit(None, rig.model(), changes)
