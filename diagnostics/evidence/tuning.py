"""Optimises referential values and weights, and recommends the optimiser to do it with."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.evidence.tables import Tables, infer, tabulate
from diagnostics.optimisers.genetic import GeneticAlgorithm
from diagnostics.optimisers.search import Optimiser, Problem
from diagnostics.optimisers.seeker import SeekerOptimiser
from diagnostics.optimisers.swarm import ParticleSwarm
from diagnostics.progress import Progress, stage
from diagnostics.threads import spread

OPTIMISERS: dict[str, type[Optimiser]] = {
    "ga": GeneticAlgorithm,
    "pso": ParticleSwarm,
    "soa": SeekerOptimiser,
}
OBJECTIVES = ("brier", "accuracy")

_TRIAL_ROWS = 300
_MOST_ROWS = 5000  # the search looks at no more; the final tables count every row
_SCATTER = 0.15
_APART = 0.05  # the share of the ranks that is kept as room between referential values
_LIGHTEST = 1e-3  # at 0 a reliable attribute would jump from a full say to none


@dataclass(frozen=True)
class Trial:
    """How one optimiser did on the small sample. `optimizer` is None for the untrained tables."""

    optimizer: str | None
    training_accuracy: float
    validation_accuracy: float
    validation_brier: float


@dataclass(frozen=True)
class Tuning:
    """Tables, the rows to tune them on, and which of their numbers may move."""

    tables: Tables
    free_values: Mask
    free_weights: Mask
    values: Floats
    labels: Indices
    objective: str
    smoothing: float
    population: int
    generations: int

    def on(self, rows: Indices) -> Self:
        return replace(self, values=self.values[rows], labels=self.labels[rows])

    def filled(self, referential: Floats, weights: Floats) -> Tables:
        beliefs = np.empty_like(self.tables.beliefs)
        tables = self.tables._replace(referential=referential, weights=weights, beliefs=beliefs)
        tabulate(tables, self.values, self.labels, self.smoothing)
        return tables

    def beliefs(self, tables: Tables) -> Floats:
        combined = np.empty((len(self.labels), tables.beliefs.shape[2]))
        infer(tables, self.values, combined)
        return combined

    def accuracy(self, tables: Tables) -> float:
        return float(np.mean(self.beliefs(tables).argmax(axis=1) == self.labels))

    def brier(self, tables: Tables) -> float:
        errors = self.beliefs(tables)
        errors[np.arange(len(errors)), self.labels] -= 1
        return float(np.einsum("ij,ij", errors, errors)) / len(errors)

    def cost(self, referential: Floats, weights: Floats) -> float:
        tables = self.filled(referential, weights)
        return self.brier(tables) if self.objective == "brier" else -self.accuracy(tables)


class _Genes:
    """Lays the free numbers out as genes from 0 to 1.

    A referential value's gene is its rank among the rows' values, so that one outlier cannot
    stretch the scale until every useful value falls within one step.
    """

    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning
        self.attributes, places = np.nonzero(tuning.free_values)
        self.scales = {}
        for attribute in set(self.attributes):
            ends = tuning.tables.referential[attribute, [0, -1]]
            seen = np.append(tuning.values[:, attribute], ends)
            self.scales[attribute] = np.unique(seen[~np.isnan(seen)])
        ranks = places / (tuning.tables.counts[self.attributes] - 1)
        self.start = np.append(ranks, tuning.tables.weights[tuning.free_weights])

    def decode(self, population: Floats) -> tuple[Floats, Floats]:
        tables, members = self.tuning.tables, len(population)
        referential = np.tile(tables.referential, (members, 1, 1))
        weights = np.tile(tables.weights, (members, 1, 1))
        for attribute, scale in self.scales.items():
            ranks = np.sort(population[:, np.flatnonzero(self.attributes == attribute)], axis=1)
            ranks += _APART * (np.linspace(0, 1, tables.counts[attribute])[1:-1] - ranks)
            values = np.interp(ranks * (len(scale) - 1), np.arange(len(scale)), scale)
            referential[:, attribute, self.tuning.free_values[attribute]] = values
        weights[:, self.tuning.free_weights] = population[:, len(self.attributes) :].clip(_LIGHTEST)
        return referential, weights


def tune(tuning: Tuning, name: str, rng: np.random.Generator, progress: Progress) -> Tables:
    """The best tables that the optimiser finds: never worse, by its objective, than at first."""
    sample = tuning.on(_mixed(tuning.labels, rng)[:_MOST_ROWS])
    genes = _Genes(sample)

    def costs(population: Floats) -> Floats:
        members = list(zip(*genes.decode(population), strict=True))
        parts = spread(
            lambda start, stop: [sample.cost(*member) for member in members[start:stop]],
            len(members),
            smallest=1 + 100_000 // sample.values.size,
        )
        return np.concatenate(parts)

    ones = np.ones_like(genes.start)
    problem = Problem(costs, 0 * ones, ones, start=genes.start, scatter=_SCATTER)
    optimiser = OPTIMISERS[name](tuning.population, tuning.generations)
    solution = optimiser.minimise(problem, rng, progress)
    if solution.cost >= sample.cost(tuning.tables.referential, tuning.tables.weights):
        return tuning.filled(tuning.tables.referential, tuning.tables.weights)
    referential, weights = genes.decode(solution.genes[None])
    return tuning.filled(referential[0], weights[0])


def recommend(
    tuning: Tuning, rng: np.random.Generator, progress: Progress
) -> tuple[str, list[Trial]]:
    """Tries each optimiser on a small sample, and judges it on rows that it did not see."""
    rows = _mixed(tuning.labels, rng)
    split = min(len(rows), _TRIAL_ROWS) * 2 // 3
    # Judging costs next to nothing, so it uses the other rows too, and depends less on luck.
    small, validation = tuning.on(rows[:split]), tuning.on(rows[split : split + _MOST_ROWS])

    def trial(name: str | None, tables: Tables) -> Trial:
        return Trial(
            name, small.accuracy(tables), validation.accuracy(tables), validation.brier(tables)
        )

    trials = [trial(None, small.filled(tuning.tables.referential, tuning.tables.weights))]
    for place, name in enumerate(OPTIMISERS):
        report = stage(progress, place / len(OPTIMISERS), (place + 1) / len(OPTIMISERS))
        trials.append(trial(name, tune(small, name, rng, report)))
    if tuning.objective == "brier":
        best = min(trials[1:], key=lambda each: each.validation_brier)
    else:
        best = max(trials[1:], key=lambda each: each.validation_accuracy)
    return str(best.optimizer), trials


def _mixed(labels: Indices, rng: np.random.Generator) -> Indices:
    """The rows in a random order whose every beginning holds each class in proportion."""
    keys = np.empty(len(labels))
    for label, size in enumerate(np.bincount(labels)):
        keys[labels == label] = rng.permutation(size) / max(size, 1)
    return keys.argsort(kind="stable")
