"""Simulated files of any size."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import cycle, product
from typing import Any

import numpy as np

from benchmarks.tenfold.site import File
from diagnostics.simulation.bearings import simulate_capture
from diagnostics.simulation.cases import simulate_cases
from diagnostics.simulation.faults import Fault
from diagnostics.simulation.flight_plans import LESSONS
from diagnostics.simulation.flights import simulate_log
from diagnostics.simulation.turbofans import cmapss_text, simulate_turbofans

SAMPLE_RATE = 25_600
_PARTS = ["baffle", "intake gasket", "rocker cover", "spark plug", "magneto", "oil cooler", "tyre"]
_DEFECTS = ["leaking", "cracked", "loose", "worn", "fouled", "chafed", "corroded", "missing"]
_REMEDIES = ["Replaced", "Tightened", "Cleaned", "Repaired", "Inspected"]
# Together they name 343 features.
_LOOKS = ["Fine", "Coarse", "Dull", "Bright", "Dark", "Branched", "Parallel"]
_MARKS = ["ridges", "pits", "facets", "dimples", "scratches", "steps", "deposits"]
_PLACES = ["at origin", "at edge", "at centre", "at bore", "at fillet", "at thread", "at weld"]


def flights(airframe: str, aircraft: str, durations: Sequence[int]) -> list[File]:
    """Of so many minutes each: four a day, up to yesterday. On one in ten a cylinder overheats."""
    yesterday, count, files = datetime.now(UTC) - timedelta(days=1), len(durations), []
    for number, (minutes, lesson) in enumerate(zip(durations, cycle(LESSONS))):
        start = yesterday - timedelta(hours=6 * (count - 1 - number))
        faults = [Fault("overheat")] * ((count - number) % 10 == 1)
        log = simulate_log(
            airframe, start, number, faults, aircraft=aircraft, minutes=minutes, lesson=lesson
        )
        files.append((f"log_{number}.csv", log))
    return files


def trend_table(rows: int) -> File:
    """Readings of one part, four a day, under names that no template knows."""
    readings = np.random.default_rng(0).normal(500, 2, (rows, 20))
    readings[:, 0] += np.linspace(0, 1, rows) ** 8 * 20
    now = datetime.now(UTC)
    times = [f"{now - timedelta(hours=6 * (rows - row)):%Y-%m-%d %H:%M}" for row in range(rows)]
    header = ["When", "Temp", *(f"Probe {letter}" for letter in "ABCDEFGHIJKLMNOPQRS")]
    cells = zip(times, readings.round(2).tolist(), strict=True)
    return _csv("trend.csv", header, ([time, *values] for time, values in cells))


def run_to_failure(engines: int) -> File:
    return "bench.txt", cmapss_text(simulate_turbofans(engines, seed=0))


def capture(fault: str, seconds: float, seed: int) -> File:
    content = io.BytesIO()
    np.save(content, simulate_capture(fault, seconds=seconds, sample_rate=SAMPLE_RATE, seed=seed))
    return f"bench {date.today() - timedelta(days=seed + 1)} 0900.npy", content.getvalue()


def cases(count: int) -> File:
    ticks, modes = simulate_cases(count)
    words = np.select([ticks == 1, ticks == -1], ["yes", "no"], "").tolist()
    header = ["Failure mode", "Description", *map(" ".join, product(_LOOKS, _MARKS, _PLACES))]
    told = zip(modes, _defects(count), words, strict=True)
    return _csv("cases.csv", header, ([f"Mode {mode}", text, *row] for mode, text, row in told))


def logbook(entries: int) -> File:
    told = zip(_defects(entries), cycle(_REMEDIES))
    rows = ([n, text, f"{remedy} P/N {n % 997}"] for n, (text, remedy) in enumerate(told))
    return _csv("logbook.csv", ["Ref", "Problem", "Action"], rows)


def work_history(registration: str, entries: int) -> File:
    """One a day on its engine, up to yesterday, each with the hours. One in 20 is a repair."""
    header = ["Serial number", "Aircraft", "Position", "Work", "Date", "Hours", "Notes"]
    rows = []
    for number, text in enumerate(_defects(entries)):
        day = date.today() - timedelta(days=entries - number)
        kind = "inspection" if number % 20 else "repair"
        rows.append(["E-1", registration, "engine1", kind, day, 1_000 + number, text])
    return _csv("history.csv", header, rows)


def _defects(count: int) -> list[str]:
    random = np.random.default_rng(0)
    drawn = random.integers(1, 7, count), *(random.choice(w, count) for w in (_PARTS, _DEFECTS))
    return [f"#{number} {part} {defect}" for number, part, defect in zip(*drawn, strict=True)]


def _csv(name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> File:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return name, text.getvalue().encode()
