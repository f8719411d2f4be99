"""Simulated failure cases in the shape of Xu, Zhang and Chen's: 343 features in three groups."""

import numpy as np

from diagnostics.arrays import Floats, Indices

GROUPS = np.repeat([0, 1, 2], [57, 58, 228])


def simulate_cases(
    count: int = 358, informative: int = 0, modes: int = 5, seed: int = 0
) -> tuple[Floats, Indices]:
    """The features and modes. Only the `informative` group depends on the mode."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(count) % modes)
    typical = rng.choice([0.2, 0.8], size=(modes, len(GROUPS)))
    chances = np.where(informative == GROUPS, typical, 0.4)
    cases = np.where(rng.random((count, len(GROUPS))) < chances[labels], 1.0, -1.0)
    cases[rng.random(cases.shape) < 0.2] = np.nan
    return cases, labels
