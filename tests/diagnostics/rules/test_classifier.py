import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold, cross_val_score

from diagnostics import RuleSetClassifier
from diagnostics.inputs import read_training
from diagnostics.rules.covering import Bins
from diagnostics.rules.polishing import roundest
from diagnostics.rules.rule import Condition, Rule


def table(path):
    with path.open() as file:
        names, *rows = csv.reader(file)
    return np.array(rows)[:, :-1], np.array(rows)[:, -1], names[:-1]


def planted(seed, rows=5000, noise=0.02):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 100, (rows, 6))
    faulty = ((X[:, 0] > 70) & (X[:, 1] <= 50)) | (X[:, 2] > 90)
    return X, np.where(faulty ^ (rng.random(rows) < noise), "fault", "sound")


def mixed(seed, rows=120):
    rng = np.random.default_rng(seed)
    X = np.empty((rows, 3), dtype=object)
    X[:, 0], X[:, 1] = rng.normal(size=rows), rng.integers(5, size=rows)
    X[:, 2] = rng.choice(["low", "mid", "high"], rows).tolist()
    y = (X[:, 0] > 0) * 1 + (X[:, 2] != "low") * (X[:, 1] > 1)
    X[rng.random(X.shape) < 0.1] = None
    return X, y.astype(int)


def plainly_holds(rule, row):
    """Reads the rule's own text, as a person would."""
    for condition in rule.conditions:
        name, operator, value = str(condition).split()
        cell = row[int(name[1:])]
        if cell is None:
            return False
        if operator in ("=", "!="):
            if (cell == value) != (operator == "="):
                return False
        elif (cell <= float(value)) != (operator == "<="):
            return False
    return True


@pytest.mark.parametrize("default", [None, "yes"])
def test_learns_the_papers_landing_gear_table_exactly(real_data, default):
    X, y, names = table(real_data / "landing-gear.csv")
    model = RuleSetClassifier(default=default).fit(X, y, feature_names=names)
    assert model.score(X, y) == 1
    assert [rule.accuracy for rule in model.rules_] == [1] * 5
    assert str(model.rules_[-1]) == f"IF no other rule applies THEN {default or 'no'}"


def test_the_papers_example_rule_covers_three_rows_not_two(real_data):
    X, y, names = table(real_data / "landing-gear.csv")
    model = RuleSetClassifier().fit(X, y, feature_names=names)
    conditions = Condition("landing_condition", "=", "smooth"), Condition("load", "=", "average")
    rule = model.with_rules([Rule(conditions, "yes"), Rule((), "no")], X, y).rules_[0]
    assert str(rule) == "IF landing_condition = smooth AND load = average THEN yes"
    assert (rule.coverage, rule.accuracy) == pytest.approx((3 / 18, 2 / 3))


@pytest.mark.parametrize("noise", [0, 0.02, 0.15])
def test_finds_planted_rules_and_no_others(noise):
    model = RuleSetClassifier().fit(*planted(0, noise=noise))
    assert sorted(len(rule.conditions) for rule in model.rules_) == [0, 1, 2]
    assert model.score(*planted(1, noise=0)) > 0.995


def test_learns_nothing_from_noise_alone():
    assert len(RuleSetClassifier().fit(*planted(0, noise=0.5)).rules_) == 1


def test_finds_a_rare_fault_at_the_end_of_a_range():
    X, _ = planted(0, rows=20_000)
    y = X[:, 3] > 99.9
    assert RuleSetClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(("name", "least"), [("vote", 0.94), ("soybean", 0.89)])
def test_real_categories_with_unknowns(real_data, name, least):
    X, y, _ = table(real_data / "cases" / f"{name}.csv")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(RuleSetClassifier(), X, y, cv=folds).mean() > least


@given(st.integers(0, 2**32 - 1))
def test_verdicts_and_scores_follow_from_the_rules_as_they_read(seed):
    model = RuleSetClassifier().fit(*mixed(seed))
    X, y = mixed(seed + 1)
    holds = np.array([[plainly_holds(rule, row) for rule in model.rules_] for row in X])
    assert model.predict(X).tolist() == [model.rules_[i].conclusion for i in holds.argmax(axis=1)]
    holds[:, -1] = ~holds[:, :-1].any(axis=1)
    for rule, score, covered in zip(model.rules_, model.score_rules(X, y), holds.T, strict=True):
        assert (score.covered, score.correct) == (sum(covered), sum(y[covered] == rule.conclusion))


@given(st.integers(0, 2**32 - 1))
def test_binned_counts_agree_with_counting_row_by_row(seed):
    training = read_training(RuleSetClassifier(), *mixed(seed, rows=400), None, ())
    bins, rows = Bins(training.values, training.columns), np.arange(0, 400, 3)
    counts = bins.counts(rows)
    for column, tops in enumerate(bins.tops):
        for operator in range(2):
            tests = [bins.test(column, operator, place) for place in range(len(tops))]
            expected = [len(bins.select(rows, [test])) for test in tests]
            assert counts[column, operator, : len(tops)].tolist() == expected


@given(st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=2, unique=True).map(sorted))
def test_a_rounded_threshold_still_parts_its_neighbours(gap):
    assert gap[0] <= roundest(*gap) < gap[1]


def test_a_rule_can_be_switched_off_without_touching_the_original():
    X, y = planted(0, noise=0)
    model = RuleSetClassifier().fit(X, y)
    rules = [replace(rule, enabled=len(rule.conditions) != 1) for rule in model.rules_]
    edited, row = model.with_rules(rules, X, y), [[0, 0, 95, 0, 0, 0]]
    assert (model.predict(row), edited.predict(row)) == (["fault"], ["sound"])
    assert edited.rules_[-1].accuracy < model.rules_[-1].accuracy == 1


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Rule((Condition("egt", ">", 1),), 1), "no input “egt”"),
        (Rule((Condition("x0", "=", 1),), 1), "<= or >"),
        (Rule((Condition("x0", ">", "hot"),), 1), "with a number"),
        (Rule((Condition("x2", "=", "icy"),), 1), "one of high, low, mid"),
        (Rule((Condition("x0", ">", 1),), 7), "concludes one of 0, 1, 2"),
        (Rule((), 1), "at least one condition"),
    ],
)
def test_a_bad_edit_names_its_cause(rule, message):
    model = RuleSetClassifier().fit(*mixed(0))
    with pytest.raises(ValueError, match=message):
        model.with_rules([rule, Rule((), 0)], *mixed(0))


def test_an_unknown_that_could_hide_a_fault_leaves_no_belief():
    model = RuleSetClassifier().fit(*planted(0, noise=0))
    hidden, harmless, faulty, far_out = model.predict_beliefs(
        [
            [np.nan, 10, 10, 0, 0, 0],
            [np.nan, 90, 10, np.nan, 0, 0],
            [np.nan, 10, 95, 0, 0, 0],
            [10, 10, -5000, 0, 0, 0],
        ]
    )[1]
    assert (hidden, harmless, faulty, far_out) == (1, 0, 0, 1)
