"""Reading logs, against pandas.read_csv merely parsing them. Both use one thread.

`--full` adds a 500 MB log, for peak memory and for time that grows in step with size.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import DATA, ROOT, Result, best_time, print_table
from diagnostics.readers.files import read_file

FLIGHT_BYTES = 500_000  # smaller G3X files are taxiing or a power-on
# Each format's flights, and the lines above its names.
FORMATS = {
    "Garmin G1000": ("g1000-*/*.csv", 2),
    "Garmin G3X": ("g3x-one-year/*.csv", 2),
    "Dynon SkyView": ("dynon-skyview/*.csv", 0),
    "JPI EDM": ("jpi/*.csv", 0),
    "Avidyne": ("avidyne/*.log", 2),
}
IN_NEW_PROCESS = """
import sys, time
sys.modules["pandas"] = None  # Arrow loads it where it is installed, as it is only for benchmarks
started = time.process_time()
from pathlib import Path
from diagnostics.readers.files import read_file
read_file(Path(sys.argv[1]), "log.csv")
peak = [line for line in open("/proc/self/status") if line.startswith("VmHWM")]
print(time.process_time() - started, int(peak[0].split()[1]) / 1024)
"""


def logs(pattern: str) -> list[Path]:
    paths = sorted((DATA / "logs").glob(pattern))
    return [path for path in paths if path.stat().st_size > FLIGHT_BYTES] or paths


def read(path: Path) -> None:
    read_file(path, path.name)


def cpu_seconds(work: Callable[[Path], object], paths: Sequence[Path]) -> float:
    """The mean over the files of each one's quickest run."""

    def once(path: Path) -> float:
        started = time.process_time()
        work(path)
        return time.process_time() - started

    return sum(min(once(path) for _ in range(5)) for path in paths) / len(paths)


def in_new_process(path: Path) -> tuple[float, float]:
    """CPU seconds from before the first import, and peak memory in MB."""
    command = [sys.executable, "-c", IN_NEW_PROCESS, str(path)]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    seconds, megabytes = map(float, output.split())
    return seconds, megabytes


def long_download(megabytes: int) -> tuple[float, float]:
    """A Dynon download of this size: one real session, again and again."""
    header, _, rows = logs("dynon-skyview/*.csv")[0].read_bytes().partition(b"\n")
    with tempfile.NamedTemporaryFile() as file:
        file.write(header + b"\n")
        while file.tell() < megabytes * 1e6:
            file.write(rows)
        file.flush()
        return in_new_process(Path(file.name))


def run(full: bool = False) -> list[Result]:
    warnings.simplefilter("ignore", pd.errors.DtypeWarning)
    results, flights, totals = [], [], [0.0, 0.0]
    for name, (pattern, lines_above) in FORMATS.items():
        paths = logs(pattern)
        parse = partial(pd.read_csv, skiprows=lines_above, encoding="latin-1")
        ours, peer = cpu_seconds(read, paths), cpu_seconds(parse, paths)
        results.append(comparison(f"{name}, {len(paths)} logs", ours, peer))
        flights += paths
        totals = [totals[0] + ours * len(paths), totals[1] + peer * len(paths)]
    ours, peer = (total / len(flights) for total in totals)
    results.append(comparison(f"all {len(flights)} logs", ours, peer))

    with ThreadPoolExecutor(2) as pool:
        two = best_time(lambda: list(pool.map(read, flights)))
    one = best_time(lambda: list(map(read, flights)))
    results.append(Result("Read them on two threads", f"{one / two:.2f} times as fast as on one"))
    seconds = min(in_new_process(flights[0])[0] for _ in range(3))
    results.append(Result("Import the reader and read a first log", f"{seconds:.2f} s"))
    for megabytes in (125, 500) if full else ():
        seconds, peak = long_download(megabytes)
        ours_text = f"{seconds:.1f} s, peak {peak:.0f} MB"
        work = f"Read a {megabytes} MB Dynon download"
        results.append(Result(work, ours_text, target="under 1,200 MB", met=peak < 1200))
    return results


def comparison(logs_read: str, ours: float, peer: float) -> Result:
    return Result(
        f"Read a flight: {logs_read}",
        f"{ours * 1000:.1f} ms, {ours / peer:.2f} of the peer's time",
        f"pandas.read_csv {peer * 1000:.1f} ms",
        "at most 0.5",
        ours <= peer / 2,
    )


if __name__ == "__main__":
    print_table(run("--full" in sys.argv))
