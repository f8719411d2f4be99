"""Case weights on public case bases, retrieval against scikit-learn, and the paper's sweep.

`--full` runs the genetic algorithm on all 10 shuffles too, and not only on the first.
"""

import csv
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import DATA, Result, best_time, print_table
from diagnostics.arrays import Floats, Indices
from diagnostics.cases.classifier import CaseBasedClassifier
from diagnostics.cases.similarity import as_columns, column_owners
from diagnostics.simulation.cases import GROUPS, simulate_cases

TARGETS = {"soybean": 0.93, "vote": 0.955}
SHUFFLES = 10
CaseBase = tuple[Floats, NDArray[Any], Indices]


def case_base(name: str, folder: Path = DATA) -> CaseBase:
    """The ±1 columns, the modes, and each column's group."""
    with (folder / "cases" / f"{name}.csv").open() as file:
        *features, modes = zip(*list(csv.reader(file))[1:], strict=True)
    categories = [sorted(set(cells) - {"?"}) for cells in features]
    codes = [
        [np.nan if cell == "?" else known.index(cell) for cell in cells]
        for cells, known in zip(features, categories, strict=True)
    ]
    counts = list(map(len, categories))
    return (
        as_columns(np.array(codes, dtype=float).T, counts),
        np.array(modes),
        column_owners(counts),
    )


def accuracy(base: CaseBase, shuffles: int, **settings: Any) -> float:
    cases, modes, groups = base
    scores = [
        cross_val_score(
            CaseBasedClassifier(groups, random_state=seed, **settings),
            cases,
            modes,
            cv=KFold(5, shuffle=True, random_state=seed),
        )
        for seed in range(shuffles)
    ]
    return float(np.mean(scores))


def weights(name: str, ga_shuffles: int) -> list[Result]:
    base, target = case_base(name), TARGETS[name]
    learned, evolved = accuracy(base, SHUFFLES), accuracy(base, ga_shuffles, optimizer="ga")
    equal = accuracy(base, ga_shuffles, optimizer=None)
    return [
        Result(
            f"Case weights by gradient, {name}: 5 folds, {SHUFFLES} shuffles",
            f"{learned:.2%}",
            f"Equal weights: {accuracy(base, SHUFFLES, optimizer=None):.2%}",
            f"≥ {target:.1%}",
            learned >= target,
        ),
        Result(
            f"Case weights by the paper's GA, {name}: 5 folds, {ga_shuffles} of the shuffles",
            f"{evolved:.2%}",
            f"Equal weights: {equal:.2%}",
            "above equal weights",
            evolved > equal,
        ),
    ]


def sweep() -> Result:
    found, seconds = 0, []
    for group in range(3):
        model = CaseBasedClassifier(GROUPS, "ga", test_ratio="sweep", random_state=group)
        started = time.perf_counter()
        model.fit(*simulate_cases(informative=group, seed=group))
        seconds.append(time.perf_counter() - started)
        found += int(model.weights_.argmax() == group)
    return Result(
        "The paper's sweep over 20 test ratios, 358 simulated cases × 343 features",
        f"{max(seconds[1:]):.1f} s; the informative group is heaviest in {found} of 3",
        target="seconds; 3 of 3",
        met=found == 3 and max(seconds[1:]) < 10,
    )


def retrieval() -> list[Result]:
    cases, modes = simulate_cases(100_001)
    query, cases, modes = cases[:1], cases[1:], modes[1:]
    peer = NearestNeighbors(algorithm="brute", metric="manhattan").fit(np.nan_to_num(cases))
    peer_time = best_time(lambda: peer.kneighbors(np.nan_to_num(query), 5), repeats=10)

    def result(words: str, model: CaseBasedClassifier) -> Result:
        seconds = best_time(lambda: model.kneighbors(query, 5), repeats=50)
        plain = np.nan_to_num(np.abs(cases - query) / 2, nan=0.5) @ model.index_.weights
        nearest = np.argsort(plain.round(9), kind="stable")[:5]
        same = np.array_equal(model.kneighbors(query, 5)[1][0], nearest)
        return Result(
            f"One query among 100,000 cases × 343 features, {words}",
            f"{seconds * 1e3:.2f} ms ({peer_time / seconds:.0f}×), "
            f"neighbours {'the same as' if same else 'UNLIKE'} a plain search's",
            f"scikit-learn, brute force: {peer_time * 1e3:.0f} ms",
            "20×",
            same and peer_time >= 20 * seconds,
        )

    return [
        result("3 weights", CaseBasedClassifier(GROUPS, random_state=0).fit(cases, modes)),
        result("343 weights", CaseBasedClassifier(random_state=0).fit(cases, modes)),
    ]


def run(full: bool = False) -> list[Result]:
    accuracies = [each for name in TARGETS for each in weights(name, SHUFFLES if full else 1)]
    return [*accuracies, sweep(), *retrieval()]


if __name__ == "__main__":
    print_table(run("--full" in sys.argv))
