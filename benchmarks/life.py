"""Remaining life on NASA's C-MAPSS test engines, for each of FD001 to FD004 that is present.

`--full` averages over five seeds.
"""

import sys
import time

import numpy as np

from benchmarks.cmapss import SETTINGS, histories
from benchmarks.harness import DATA, Result, print_table
from diagnostics.life.regressor import RemainingLifeRegressor

CAP = 125
BEST_PUBLISHED = {"FD001": 10.26, "FD002": 11.58, "FD003": 10.71, "FD004": 12.38}


def measure(name: str, seed: int) -> tuple[float, ...]:
    """RMSE against capped and against true life, coverage, width, and seconds to fit."""
    training, test = histories(f"train_{name}"), histories(f"test_{name}")
    truth = np.loadtxt(DATA / "cmapss" / f"RUL_{name}.txt")
    started = time.perf_counter()
    model = RemainingLifeRegressor(CAP, SETTINGS, random_state=seed).fit(training)
    seconds = time.perf_counter() - started
    life, (low, high), capped = (
        model.predict(test),
        model.predict_interval(test).T,
        truth.clip(0, CAP),
    )
    return (
        *(np.sqrt(np.mean((life - each) ** 2)) for each in (capped, truth)),
        np.mean((low <= capped) & (capped <= high)),
        np.mean(high - low),
        seconds,
    )


def run(seeds: int = 1) -> list[Result]:
    results = []
    for name, published in BEST_PUBLISHED.items():
        if not (DATA / "cmapss" / f"train_{name}.txt").exists():
            continue
        figures = np.mean([measure(name, seed) for seed in range(seeds)], axis=0).tolist()
        rmse, uncapped, coverage, width, seconds = figures
        results += [
            Result(
                f"Remaining life on {name}: RMSE against life capped at {CAP}, {seeds} seed(s)",
                f"{rmse:.2f} (uncapped: {uncapped:.1f})",
                f"Best published that we found: {published}",
                "≤ 10.2",
                rmse <= 10.2,
            ),
            Result(
                f"Remaining life on {name}: 90% intervals",
                f"cover {coverage:.1%}, {width:.0f} cycles wide",
                target="85–97%",
                met=0.85 <= coverage <= 0.97,
            ),
            Result(
                f"Remaining life on {name}: fit", f"{seconds:.0f} s", "", "< 60 s", seconds < 60
            ),
        ]
    return results


if __name__ == "__main__":
    print_table(run(5 if "--full" in sys.argv else 1))
