"""What every optimiser takes and gives.

problem = Problem(cost, lower, upper)
solution = GeneticAlgorithm(population=60, generations=300).minimise(problem, random_state=0)
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from diagnostics.arrays import Floats
from diagnostics.progress import Progress, stage

# Yields a population within the unit cube, and is sent the cost of each member.
Moves = Generator[Floats, Floats, None]


@dataclass(frozen=True)
class Problem:
    """`cost` takes a whole population, (members, genes), and gives one number for each member.

    With `whole`, genes are whole numbers from `lower` to `upper`, both included. `start` joins the
    first population, so the solution is never worse than it. The others are drawn evenly between
    the bounds or, given `scatter`, around `start` with that share of the range as their deviation.
    """

    cost: Callable[[Floats], Floats]
    lower: Floats
    upper: Floats
    whole: bool = False
    start: Floats | None = None
    scatter: float | None = None

    def genes(self, positions: Floats) -> Floats:
        """From the unit cube, in which optimisers move, to the problem's own scale."""
        span = self.upper - self.lower
        if self.whole:
            return self.lower + np.minimum(np.floor(positions * (span + 1)), span)
        return self.lower + positions * span

    def first_positions(self, members: int, rng: np.random.Generator) -> Floats:
        positions = rng.random((members, len(self.lower)))
        if self.start is not None:
            span = self.upper - self.lower + self.whole
            start = (self.start - self.lower + self.whole / 2) / np.where(span > 0, span, 1)
            if self.scatter is not None:
                positions = rng.normal(start, self.scatter, positions.shape)
            positions[0] = start
        return positions.clip(0, 1)


@dataclass(frozen=True)
class Solution:
    genes: Floats
    cost: float
    history: Floats  # the lowest cost so far: at the start, and after each generation


@dataclass(frozen=True)
class Optimiser(ABC):
    population: int = 30
    generations: int = 100

    def minimise(
        self,
        problem: Problem,
        random_state: int | np.random.Generator | None = None,
        progress: Progress | None = None,
    ) -> Solution:
        """The best member that any generation held. A cost of NaN counts as the worst."""
        if self.population < 6 or self.generations < 0:
            raise ValueError("Give a population of 6 or more, and 0 or more generations.")
        if np.any(problem.lower > problem.upper):
            raise ValueError("Each lower bound must be at most its upper bound.")
        rng = np.random.default_rng(random_state)
        report = stage(progress)
        moves = self.moves(problem.first_positions(self.population, rng), rng)
        positions = next(moves)
        best, lowest, history = problem.genes(positions[0]), np.inf, []
        for generation in range(self.generations + 1):
            genes = problem.genes(positions)
            costs = np.asarray(problem.cost(genes), dtype=float)
            costs = np.where(np.isnan(costs), np.inf, costs)
            if costs.min() < lowest:
                best, lowest = genes[costs.argmin()], float(costs.min())
            history.append(lowest)
            report((generation + 1) / (self.generations + 1))
            if generation < self.generations:
                positions = moves.send(costs)
        return Solution(best, lowest, np.array(history))

    @abstractmethod
    def moves(self, positions: Floats, rng: np.random.Generator) -> Moves:
        """Yields `positions`, and then each of the generations that follow."""
