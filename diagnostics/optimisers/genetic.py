"""A genetic algorithm: tournaments, blended crossover, mutation, and a surviving best."""

from dataclasses import dataclass

import numpy as np

from diagnostics.arrays import Floats
from diagnostics.optimisers.search import Moves, Optimiser

_BLEND = 0.5  # how far beyond its parents a child's gene may fall, as a share of their distance


@dataclass(frozen=True)
class GeneticAlgorithm(Optimiser):
    crossover: float = 0.9  # the chance that a child has two parents
    mutation: float = 0.05  # the chance that a gene mutates
    step: float = 0.2  # a mutation's deviation at first, as a share of the range
    tournament: int = 3

    def moves(self, positions: Floats, rng: np.random.Generator) -> Moves:
        members = len(positions)
        costs = yield positions
        for step in np.linspace(self.step, self.step / 4, self.generations):
            rivals = rng.integers(members, size=(2, members, self.tournament))
            winners = np.take_along_axis(rivals, costs[rivals].argmin(axis=2)[..., None], axis=2)
            mothers, fathers = positions[winners[..., 0]]
            blend = rng.uniform(-_BLEND, 1 + _BLEND, positions.shape)
            blend *= rng.random((members, 1)) < self.crossover
            children = mothers + blend * (fathers - mothers)
            mutated = rng.random(positions.shape) < self.mutation
            children[mutated] += rng.normal(0, step, mutated.sum())
            children[0] = positions[costs.argmin()]
            positions = children.clip(0, 1)
            costs = yield positions
