"""The whole import through the API of a running `up`, against pandas merely parsing the files.

The flights are the real Garmin ones, each sent again and again under new dates.
`--full` adds a 500 MB log, for a worker's peak memory.
"""

import re
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from contextlib import ExitStack
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.harness import Result, best_time, print_table
from benchmarks.reading import logs
from tests.fixtures.processes import Server, descendants

FLIGHTS = 500
BATCH = 20
TEMPLATES = {
    "g1000-cessna-172s": "cessna-172s",
    "g1000-cirrus-sr22t": "cirrus-sr22t",
    "g1000-diamond-da40ng": "diamond-da40ng",
    "g3x-one-year": "piston",
}
DATE = re.compile(rb"^(\d{4}-\d\d-\d\d)", re.MULTILINE)


def write_flights(folder: Path, count: int) -> dict[str, list[Path]]:
    """Distinct flights, by template."""
    originals = [path for name in TEMPLATES for path in logs(f"{name}/*.csv")]
    flights = defaultdict(list)
    for number, original in enumerate(islice(cycle(originals), count)):
        content, path = original.read_bytes(), folder / f"log_{number}.csv"
        day = date(2020, 1, 1) + timedelta(days=number)
        path.write_bytes(content.replace(DATE.findall(content)[0], day.isoformat().encode()))
        flights[TEMPLATES[original.parent.name]].append(path)
    return flights


def parse_with_pandas(path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        pd.read_csv(path, skiprows=2, encoding="latin-1")


def import_all(api: Any, flights: dict[str, list[Path]], prefix: str) -> float:
    """Seconds from the first byte sent to the last assessment."""
    new = [{"registration": f"{prefix}{n}", "template": name} for n, name in enumerate(flights)]
    fleet = [api.post("aircraft/", json=each)["id"] for each in new]
    started, uploads = time.perf_counter(), []
    for aircraft, paths in zip(fleet, flights.values(), strict=True):
        url, about = "uploads/", {"answers": f'{{"aircraft": {aircraft}}}'}
        for first in range(0, len(paths), BATCH):
            with ExitStack() as stack:
                opened = [stack.enter_context(path.open("rb")) for path in paths[first:][:BATCH]]
                upload = api.post(url, data=about, files=[("file", each) for each in opened])
            url, about = f"uploads/{upload['id']}/files/", {}
        uploads.append(f"uploads/{upload['id']}/")
    for url in uploads:
        while (upload := api.get(url))["state"] in ("queued", "running"):
            time.sleep(0.1)
        if others := [file for file in upload["files"] if file["outcome"] != "imported"]:
            raise RuntimeError(f"Not imported: {others[0]}")
    return time.perf_counter() - started


def worker_peak_megabytes(server: Any) -> float:
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in descendants(server.process.pid)]
    return max(int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) for status in statuses) / 1024


def run(full: bool = False) -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flights = write_flights(folder, FLIGHTS)
        paths = [path for each in flights.values() for path in each]
        theirs = best_time(lambda: list(map(parse_with_pandas, paths)), 2)

        server = Server(folder).start()
        try:
            api = server.client()
            import_all(api, {"piston": logs("jpi/Flt183.csv")}, "WARM")
            ours = import_all(api, flights, "N")
            peak = worker_peak_megabytes(server)
            results = [
                Result(
                    f"Upload, import and assess {FLIGHTS} flights through the API",
                    f"{ours:.1f} s, {FLIGHTS / ours * 60:,.0f} a minute: {ours / theirs:.1f}×",
                    f"`pandas.read_csv` alone: {theirs:.1f} s",
                    "within 4×",
                    ours <= 4 * theirs,
                ),
                Result("A worker's peak memory", f"{peak:.0f} MB", "", "500 MB", peak < 500),
            ]
            return results + ([_long_log(server, api, folder)] if full else [])
        finally:
            server.stop()


def _long_log(server: Any, api: Any, folder: Path) -> Result:
    """One session, which is the worst case: all of it is assessed at once."""
    lines = logs("g1000-cirrus-sr22t/*.csv")[0].read_bytes().splitlines(keepends=True)
    rows, path = cycle(row.split(b",", 2)[2] for row in lines[3:-1]), folder / "long.csv"
    with path.open("wb") as file:
        file.writelines(lines[:3])
        second = 1_600_000_000
        while file.tell() < 500 * 2**20:
            file.write(
                time.strftime("%Y-%m-%d, %H:%M:%S,", time.gmtime(second)).encode() + next(rows)
            )
            second += 1
    seconds = import_all(api, {"cirrus-sr22t": [path]}, "LONG")
    peak = worker_peak_megabytes(server)
    ours = f"{seconds:.0f} s, peak {peak:,.0f} MB"
    return Result("Upload, import and assess a 500 MB log", ours, "", "1.5 GB", peak < 1500)


if __name__ == "__main__":
    print_table(run("--full" in sys.argv))
