"""Rule learning against FIGS, on three planted rules with 2% of the labels flipped."""

import numpy as np
from imodels import FIGSClassifier
from numpy.typing import NDArray

from benchmarks.harness import Result, best_time, print_table
from diagnostics.rules.classifier import RuleSetClassifier

ROWS = 20_000


def planted(seed: int) -> tuple[NDArray[np.float64], NDArray[np.int_]]:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(ROWS, 12))
    faulty = (
        ((X[:, 0] > 0.5) & (X[:, 1] <= 0))
        | ((X[:, 2] > 0.8) & (X[:, 3] > -0.5) & (X[:, 4] <= 0.7))
        | ((X[:, 5] <= -1) & (X[:, 6] > -0.3))
    )
    return X, (faulty ^ (rng.random(ROWS) < 0.02)).astype(int)


def run() -> list[Result]:
    training, test = planted(0), planted(1)
    # Left without a limit, FIGS would grow on into the noise, and take longer.
    ours, peer = RuleSetClassifier(), FIGSClassifier(max_rules=12)
    our_time = best_time(lambda: ours.fit(*training), repeats=5)
    peer_time = best_time(lambda: peer.fit(*training))
    accuracy, rules = ours.score(*test), len(ours.rules_)
    return [
        Result(
            "Rule learning, 20,000 × 12: accuracy on new rows (98% is the most possible)",
            f"{accuracy:.2%} with {rules} rules, the default among them",
            f"FIGS: {peer.score(*test):.2%}",
            "≥ 97.5% with at most 8 rules",
            bool(accuracy >= 0.975 and rules <= 8),
        ),
        Result(
            "Rule learning, 20,000 × 12: time",
            f"{our_time * 1e3:.0f} ms ({peer_time / our_time:.0f}×)",
            f"FIGS: {peer_time:.2f} s",
            "20×",
            peer_time >= 20 * our_time,
        ),
    ]


if __name__ == "__main__":
    print_table(run())
