"""Finds a fault frequency's harmonics in envelope spectra, and what else could have made them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from diagnostics.arrays import Floats, Indices
from diagnostics.vibration.demodulation import EnvelopeSpectra

HARMONICS = 4
SPEED_ERROR = 0.012
SEARCH = SPEED_ERROR + 0.01  # the elements slip as well
MOST_SLIP = 0.02
# Widths of a line, as shares of its frequency: steady, and smeared by slip or a wandering speed.
SMEARS = (0.002, 0.008, 0.02)
# Evidence is about −ln of the chance that noise gives as much. A search has some 10,000 tries.
LINE_EVIDENCE = 12.0
MAINS_HZ = (50, 60, 100, 120, 300, 360, 400, 800)  # supplies, and their rectified ripple


@dataclass(frozen=True)
class Family:
    """The harmonics of one frequency, in the band that shows them best."""

    band: int
    frequency: float
    smear: float
    evidence: tuple[float, ...]  # for each harmonic
    depth: float  # by which they modulate the envelope, less two standard errors

    @property
    def is_present(self) -> bool:
        """Impacts give harmonics. A single line is a beat or a wobble."""
        first, *others = self.evidence
        return first > LINE_EVIDENCE and max(others) > 6 and sum(self.evidence) > 32


def find_family(spectra: EnvelopeSpectra, nominal: float) -> Family:
    """The likeliest family near `nominal` Hz, over all bands, slips and smears."""
    column = nominal / spectra.resolution
    slips = np.linspace(-SEARCH, SEARCH, int(np.clip(16 * SEARCH * column, 23, 89)))
    centres = np.outer(np.arange(1, HARMONICS + 1), column * (1 + slips))
    ratios = np.cumsum(spectra.power / spectra.floor, axis=1)
    rank, best = -1.0, None
    for smear in SMEARS:
        starts, widths = _windows(centres, smear)
        excess = np.maximum(_window_sums(ratios, starts, widths) / widths, 1)
        evidence = widths * (excess - 1 - np.log(excess))  # (bands, harmonics, slips)
        # The logarithm prefers several fair harmonics to one line that belongs to something else.
        ranks = np.log1p(np.minimum(evidence, 4 * evidence[:, :1]) / 4).sum(axis=1)
        if ranks.max() > rank:
            band, slip = np.unravel_index(ranks.argmax(), ranks.shape)
            rank = ranks.max()
            best = (int(band), smear, starts[:, slip], widths[:, slip], evidence[band, :, slip])
    assert best is not None
    row, smear, starts, widths, evidence = best
    power = _line_power(spectra, row, starts, widths)
    power = np.minimum(power, 2 * power[0])  # the harmonics of an impact do not grow
    noise = spectra.floor[row, np.minimum(starts, spectra.floor.shape[1] - 1)]
    error = np.sqrt((noise * (2 * power + widths * noise)).sum() / max(4 * power.sum(), 1e-20))
    frequency = _peak(spectra.power[row], starts[0], starts[0] + widths[0]) * spectra.resolution
    depth = max(np.sqrt(power.sum()) - 2 * error, 0.0)
    return Family(row, frequency, smear, tuple(evidence.tolist()), float(depth))


def amplitudes(spectra: EnvelopeSpectra, family: Family, offsets: ArrayLike) -> Floats:
    """Of the lines that lie `offsets` Hz from a family's first, in its band."""
    centres = np.abs(family.frequency + np.asarray(offsets)) / spectra.resolution
    starts, widths = _windows(centres, family.smear, spare=2)
    return np.sqrt(_line_power(spectra, family.band, starts, widths))


def belongs_elsewhere(spectra: EnvelopeSpectra, family: Family, shaft: float) -> bool:
    """Whether its first line is a sideband of another, or one of a closer-spaced comb."""
    own = amplitudes(spectra, family, [0])[0]
    closest = max(5 * spectra.resolution, 2 * family.smear * family.frequency)
    for count in range(2, min(25, int(family.frequency / closest) + 1)):
        steps = np.r_[1 - count : 0, 1:count]
        members = amplitudes(spectra, family, steps * family.frequency / count)
        if np.median(members) > 0.55 * own or members[count - 2 : count].min() > 0.9 * own:
            return True
    # An envelope is never negative, so no sideband outgrows its carrier.
    offsets = [side * shaft for side in (-2, -1, 1, 2) if family.frequency > (1.5 - side) * shaft]
    return family.frequency > shaft and amplitudes(spectra, family, offsets).max() > 1.5 * own


def lines_off_shaft(spectra: EnvelopeSpectra, shaft: float) -> Floats:
    """The power that is clearly above the noise, but not at the shaft's harmonics or far below."""
    columns = np.arange(spectra.power.shape[1])
    orders = columns * spectra.resolution / shaft
    near = SPEED_ERROR * np.minimum(orders, 10) + 1.5 * spectra.resolution / shaft
    kept = (np.abs(orders - np.rint(orders)) > near) & (orders > 1.5)
    return np.where(kept, np.maximum(spectra.power - 2 * LINE_EVIDENCE * spectra.floor, 0), 0)


def measured_speeds(
    signal: Floats, sample_rate: float, spectra: EnvelopeSpectra, shaft: float
) -> list[float]:
    """What the shaft's frequency may be, by the lines of the signal and its envelope near it."""
    plain = np.abs(fft.rfft(signal - signal.mean())) ** 2
    step = sample_rate / len(signal)
    noise = np.median(plain[1 : max(int(2 * shaft / step), 60)]) / np.log(2) + 1e-300
    in_envelope = (spectra.power / spectra.floor).max(axis=0), spectra.resolution
    speeds = []
    for ratio, resolution in ((plain / noise, step), in_envelope):
        start, stop = int(0.95 * shaft / resolution), int(1.05 * shaft / resolution) + 2
        least = max(2 * LINE_EVIDENCE, ratio[start:stop].max() / 100)
        speeds += [
            _peak(ratio, top, top + 1) * resolution
            for top in range(start, stop)
            if ratio[top] >= max(least, ratio[top - 1], ratio[top + 1])
        ]
    return speeds


def fits_speed(family: Family, order: float, resolution: float, speeds: list[float]) -> bool:
    """Whether slip can account for where it lies, at a speed that the capture itself shows."""
    slack = (MOST_SLIP + family.smear / 4) * family.frequency + 0.2 * (1 + order) * resolution
    return not speeds or any(abs(family.frequency - order * speed) < slack for speed in speeds)


def coincidence(family: Family, resolution: float, shaft: float, speeds: list[float]) -> str:
    """What else repeats at this frequency, as nearly as the capture can tell; blank if nothing."""
    frequency = family.frequency
    slack = 0.25 * resolution + frequency * family.smear / 2
    order = round(frequency / shaft) if frequency > 0.75 * shaft else 0.5
    locked = any(
        abs(frequency - order * speed) < slack + 0.2 * order * resolution for speed in speeds
    )
    if not any(abs(speed - shaft) < SPEED_ERROR * shaft for speed in speeds):
        locked |= abs(frequency - order * shaft) < slack + SPEED_ERROR * frequency
    if locked:
        return f"{order:g} times the shaft speed"
    if any(abs(frequency - mains) < slack + 0.001 * mains for mains in MAINS_HZ):
        return "electrical interference"
    return ""


def _windows(centres: Floats, smear: float, spare: int = 0) -> tuple[Indices, Indices]:
    """The first column of each line, and its number of columns."""
    widths = np.maximum(np.rint(smear * centres), 2).astype(np.intp) + spare
    return np.maximum(np.floor(centres - widths / 2 + 1), 1).astype(np.intp), widths


def _window_sums(running: Floats, starts: Indices, widths: Indices) -> Floats:
    last = running.shape[-1] - 1
    before, end = np.minimum(starts - 1, last), np.minimum(starts + widths - 1, last)
    return running[..., end] - running[..., before]


def _line_power(spectra: EnvelopeSpectra, band: int, starts: Indices, widths: Indices) -> Floats:
    running = np.cumsum(spectra.power[band] - spectra.floor[band])
    return np.maximum(_window_sums(running, starts, widths), 0)


def _peak(power: Floats, start: int, stop: int) -> float:
    """Where the highest line lies, between the columns."""
    start = int(np.clip(start, 1, len(power) - 2))
    top = start + int(power[start : min(stop, len(power) - 1)].argmax())
    below, middle, above = np.sqrt(power[top - 1 : top + 2]) + 1e-20
    side = max(below, above)
    return top + float(np.sign(above - below) * side / (middle + side))
