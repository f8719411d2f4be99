"""Weights by gradient, as in neighbourhood components analysis (Goldberger and others, 2004).

Each case is left out in turn, and the others vote, each by exp(−Σ weight · distance).
"""

import numpy as np
from scipy.optimize import minimize

from diagnostics.arrays import Floats, Indices
from diagnostics.cases.similarity import Scale, balanced_order
from diagnostics.progress import Progress

MOST_CASES = 1500
_MOST_DISTANCES = 40_000_000  # of numeric columns, which are kept for every pair
_STEPS = 40
_STRAY = 0.01  # added to a case's chance, so that one with a wrong mode cannot bend the weights
_LOG_LIMIT = 7.0
_LINEAR, _SQUARE, _UNEVEN = 0.3, 0.15, 0.05  # the parts of the penalty
_SOFTENING = 0.7  # new cases lie farther from their neighbours than those that set the weights


class Objective:
    """Takes the logarithm of a common weight, then that of each group's ratio to it."""

    def __init__(
        self, cases: Floats, labels: Indices, groups: Indices, scale: Scale, penalty: float
    ) -> None:
        self.groups, self.ticked, self.penalty = groups, scale.ticked, penalty
        self.ticks = np.nan_to_num(cases[:, scale.ticked]).astype(np.float32)
        numbers = cases[:, ~scale.ticked]
        numeric = scale.only(~scale.ticked)
        pairs = [numeric.distances(case, numbers).astype(np.float32) for case in numbers]
        self.distances = np.concatenate(pairs)
        self.same = (labels == labels[:, None]).astype(np.float32)

    def __call__(self, logs: Floats) -> tuple[float, Floats]:
        weights = np.exp(logs[0] + logs[1:])[self.groups].astype(np.float32)
        # Between ticks x and y the distance is (1 − xy) ÷ 2, with 0 for unknown.
        closeness = (self.ticks * (weights[self.ticked] / 2)) @ self.ticks.T
        if self.distances.size:
            closeness -= (self.distances @ weights[~self.ticked]).reshape(closeness.shape)
        np.fill_diagonal(closeness, -np.inf)
        closeness -= closeness.max(axis=1, keepdims=True)
        shares = np.exp(np.maximum(closeness, -40))  # smaller numbers are slow, and add nothing
        shares /= shares.sum(axis=1, keepdims=True)
        right = (shares * self.same).sum(axis=1, keepdims=True)
        pull = shares * (right - self.same) / (right + _STRAY)
        slopes = np.empty(len(weights))
        slopes[self.ticked] = ((pull @ self.ticks) * self.ticks).sum(axis=0) / 2
        slopes[~self.ticked] = -(pull.ravel() @ self.distances)
        cost, cost_slopes = self._cost(logs)
        by_group = np.bincount(self.groups, slopes * weights)
        loss = -np.log(right + _STRAY).sum(dtype=float) + self.penalty * cost
        return float(loss), np.r_[by_group.sum(), by_group] + self.penalty * cost_slopes

    def _cost(self, logs: Floats) -> tuple[float, Floats]:
        """Heavy weights fit the training cases too well, and few cases say little about ratios."""
        ratios = logs[1:]
        weights = np.exp(logs[0] + ratios)
        cost = _LINEAR * weights.sum() + (_SQUARE * weights**2 + _UNEVEN * ratios**2).sum() / 2
        slopes = _LINEAR * weights + _SQUARE * weights**2
        return float(cost), np.r_[slopes.sum(), slopes + _UNEVEN * ratios]


def learn_weights(
    cases: Floats,
    labels: Indices,
    groups: Indices,
    scale: Scale,
    penalty: float,
    rng: np.random.Generator,
    progress: Progress,
) -> Floats:
    """One for each group. `penalty` holds them small, and towards being equal."""
    most = min(MOST_CASES, int(np.sqrt(_MOST_DISTANCES / max((~scale.ticked).sum(), 1))))
    if len(cases) > most:
        sample = balanced_order(labels, rng)[:most]
        cases, labels = cases[sample], labels[sample]
    objective = Objective(cases, labels, groups, scale, penalty)
    start = np.zeros(groups.max() + 2)
    start[0] = np.log(8 / np.sqrt(len(groups)))
    done = iter(np.arange(1, _STEPS + 1) / _STEPS)
    logs = minimize(
        objective,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=[(-_LOG_LIMIT, _LOG_LIMIT)] * len(start),
        callback=lambda logs: progress(float(next(done, 1.0))),
        options={"maxiter": _STEPS, "ftol": 1e-5},
    ).x
    return np.asarray(_SOFTENING * np.exp(logs[0] + logs[1:]))
