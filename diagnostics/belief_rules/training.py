"""Refines an expert's rules from rows, whole or in parts (the activation-rate method)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cmaes import CMA, SepCMA
from scipy.optimize import Bounds, minimize

from diagnostics.arrays import Floats
from diagnostics.belief_rules.inference import activation_counts, infer
from diagnostics.belief_rules.objective import Objective
from diagnostics.belief_rules.rules import Rules
from diagnostics.progress import Progress

_FIRST_STEP = 0.1
_LARGEST_FULL_COVARIANCE = 1000  # beyond it, each generation's eigenvectors would take seconds


@dataclass(frozen=True)
class Training:
    optimizer: str = "gradient"
    min_activation_rate: float = 0.0
    n_partitions: int = 1
    penalty: float = 10.0
    movable: Sequence[int] = ()  # the attributes whose inner referential values may move
    max_iter: int = 100
    seed: int = 0
    belief_weight: float = 0.0


@dataclass(frozen=True)
class Part:
    """The rules that one part of the rows gave."""

    rules: Rules
    activations: float  # of the rules that it trained: its say in the average
    n_parameters: int = 0


def rates(counts: Floats) -> Floats:
    return counts / (counts.sum() or 1.0)


def train_part(
    expert: Rules,
    inputs: Floats,
    targets: Floats,
    training: Training,
    part: int = 0,
    progress: Progress = lambda fraction: None,
) -> Part:
    """Trains on every `n_partitions`-th row, from row `part`. Parts need nothing of each other."""
    rows = slice(part, None, training.n_partitions)
    own = np.ascontiguousarray(inputs[rows])
    counts = activation_counts(expert, own)
    # A rule that is rare overall stays the expert's, however its rows fall among the parts.
    overall = rates(activation_counts(expert, inputs))
    free = np.minimum(rates(counts), overall) > training.min_activation_rate
    if not free.any():
        return Part(expert, 0.0)
    movable = np.isin(np.arange(inputs.shape[1]), training.movable)
    # Each part sees a share of the rows, so it takes the same share of the penalty.
    penalty = training.penalty / training.n_partitions
    objective = Objective(
        expert, own, targets[rows], free, penalty, movable, training.belief_weight
    )
    best = OPTIMIZERS[training.optimizer](objective, training, progress)
    n_parameters = int((objective.lower < objective.upper).sum())
    return Part(objective.rules(best), float(counts[free].sum()), n_parameters)


def part_weights(parts: Sequence[Part]) -> Floats:
    activations = np.array([part.activations for part in parts])
    return rates(activations if activations.any() else np.ones(len(parts)))


def infer_together(parts: Sequence[Part], inputs: Floats) -> Floats:
    """The weighted average of the parts' beliefs."""
    if len(parts) == 1:
        return infer(parts[0].rules, inputs)
    beliefs = [infer(part.rules, inputs) for part in parts]
    return np.asarray(np.average(beliefs, axis=0, weights=part_weights(parts)))


def average_rules(parts: Sequence[Part]) -> Rules:
    """One table that sums up the parts, for reading. What they all share is kept to the digit."""
    weights = part_weights(parts)

    def average(tables: Sequence[Floats]) -> Floats:
        mean = np.average(tables, axis=0, weights=weights)
        return np.clip(mean, np.min(tables, axis=0), np.max(tables, axis=0))

    rules = [part.rules for part in parts]
    importance = average([each.attribute_weights for each in rules])
    return Rules(
        tuple(map(average, zip(*(each.referential_values for each in rules), strict=True))),
        rules[0].utilities,
        average([each.beliefs for each in rules]),
        average([each.rule_weights for each in rules]),
        importance / importance.max(),
    )


def _by_gradient(objective: Objective, training: Training, progress: Progress) -> Floats:
    steps = iter(range(1, training.max_iter + 2))
    result = minimize(
        objective.cost_and_slopes,
        objective.start,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(objective.lower, objective.upper),
        callback=lambda _: progress(next(steps) / training.max_iter),
        options={"maxiter": training.max_iter, "ftol": 1e-7},
    )
    return np.asarray(result.x)


def _by_projected_cma(objective: Objective, training: Training, progress: Progress) -> Floats:
    """P-CMA-ES: CMA-ES with each candidate projected onto the constraints."""
    moving = objective.lower < objective.upper
    best, least = objective.start, objective.cost_and_slopes(objective.start)[0]
    strategy = CMA if moving.sum() <= _LARGEST_FULL_COVARIANCE else SepCMA
    search = strategy(mean=objective.start[moving], sigma=_FIRST_STEP, seed=training.seed)
    for generation in range(training.max_iter):
        scored = []
        for _ in range(search.population_size):
            candidate = objective.start.copy()
            candidate[moving] = search.ask()
            candidate = objective.project(candidate)
            cost = objective.cost_and_slopes(candidate)[0]
            scored.append((candidate[moving], cost))
            if cost < least:
                best, least = candidate, cost
        search.tell(scored)
        progress((generation + 1) / training.max_iter)
    return best


OPTIMIZERS = {"gradient": _by_gradient, "p-cma-es": _by_projected_cma}
