import numpy as np
import pytest

from diagnostics.optimisers.genetic import GeneticAlgorithm
from diagnostics.optimisers.search import Problem
from diagnostics.optimisers.seeker import SeekerOptimiser
from diagnostics.optimisers.swarm import ParticleSwarm

pytestmark = pytest.mark.parametrize("kind", [GeneticAlgorithm, ParticleSwarm, SeekerOptimiser])


def bowl(centre, lower, upper, seen=None, **options):
    def cost(population):
        if seen is not None:
            seen.append(population)
        return ((population - centre) ** 2).sum(axis=1)

    return Problem(cost, np.full(len(centre), lower), np.full(len(centre), upper), **options)


def test_finds_the_bottom_of_a_bowl_the_same_way_each_time(kind):
    problem = bowl([1, -2, 3, 0, 4], -5.0, 5.0)
    solution = kind().minimise(problem, random_state=1)
    assert solution.genes == pytest.approx([1, -2, 3, 0, 4], abs=0.05)
    assert (np.diff(solution.history) <= 0).all()
    assert kind().minimise(problem, random_state=1).cost == solution.cost


def test_whole_genes_stay_whole_and_reach_both_bounds(kind):
    seen = []
    solution = kind(12, 60).minimise(bowl([0, 70, 20], 5.0, 55.0, seen, whole=True), 0)
    assert solution.genes.tolist() == [5, 55, 20]
    assert np.shape(seen) == (61, 12, 3)
    assert set(np.ravel(seen)) <= set(range(5, 56))


@pytest.mark.parametrize("whole", [False, True])
def test_never_loses_a_good_start(kind, whole):
    start = np.arange(20.0)
    problem = bowl(start, 0.0, 19.0, start=start, whole=whole)
    assert kind(6, 3).minimise(problem, 0).genes == pytest.approx(start)


def test_a_cost_of_nan_never_wins(kind):
    problem = Problem(lambda g: np.where(g[:, 0] < 0.5, np.nan, g[:, 0]), np.zeros(1), np.ones(1))
    assert kind().minimise(problem, 0).cost == pytest.approx(0.5, abs=0.01)


def test_reports_progress_up_to_the_end(kind):
    fractions = []
    kind(6, 3).minimise(bowl([0], -1.0, 1.0), 0, fractions.append)
    assert fractions == [0.25, 0.5, 0.75, 1]
