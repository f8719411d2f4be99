"""Envelope spectra of a whitened signal, in a bank of bands."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from diagnostics.arrays import Floats, Singles

# The spectrum is cut into this many bands, which overlap by half.
SPLITS = (1, 2, 4, 8, 16, 32)
# Whitening turns the jump between a capture's end and its start into an impact: fade that out.
FADED_SHARE = 0.02


class Whitened(NamedTuple):
    spectrum: NDArray[np.complex64]
    resolution: float


@dataclass(frozen=True)
class EnvelopeSpectra:
    """A row for each band. Power is the square of the depth to which the envelope is modulated."""

    bands: list[tuple[float, float]]  # Hz
    resolution: float  # Hz from one column to the next
    power: Floats
    floor: Floats  # the mean power of the noise around each column


def whiten(signal: Floats, sample_rate: float, line_height: float = 0.0) -> Whitened:
    """Makes the spectrum flat, so that no tone or resonance drowns the others.

    By default only the phase is kept (cepstrum pre-whitening). Gear mesh, shaft harmonics and hum
    are then no louder than any other frequency, while impacts, which line up the phases of many
    frequencies, stand out. Impacts with no slip at all are lines themselves: to keep those, let
    lines stand up to `line_height` times the amplitude around them.
    """
    length = fft.prev_fast_len(len(signal), real=True)
    centred = signal[:length] - signal[:length].mean()
    spectrum = fft.rfft(centred / max(np.abs(centred).max(), np.finfo(float).tiny))[1:]
    divisor = np.maximum(np.abs(spectrum), 1e-12)
    if line_height:
        around = ndimage.median_filter(divisor, len(divisor) // 200 * 2 + 1, mode="mirror")
        divisor = np.maximum(around, divisor / line_height)
    return Whitened((spectrum / divisor).astype(np.complex64), sample_rate / length)


def envelope_spectra(whitened: Whitened, highest: float, floor_width: float) -> EnvelopeSpectra:
    """Spectra up to `highest` Hz, with the noise measured over `floor_width` Hz."""
    white, resolution = whitened
    columns = min(int(highest / resolution) + 2, len(white) // 2)
    bands, powers = [], []
    for split in SPLITS:
        width = len(white) // split
        if width < max(1.5 * columns, 256) and split > 1:  # too narrow to hold the harmonics
            break
        starts = range(0, len(white) - width + 1, width // 2)
        parts = np.array([white[start : start + width] for start in starts])
        envelopes = np.abs(fft.ifft(parts, fft.next_fast_len(width + 2 * columns, real=True)))
        fade = _fade(envelopes.shape[1])
        envelopes /= (envelopes @ fade / fade.sum())[:, None]
        lines = fft.rfft((envelopes - 1) * fade)[:, :columns]
        powers.append((2 * np.abs(lines) / fade.sum()) ** 2)
        bands += [(start * resolution, (start + width) * resolution) for start in starts]
    power = np.vstack(powers).astype(np.float64)
    return EnvelopeSpectra(bands, resolution, power, _floor(power, floor_width / resolution))


def _fade(length: int) -> Singles:
    from_end = np.minimum(np.arange(length), np.arange(length)[::-1])
    return (np.sin(np.pi / 2 * np.minimum(from_end / (FADED_SHARE * length), 1)) ** 2).astype("f4")


def _floor(power: Floats, width: float) -> Floats:
    """Lines leave a median alone, and the median of noise power is ln 2 of its mean."""
    size = max(int(width), 60) | 1
    medians = np.array([ndimage.median_filter(row, size, mode="mirror") for row in power])
    return np.maximum(ndimage.uniform_filter1d(medians, size // 2) / np.log(2), 1e-20)
