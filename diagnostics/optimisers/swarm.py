"""Particle swarm optimisation, with an inertia that falls as the search goes on."""

from dataclasses import dataclass

import numpy as np

from diagnostics.arrays import Floats
from diagnostics.optimisers.search import Moves, Optimiser


@dataclass(frozen=True)
class ParticleSwarm(Optimiser):
    inertia: tuple[float, float] = (0.9, 0.4)  # first and last
    attraction: float = 1.5  # to a particle's own best, and to the swarm's
    top_speed: float = 0.1  # a share of the range, per generation

    def moves(self, positions: Floats, rng: np.random.Generator) -> Moves:
        velocities = np.zeros_like(positions)
        bests = positions.copy()
        best_costs = (yield positions).copy()
        for inertia in np.linspace(*self.inertia, self.generations):
            own, shared = self.attraction * rng.random((2, *positions.shape))
            pull = own * (bests - positions) + shared * (bests[best_costs.argmin()] - positions)
            velocities = (inertia * velocities + pull).clip(-self.top_speed, self.top_speed)
            positions = (positions + velocities).clip(0, 1)
            costs = yield positions
            better = costs < best_costs
            bests[better], best_costs[better] = positions[better], costs[better]
