"""What a set of rules says about rows of inputs, (rows, attributes) with NaN for unknown."""

import numpy as np

from diagnostics.arrays import Floats, Indices
from diagnostics.belief_rules import kernels
from diagnostics.belief_rules.rules import Rules
from diagnostics.threads import spread

_RULE_VISITS_PER_THREAD = 50_000


def infer(rules: Rules, inputs: Floats) -> Floats:
    """Beliefs, (rows, grades). What a row lacks of 1 is unassigned."""
    combined = np.empty((len(inputs), len(rules.utilities)))

    def work(start: int, stop: int) -> None:
        rows, beliefs = inputs[start:stop], combined[start:stop]
        kernels.infer(rows, *_matching(rules), rules.beliefs, beliefs)
        if np.isnan(rows).any():
            beliefs *= completeness(rows)[:, None]

    spread(work, len(inputs), _RULE_VISITS_PER_THREAD >> inputs.shape[1])
    return combined


def completeness(inputs: Floats) -> Floats:
    """The share of each row's inputs that is known, which is the most belief that it can get."""
    return np.asarray(1.0 - np.isnan(inputs).mean(axis=1))


def middle_utility(utilities: Floats) -> float:
    return float(utilities.min() + utilities.max()) / 2


def expected_utility(beliefs: Floats, utilities: Floats) -> Floats:
    """The middle of the range of utility that the unassigned belief leaves open."""
    middle = middle_utility(utilities)
    return beliefs @ (utilities - middle) + middle


def utility_range(beliefs: Floats, utilities: Floats) -> Floats:
    """(rows, 2): the utility if the unassigned belief went to the lowest or the highest grade."""
    unassigned = np.maximum(1.0 - beliefs.sum(axis=1, keepdims=True), 0.0)
    extremes = np.array([utilities.min(), utilities.max()])
    return np.asarray((beliefs @ utilities)[:, None] + unassigned * extremes)


def activation_counts(rules: Rules, inputs: Floats) -> Floats:
    """How many of the rows activate each rule."""
    return kernels.tally(inputs, *_matching(rules))[0]


def activation_weights(rules: Rules, row: Floats) -> Floats:
    """Each rule's share in the answer for one row."""
    return kernels.tally(np.array([row], dtype=float), *_matching(rules))[1]


def _matching(rules: Rules) -> tuple[Floats, Indices, Floats, Floats]:
    return rules.grid, rules.sizes, rules.attribute_weights, rules.rule_weights
