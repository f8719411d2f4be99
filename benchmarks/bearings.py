"""Envelope diagnosis, with no labels, on the CWRU and HIT rigs."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from benchmarks.bearing_data import Record, records
from benchmarks.harness import Result, print_table
from diagnostics import diagnose_bearing
from diagnostics.simulation.bearings import ORDERS_6205


def tally(tried: Iterable[Record]) -> Counter[str]:
    """How many were right, wrong, unclear, or missed: faulty, but said to have no fault."""
    counts: Counter[str] = Counter()
    for record in tried:
        fault = diagnose_bearing(record.signal, record.sample_rate, record.rpm, ORDERS_6205).fault
        other = "wrong" if record.is_wrong(fault) else "missed" if fault == "none" else fault
        counts["right" if record.is_right(fault) else other] += 1
    return counts


def pieces(record: Record, seconds: float) -> Iterator[Record]:
    length = round(seconds * record.sample_rate)
    for start in range(0, len(record.signal) - length + 1, length):
        yield replace(record, signal=record.signal[start : start + length])


def run() -> list[Result]:
    every = list(records())
    cwru = [record for record in every if record.name.startswith("cwru")]
    trials = {
        "CWRU's 44 diagnosable records": ([each for each in cwru if each.diagnosable], 41),
        "CWRU's healthy records": ([each for each in cwru if each.fault == "none"], 0),
        "CWRU's other records": ([e for e in cwru if not e.diagnosable and e.fault != "none"], 0),
        "the HIT rig": ([each for each in every if each.name.startswith("hit")], 7),
        "all, in pieces of 2 s": ([piece for each in every for piece in pieces(each, 2)], 0),
    }
    for error in (1, 3):
        speeds = (1 - error / 100, 1 + error / 100)
        off = [replace(each, rpm=each.rpm * speed) for each in every for speed in speeds]
        trials[f"all, with the speed {error}% off each way"] = off, 0
    results = []
    for name, (tried, least) in trials.items():
        started, counts = time.perf_counter(), tally(tried)
        each = (time.perf_counter() - started) / len(tried)
        found = ", ".join(
            f"{counts[word]} {word}" for word in ("right", "unclear", "missed", "wrong")
        )
        results.append(
            Result(
                f"Bearing fault without labels: {name}",
                f"{found}; {each * 1000:.0f} ms each",
                "predictive-maintenance-mcp reports 34" if least == 41 else "",
                f"{least} right, none wrong" if least else "none wrong",
                counts["right"] >= least and not counts["wrong"],
            )
        )
    return results


if __name__ == "__main__":
    print_table(run())
