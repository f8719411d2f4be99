"""Weights as Xu, Zhang and Chen (2005) train and validate them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diagnostics.arrays import Floats, Indices, Mask, Singles
from diagnostics.cases.similarity import Scale, balanced_order
from diagnostics.optimisers.genetic import GeneticAlgorithm
from diagnostics.optimisers.search import Problem
from diagnostics.progress import Progress, stage

POLICIES = ("test_reference", "leave_one_out", "mixed")
LIGHTEST, HEAVIEST = 5, 55
TEST_RATIOS = [step / 20 for step in range(1, 21)]
NEAR = 0.05  # between two accuracies. The paper gives no figure.
MOST_CASES = 2000
_MOST_DISTANCES = 60_000_000
_RIVALS = 6


@dataclass(frozen=True)
class Trial:
    """Training at one test ratio."""

    test_ratio: float
    weights: list[int]
    training_accuracy: float
    validated_accuracy: float  # leaving one out, over all cases
    effective: bool
    efficient: bool

    @property
    def equivalent(self) -> tuple[int, ...]:
        """The weights as whole multiples of the lightest: 41, 22, 20 is 2, 1, 1."""
        return tuple(int(weight / min(self.weights) + 0.5) for weight in self.weights)


class Matches:
    """Each test case's distances, by group, to the references that could be its nearest."""

    def __init__(
        self, distances: Singles, labels: Indices, tests: Indices, references: Indices
    ) -> None:
        kept, same = [], []
        for test in tests:
            others = references[references != test]
            others = others[_contenders(distances[test, others])]
            kept.append(distances[test, others])
            same.append(labels[others] == labels[test])
        self._distances, self._same = np.concatenate(kept), np.concatenate(same)
        self._starts = np.cumsum([0, *map(len, kept)])

    def nearest(self, population: Floats) -> tuple[Singles, Mask]:
        """(tests, members): the weighted distance to the nearest, and whether its mode agrees."""
        # Whole vector registers are quicker than a remainder taken one at a time.
        weights = np.ones((population.shape[1], -(-len(population) // 32) * 32), dtype=np.float32)
        weights[:, : len(population)] = population.T
        distances, places = _nearest(self._distances, self._starts, weights)
        return distances[:, : len(population)], self._same[places[:, : len(population)]]

    def fitness(self, population: Floats, sizes: Indices) -> Floats:
        """A match of the right mode scores 1.5 times its similarity, and any other nothing."""
        distances, agree = self.nearest(population)
        return np.asarray((1.5 * (1 - distances / (population @ sizes)) * agree).sum(axis=0))

    def accuracy(self, weights: Floats) -> float:
        return float(self.nearest(weights[None])[1].mean())


class Trainer:
    """Works out each group's distances once, for every generation and every test ratio."""

    def __init__(
        self,
        cases: Floats,
        labels: Indices,
        groups: Indices,
        scale: Scale,
        algorithm: GeneticAlgorithm,
        rng: np.random.Generator,
    ) -> None:
        self.sizes, self.algorithm, self.rng = np.bincount(groups), algorithm, rng
        most = min(MOST_CASES, int(np.sqrt(_MOST_DISTANCES / len(self.sizes))))
        sample = balanced_order(labels, rng)[:most]
        cases, self.labels = cases[sample], labels[sample]
        members = np.eye(len(self.sizes))[groups]
        self.distances = np.empty((len(cases), len(cases), len(self.sizes)), dtype=np.float32)
        for place, case in enumerate(cases):
            self.distances[place] = scale.distances(case, cases) @ members
        self.whole = self.matches("leave_one_out", 1.0)

    def matches(self, policy: str, ratio: float) -> Matches:
        everyone = np.arange(len(self.labels))
        count = max(round(ratio * len(everyone)), 2)
        if policy == "leave_one_out" or (policy == "mixed" and ratio > 0.5):
            return Matches(self.distances, self.labels, everyone[:count], everyone[:count])
        count = min(count, len(everyone) - 1)
        return Matches(self.distances, self.labels, everyone[:count], everyone[count:])

    def evolve(self, matches: Matches, progress: Progress) -> Floats:
        lower, upper = (np.full(len(self.sizes), float(end)) for end in (LIGHTEST, HEAVIEST))
        problem = Problem(lambda each: -matches.fitness(each, self.sizes), lower, upper, whole=True)
        return self.algorithm.minimise(problem, self.rng, progress).genes

    def trials(
        self, policy: str, ratios: list[float], level: float, progress: Progress
    ) -> list[Trial]:
        """Effective weights do as well on all cases as in training, and better than `level`.

        Efficient ones also do as well as weights trained on all cases.
        """
        runs, trials = sum(ratio < 1 for ratio in ratios) + 1, []
        on_all = self.evolve(self.whole, stage(progress, 0, 1 / runs))
        best = self.whole.accuracy(on_all)
        for run, ratio in enumerate(ratios, 1):
            matches, weights = self.whole, on_all
            if ratio < 1:
                matches = self.matches(policy, ratio)
                weights = self.evolve(matches, stage(progress, run / runs, (run + 1) / runs))
            trained, validated = matches.accuracy(weights), self.whole.accuracy(weights)
            effective = abs(trained - validated) <= NEAR and max(trained, validated) > level
            efficient = effective and abs(validated - best) <= NEAR
            whole_numbers = weights.astype(int).tolist()
            trials.append(Trial(ratio, whole_numbers, trained, validated, effective, efficient))
        return trials


def robust_trial(trials: list[Trial]) -> Trial:
    """The best validated of those whose weights came up most often among the effective ones."""
    trusted = [trial for trial in trials if trial.effective] or trials
    times = Counter(trial.equivalent for trial in trusted)
    return max(trusted, key=lambda trial: (times[trial.equivalent], trial.validated_accuracy))


def _contenders(distances: Singles) -> Indices:
    """Leaves out the references that another beats under every allowed choice of weights."""
    places = np.arange(len(distances))
    for rival in np.argsort(distances.sum(axis=1))[:_RIVALS]:
        behind = distances[places] - distances[rival]
        places = places[(behind * np.where(behind > 0, LIGHTEST, HEAVIEST)).sum(axis=1) <= 0]
    return places


@njit(nogil=True, cache=True)
def _nearest(
    distances: Singles, starts: Indices, weights: Singles
) -> tuple[Singles, NDArray[np.int32]]:
    members = weights.shape[1]
    least = np.full((len(starts) - 1, members), np.inf, dtype=np.float32)
    places = np.zeros(least.shape, dtype=np.int32)
    for test in range(len(least)):
        first, best, where = starts[test], least[test], places[test]
        sums = distances[first : starts[test + 1]] @ weights
        for pair in range(len(sums)):
            row, place = sums[pair], np.int32(first + pair)
            for member in range(members):
                nearer = row[member] < best[member]
                where[member] = place if nearer else where[member]
                best[member] = row[member] if nearer else best[member]
    return least, places
