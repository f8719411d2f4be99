"""The belief rule base on the oil pipeline data, beside `desdeo-brb` and a random forest.

`--full` adds the cross-validation, on the training rows alone, that chose the defaults.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from desdeo_brb import BRBModel, RuleBase
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import RepeatedKFold, cross_validate

from benchmarks.harness import DATA, Result, best_time, print_table
from diagnostics.arrays import Floats
from diagnostics.belief_rules.estimator import BeliefRuleBase
from diagnostics.belief_rules.rules import Rules


class Pipeline:
    """Leak size from flow and pressure differences (Xu et al., 2007), split as in the paper."""

    def __init__(self) -> None:
        rows = np.loadtxt(DATA / "pipeline" / "oil.data")
        table = np.loadtxt(
            DATA / "pipeline" / "expert_rules.csv", delimiter=",", skiprows=1, usecols=range(3, 10)
        )
        axes = [np.unique(table[:, 0]), np.unique(table[:, 1])]
        self.expert = Rules.checked(axes, [0, 2, 4, 6, 8], table[:, 2:])
        chosen = np.linspace(0, len(rows) - 1, 510).round().astype(int)
        self.all, self.train, self.test = (
            (np.ascontiguousarray(part[:, :2]), part[:, 2])
            for part in (rows, rows[chosen], np.delete(rows, chosen, axis=0))
        )

    def model(self, **settings: Any) -> BeliefRuleBase:
        return BeliefRuleBase(**self.expert.as_lists(), random_state=0, **settings)

    def test_error(self, model: Any) -> float:
        return float(mean_squared_error(self.test[1], model.predict(self.test[0])))


def peer_of(rules: Rules, backend: str = "numpy") -> BRBModel:
    count, axes = len(rules.beliefs), [axis.copy() for axis in rules.referential_values]
    base = RuleBase(
        precedent_referential_values=axes,
        consequent_referential_values=rules.utilities,
        belief_degrees=rules.beliefs.copy(),
        rule_weights=np.full(count, 1 / count),
        attribute_weights=np.ones((count, len(axes))),
        rule_antecedent_indices=rules.positions(),
    )
    return BRBModel(axes, rules.utilities, rule_base=base, backend=backend)


def inference(rules: Rules, inputs: Floats, peer_rows: int, target: int) -> Result:
    ours = BeliefRuleBase(**rules.as_lists(), optimizer=None).fit(inputs[:10])
    peer, sample = peer_of(rules), inputs[:peer_rows]
    np.testing.assert_allclose(ours.predict(sample), peer.predict_values(sample), atol=1e-6)
    speed = len(inputs) / best_time(lambda: ours.predict(inputs), 5)
    peer_speed = peer_rows / best_time(lambda: peer.predict_values(sample))
    return Result(
        f"Belief rules: inference, {len(rules.beliefs):,} rules",
        f"{speed:,.0f} rows/s ({speed / peer_speed:.0f}×)",
        f"desdeo-brb: {peer_speed:,.0f} rows/s, same answers",
        f"{target}×",
        speed >= target * peer_speed,
    )


def accuracy(case: Pipeline) -> Iterator[Result]:
    untrained = case.model(optimizer=None).fit(*case.all)
    error = mean_squared_error(case.all[1], untrained.predict(case.all[0]))
    yield Result(
        "Belief rules: untrained MSE, all rows",
        f"{error:.4f}",
        "",
        "3.1372",
        3.1371 < error < 3.1373,
    )
    forest = case.test_error(RandomForestRegressor(random_state=0).fit(*case.train))
    error = case.test_error(case.model().fit(*case.train))
    yield Result(
        "Belief rules: test MSE, default training",
        f"{error:.4f}",
        f"random forest: {forest:.4f}",
        "≤ 0.345",
        error <= 0.345,
    )
    error = case.test_error(case.model(move_referential_values=True).fit(*case.train))
    yield Result("Belief rules: test MSE, referential values moved too", f"{error:.4f}")
    model = case.model(belief_weight=0.03).fit(*case.train)
    right = share_of_right_grades(model, *case.test)
    yield Result(
        "Belief rules: test MSE, beliefs fitted too, as the product does",
        f"{case.test_error(model):.4f}, with {right:.1%} of grades right",
    )


def training_speed(case: Pipeline) -> Result:
    seconds = best_time(lambda: case.model().fit(*case.train), 5)
    fitted = []
    peer = best_time(lambda: fitted.append(peer_of(case.expert, "jax").fit(*case.train)), 1)
    error = mean_squared_error(case.test[1], fitted[-1].predict_values(case.test[0]))
    return Result(
        "Belief rules: training on 510 rows",
        f"{seconds * 1000:.0f} ms ({peer / seconds:.0f}×)",
        f"desdeo-brb with JAX: {peer:.1f} s, test MSE {error:.4f}",
        "50×",
        peer >= 50 * seconds,
    )


def comparison(case: Pipeline, title: str, rows: tuple[Floats, Floats], **settings: Any) -> Result:
    """One row of the paper's tables: our default, and beside it the paper's optimiser."""
    cells = []
    for options in ({}, {"optimizer": "p-cma-es", "penalty": 0.0}):
        started = time.perf_counter()
        model = case.model(**settings, **options).fit(*rows)
        seconds = time.perf_counter() - started
        cells.append(f"{model.optimizer}: MSE {case.test_error(model):.3f} in {seconds:.2f} s")
    parameters = max(part.n_parameters for part in model.parts_)
    return Result(f"Belief rules: {title} ({parameters} parameters)", cells[0], cells[1])


def paper_comparisons(case: Pipeline) -> Iterator[Result]:
    for threshold in (0.0, 0.002, 0.01, 0.03, 0.1):
        yield comparison(case, f"threshold {threshold}", case.train, min_activation_rate=threshold)
    # The paper's second case trains on every row, so these errors are not of held-out rows.
    on_all = partial(comparison, case, rows=case.all, min_activation_rate=0.002)
    yield on_all("trained on all rows, whole")
    yield on_all("trained on all rows, in 6 parts", n_partitions=6)


def choice_of_defaults(case: Pipeline) -> Iterator[Result]:
    folds = RepeatedKFold(n_splits=10, n_repeats=5, random_state=0)
    scoring = {"error": "neg_mean_squared_error", "grade": share_of_right_grades}
    tried = {"penalty": (0, 1, 3, 10, 20, 40, 80), "belief_weight": (0.01, 0.03, 0.1, 0.3, 1)}
    for name, values in tried.items():
        for value in values:
            scores = cross_validate(
                case.model(**{name: value}), *case.train, cv=folds, scoring=scoring
            )
            error, right = -scores["test_error"].mean(), scores["test_grade"].mean()
            yield Result(
                f"Belief rules: cross-validated, {name} {value}",
                f"MSE {error:.4f}, with {right:.1%} of grades right",
            )


def share_of_right_grades(model: BeliefRuleBase, inputs: Floats, truth: Floats) -> float:
    """How often the grade with the most belief is the one nearest the true utility."""
    nearest = np.abs(truth[:, None] - model.utilities_).argmin(axis=1)
    return float(np.mean(model.predict_beliefs(inputs).argmax(axis=1) == nearest))


def run() -> list[Result]:
    case, random = Pipeline(), np.random.default_rng(0)
    large = Rules.checked([[0, 0.5, 1]] * 8, [0, 1, 2], random.dirichlet(np.ones(3), 3**8))
    return [
        *accuracy(case),
        inference(case.expert, np.tile(case.all[0], (50, 1)), 2007, 50),
        inference(large, random.random((20_000, 8)), 200, 300),
        training_speed(case),
        *paper_comparisons(case),
    ]


if __name__ == "__main__":
    print_table([*run(), *(choice_of_defaults(Pipeline()) if "--full" in sys.argv else ())])
