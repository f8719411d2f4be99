"""`RuleSetClassifier`."""

from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, replace
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diagnostics.arrays import Floats, Indices
from diagnostics.inputs import Training, read_rows, read_training, strangeness
from diagnostics.progress import Progress, stage
from diagnostics.rules.covering import Bins, Draft, cover_class
from diagnostics.rules.polishing import polish
from diagnostics.rules.rule import Condition, Rule, Score, cover, deciders, encode, score_rules
from diagnostics.table_classifier import TableClassifier

# A condition must put right this many rows, times the root of the size of its class: luck grows
# with the root. A threshold is chosen as well as its column, and so costs twice as much.
_PRICE = 0.1


class RuleSetClassifier(TableClassifier):
    """An ordered list of IF-THEN rules, learned by sequential covering.

    After Pagalla and Prathap Kumar, "Assessment of component structural health by rule based
    classification". X is (rows, columns) of numbers, categories as text, and NaN or None.

    default: the class of the default rule. By default the commonest.
    pruning: scales what a condition must gain. More gives fewer and shorter rules.
    categorical: the places of columns whose numbers are categories.
    random_state: unused, as learning involves no chance.

    Learned: `rules_`, with the default rule last; `columns_`; `classes_`.
    """

    def __init__(
        self,
        *,
        default: Any = None,
        pruning: float = 1.0,
        max_rules: int = 50,
        max_conditions: int = 6,
        categorical: Sequence[int] = (),
        random_state: int | None = None,
    ) -> None:
        self.default = default
        self.pruning = pruning
        self.max_rules = max_rules
        self.max_conditions = max_conditions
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
        if self.pruning < 0 or self.max_rules < 1 or self.max_conditions < 1:
            raise ValueError("Give pruning of 0 or more, and allow at least 1 rule of 1 condition.")
        training = read_training(self, X, y, feature_names, self.categorical)
        if len({column.name for column in training.columns}) < len(training.columns):
            raise ValueError("Two columns have the same name. Rename one, so that rules can tell.")
        classes = training.classes.tolist()
        if self.default is not None and self.default not in classes:
            raise ValueError(f"No row has the default label “{self.default}”. Label some with it.")
        commonest = int(np.bincount(training.labels).argmax())
        default = commonest if self.default is None else classes.index(self.default)
        drafts = self._learn(training, default, stage(progress))
        self.columns_, self.classes_ = training.columns, training.classes
        rules = [self._worded(draft) for draft in [*drafts, Draft([], default)]]
        self._keep(rules, training.values, training.classes[training.labels])
        return self

    def _learn(self, training: Training, default: int, report: Progress) -> list[Draft]:
        labels, bins = training.labels, Bins(training.values, training.columns)
        sizes = np.bincount(labels)
        luck = np.sqrt(np.minimum(sizes, len(labels) - sizes))
        prices = self.pruning * _PRICE * np.outer(luck, np.where(bins.categorical, 1, 2))
        drafts: list[Draft] = []
        left = np.ones(len(labels), dtype=bool)
        rarest_first = [int(label) for label in sizes.argsort(kind="stable") if label != default]
        for place, label in enumerate(rarest_first):
            positives = np.flatnonzero(left & (labels == label))
            negatives = np.flatnonzero(left & (labels != label))
            found = cover_class(bins, positives, negatives, self.max_conditions, prices[label])
            # Each class to come keeps room for a rule of its own.
            room = max(self.max_rules - len(drafts) - (len(rarest_first) - place - 1), 1)
            for tests, taken in islice(found, room):
                drafts.append(Draft(tests, label))
                left[taken] = False
                report(0.9 * (1 - left.mean()))
        for _ in range(2):
            drafts = polish(drafts, bins, labels, default, prices)
        report(1.0)
        return drafts

    def _worded(self, draft: Draft) -> Rule:
        conditions = []
        for index, operator, value in draft.tests:
            name, categories = self.columns_[index].name, self.columns_[index].categories
            if operator == "!=" and len(categories) == 2:
                operator, value = "=", 1 - value
            conditions.append(
                Condition(name, operator, categories[int(value)] if categories else value)
            )
        return Rule(tuple(conditions), self.classes_.tolist()[draft.label])

    def _keep(self, rules: Sequence[Rule], values: Floats, truth: NDArray[Any]) -> None:
        scores = score_rules(rules, values, self.columns_, truth)
        self.rules_ = [replace(r, score=s) for r, s in zip(rules, scores, strict=True)]

    def _check(self, rules: Sequence[Rule]) -> None:
        if not rules or rules[-1].conditions or not rules[-1].enabled:
            raise ValueError("The last rule must be the default: switched on, with no condition.")
        if not all(rule.conditions for rule in rules[:-1]):
            raise ValueError("Give every rule but the default at least one condition.")
        for rule in rules:
            if not isinstance(rule.enabled, bool):
                raise ValueError(f"“enabled” is true or false, not “{rule.enabled}”.")
            if rule.conclusion not in self.classes_.tolist():
                known = ", ".join(map(str, self.classes_))
                raise ValueError(f"A rule concludes one of {known}, not “{rule.conclusion}”.")
            for condition in rule.conditions:
                encode(condition, self.columns_)

    def with_rules(self, rules: Sequence[Rule], X: ArrayLike, y: ArrayLike) -> Self:
        """A copy that decides by `rules`, which are scored on the training rows given."""
        values = read_rows(self, X)
        self._check(rules)
        edited = copy(self)
        edited._keep(rules, values, np.asarray(y))
        return edited

    def score_rules(self, X: ArrayLike, y: ArrayLike) -> list[Score]:
        """Each rule's coverage and accuracy on other rows."""
        values = read_rows(self, X)
        return score_rules(self.rules_, values, self.columns_, np.asarray(y))

    def apply(self, X: ArrayLike) -> Indices:
        """For each row, the place in `rules_` of the rule that decides it."""
        values = read_rows(self, X)
        return deciders(self.rules_, values, self.columns_)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        first = self.apply(X)
        return self.classes_[self._conclusions()[first]]

    def predict_beliefs(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """The belief in each class, (rows, classes), and the belief left unassigned, (rows,).

        A rule is believed as far as it was right in training. There is no belief where an unknown
        hides whether an earlier rule concludes otherwise, and less where an input that the rules
        tested is far outside the training range.
        """
        values = read_rows(self, X)
        first, conclusions = deciders(self.rules_, values, self.columns_), self._conclusions()
        strange = strangeness(values, self.columns_)
        support = np.ones(len(values))
        for place, rule in enumerate(self.rules_[:-1]):
            if rule.enabled:
                tested = [encode(condition, self.columns_)[0] for condition in rule.conditions]
                doubt = np.where(first >= place, strange[:, tested].max(axis=1), 0)
                hidden = (first > place) & (conclusions[first] != conclusions[place])
                doubt[hidden & cover(rule, values, self.columns_, maybe=True)] = 1
                support = np.minimum(support, 1 - doubt)
        beliefs = self._rule_beliefs()[first] * support[:, None]
        return beliefs, 1 - support

    def _conclusions(self) -> Indices:
        classes = self.classes_.tolist()
        return np.array([classes.index(rule.conclusion) for rule in self.rules_])

    def _rule_beliefs(self) -> Floats:
        """Laplace's estimate of each rule's accuracy, but never so low that another class wins."""
        count = len(self.classes_)
        right = np.array(
            [(r.score.decided_correctly + 1) / (r.score.decided + 2) for r in self.rules_]
        ).clip(min=1.02 / count)[:, None]
        return np.where(
            self._conclusions()[:, None] == range(count), right, (1 - right) / (count - 1)
        )

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"rules": [asdict(rule) for rule in self.rules_]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        model = super().from_json(data)
        model.rules_ = [Rule.from_json(rule) for rule in data["rules"]]
        model._check(model.rules_)
        return model
