"""The numbers that stand for a capture in trends and learned models."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from diagnostics.arrays import Floats
from diagnostics.vibration.modes import eemd, imf_entropy
from diagnostics.vibration.names import BANDS, ENTROPIES, MODE_SHARES, MODE_WINDOW, SCORES
from diagnostics.vibration.signals import kurtosis


def capture_values(signal: Floats, modes: Floats, scores: Mapping[str, float]) -> dict[str, float]:
    """Level and shape, fault scores where there are any, bands, and the modes' entropies."""
    centred = signal - signal.mean()
    level, peak = float(centred.std()), float(np.abs(centred).max())
    values = {
        "rms": level,
        "peak": peak,
        "crest_factor": peak / level,
        "kurtosis": kurtosis(signal),
    }
    values |= {SCORES[fault]: score for fault, score in scores.items()}
    power = np.abs(fft.rfft(centred / peak)) ** 2
    edges = np.linspace(0, len(power), len(BANDS) + 1).astype(int)
    bands = np.array([power[start:stop].sum() for start, stop in pairwise(edges)])
    values |= zip(BANDS, _decibels(bands), strict=True)
    if len(signal) >= MODE_WINDOW:  # an entropy grows with the length, so that has to be fixed
        modes = modes[: len(ENTROPIES)]
        values |= zip(ENTROPIES, imf_entropy(modes).tolist(), strict=True)
        values |= zip(MODE_SHARES, _decibels((modes**2).sum(axis=1)), strict=False)
    return values


def capture_modes(signal: NDArray[np.floating]) -> Floats:
    """The modes of the middle of a capture, where it has settled. They are the same each time."""
    start = max(len(signal) - MODE_WINDOW, 0) // 2
    return eemd(signal[start : start + MODE_WINDOW], random_state=0)


def _decibels(energies: Floats) -> list[float]:
    shares = energies / (energies.sum() or 1)
    return (10 * np.log10(np.maximum(shares, 1e-12))).tolist()
