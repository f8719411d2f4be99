"""How well a label fits among its neighbours (Muhlenbach, Lallich and Zighed, 2004)."""

import numpy as np
from scipy.special import ndtr

from diagnostics.arrays import Floats, Indices


def cut_edge_confidence(
    labels: Indices,
    neighbour_labels: Indices,
    distances: Floats,
    class_shares: Floats,
) -> Floats:
    """For each row, the chance that labels dealt at random would cut more edge weight.

    An edge is cut where the neighbour has another label. `neighbour_labels` and `distances` are
    (rows, neighbours).
    """
    weights = 1 / (1 + distances)
    cut = (weights * (neighbour_labels != labels[:, None])).sum(axis=1)
    share = class_shares[labels]
    mean = (1 - share) * weights.sum(axis=1)
    deviation = np.sqrt(share * (1 - share) * (weights**2).sum(axis=1))
    return ndtr((mean - cut) / np.maximum(deviation, 1e-12))
