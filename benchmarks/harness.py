"""Timing and reporting that every benchmark shares."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("AEROVITALS_REAL_DATA", ROOT.parent / "shared" / "data"))


@dataclass(frozen=True)
class Result:
    """One row of the table of results."""

    work: str
    ours: str
    peer: str = ""
    target: str = ""
    met: bool | None = None


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """Seconds for the quickest of `repeats` calls, after one to warm up."""
    work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def print_table(results: Iterable[Result]) -> None:
    print("| Work | AeroVitals | Peer | Target | Met |\n|---|---|---|---|---|")
    for result in results:
        met = {True: "yes", False: "no", None: ""}[result.met]
        print("| " + " | ".join([*astuple(result)[:-1], met]) + " |", flush=True)
