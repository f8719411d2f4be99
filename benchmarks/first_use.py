"""Each command and library call in a new process: start-up, compiling, and peak memory included.

Each is timed on a usual input and on one ten times its size.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import DATA, ROOT, Result, print_table
from tests.fixtures.processes import Server

SET_UP = """
import sys, time, numpy as np, diagnostics as d
n = int(sys.argv[1])
random = np.random.default_rng(n)
X = random.random((n, 6))
y = (X[:, 0] + X[:, 1] * X[:, 2] > 0.7).astype(int)
x = random.normal(size=n)
lives = [np.linspace(0, 1, k)[:, None] ** 3 + random.normal(0, 0.05, (k, 8))
         for k in random.integers(130, 250, n // 200)]
"""
# name: the call, and the usual number of rows or samples
CALLS = {
    "combine_evidence": ("d.combine_evidence(X / 6, np.ones(n))", 10),
    "RuleSetClassifier": ("d.RuleSetClassifier().fit(X, y).predict(X)", 2_000),
    "ERRuleClassifier": ("d.ERRuleClassifier().fit(X, y).predict(X)", 1_000),
    "BeliefRuleBase": ("d.BeliefRuleBase([[0, .5, 1]] * 6, [0, 1]).fit(X, y).predict(X)", 500),
    "CaseBasedClassifier": ("d.CaseBasedClassifier().fit(X, y).predict(X)", 400),
    "TriTrainingClassifier": ("d.TriTrainingClassifier().fit(X, np.where(x > 1, y, -1))", 500),
    "RemainingLifeRegressor": ("d.RemainingLifeRegressor().fit(lives).predict(lives)", 4_000),
    "eemd": ("d.imf_entropy(d.eemd(x))", 12_000),
    "diagnose_bearing": (
        "d.diagnose_bearing(x, 12_000, 1_800, {'inner_race': 5.4, 'outer_race': 3.6})",
        120_000,
    ),
}


def timed(*arguments: object, **variables: str) -> tuple[float, float]:
    """Seconds and peak megabytes of one Python process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"Failed: {arguments}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def in_words(seconds: float, megabytes: float) -> str:
    return f"{seconds:.1f} s, {megabytes:.0f} MB"


def commands(folder: Path) -> list[Result]:
    one = max((DATA / "logs").glob("g1000-*/*.csv"), key=lambda path: path.stat().st_size)
    assess = ("-m", "healthapp", "assess")
    timed(*assess, one)
    usual, year = timed(*assess, one), timed(*assess, DATA / "logs" / "g3x-one-year")
    report = timed(*assess, one, "--pdf", folder / "report.pdf")
    started = time.perf_counter()
    server = Server(folder)
    server.environment["NUMBA_CACHE_DIR"] = str(folder / "kernels of the demo")
    server.start("--demo")
    demo = time.perf_counter() - started
    server.stop()
    return [
        Result("`assess`, the largest real flight", in_words(*usual), "", "3 s", usual[0] < 3),
        Result("`assess --pdf`, that flight", in_words(*report)),
        Result("`assess`, a year of 56 logs", in_words(*year)),
        Result("`up --demo`, until it serves", f"{demo:.0f} s", "", "60 s", demo < 60),
    ]


def library(folder: Path) -> list[Result]:
    results = []
    for name, (call, size) in CALLS.items():
        cold, warm, large = (
            timed("-c", SET_UP + call, rows, NUMBA_CACHE_DIR=str(folder / name))
            for rows in (size, size, 10 * size)
        )
        ours = f"first ever {cold[0]:.1f} s; then {in_words(*warm)}; ten times {in_words(*large)}"
        results.append(Result(f"`{name}` on {size:,}, with start-up", ours))
    return results


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        return commands(Path(folder)) + library(Path(folder))


if __name__ == "__main__":
    print_table(run())
