"""Inference and its gradient, visiting only the rules that a row activates."""

import numpy as np
from numba import njit

from diagnostics.arrays import Floats, Indices
from diagnostics.evidence.combination import accumulate, begin, finish

# A rule that fires alone has weight 1, which makes a factor of the ER products 0. The gradient
# divides by each factor.
_ALMOST_ONE = 1.0 - 1e-9


@njit(inline="always", error_model="numpy")
def _match(grid: Floats, attribute: int, size: int, value: float) -> tuple[int, float]:
    """The referential value at or below `value`, and the degree to which the next one matches."""
    low = 0
    for index in range(1, size - 1):
        low += value >= grid[attribute, index]
    upper = (value - grid[attribute, low]) / (grid[attribute, low + 1] - grid[attribute, low])
    return low, min(max(upper, 0.0), 1.0)


@njit(inline="always", error_model="numpy")
def _activate(
    inputs: Floats,
    row: int,
    grid: Floats,
    sizes: Indices,
    attribute_weights: Floats,
    active: Indices,
    strengths: Floats,
) -> int:
    """Lists the rules that a row matches, and how well up to a common factor. Returns how many.

    A missing input matches every one of its referential values alike.
    """
    count = 1
    active[0] = 0
    strengths[0] = 1.0
    for attribute in range(len(sizes)):
        size = sizes[attribute]
        value = inputs[row, attribute]
        if np.isnan(value):
            for level in range(size - 1, -1, -1):
                for index in range(count):
                    active[level * count + index] = active[index] * size + level
                    strengths[level * count + index] = strengths[index]
            count *= size
            continue
        low, upper = _match(grid, attribute, size, value)
        if upper == 0.0 or upper == 1.0:
            for index in range(count):
                active[index] = active[index] * size + low + int(upper)
            continue
        odds = upper / (1.0 - upper)
        if attribute_weights[attribute] != 1.0:
            odds **= attribute_weights[attribute]
        for index in range(count):
            active[index] = active[index] * size + low
            active[count + index] = active[index] + 1
            strengths[count + index] = strengths[index] * odds
        count *= 2
    return count


@njit(inline="always", error_model="numpy")
def _weigh(active: Indices, strengths: Floats, count: int, rule_weights: Floats) -> None:
    """Turns the strengths into activation weights, which add up to 1 unless all are 0."""
    total = 0.0
    for index in range(count):
        strengths[index] *= rule_weights[active[index]]
        total += strengths[index]
    scale = 1.0 / total if total > 0.0 else 0.0
    for index in range(count):
        strengths[index] *= scale


@njit(nogil=True, cache=True, error_model="numpy")
def infer(
    inputs: Floats,
    grid: Floats,
    sizes: Indices,
    attribute_weights: Floats,
    rule_weights: Floats,
    beliefs: Floats,
    combined: Floats,
) -> None:
    """Fills `combined`, (rows, grades)."""
    rules, grades = beliefs.shape
    active, weights = np.empty(rules, np.intp), np.empty(rules)
    masses = np.empty(grades + 2)
    for row in range(len(inputs)):
        count = _activate(inputs, row, grid, sizes, attribute_weights, active, weights)
        _weigh(active, weights, count, rule_weights)
        begin(masses)
        for index in range(count):
            accumulate(masses, beliefs, active[index], weights[index], weights[index])
        finish(masses)
        for grade in range(grades):
            combined[row, grade] = masses[grade]


@njit(nogil=True, cache=True, error_model="numpy")
def tally(
    inputs: Floats, grid: Floats, sizes: Indices, attribute_weights: Floats, rule_weights: Floats
) -> tuple[Floats, Floats]:
    """For each rule, the rows that activate it, and the sum of its activation weights."""
    rules = len(rule_weights)
    active, weights = np.empty(rules, np.intp), np.empty(rules)
    counts, sums = np.zeros(rules), np.zeros(rules)
    for row in range(len(inputs)):
        count = _activate(inputs, row, grid, sizes, attribute_weights, active, weights)
        _weigh(active, weights, count, rule_weights)
        for index in range(count):
            counts[active[index]] += weights[index] > 0.0
            sums[active[index]] += weights[index]
    return counts, sums


@njit(nogil=True, cache=True, error_model="numpy")
def error_and_slopes(  # noqa: C901  One pass, as the backward half needs all of the forward's state.
    inputs: Floats,
    targets: Floats,
    completeness: Floats,
    wanted: Floats,
    belief_weight: float,
    grid: Floats,
    sizes: Indices,
    attribute_weights: Floats,
    rule_weights: Floats,
    beliefs: Floats,
    positions: Indices,
    gains: Floats,
    by_beliefs: Floats,
    by_rule: Floats,
    by_attribute: Floats,
    by_grid: Floats,
) -> float:
    """The sum of squared errors. Adds its gradient to the `by_` arrays; `by_rule` is by log weight.

    `gains` and `targets` are measured from the middle utility, which unassigned belief has.
    `belief_weight` times the squared distance of the beliefs from `wanted` is part of the error.
    """
    rules, grades = beliefs.shape
    active, weights, by_weight = np.empty(rules, np.intp), np.empty(rules), np.empty(rules)
    masses, by_product = np.empty(grades + 2), np.empty(grades)
    squared = 0.0
    for row in range(len(inputs)):
        count = _activate(inputs, row, grid, sizes, attribute_weights, active, weights)
        _weigh(active, weights, count, rule_weights)
        begin(masses)
        for index in range(count):
            weights[index] *= _ALMOST_ONE
            accumulate(masses, beliefs, active[index], weights[index], weights[index])
        total, output = masses[: grades + 1].sum(), 0.0
        share = completeness[row] / total if total > 0.0 else 0.0  # from a mass to its belief
        for grade in range(grades):
            output += float(share * masses[grade] * gains[grade])
        error = output - targets[row]
        squared += error * error
        expected = 0.0
        for grade in range(grades):
            gap = share * masses[grade] - wanted[row, grade]
            squared += belief_weight * gap * gap
            by_product[grade] = 2.0 * (error * gains[grade] + belief_weight * gap)
            expected += by_product[grade] * masses[grade]
        if total <= 0.0:
            continue
        expected /= total

        # From the slopes by the beliefs to those by the logarithms of the ER rule's products:
        # A, which has one for each grade, B and C.
        product_b = masses[grades] + masses[grades + 1]
        by_b = -share * expected
        for grade in range(grades):
            by_mass = share * (by_product[grade] - expected)
            by_b -= by_mass
            by_product[grade] = by_mass * (masses[grade] + product_b)
        by_b *= product_b
        by_c = share * expected * masses[grades + 1]

        mean = 0.0
        for index in range(count):
            rule, weight = active[index], weights[index]
            assigned = 0.0
            for grade in range(grades):
                assigned += beliefs[rule, grade]
            rest = max(1.0 - weight * assigned, 1.0 - weight)
            shared, slope = by_b / rest, -by_c / (1.0 - weight)
            for grade in range(grades):
                own = by_product[grade] / (weight * beliefs[rule, grade] + rest)
                by_beliefs[rule, grade] += weight * own
                slope += own * beliefs[rule, grade]
                shared += own
            for grade in range(grades):
                by_beliefs[rule, grade] -= weight * shared
            by_weight[index] = slope - shared * assigned
            mean += weight * by_weight[index]
        for index in range(count):  # back through the weights' normalisation, to log strengths
            by_weight[index] = weights[index] * (by_weight[index] - mean / _ALMOST_ONE)
            by_rule[active[index]] += by_weight[index]

        for attribute in range(len(sizes)):
            low, upper = _match(grid, attribute, sizes[attribute], inputs[row, attribute])
            if np.isnan(inputs[row, attribute]) or not 0.0 < upper < 1.0:
                continue
            by_odds = 0.0
            for index in range(count):
                by_odds += by_weight[index] * (positions[active[index], attribute] > low)
            by_attribute[attribute] += by_odds * np.log(upper / (1.0 - upper))
            gap = grid[attribute, low + 1] - grid[attribute, low]
            by_odds *= attribute_weights[attribute] / gap
            by_grid[attribute, low] -= by_odds / upper
            by_grid[attribute, low + 1] -= by_odds / (1.0 - upper)
    return squared
