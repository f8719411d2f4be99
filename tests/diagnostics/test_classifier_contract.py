"""What the rule learner and the ER rule classifier have in common."""

import json
from datetime import date

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from diagnostics import CaseBasedClassifier, ERRuleClassifier, RuleSetClassifier

ESTIMATORS = [RuleSetClassifier(), ERRuleClassifier(population=6, generations=2, random_state=0)]
# They take numbers only, so of the tests here they share scikit-learn's checks.
CASE_BASED = [CaseBasedClassifier(), CaseBasedClassifier(None, "ga", population=6, generations=2)]
X = [[number, "rough" if number % 2 else "smooth"] for number in range(40)]
Y = ["worn" if number > 20 and number % 2 else "sound" for number in range(40)]


@pytest.fixture(params=ESTIMATORS, ids=["rules", "er"])
def model(request):
    return clone(request.param)


@pytest.mark.filterwarnings("ignore:Constant or empty")
@parametrize_with_checks(ESTIMATORS + CASE_BASED)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_takes_numbers_beside_categories_and_survives_json(model):
    model.fit([*X, [None, "?"]], [*Y, "sound"], feature_names=["load", "landing"])
    rows = [[35, "rough"], ["2", "smooth"], [np.nan, "rough"], [35, "icy"]]
    loaded = type(model).from_json(json.loads(json.dumps(model.to_json(), allow_nan=False)))
    assert loaded.predict(rows[:2]).tolist() == ["worn", "sound"]
    assert np.array_equal(loaded.predict_proba(rows), model.predict_proba(rows))
    assert loaded.predict_beliefs(rows)[1][3] >= 0.5  # a category never seen


def test_numbers_can_be_declared_categories(model):
    model.set_params(categorical=[0]).fit([[1], [2.0], ["3"]] * 4, ["a", "b", "a"] * 4)
    assert model.predict(np.array([[1], [2], [3]])).tolist() == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        (X, ["sound"] * 40, "Add rows with another label"),
        (X[:3], ["a", "b", "a"], "3 rows are too few. Label at least 6"),
        ([[1, "a"]] * 40, Y, "Choose columns that vary"),
        ([*X, ["12,5", "rough"]], [*Y, "worn"], "row 41 has the text “12,5”. Correct it"),
        ([*X, [date(2024, 3, 1), "rough"]], [*Y, "worn"], "row 41 has the text “2024-03-01”"),
        (X, [*Y[:-1], None], "Row 40 has no label"),
        ([*X, [np.inf, "rough"]], [*Y, "worn"], "x0 holds an infinite value"),
        ([[f"SN{number}"] for number in range(400)], Y * 10, "serial number"),
    ],
)
def test_bad_input_says_what_to_do(model, rows, labels, message):
    with pytest.raises(ValueError, match=message):
        model.fit(rows, labels)


def test_a_constant_or_empty_column_is_named_and_has_no_say(model):
    with pytest.warns(UserWarning, match="x2, x3. Leave them out"):
        model.fit([[*row, 7, None] for row in X], Y)
    first, second = model.predict_proba([[35, "rough", 7, None], [35, "rough", 900, 1]])
    assert first.tolist() == second.tolist()


def test_progress_rises_to_the_end_and_can_cancel(model):
    fractions = []
    model.fit(X, Y, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1
    with pytest.raises(ZeroDivisionError):
        clone(model).fit(X, Y, progress=lambda fraction: 1 / 0)
