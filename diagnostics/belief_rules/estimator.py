"""The belief rule base as a scikit-learn regressor."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_array, check_random_state, column_or_1d
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from diagnostics.arrays import Floats
from diagnostics.belief_rules import inference, training
from diagnostics.belief_rules.rules import Rules
from diagnostics.inputs import is_unknown
from diagnostics.threads import spread


class BeliefRuleBase(RegressorMixin, BaseEstimator):
    """IF-THEN rules with graded beliefs, combined by the ER rule (Yang et al., 2006).

    `referential_values` has a rising list of numbers for each attribute, or a list of strings for
    a category. `beliefs` has a row for each rule, in the order of `itertools.product`, and a column
    for each grade. A row may add up to less than 1. Inputs beyond the outer values are clipped,
    and NaN or None is unknown.

    `fit` refines the rules whose activation rate is above `min_activation_rate`, by "gradient" or
    "p-cma-es", and keeps the others as they are; with `optimizer=None` it keeps all. `penalty`
    holds them near the expert's values. `belief_weight` also fits the beliefs themselves, and not
    only their expected utility. `n_partitions` trains parts of the rows at once and averages their
    answers. Source: "A novel optimization method for belief rule base expert system with
    activation rate".

    Learned: `beliefs_`, `rule_weights_`, `attribute_weights_` and `referential_values_` (with
    partitions, the average of `parts_`), and `activation_rates_`.
    """

    def __init__(
        self,
        referential_values: Sequence[Sequence[Any]],
        utilities: ArrayLike,
        beliefs: ArrayLike | None = None,
        optimizer: str | None = "gradient",
        min_activation_rate: float = 0.0,
        n_partitions: int = 1,
        *,
        rule_weights: ArrayLike | None = None,
        attribute_weights: ArrayLike | None = None,
        penalty: float = training.Training.penalty,
        belief_weight: float = 0.0,
        move_referential_values: bool = False,
        max_iter: int = training.Training.max_iter,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.referential_values = referential_values
        self.utilities = utilities
        self.beliefs = beliefs
        self.optimizer = optimizer
        self.min_activation_rate = min_activation_rate
        self.n_partitions = n_partitions
        self.rule_weights = rule_weights
        self.attribute_weights = attribute_weights
        self.penalty = penalty
        self.belief_weight = belief_weight
        self.move_referential_values = move_referential_values
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """`X` is (rows, attributes), and `y` each row's utility, which only training needs."""
        self._categories = {
            attribute: {name: float(code) for code, name in enumerate(values)}
            for attribute, values in enumerate(self.referential_values)
            if np.iterable(values) and any(isinstance(value, str) for value in values)
        }
        if isinstance(self.referential_values, Mapping) or any(
            map(np.isscalar, self.referential_values)
        ):
            raise ValueError("Give referential_values as a list, with a list for each attribute.")
        axes = [
            list(self._categories[attribute].values()) if attribute in self._categories else values
            for attribute, values in enumerate(self.referential_values)
        ]
        expert = Rules.checked(
            axes, self.utilities, self.beliefs, self.rule_weights, self.attribute_weights
        )
        inputs = self._inputs(X, reset=True)
        self.activation_rates_ = training.rates(inference.activation_counts(expert, inputs))
        self.parts_ = [training.Part(expert, 0.0)]
        if self.optimizer is not None:
            self.parts_ = self._trained(expert, inputs, y)
        rules = training.average_rules(self.parts_)
        self.beliefs_, self.utilities_ = rules.beliefs, rules.utilities
        self.rule_weights_, self.attribute_weights_ = rules.rule_weights, rules.attribute_weights
        self.referential_values_ = list(rules.referential_values)
        return self

    def predict_beliefs(self, X: ArrayLike) -> Floats:
        """(rows, grades). What a row lacks of 1 is unassigned."""
        check_is_fitted(self)
        return training.infer_together(self.parts_, self._inputs(X))

    def predict(self, X: ArrayLike) -> Floats:
        """The expected utility: the middle of `predict_range`."""
        return inference.expected_utility(self.predict_beliefs(X), self.utilities_)

    def predict_range(self, X: ArrayLike) -> Floats:
        """(rows, 2): the utility if the unassigned belief went to the lowest or highest grade."""
        return inference.utility_range(self.predict_beliefs(X), self.utilities_)

    def _trained(self, expert: Rules, inputs: Floats, y: ArrayLike | None) -> list[training.Part]:
        if self.optimizer not in training.OPTIMIZERS:
            raise ValueError(
                f'optimizer is "gradient", "p-cma-es" or None, not {self.optimizer!r}.'
            )
        if y is None:
            raise ValueError("Training requires y to be passed, but the target y is None.")
        if not 1 <= self.n_partitions <= len(inputs):
            raise ValueError(f"n_partitions must lie from 1 to the {len(inputs)} rows.")
        if not 0 <= self.min_activation_rate <= 1 or not min(self.penalty, self.belief_weight) >= 0:
            raise ValueError("min_activation_rate must lie from 0 to 1, and no weight be negative.")
        targets = column_or_1d(check_array(y, ensure_2d=False, dtype=float, input_name="y"))
        check_consistent_length(inputs, targets)
        numeric = [index for index in range(inputs.shape[1]) if index not in self._categories]
        settings = training.Training(
            self.optimizer,
            self.min_activation_rate,
            self.n_partitions,
            self.penalty,
            numeric if self.move_referential_values else (),
            self.max_iter,
            check_random_state(self.random_state).randint(2**31 - 1),
            self.belief_weight,
        )

        def work(start: int, stop: int) -> list[training.Part]:
            return [
                training.train_part(expert, inputs, targets, settings, part)
                for part in range(start, stop)
            ]

        return [part for parts in spread(work, self.n_partitions) for part in parts]

    def _inputs(self, X: ArrayLike, reset: bool = False) -> Floats:
        inputs = validate_data(
            self,
            X,
            reset=reset,
            dtype=object if self._categories else np.float64,
            order="C",
            ensure_all_finite=False if self._categories else "allow-nan",
        )
        if inputs.shape[1] != len(self.referential_values):
            raise ValueError(
                f"X has {inputs.shape[1]} columns, but there are referential values for "
                f"{len(self.referential_values)} attributes."
            )
        if not self._categories:
            return np.asarray(inputs)
        inputs = inputs.copy()
        for attribute, codes in self._categories.items():
            inputs[:, attribute] = [_code(value, codes) for value in inputs[:, attribute]]
        return np.asarray(check_array(inputs.astype(float), ensure_all_finite="allow-nan"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _code(value: object, codes: dict[Any, float]) -> float:
    if value in codes:
        return codes[value]
    if is_unknown(value):
        return np.nan
    raise ValueError(f"{value!r} is not one of the categories {', '.join(map(str, codes))}.")
