from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from diagnostics import BeliefRuleBase
from diagnostics.belief_rules.objective import Objective
from diagnostics.belief_rules.rules import Rules

seeds = st.integers(0, 10_000)


def random_case(seed, rows=30, missing=0.1):
    """Rules, some incomplete, and rows that lie between, on and beyond the referential values."""
    random = np.random.default_rng(seed)
    sizes = random.integers(2, 5, size=random.integers(1, 4))
    axes = [np.cumsum(random.uniform(0.5, 2, size)) for size in sizes]
    count, grades = sizes.prod(), random.integers(2, 5)
    beliefs = random.dirichlet(np.ones(grades), count) * random.choice([1, 1, 0.7], (count, 1))
    rules = Rules.checked(
        axes,
        np.sort(random.normal(size=grades)),
        beliefs,
        random.uniform(0.2, 1, count),
        random.uniform(0.3, 1, len(sizes)),
    )
    inputs = np.column_stack([random.uniform(axis[0] - 0.3, axis[-1] + 0.3, rows) for axis in axes])
    inputs[random.random(inputs.shape) < missing] = np.nan
    return rules, inputs, random.normal(size=rows)


def plain_beliefs(rules, row):
    """Equations 2 to 4 of the paper, over every rule."""
    matches = [
        np.ones(len(axis))
        if np.isnan(value)
        else [np.interp(value, axis, unit) for unit in np.eye(len(axis))]
        for value, axis in zip(row, rules.referential_values, strict=True)
    ]
    weights = rules.rule_weights * (np.array([*product(*matches)]) ** rules.attribute_weights).prod(
        1
    )
    weights /= weights.sum()
    rest = 1 - weights * rules.beliefs.sum(axis=1)
    each = (weights[:, None] * rules.beliefs + rest[:, None]).prod(axis=0)
    gamma = 1 / (each.sum() - (len(each) - 1) * rest.prod())
    combined = gamma * (each - rest.prod()) / (1 - gamma * (1 - weights).prod())
    return combined * np.mean(~np.isnan(row))


@given(seeds)
def test_inference_agrees_with_the_papers_equations(seed):
    rules, inputs, _ = random_case(seed, rows=10)
    inputs[0] = [axis[1] for axis in rules.referential_values]
    model = BeliefRuleBase(**rules.as_lists(), optimizer=None).fit(inputs)
    expected = [plain_beliefs(rules, row) for row in inputs]
    np.testing.assert_allclose(model.predict_beliefs(inputs), expected, atol=1e-9)
    np.testing.assert_allclose(model.predict_range(inputs).mean(axis=1), model.predict(inputs))
    assert model.activation_rates_.sum() == pytest.approx(1)


@given(seeds)
@settings(max_examples=15)
def test_gradient_agrees_with_finite_differences(seed):
    rules, inputs, targets = random_case(seed)
    free = np.arange(len(rules.beliefs)) % 4 != 1
    objective = Objective(rules, inputs, targets, free, 3.0, np.ones(inputs.shape[1], bool), 0.3)
    random = np.random.default_rng(seed)
    point = objective.lower + random.uniform(0.2, 0.8, len(objective.start)) * (
        objective.upper - objective.lower
    )
    moving = objective.lower < objective.upper
    steps = 1e-7 * np.eye(len(point))[moving]
    cost = objective.cost_and_slopes
    numeric = [(cost(point + step)[0] - cost(point - step)[0]) / 2e-7 for step in steps]
    np.testing.assert_allclose(cost(point)[1][moving], numeric, rtol=1e-3, atol=1e-4)


@given(seeds, st.sampled_from(["gradient", "p-cma-es"]), st.integers(1, 3), st.floats(0, 0.2))
@settings(max_examples=25)
def test_beliefs_stay_on_the_simplex_and_frozen_rules_do_not_move(
    seed, optimizer, parts, threshold
):
    rules, inputs, targets = random_case(seed)
    model = BeliefRuleBase(
        **rules.as_lists(),
        optimizer=optimizer,
        min_activation_rate=threshold,
        n_partitions=parts,
        move_referential_values=True,
        max_iter=4,
        random_state=seed,
    ).fit(inputs, targets)
    frozen = model.activation_rates_ <= threshold
    assert (model.beliefs_[frozen] == rules.beliefs[frozen]).all()
    assert (model.rule_weights_[frozen] == rules.rule_weights[frozen]).all()
    complete = rules.beliefs.sum(axis=1) > 0.99
    np.testing.assert_allclose(model.beliefs_[complete].sum(axis=1), 1)
    Rules.checked(
        model.referential_values_,
        model.utilities_,
        model.beliefs_,
        model.rule_weights_,
        model.attribute_weights_,
    )


@pytest.mark.parametrize(
    "options", [{}, {"optimizer": "p-cma-es", "max_iter": 40}, {"n_partitions": 3}]
)
def test_training_learns_a_plane_and_repeats_with_its_seed(options):
    inputs = np.random.default_rng(0).random((120, 2))
    targets = inputs @ [0.7, 0.3]
    model = BeliefRuleBase([[0, 0.5, 1], [0, 1]], [0, 1], random_state=0, **options)
    assert model.fit(inputs, targets).score(inputs, targets) > 0.97
    assert (clone(model).fit(inputs, targets).beliefs_ == model.beliefs_).all()


def test_a_weight_on_the_beliefs_finds_the_grade_and_not_only_its_utility():
    rows, middling = [[0.0], [1.0]] * 10, [1.0] * 20
    torn = BeliefRuleBase([[0, 1]], [0, 1, 2], [[0.5, 0, 0.5]] * 2)
    assert torn.fit(rows, middling).beliefs_[0, 1] < 0.1
    assert torn.set_params(belief_weight=0.03).fit(rows, middling).beliefs_[0, 1] > 0.9


def test_parts_are_averaged_by_their_activations():
    rules, inputs, targets = random_case(3)
    model = BeliefRuleBase(**rules.as_lists(), n_partitions=3).fit(inputs, targets)
    answers = [[plain_beliefs(part.rules, row) for row in inputs] for part in model.parts_]
    expected = np.average(answers, axis=0, weights=[part.activations for part in model.parts_])
    np.testing.assert_allclose(model.predict_beliefs(inputs), expected, atol=1e-9)


def test_categories_and_unknowns():
    beliefs = [[1, 0], [0.5, 0.5], [0.4, 0.4], [0, 1]]
    rows = [["worn", 0], ["smooth", 10], [None, 0], [None, None]]
    surfaces = np.array(["smooth", "worn"], dtype=object)  # as pandas gives them
    model = BeliefRuleBase([surfaces, [0, 10]], [0, 1], beliefs, None).fit(rows)
    answers = model.predict_beliefs(rows)
    np.testing.assert_allclose(answers[[0, 1, 3]], [[0.4, 0.4], [0.5, 0.5], [0, 0]])
    assert 0 < answers[2].sum() <= 0.5
    np.testing.assert_allclose(model.predict_range(rows)[[0, 3]], [[0.4, 0.6], [0, 1]])
    with pytest.raises(ValueError, match="'rough' is not one of the categories smooth, worn"):
        model.predict([["rough", 1]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"beliefs": [[1, 0], [0.7, 0.5]]}, "Rule 2: The beliefs add up to 1.2"),
        ({"beliefs": [[1, 0], [0.7, -0.1]]}, "Rule 2, grade 2: A belief must lie from 0 to 1"),
        ({"beliefs": [[1, 0]]}, "need 2 rows"),
        ({"referential_values": [[0, 2, 1]]}, "Attribute 1: .* 1 comes after 2"),
        ({"referential_values": [[0, 1]] * 30}, "the limit is 1,000,000"),
        ({"referential_values": [[0, 1]] * 2}, "X has 1 columns"),
        ({"referential_values": [0, 1]}, "a list for each attribute"),
        ({"optimizer": "sqp"}, "not 'sqp'"),
        ({"n_partitions": 5}, "from 1 to the 2 rows"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        BeliefRuleBase(**{"referential_values": [[0, 1]], "utilities": [0, 1], **change}).fit(
            [[0.2], [0.4]], [0, 1]
        )


def test_pipeline_leaks(real_data):
    rows = np.loadtxt(real_data / "pipeline" / "oil.data")
    table = np.loadtxt(
        real_data / "pipeline" / "expert_rules.csv", delimiter=",", skiprows=1, usecols=range(3, 10)
    )
    expert = [np.unique(table[:, 0]), np.unique(table[:, 1])], [0, 2, 4, 6, 8], table[:, 2:]
    untrained = BeliefRuleBase(*expert, optimizer=None).fit(rows[:, :2], rows[:, 2])
    assert np.mean((untrained.predict(rows[:, :2]) - rows[:, 2]) ** 2) == pytest.approx(
        3.1372, 1e-4
    )
    chosen = np.linspace(0, 2006, 510).round().astype(int)
    train, test = rows[chosen], np.delete(rows, chosen, axis=0)
    trained = BeliefRuleBase(*expert).fit(train[:, :2], train[:, 2])
    assert np.mean((trained.predict(test[:, :2]) - test[:, 2]) ** 2) <= 0.345
