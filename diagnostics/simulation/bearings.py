"""Simulated vibration of a rolling bearing, after McFadden and Smith (1984)."""

import io
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.io import wavfile

from diagnostics.readers.captures.signals import SIMULATED_WAV
from diagnostics.vibration.geometry import fault_orders

ORDERS_6205 = fault_orders(9, 7.94, 39.04)


def simulate_capture(
    fault: str = "none",
    severity: float = 1.0,
    *,
    seconds: float = 4.0,
    sample_rate: float = 12_000.0,
    rpm: float = 1_800.0,
    orders: Mapping[str, float] = ORDERS_6205,
    resonance: float = 0.27,
    gear_teeth: int = 23,
    wander: float = 0.0005,
    seed: int = 0,
) -> NDArray[np.float32]:
    """Acceleration in g: noise, shaft harmonics, gear mesh and hum, plus the fault's impacts.

    `severity` is the impacts' level over the noise's. Each impact rings the housing at `resonance`
    times the sample rate. The speed wanders by the share `wander`.
    """
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * sample_rate)) / sample_rate
    drift = wander * np.sin(2 * np.pi * (random.uniform(0.2, 0.5) * time + random.random()))
    turns = np.cumsum(1 + drift) * rpm / 60 / sample_rate

    def tone(cycles: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.sin(2 * np.pi * (cycles + random.random()))

    signal = random.standard_normal(len(time)) + 0.3 * tone(60 * time)
    signal += sum(0.8 / harmonic * tone(harmonic * turns) for harmonic in (1, 2, 3))
    signal += 0.8 * (1 + 0.4 * tone(turns)) * tone(gear_teeth * turns)
    if fault != "none":
        order = orders[fault] * random.uniform(0.995, 1.002)
        count = int(turns[-1] * order)
        strikes = (np.arange(count) + random.normal(0, 0.002, count).cumsum()) / order
        # A defect strikes hardest in the loaded zone, which only the outer race never leaves.
        passes = {"inner_race": 1.0, "rolling_element": orders.get("cage", 0.4)}.get(fault, 0.0)
        forces = (1 + 0.7 * np.cos(2 * np.pi * passes * strikes)) * random.normal(1, 0.15, count)
        impacts = np.zeros(len(time) + 1)
        impacts[np.searchsorted(turns, strikes)] = forces
        ring = np.arange(round(16 / resonance)) * resonance
        ringing = np.convolve(impacts, np.exp(-0.3 * ring) * np.sin(2 * np.pi * ring))[: len(time)]
        signal += severity * ringing / max(ringing.std(), 1e-12)
    return (0.05 * signal).astype(np.float32)


def simulated_wav(signal: NDArray[np.floating], sample_rate: int) -> bytes:
    """A WAV file at full scale, whose comment says that it is simulated."""
    file = io.BytesIO()
    wavfile.write(file, sample_rate, signal / np.abs(signal).max())
    chunks = file.getvalue()[8:] + SIMULATED_WAV
    return b"RIFF" + len(chunks).to_bytes(4, "little") + chunks
