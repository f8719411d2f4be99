import numpy as np
import pytest
from scipy.optimize import approx_fprime

from diagnostics import CaseBasedClassifier
from diagnostics.cases import genetic, gradient
from diagnostics.cases.retrieval import Index
from diagnostics.cases.similarity import Scale, as_columns
from diagnostics.optimisers.genetic import GeneticAlgorithm
from diagnostics.simulation.cases import GROUPS, simulate_cases


def plain_similarities(query, cases, weights):
    def distance(column, x, y):
        if np.isnan(x) or np.isnan(y):
            return 0.5
        return min(abs(x - y) / spans[column], 1)

    spans = np.nanmax(cases, axis=0) - np.nanmin(cases, axis=0)
    return np.array(
        [
            sum(w * (1 - distance(i, query[i], case[i])) for i, w in enumerate(weights))
            for case in cases
        ]
    ) / sum(weights)


def mixed_cases(count, ticks, numbers, seed=0):
    rng = np.random.default_rng(seed)
    cases = np.hstack([rng.choice([-1.0, 1.0], (count, ticks)), rng.normal(size=(count, numbers))])
    cases[rng.random(cases.shape) < 0.2] = np.nan
    return cases, rng.integers(3, size=count)


def test_similarity_is_the_papers():
    model = CaseBasedClassifier(optimizer=None).fit([[1, -1, 0], [1, 1, 10]], ["a", "b"])
    similarities, places = model.kneighbors([[np.nan, 1, 8]], 2)
    assert places.tolist() == [[1, 0]]
    assert similarities[0] == pytest.approx([(0.5 + 1 + 0.8) / 3, (0.5 + 0 + 0.2) / 3])


@pytest.mark.parametrize(("ticks", "numbers"), [(70, 0), (70, 3), (0, 4)])
@pytest.mark.parametrize("distinct", [1, 3, 1000])
def test_neighbours_are_those_of_a_plain_search(ticks, numbers, distinct):
    cases, _ = mixed_cases(1103 if distinct == 3 else 203, ticks, numbers)
    queries, cases = cases[:3].copy(), cases[3:]
    queries[1, :3], queries[2] = [0, 0.4, 9], np.nan
    weights = np.random.default_rng(1).integers(1, distinct + 1, ticks + numbers).astype(float)
    index = Index(cases, Scale.of(cases), weights)
    for query in queries:
        plain = plain_similarities(query, cases, weights)
        similarities, places = index.nearest(query, 7)
        assert places.tolist() == np.argsort(-plain.round(10), kind="stable")[:7].tolist()
        assert similarities == pytest.approx(plain[places])


def test_a_category_is_a_column_for_each_value():
    columns = as_columns(np.array([[2, 0.5], [np.nan, 1], [-1, 2]]), [3, 0])
    expected = [[-1, -1, 1, 0.5], [np.nan, np.nan, np.nan, 1], [-1, -1, -1, 2]]
    np.testing.assert_array_equal(columns, expected)


def test_the_gradient_is_the_slope_of_the_loss():
    cases, labels = mixed_cases(40, 5, 2)
    groups = np.array([0, 0, 1, 2, 3, 3, 4])
    objective = gradient.Objective(cases, labels, groups, Scale.of(cases), 0.5)
    logs = np.random.default_rng(0).normal(0, 0.5, 6)
    slope = approx_fprime(logs, lambda each: objective(each)[0], 1e-3)
    assert objective(logs)[1] == pytest.approx(slope, abs=0.03)


@pytest.mark.parametrize(
    ("policy", "ratio", "references"),
    [
        ("test_reference", 0.75, range(30, 40)),
        ("leave_one_out", 0.25, range(10)),
        ("mixed", 0.5, range(20, 40)),
        ("mixed", 0.55, range(22)),
    ],
)
def test_fitness_is_the_papers_under_each_policy(policy, ratio, references, monkeypatch):
    cases, labels = mixed_cases(40, 6, 3)
    groups, rng = np.arange(9) % 3, np.random.default_rng(0)
    monkeypatch.setattr(genetic, "balanced_order", lambda labels, rng: np.arange(40))
    trainer = genetic.Trainer(cases, labels, groups, Scale.of(cases), GeneticAlgorithm(), rng)
    population = np.array([[5.0, 55, 5], [55, 5, 20], [31, 17, 43]])

    def plain_fitness(weights):
        total = 0
        for test in range(round(ratio * 40)):
            similarity = plain_similarities(cases[test], cases, weights[groups])
            best = max((each for each in references if each != test), key=similarity.__getitem__)
            total += similarity[best] * (1 + (0.5 if labels[best] == labels[test] else -1))
        return total

    fitness = trainer.matches(policy, ratio).fitness(population, trainer.sizes)
    assert fitness == pytest.approx([plain_fitness(each) for each in population], rel=1e-5)


@pytest.mark.parametrize("optimizer", ["gradient", "ga"])
@pytest.mark.parametrize("group", [0, 1, 2])
def test_the_informative_group_weighs_most(optimizer, group):
    model = CaseBasedClassifier(GROUPS, optimizer, generations=30, random_state=0)
    model.fit(*simulate_cases(100, informative=group))
    assert model.weights_.argmax() == group


def test_the_sweep_keeps_the_commonest_effective_weights():
    model = CaseBasedClassifier(GROUPS, "ga", test_ratio="sweep", generations=5, random_state=0)
    model.fit(*simulate_cases(75, modes=3))
    assert [trial.test_ratio for trial in model.trials_] == pytest.approx(np.arange(1, 21) / 20)
    assert model.weights_.tolist() == model.robust_trial_.weights
    assert model.robust_trial_.efficient

    def trial(weights, accuracy, effective=True):
        return genetic.Trial(0.5, weights, accuracy, accuracy, effective, effective)

    trials = [trial([41, 22, 20], 0.8), trial([10, 5, 5], 0.75), trial([50, 10, 10], 0.9)]
    assert genetic.robust_trial(trials + [trial([5, 5, 5], 0.6, False)] * 3) is trials[0]


def test_progress_rises_to_the_end():
    fractions = []
    model = CaseBasedClassifier(GROUPS, "ga", test_ratio=0.4, generations=3)
    model.fit(*simulate_cases(30), progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({}, "aaaa", "Add cases of another mode"),
        ({"groups": [0]}, "aabb", "one group for each of the 2 columns"),
        ({"optimizer": "pso"}, "aabb", "optimizer must be"),
        ({"optimizer": "ga", "policy": "test_reference"}, "aabb", "leaves no reference cases"),
    ],
)
def test_bad_input_says_what_to_do(settings, labels, message):
    with pytest.raises(ValueError, match=message):
        CaseBasedClassifier(**settings).fit([[1, 1], [1, -1], [-1, 1], [-1, -1]], list(labels))


@pytest.mark.parametrize("name", ["soybean", "vote"])
def test_learned_weights_beat_equal_ones_on_public_cases(real_data, name):
    from benchmarks.cases import accuracy, case_base

    base = case_base(name, real_data)
    assert accuracy(base, 1) > accuracy(base, 1, optimizer=None) + 0.02
