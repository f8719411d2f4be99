"""A fitted classifier with the default networks, as plain arrays and back."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagnostics.tri_training.classifier import TriTrainingClassifier, small_network

_MISFIT = "The stored networks do not fit together."


def to_arrays(classifier: TriTrainingClassifier) -> dict[str, NDArray[Any]]:
    arrays = {"classes": classifier.classes_, "mean": classifier.mean_, "scale": classifier.scale_}
    for number, network in enumerate([*classifier.estimators_, *classifier.committee_]):
        layers = [*network.coefs_, *network.intercepts_]
        arrays |= {f"network{number}_{place}": layer for place, layer in enumerate(layers)}
    return arrays


def from_arrays(arrays: Mapping[str, Any]) -> TriTrainingClassifier:
    """Raises ValueError where the shapes do not fit."""
    classifier = TriTrainingClassifier()
    classes, mean, scale = (np.asarray(arrays[name]) for name in ("classes", "mean", "scale"))
    if classes.ndim != 1 or mean.ndim != 1 or mean.shape != scale.shape or not (scale > 0).all():
        raise ValueError(_MISFIT)
    if not 2 <= len(classes) <= 1_000 or len(mean) > 10_000:
        raise ValueError(_MISFIT)
    classifier.classes_, classifier.mean_, classifier.scale_ = classes, mean, scale
    classifier.n_features_in_, networks = len(mean), []
    for number in range(6):
        # One step on a row for each class sets up a network of the right shape, to be filled in.
        network = small_network().set_params(max_iter=1, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            network.fit(np.zeros((len(classes), len(mean))), np.arange(len(classes)))
        for place, layer in enumerate([*network.coefs_, *network.intercepts_]):
            stored = np.asarray(arrays[f"network{number}_{place}"], dtype=float)
            if stored.shape != layer.shape or not np.isfinite(stored).all():
                raise ValueError(_MISFIT)
            layer[...] = stored
        networks.append(network)
    classifier.estimators_, classifier.committee_ = networks[:3], networks[3:]
    return classifier
