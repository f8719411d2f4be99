"""The comparison of "ER rule classifier with an optimization operator recommendation".

Five random splits of FD001: 2,000 rows to train on, and the other 18,631 to test. `--full` adds
the optimisers as published, which maximise accuracy on tables that are not smoothed.
"""

import sys
import time
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.cmapss import health_labels
from benchmarks.harness import Result, best_time, print_table
from diagnostics.evidence.classifier import ERRuleClassifier

PUBLISHED = {"pso": "92.94%", "ga": "94.78%", "soa": "92.98%"}


def run(full: bool = False) -> list[Result]:
    X, y = health_labels()
    splits = list(ShuffleSplit(5, train_size=2000, random_state=0).split(X))

    def measure(estimator: Any) -> tuple[float, float, Any]:
        """The mean accuracy, the median seconds to fit, and the last model."""
        scores, seconds = [], []
        for seed, (training, test) in enumerate(splits):
            model = clone(estimator)
            if "random_state" in model.get_params():
                model.set_params(random_state=seed)
            started = time.perf_counter()
            model.fit(X[training], y[training])
            seconds.append(time.perf_counter() - started)
            scores.append(model.score(X[test], y[test]))
        return float(np.mean(scores)), float(np.median(seconds)), model

    accuracy, seconds, ours = measure(ERRuleClassifier())
    svm_accuracy, _, svm = measure(make_pipeline(StandardScaler(), SVC()))
    rows = X[splits[-1][1]]
    our_time = best_time(lambda: ours.predict(rows), repeats=10)
    svm_time = best_time(lambda: svm.predict(rows))
    results = [
        Result(
            "ER rule classifier on FD001, default settings: accuracy",
            f"{accuracy:.2%}",
            f"The paper: 94.78%. SVC: {svm_accuracy:.2%}",
            "≥ 95.0%",
            accuracy >= 0.95,
        ),
        Result("ER rule classifier: fit", f"{seconds:.1f} s", "", "seconds", seconds < 10),
        Result(
            "ER rule classifier: predict 18,631 rows",
            f"{our_time * 1e3:.1f} ms ({svm_time / our_time:.0f}×)",
            f"SVC: {svm_time * 1e3:.0f} ms",
            "20×",
            svm_time >= 20 * our_time,
        ),
    ]
    others = [("ER rule, untrained", ERRuleClassifier(optimizer=None, smoothing=0), "92.34%")]
    for name, figure in PUBLISHED.items():
        others.append((f"ER rule, {name.upper()}", ERRuleClassifier(optimizer=name), figure))
        if full:
            published = ERRuleClassifier(optimizer=name, objective="accuracy", smoothing=0)
            others.append((f"ER rule, {name.upper()} as published", published, figure))
    others += [
        ("Naive Bayes", GaussianNB(), "82.14%"),
        ("k-NN", make_pipeline(StandardScaler(), KNeighborsClassifier()), "93.74%"),
        ("SVM", svm, "91.65%"),
        ("Decision tree", DecisionTreeClassifier(), "93.84%"),
    ]
    return results + [
        Result(f"FD001 comparison: {name}", f"{measure(model)[0]:.2%}", f"The paper: {figure}")
        for name, model, figure in others
    ]


if __name__ == "__main__":
    print_table(run("--full" in sys.argv))
