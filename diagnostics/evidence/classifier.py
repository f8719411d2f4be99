"""`ERRuleClassifier`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diagnostics.arrays import Floats
from diagnostics.evidence.initial import MOST_REFERENTIAL, by_place, initial_tables
from diagnostics.evidence.tables import Tables, infer, supports
from diagnostics.evidence.tuning import OBJECTIVES, OPTIMISERS, Trial, Tuning, recommend, tune
from diagnostics.inputs import read_rows, read_training, strangeness
from diagnostics.progress import Progress, stage
from diagnostics.table_classifier import TableClassifier
from diagnostics.threads import spread


class ERRuleClassifier(TableClassifier):
    """Each attribute gives a piece of evidence from a table, and the ER rule combines them.

    After "ER rule classifier with an optimization operator recommendation". X is (rows,
    attributes) of numbers, categories as text, and NaN or None.

    optimizer: "ga", "pso", "soa", None, or "auto" to try all three on a small sample first.
    objective: "brier", or the paper's "accuracy".
    referential_values, weights: an expert's, by a column's name or place. They are kept as given.
        A weight is one number, or one for each referential value.
    smoothing: rows imagined at every referential value, so that a gap in a small sample cannot
        veto a class. The paper has 0.

    Learned, with one entry for each attribute: `referential_values_`, `evidence_` (referential
    values, classes), `weights_` and `reliabilities_`. Also `optimizer_`, `trials_` and
    `reliability_method_`.
    """

    def __init__(
        self,
        n_referential: int = 6,
        optimizer: str | None = "auto",
        *,
        objective: str = "brier",
        referential_values: Mapping[Any, Sequence[float]] | None = None,
        weights: Mapping[Any, float | Sequence[float]] | None = None,
        smoothing: float = 0.1,
        population: int = 30,
        generations: int = 120,
        categorical: Sequence[int] = (),
        random_state: int | None = None,
    ) -> None:
        self.n_referential = n_referential
        self.optimizer = optimizer
        self.objective = objective
        self.referential_values = referential_values
        self.weights = weights
        self.smoothing = smoothing
        self.population = population
        self.generations = generations
        self.categorical = categorical
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        feature_names: Sequence[str] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        self._check_settings()
        training = read_training(self, X, y, feature_names, self.categorical)
        expert_values = by_place(self.referential_values, training.columns)
        expert_weights = by_place(self.weights, training.columns)
        tables, method = initial_tables(
            training, self.n_referential, expert_values, expert_weights, float(self.smoothing)
        )
        name, trials = self.optimizer, list[Trial]()
        if name is not None:
            places, counts = np.arange(tables.weights.shape[1]), tables.counts[:, None]
            free_values = (places > 0) & (places < counts - 1)
            free_values[[bool(column.categories) for column in training.columns]] = False
            free_values[list(expert_values)] = False
            free_weights = (places < counts) & (counts > 1)
            free_weights[list(expert_weights)] = False
            tuning = Tuning(
                tables,
                free_values,
                free_weights,
                training.values,
                training.labels,
                self.objective,
                float(self.smoothing),
                self.population,
                self.generations,
            )
            rng, tried = np.random.default_rng(self.random_state), 0.3 * (name == "auto")
            if name == "auto":
                name, trials = recommend(tuning, rng, stage(progress, 0, tried))
            tables = tune(tuning, name, rng, stage(progress, tried, 1))
        self.columns_, self.classes_, self.tables_ = training.columns, training.classes, tables
        self.optimizer_, self.trials_, self.reliability_method_ = name, trials, method
        stage(progress)(1.0)
        return self

    def _check_settings(self) -> None:
        if self.optimizer not in ("auto", None, *OPTIMISERS):
            raise ValueError(f"optimizer is one of auto, {', '.join(OPTIMISERS)} or None.")
        if self.objective not in OBJECTIVES:
            raise ValueError(f"objective is {' or '.join(OBJECTIVES)}.")
        if self.n_referential not in range(2, MOST_REFERENTIAL + 1):
            raise ValueError(f"Use 2 to {MOST_REFERENTIAL} referential values.")
        if not self.smoothing >= 0:
            raise ValueError("Give smoothing of 0 or more.")

    def _unpadded(self, padded: Floats) -> list[Floats]:
        return [row[:count] for row, count in zip(padded, self.tables_.counts, strict=True)]

    @property
    def referential_values_(self) -> list[Floats]:
        return self._unpadded(self.tables_.referential)

    @property
    def weights_(self) -> list[Floats]:
        return self._unpadded(self.tables_.weights)

    @property
    def evidence_(self) -> list[Floats]:
        return self._unpadded(self.tables_.beliefs)

    @property
    def reliabilities_(self) -> Floats:
        return self.tables_.reliabilities

    def _usable(self, values: Floats) -> Floats:
        """A category never seen gives no evidence."""
        categorical = [bool(column.categories) for column in self.columns_]
        return np.where(categorical & (values < 0), np.nan, values) if any(categorical) else values

    def _combined(self, values: Floats) -> Floats:
        usable, combined = self._usable(values), np.empty((len(values), len(self.classes_)))
        spread(
            lambda start, stop: infer(self.tables_, usable[start:stop], combined[start:stop]),
            len(values),
            smallest=1 + 100_000 // values.shape[1],
        )
        return combined

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        combined = self._combined(read_rows(self, X))
        return self.classes_[combined.argmax(axis=1)]

    def predict_beliefs(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """The belief in each class, (rows, classes), and the belief left unassigned, (rows,).

        An attribute that is unknown, or far outside its training range, withholds its share of
        the belief. One that is far outside also withholds half of the rest, as the row is unlike
        any that the other tables were made from.
        """
        values = read_rows(self, X)
        say = np.array([weights.mean() * (len(weights) > 1) for weights in self.weights_])
        strange = strangeness(values, self.columns_) * (say > 0)
        trusted = np.where(np.isnan(values), 0, 1 - strange) @ say / (say.sum() or 1)
        beliefs = self._combined(values) * (trusted * (1 - strange.max(axis=1) / 2))[:, None]
        return beliefs, (1 - beliefs.sum(axis=1)).clip(min=0)

    def evidence_shares(self, X: ArrayLike) -> Floats:
        """Each attribute's share of the evidence, (rows, attributes).

        It is the attribute's term in the log odds of the predicted class against the runner-up:
        positive for, negative against. A row's sizes add up to 1, or to 0 with no evidence.
        """
        values = read_rows(self, X)
        ranked = np.argsort(-self._combined(values), axis=1, kind="stable")[:, None, :2]
        factors = np.take_along_axis(supports(self.tables_, self._usable(values)), ranked, axis=2)
        terms = -np.diff(np.log(factors.clip(min=1e-9)), axis=2)[..., 0]
        return terms / np.abs(terms).sum(axis=1, keepdims=True).clip(min=1e-12)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "tables": {name: array.tolist() for name, array in self.tables_._asdict().items()},
            "optimizer": self.optimizer_,
            "trials": [asdict(trial) for trial in self.trials_],
            "reliability_method": self.reliability_method_,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        model = super().from_json(data)
        model.tables_ = Tables.from_json(data["tables"], len(model.columns_), len(model.classes_))
        model.optimizer_, model.reliability_method_ = data["optimizer"], data["reliability_method"]
        model.trials_ = [Trial(**trial) for trial in data["trials"]]
        return model
