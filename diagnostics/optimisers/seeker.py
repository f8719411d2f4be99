"""The seeker optimisation algorithm of Dai et al."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from diagnostics.arrays import Floats, Indices
from diagnostics.optimisers.search import Moves, Optimiser

_GROUPS = 3
_MEMBERSHIP = (0.95, 0.0111)  # of the best seeker and of the worst: the best takes short steps


@dataclass(frozen=True)
class SeekerOptimiser(Optimiser):
    reach: tuple[float, float] = (0.9, 0.3)  # the weight of a step, first and last

    def moves(self, positions: Floats, rng: np.random.Generator) -> Moves:
        groups = np.array_split(np.arange(len(positions)), _GROUPS)
        costs = yield positions
        bests, best_costs = positions.copy(), costs.copy()
        recent = deque([(positions, costs)], maxlen=3)
        for reach in np.linspace(*self.reach, self.generations):
            ranked = [group[costs[group].argsort(kind="stable")] for group in groups]
            progress = _recent_progress(recent)
            moved = np.empty_like(positions)
            for group in ranked:
                here = positions[group]
                best_so_far = bests[group[best_costs[group].argmin()]]
                aims = [bests[group] - here, best_so_far - here, here[0] - here, progress[group]]
                # Drawing one of the four votes picks each direction in proportion to its votes.
                direction = np.choose(rng.integers(len(aims), size=here.shape), np.sign(aims))
                moved[group] = here + direction * reach * _steps(here, rng)
            _learn_from_other_groups(moved, positions, ranked, rng)
            positions = moved.clip(0, 1)
            costs = yield positions
            better = costs < best_costs
            bests[better], best_costs[better] = positions[better], costs[better]
            recent.append((positions, costs))


def _recent_progress(recent: deque[tuple[Floats, Floats]]) -> Floats:
    """From each seeker's worst recent position to its best."""
    positions, costs = map(np.array, zip(*recent, strict=True))
    seekers = np.arange(costs.shape[1])
    return positions[costs.argmin(axis=0), seekers] - positions[costs.argmax(axis=0), seekers]


def _steps(best_first: Floats, rng: np.random.Generator) -> Floats:
    members = len(best_first)
    distance = np.abs(best_first[0] - best_first[rng.integers(1, members, size=members)])
    membership = rng.uniform(np.linspace(*_MEMBERSHIP, members)[:, None], 1, best_first.shape)
    return distance * np.sqrt(-2 * np.log(membership))


def _learn_from_other_groups(
    moved: Floats, positions: Floats, ranked: list[Indices], rng: np.random.Generator
) -> None:
    """Each group's worst seekers take half their coordinates from the other groups' best."""
    for group in ranked:
        leaders = [other[0] for other in ranked if other is not group]
        for seeker, leader in zip(group[:0:-1], leaders, strict=False):
            taken = rng.random(positions.shape[1]) < 0.5
            moved[seeker, taken] = positions[leader, taken]
