"""Ensemble empirical mode decomposition (Wu and Huang, 2009), and the entropies of its modes."""

import numpy as np
from numpy.typing import ArrayLike

from diagnostics.arrays import Floats, Singles
from diagnostics.threads import spread
from diagnostics.vibration.sifting import LANES, sum_of_modes
from diagnostics.vibration.signals import as_signal

# Each thread works in about 800 bytes a sample.
MOST_SAMPLES = 2**20


def eemd(
    signal: ArrayLike,
    n_trials: int = 100,
    noise: float = 0.15,
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
) -> Floats:
    """Splits a signal of n samples into ⌊log₂ n⌋ − 1 modes, the fastest first, and a residue.

    Each trial decomposes the signal plus white noise of `noise` times its deviation, and the
    trials are averaged. A series of noise serves two trials, once with each sign, so it cancels.
    Returns (modes + 1, n). The rows add up to the signal.
    """
    values = as_signal(signal, fewest=4)
    if len(values) > MOST_SAMPLES:
        raise ValueError(f"EEMD takes {MOST_SAMPLES:,} samples at most, not {len(values):,}.")
    if n_trials < 1 or not 0 <= noise < np.inf:
        raise ValueError("EEMD needs at least one trial, and a noise level of 0 or more.")
    n_modes = len(values).bit_length() - 2
    rows = np.zeros((n_modes + 1, len(values)))
    centred = values - values.mean()
    if np.ptp(values) > 0:
        peak = np.abs(centred).max()
        deviation = peak * (centred / peak).std()
        standard = (centred / deviation).astype(np.float32)
        # Batches have their own seeds and are added in order, so threads change nothing.
        seeds = np.random.default_rng(random_state).integers(2**63, size=-(-n_trials // LANES))

        def decompose(batch: int) -> Singles:
            count = min(LANES, n_trials - batch * LANES)
            return sum_of_modes(noisy_trials(standard, count, noise, seeds[batch]), n_modes)

        for totals in spread(lambda *ends: [*map(decompose, range(*ends))], len(seeds)):
            for total in totals:
                rows[:-1] += total
        rows *= deviation / n_trials
    rows[-1] = values - rows[:-1].sum(axis=0)
    return rows


def noisy_trials(standard: Singles, count: int, noise: float, seed: int) -> Singles:
    """Copies of a signal, in pairs with opposite noise. An odd one out has none."""
    series = np.random.default_rng(seed).standard_normal((count // 2, len(standard)), np.float32)
    series *= noise
    return np.vstack([standard + series, standard - series, *[standard] * (count % 2)])


def imf_entropy(imfs: ArrayLike) -> Floats:
    """The Shannon entropy, in nats, of each row's squared samples as shares of their sum.

    It is ln n where the energy is spread evenly over n samples, and falls as it gathers in
    impacts. A row of zeros has 0.
    """
    rows = np.atleast_2d(np.asarray(imfs, dtype=np.float64))
    if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all():
        raise ValueError("The modes must be rows of finite numbers.")
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    energy = (rows / np.where(peaks > 0, peaks, 1)) ** 2
    shares = energy / np.maximum(energy.sum(axis=1, keepdims=True), 1)
    return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1) + 0.0
