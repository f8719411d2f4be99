"""EEMD against modewise, with both on every core."""

from functools import partial

import modewise
import numpy as np

from benchmarks.bearing_data import records
from benchmarks.harness import Result, best_time, print_table
from diagnostics import eemd

TARGET = 12


def run() -> list[Result]:
    record, results = next(records("cwru/105")), []
    for length in (2_048, 12_000):
        signal = record.signal[:length]
        ours = best_time(partial(eemd, signal, random_state=0), 9)
        peer = partial(modewise.eemd, signal[None], record.sample_rate, trials=100, noise_sd=0.15)
        theirs = best_time(peer, 2)
        results.append(
            Result(
                f"EEMD of {length:,} samples, 100 trials",
                f"{ours * 1000:.0f} ms, {theirs / ours:.1f}×",
                f"modewise {theirs * 1000:.0f} ms",
                f"{TARGET}×",
                theirs / ours >= TARGET,
            )
        )
    energy = (eemd(record.signal[:2_048], random_state=0)[:-1] ** 2).sum(axis=1)
    shares = ", ".join(f"{share:.2f}" for share in energy[:3] / np.sum(energy))
    return [*results, Result("EEMD: energy in the first three modes of CWRU 105", shares)]


if __name__ == "__main__":
    print_table(run())
