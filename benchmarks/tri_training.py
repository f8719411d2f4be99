"""The table of Qin, Zhang and Wang (2016), on windows of the CWRU records.

`--full` makes the paper's 50 runs, and adds its entropies as the only features.
"""

import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import decimate
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier

from benchmarks.bearing_data import records
from benchmarks.harness import Result, print_table
from diagnostics import TriTrainingClassifier
from diagnostics.simulation.bearings import ORDERS_6205
from diagnostics.tri_training.classifier import small_network
from diagnostics.vibration.assessment import assess_capture
from diagnostics.vibration.names import ENTROPIES, FEATURES

RATE, WINDOW = 12_000, 7_200
Rows = NDArray[np.intp]

METHODS: dict[str, Callable[..., Any]] = {
    "self-training": lambda **seed: SelfTrainingClassifier(small_network().set_params(**seed)),
    "plain tri-training": partial(TriTrainingClassifier, confidence=0, bound_noise=True),
    "as in the paper": partial(TriTrainingClassifier, n_neighbors=5, bound_noise=True),
    "ours": TriTrainingClassifier,
}


@dataclass(frozen=True)
class Windows:
    values: list[dict[str, float]]
    labels: Rows
    bearings: NDArray[np.str_]


def windows() -> Windows:
    """About 400, as in the paper. The one healthy bearing counts as two, by its records."""
    values, faults, bearings = [], [], []
    for record in records("cwru"):
        signal, healthy = record.signal, record.fault == "none"
        if record.sample_rate > RATE:  # or the rate alone would tell the healthy records apart
            signal = decimate(signal, round(record.sample_rate / RATE))
        cut = signal[: len(signal) // WINDOW * WINDOW].reshape(-1, WINDOW)
        for window in cut if healthy else cut[::3]:
            values.append(assess_capture(window, RATE, record.rpm, ORDERS_6205).values)
            faults.append(record.fault)
            bearings.append(record.name if healthy else record.bearing)
    return Windows(values, np.unique(faults, return_inverse=True)[1], np.array(bearings))


def at_random(data: Windows, seed: int) -> Sequence[Rows]:
    rows = np.arange(len(data.labels))
    return train_test_split(rows, test_size=0.15, stratify=data.labels, random_state=seed)


def by_bearing(data: Windows, seed: int) -> Sequence[Rows]:
    """One bearing of each class is held out."""
    random = np.random.default_rng(seed)
    classes = [np.unique(data.bearings[data.labels == each]) for each in np.unique(data.labels)]
    held = np.isin(data.bearings, [random.choice(bearings) for bearings in classes])
    return np.flatnonzero(~held), np.flatnonzero(held)


def errors(
    table: NDArray[np.float64], labels: Rows, split: Sequence[Rows], unlabelled: float, seed: int
) -> list[float]:
    """Of one learner on all the labelled rows, and then of each method."""
    train, test = split
    table = StandardScaler().fit(table[train]).transform(table)
    shown, _ = train_test_split(
        train, test_size=unlabelled, stratify=labels[train], random_state=seed
    )
    given = np.where(np.isin(train, shown), labels[train], -1)
    fitted = [small_network().set_params(random_state=seed).fit(table[shown], labels[shown])]
    fitted += [method(random_state=seed).fit(table[train], given) for method in METHODS.values()]
    return [100 * (1 - model.score(table[test], labels[test])) for model in fitted]


def compare(data: Windows, features: str, names: Sequence[str], runs: int) -> list[Result]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    table = np.array([[row[name] for name in names] for row in data.values])
    results = []
    for title, split in (("random split", at_random), ("by bearing", by_bearing)):
        for unlabelled in (0.8, 0.6, 0.4, 0.2):
            each = np.array(
                [errors(table, data.labels, split(data, s), unlabelled, s) for s in range(runs)]
            )
            alone, *others, ours = each.mean(axis=0)
            doubt = (each[:, -1] - each[:, 0]).std(ddof=1) / runs**0.5
            peers = zip(["labelled only", *METHODS], [alone, *others], strict=False)
            results.append(
                Result(
                    f"Tri-training error: {features}, {title}, {unlabelled:.0%} unlabelled",
                    f"{ours:.2f}%: {ours - alone:+.2f} ± {doubt:.2f} points in {runs} runs",
                    "; ".join(f"{name} {error:.2f}%" for name, error in peers),
                    "at most +0.5 points on labelled only",
                    bool(ours <= alone + 0.5),
                )
            )
    return results


def run(full: bool = False) -> list[Result]:
    data = windows()
    results = compare(data, "all features", FEATURES, 50 if full else 10)
    return results + (compare(data, "entropies", ENTROPIES, 50) if full else [])


if __name__ == "__main__":
    print_table(run("--full" in sys.argv))
