"""What the networks see at each cycle, and the examples that they learn from."""

import numpy as np

from diagnostics.arrays import Floats, Singles
from diagnostics.life.curves import fill_gaps, smooth_curve, trace, trailing_sums

# Lengths are shares of the cap on life, which sets the time scale of the part.
EARLY_LIFE = 0.24
_OTHER_BEGINNINGS = (0.08, 0.48, 0.96)
_WINDOWS = (0.04, 0.08, 0.16, 0.32, 0.64, 1.28)
_SHORTEST_SLOPE = 0.16

_STRETCH = 0.15  # the deviation of the logarithm of a replay's length
_SHIFT = 0.15  # the deviation of its level
_LATE_STARTS = 0.05


def cycles(share: float, max_life: float) -> int:
    return max(round(share * max_life), 2)


def features(indices: Floats, max_life: float) -> Floats:
    """A row for each cycle, made from that cycle and those before it alone.

    The age; each index's level early in life; and its rise since then and its slope, over windows
    of several lengths.
    """
    indices = fill_gaps(indices)
    age = np.arange(1.0, len(indices) + 1)[:, None]
    means_so_far = indices.cumsum(axis=0) / age

    def beginning(share: float) -> Floats:
        return means_so_far[np.minimum(np.arange(len(indices)), cycles(share, max_life) - 1)]

    early = beginning(EARLY_LIFE)
    columns = [age / max_life, np.log(age / max_life + 0.08), early]
    columns += [beginning(share) - early for share in _OTHER_BEGINNINGS]
    for share in _WINDOWS:
        window = cycles(share, max_life)
        count = np.minimum(age, window)
        total = trailing_sums(indices, window)
        columns.append(total / count - early)
        if share >= _SHORTEST_SLOPE:
            moment = trailing_sums(indices * age, window) - (age - (count - 1) / 2) * total
            # The last term holds the slope near 0 while the window is still nearly empty.
            columns.append(moment / ((count**3 - count) / 12 + window**3 / 200))
    return np.hstack(columns)


def lives(length: int, failed: bool, max_life: float) -> Floats:
    """The capped life left after each row. NaN where a part that did not fail leaves it open."""
    ahead = np.arange(length - 1.0, -1, -1)
    return np.where(ahead >= max_life, max_life, ahead if failed else np.nan)


def examples(
    indices: Floats, failed: bool, max_life: float, replays: int, rng: np.random.Generator
) -> tuple[Singles, Floats]:
    """Features and lives from one history, and from replays of it.

    A replay follows the same trend, faster or slower, higher or lower, with the noise drawn afresh.
    From a few dozen histories a network would otherwise learn to know each by its noise. Some
    replays start late, as does the record of a part that was already worn when it was first seen.
    """
    curve = smooth_curve(indices)
    noise = fill_gaps(indices) - trace(curve, len(indices))
    series = [indices]
    for _ in range(replays):
        length = max(round(len(indices) * np.exp(rng.normal(0, _STRETCH))), 2)
        replay = trace(curve, length) + noise[rng.integers(len(noise), size=length)]
        replay += rng.normal(0, _SHIFT, replay.shape[1])
        series.append(replay[rng.integers(length) if rng.random() < _LATE_STARTS else 0 :])
    inputs = np.vstack([features(each, max_life) for each in series], dtype=np.float32)
    targets = np.concatenate([lives(len(each), failed, max_life) for each in series])
    return inputs[~np.isnan(targets)], targets[~np.isnan(targets)]
