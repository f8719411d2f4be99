"""Small networks: trained by scikit-learn, and kept as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from sklearn.neural_network import MLPRegressor

from diagnostics.arrays import Floats, Singles
from diagnostics.progress import Progress

_HIDDEN = (64, 32)
_BATCH = 256
_STEPS_AT_ONCE = 50
_ALPHA = 0.03  # the penalty on large weights
_RATE = 5e-3


@dataclass(frozen=True)
class Networks:
    """Networks of one shape. The first axis of each array counts them."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    last: Floats
    last_bias: Floats

    @classmethod
    def train(
        cls,
        inputs: Singles,
        targets: Floats,
        steps: int,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Self:
        """One network, whose weights are averaged over the last third of its training."""
        centre, spread = inputs.mean(axis=0, dtype=float), inputs.std(axis=0, dtype=float)
        spread[spread == 0] = 1
        network = MLPRegressor(
            hidden_layer_sizes=_HIDDEN,
            alpha=_ALPHA,
            batch_size=_BATCH,
            learning_rate_init=_RATE,
            shuffle=False,
            random_state=int(rng.integers(2**31)),
        )
        rounds, kept = max(steps // _STEPS_AT_ONCE, 1), []
        for done in range(1, rounds + 1):
            rows = rng.integers(len(inputs), size=_BATCH * _STEPS_AT_ONCE)
            scaled = ((inputs[rows] - centre) / spread).astype(np.float32)
            network.partial_fit(scaled, targets[rows].astype(np.float32))
            if done > rounds * 2 / 3:
                layers = zip(network.coefs_, network.intercepts_, strict=True)
                kept.append([array.astype(float) for layer in layers for array in layer])
            progress(done / rounds)
        first, bias, *rest = (np.mean(arrays, axis=0) for arrays in zip(*kept, strict=True))
        # With the scaling folded into the first layer, the network takes inputs as they come.
        arrays = [first / spread[:, None], bias - (centre / spread) @ first, *rest]
        return cls(*(array[None] for array in arrays))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def predict(self, inputs: Floats) -> Floats:
        """The mean of the networks' answers, each kept from 0 to 1."""
        hidden = np.maximum(inputs @ self.first + self.first_bias[:, None], 0)
        hidden = np.maximum(hidden @ self.second + self.second_bias[:, None], 0)
        return (hidden @ self.last + self.last_bias[:, None])[..., 0].clip(0, 1).mean(axis=0)
