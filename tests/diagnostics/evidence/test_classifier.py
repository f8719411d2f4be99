import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.cmapss import health_labels
from diagnostics import ERRuleClassifier
from tests.diagnostics.evidence import plain


def clouds(seed=0, rows=200, classes=2, attributes=3):
    """The first attribute tells the classes apart best, and the last hardly at all."""
    y = np.arange(rows) % classes
    noise = np.random.default_rng(seed).normal(size=(rows, attributes))
    return noise + y[:, None] * np.linspace(3, 0.2, attributes), y


def quick(optimizer="ga", **settings):
    return ERRuleClassifier(
        optimizer=optimizer, population=8, generations=10, random_state=0, **settings
    )


@given(st.integers(0, 2**32 - 1), st.integers(2, 4), st.integers(2, 4), st.sampled_from([3, 18]))
def test_kernels_agree_with_the_equations(seed, classes, referential, attributes):
    X, y = clouds(seed, 40, classes, attributes)
    X[::7, 1] = np.nan
    rng = np.random.default_rng(seed)
    weights = dict(enumerate(rng.uniform(0.1, 1, (attributes, referential))))
    model = ERRuleClassifier(referential, None, smoothing=0, weights=weights).fit(X, y)
    for column, values, table in zip(X.T, model.referential_values_, model.evidence_, strict=False):
        assert table == pytest.approx(plain.evidence_table(column, y, values))
    beliefs, unassigned = model.predict_beliefs(X[:3])
    for row, combined, left in zip(X, beliefs, unassigned, strict=False):
        assert combined / (1 - left) == pytest.approx(plain.classify(model, row))


def test_reliability_counts_the_rows_outside_the_overlap():
    X = np.array([[1, 2, 3, 4, 5, 6], [1, 2, 4, 3, 5, 6], [1, 2, 6, 1, 5, 6]]).T
    model = ERRuleClassifier(optimizer=None).fit(X, [0, 0, 0, 1, 1, 1])
    assert model.reliabilities_ == pytest.approx([1, 4 / 6, 0])
    assert [weights[0] for weights in model.weights_] == pytest.approx([1, 4 / 6, 0])


def test_reliability_survives_outliers_that_make_every_range_overlap():
    X, y = clouds()
    X[:2], X[2:4] = -6, 9
    model = ERRuleClassifier(optimizer=None).fit(X, y)
    assert model.reliability_method_ == "accuracy"
    assert model.reliabilities_[0] == 1 > model.reliabilities_[2]
    assert model.score(*clouds(1)) > 0.9


def test_one_wild_value_does_not_blind_the_tuned_tables():
    X, y = clouds(attributes=1)
    X[0] = 1e6
    assert quick().fit(X, y).score(*clouds(1, attributes=1)) > 0.88


@pytest.mark.parametrize("optimizer", ["ga", "pso", "soa"])
@pytest.mark.parametrize("objective", ["brier", "accuracy"])
def test_optimising_helps_and_keeps_the_constraints(optimizer, objective):
    X, y = clouds(classes=3)
    X[:, 2] = X[:, 2] > 0  # with fewer values than referential ones
    before, after = quick(None).fit(X, y), quick(optimizer, objective=objective).fit(X, y)
    if objective == "brier":
        errors = [((model.predict_proba(X) - np.eye(3)[y]) ** 2).sum() for model in (before, after)]
        assert errors[1] < errors[0]
    else:
        assert after.score(X, y) > before.score(X, y)
    assert after.optimizer_ == optimizer
    for column, values, weights in zip(X.T, after.referential_values_, after.weights_, strict=True):
        assert (values[0], values[-1]) == (column.min(), column.max())
        assert (np.diff(values) > 0).all()
        assert ((weights >= 0) & (weights <= 1)).all()


def test_recommends_the_optimiser_that_did_best_on_rows_it_did_not_see():
    model = quick("auto").fit(*clouds(rows=400))
    assert [trial.optimizer for trial in model.trials_] == [None, "ga", "pso", "soa"]
    assert model.optimizer_ == min(model.trials_[1:], key=lambda t: t.validation_brier).optimizer


def test_an_experts_numbers_are_kept_through_optimisation():
    model = quick(referential_values={"x0": [-1, 1.5, 4]}, weights={"x0": [1, 0.5, 1], 2: 0})
    model.fit(*clouds())
    assert model.referential_values_[0].tolist() == [-1, 1.5, 4]
    assert model.weights_[0].tolist() == [1, 0.5, 1]
    assert not model.evidence_shares([[3, 2, 1]])[0, 2]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"referential_values": {"x0": [2, 1]}}, "rising order"),
        ({"referential_values": {"egt": [1, 2]}}, "no input “egt”"),
        ({"weights": {0: [1, 1]}}, "each of its 6"),
        ({"weights": {0: 2}}, "from 0 to 1"),
        ({"optimizer": "best"}, "one of auto"),
        ({"n_referential": 1}, "2 to 50"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(ValueError, match=message):
        quick(**settings).fit(*clouds())


def test_missing_and_far_out_inputs_give_less_belief():
    rows = [[4, 3, 1], [np.nan, 3, 1], [np.nan] * 3, [4, 3, 500], [500] * 3]
    beliefs, unassigned = quick().fit(*clouds()).predict_beliefs(rows)
    assert beliefs[0, 1] > 0.95
    assert 0 < beliefs[1, 1] < 0.7
    assert unassigned[3] >= 0.5
    assert unassigned[[2, 4]] == pytest.approx(1)


def test_shares_say_which_attributes_spoke_for_and_against():
    model = quick(None).fit(*clouds())
    shares = model.evidence_shares([[4, -1, np.nan], [np.nan] * 3])
    assert model.predict([[4, -1, np.nan]]) == [1]
    assert shares[0, 0] > 0.5 > 0 > shares[0, 1]
    assert np.abs(shares).sum(axis=1) == pytest.approx([1, 0])


def test_damaged_tables_are_refused_before_they_reach_a_kernel():
    data = json.loads(json.dumps(quick("auto").fit(*clouds()).to_json()))
    assert len(ERRuleClassifier.from_json(data).trials_) == 4
    data["tables"]["counts"][0] = 99
    with pytest.raises(ValueError, match="damaged"):
        ERRuleClassifier.from_json(data)


def test_beats_the_paper_on_its_own_case(real_data):
    X, y = health_labels(real_data)
    training, test = np.split(np.random.default_rng(0).permutation(len(y)), [2000])
    untrained, tuned = (
        ERRuleClassifier(optimizer=name, random_state=0).fit(X[training], y[training])
        for name in (None, "auto")
    )
    assert untrained.score(X[test], y[test]) == pytest.approx(0.9234, abs=0.01)
    assert tuned.score(X[test], y[test]) > 0.9478
