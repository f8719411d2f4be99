"""What training minimises, over one vector that holds only what may move."""

from dataclasses import replace

import numpy as np

from diagnostics.arrays import Floats, Mask
from diagnostics.belief_rules import kernels
from diagnostics.belief_rules.inference import completeness, middle_utility
from diagnostics.belief_rules.rules import Rules

_LEAST_WEIGHT = 0.01  # a rule at weight 0 would leave some inputs with no rule at all
_REACH = 0.45  # of the gap to its neighbour, so that referential values never cross
_LEAST_SHARE = 1e-12
_LEAST_NOISE = 1e-3  # of the range of utility: a perfect fit must not make the cost infinite


class Objective:
    """The cost of a vector of beliefs, rule weights, attribute weights and referential values.

    It is n/2 · log(squared error) plus `penalty`/2 times the squared distance from the expert's
    values. That is the posterior under noise of unknown size, so one penalty suits any unit, and
    many or clean rows move the rules further than few or noisy ones.

    Many distributions have the same expected utility. With `belief_weight`, the error also counts
    how far the beliefs are from the grades next to the true utility, so that they can be read.

    A rule's beliefs are held as shares of 1, the last being what it leaves unassigned. That one
    can shrink but not grow.
    """

    def __init__(
        self,
        expert: Rules,
        inputs: Floats,
        targets: Floats,
        free: Mask,
        penalty: float,
        movable: Mask,
        belief_weight: float = 0.0,
    ) -> None:
        """`free` marks the rules that may move, `movable` the attributes whose values may."""
        self.expert, self.free, self.penalty = expert, np.flatnonzero(free), penalty
        middle = middle_utility(expert.utilities)
        self._data = (
            inputs,
            targets - middle,
            completeness(inputs),
            _as_beliefs(targets, expert.utilities),
            belief_weight * float(np.ptp(expert.utilities)) ** 2,
        )
        self._gains = expert.utilities - middle
        self._positions = expert.positions()
        self._least_error = len(inputs) * (_LEAST_NOISE * (np.ptp(expert.utilities) or 1.0)) ** 2

        beliefs, weights = expert.beliefs[free], expert.rule_weights[free]
        self._open = np.maximum(1.0 - beliefs.sum(axis=1), 0.0).round(9)
        shares = np.column_stack([beliefs, self._open])
        most = np.column_stack([np.ones_like(beliefs), self._open])
        inner = np.arange(1, expert.grid.shape[1] - 1) < expert.sizes[:, None] - 1
        attributes, places = np.nonzero(inner & movable[:, None])
        self._moved = attributes, places + 1
        below, above = (np.diff(expert.grid)[attributes, places + side] for side in (0, 1))
        self._steps = np.minimum(below, above)

        def joined(*parts: Floats) -> Floats:
            return np.concatenate([part.ravel() for part in parts])

        importance = expert.attribute_weights
        edges = np.cumsum([0, shares.size, len(weights), len(importance), len(places)])
        self._shares, self._rules, self._attributes, self._shifts = map(slice, edges, edges[1:])
        self.start = joined(shares, weights, importance, np.zeros(len(places)))
        self.upper = joined(
            most, np.ones_like(weights), np.ones_like(importance), _REACH * above / self._steps
        )
        self.lower = joined(
            np.zeros_like(shares),
            np.minimum(weights, _LEAST_WEIGHT),
            np.minimum(importance, _LEAST_WEIGHT),
            -_REACH * below / self._steps,
        )
        # Attribute weights count relative to the largest, so one stays at 1: of the expert's
        # largest, the one that the data least wants lowered.
        slopes = self.cost_and_slopes(self.start)[1][self._attributes]
        self.lower[self._attributes][np.argmin(np.where(importance == 1, slopes, np.inf))] = 1.0

    def rules(self, vector: Floats) -> Rules:
        beliefs, rule_weights, grid = self._tables(vector, self._normalised(vector)[0])
        return replace(
            self.expert,
            referential_values=tuple(
                axis[:size].copy() for axis, size in zip(grid, self.expert.sizes, strict=True)
            ),
            beliefs=beliefs,
            rule_weights=rule_weights,
            attribute_weights=vector[self._attributes].copy(),
        )

    def project(self, vector: Floats) -> Floats:
        """The vector within its bounds, and each rule's shares on the simplex."""
        projected = np.clip(vector, self.lower, self.upper)
        shares = projected[self._shares].reshape(len(self.free), -1)
        raw = vector[self._shares].reshape(shares.shape)[:, :-1]
        # Duchi, Shalev-Shwartz, Singer and Chandra (2008): lower all alike, and stop each at 0.
        excess = np.cumsum(-np.sort(-raw), axis=1) - (1.0 - shares[:, -1:])
        shift = (excess / np.arange(1, raw.shape[1] + 1)).max(axis=1, keepdims=True)
        shares[:, :-1] = np.maximum(raw - shift, 0.0)
        return projected

    def cost_and_slopes(self, vector: Floats) -> tuple[float, Floats]:
        shares, totals = self._normalised(vector)
        beliefs, rule_weights, grid = self._tables(vector, shares)
        importance = vector[self._attributes]
        by_beliefs, by_rule = np.zeros(beliefs.shape), np.zeros(len(beliefs))
        by_attribute, by_grid = np.zeros(len(importance)), np.zeros(grid.shape)
        matching = grid, self.expert.sizes, importance, rule_weights
        filled = by_beliefs, by_rule, by_attribute, by_grid
        squared = self._least_error + kernels.error_and_slopes(
            *self._data, *matching, beliefs, self._positions, self._gains, *filled
        )
        by_shares = np.zeros(shares.shape)
        by_shares[:, :-1] = by_beliefs[self.free]
        by_shares -= (by_shares * shares).sum(axis=1, keepdims=True)
        slopes = np.concatenate(
            [
                (by_shares / totals).ravel(),
                by_rule[self.free] / np.maximum(vector[self._rules], _LEAST_SHARE),
                by_attribute,
                by_grid[self._moved] * self._steps,
            ]
        )
        half, moved = len(self._data[0]) / 2, vector - self.start
        cost = half * np.log(squared) + self.penalty / 2 * (moved @ moved)
        return float(cost), half / squared * slopes + self.penalty * moved

    def _normalised(self, vector: Floats) -> tuple[Floats, Floats]:
        shares = vector[self._shares].reshape(len(self.free), len(self._gains) + 1)
        totals = np.maximum(shares.sum(axis=1, keepdims=True), _LEAST_SHARE)
        return shares / totals, totals

    def _tables(self, vector: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
        expert = self.expert
        beliefs, weights, grid = (
            expert.beliefs.copy(),
            expert.rule_weights.copy(),
            expert.grid.copy(),
        )
        beliefs[self.free] = shares[:, :-1]
        weights[self.free] = vector[self._rules]
        grid[self._moved] += vector[self._shifts] * self._steps
        return beliefs, weights, grid


def _as_beliefs(targets: Floats, utilities: Floats) -> Floats:
    """Each target shared between the two grades that it lies between."""
    order = np.argsort(utilities)
    grades = np.eye(len(utilities))[:, order]
    return np.column_stack([np.interp(targets, utilities[order], grade) for grade in grades])
