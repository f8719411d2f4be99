"""The failure mode of a case, from the past cases that are most like it."""

from dataclasses import asdict
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from diagnostics.arrays import Floats, Indices
from diagnostics.cases import genetic, gradient
from diagnostics.cases.retrieval import Index
from diagnostics.cases.similarity import Scale, votes
from diagnostics.optimisers.genetic import GeneticAlgorithm
from diagnostics.progress import Progress, stage

_VOTERS = 100


class CaseBasedClassifier(ClassifierMixin, BaseEstimator):
    """Weighted nearest cases, after Xu, Zhang and Chen (2005).

    `X` is (cases, columns): 1 for present, −1 for absent, NaN for unknown, or any number. A
    category is one ±1 column for each of its values, all in one group.

    groups: each column's group, whose columns share a weight. By default each is its own.
    optimizer: "gradient", with a vote among the nearest cases; "ga", the paper's; or None for
        equal weights. With the last two the nearest case alone decides.
    penalty: how firmly the gradient's weights are held small and even.
    policy: how the GA trains: "test_reference", "leave_one_out" or "mixed".
    test_ratio: the share of cases that the GA tests on, or "sweep" to try 0.05 to 1 and keep
        the robust weights.
    level: the accuracy above which the GA's weights can count as effective.

    After `fit`: `weights_`, one for each of the sorted `groups_`; and from the GA `trials_`, one
    for each test ratio, and `robust_trial_`, whose weights were kept.
    """

    def __init__(
        self,
        groups: ArrayLike | None = None,
        optimizer: str | None = "gradient",
        *,
        penalty: float = 1.0,
        policy: str = "mixed",
        test_ratio: float | str = 1.0,
        level: float = 0.7,
        population: int = 60,
        generations: int = 300,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.groups = groups
        self.optimizer = optimizer
        self.penalty = penalty
        self.policy = policy
        self.test_ratio = test_ratio
        self.level = level
        self.population = population
        self.generations = generations
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress | None = None) -> Self:
        if self.optimizer not in ("gradient", "ga", None):
            raise ValueError('The optimizer must be "gradient", "ga" or None.')
        cases, target = validate_data(
            self, X, y, dtype=float, order="C", copy=True, ensure_all_finite="allow-nan"
        )
        check_classification_targets(target)
        self.classes_, self.labels_ = np.unique(target, return_inverse=True)
        if self.optimizer and len(self.classes_) < 2:
            raise ValueError(
                f"Every case has the mode “{self.classes_[0]}”, and one class teaches nothing. "
                "Add cases of another mode."
            )
        named = np.arange(cases.shape[1]) if self.groups is None else np.asarray(self.groups)
        if named.shape != (cases.shape[1],):
            raise ValueError(f"Give one group for each of the {cases.shape[1]} columns.")
        self.groups_, groups = np.unique(named, return_inverse=True)
        scale, report = Scale.of(cases), stage(progress)
        self.trials_: list[genetic.Trial] = []
        self.robust_trial_: genetic.Trial | None = None
        self.weights_ = self._learn(cases, groups, scale, report)
        self.index_ = Index(cases, scale, self.weights_[groups])
        report(1.0)
        return self

    def kneighbors(self, X: ArrayLike, n_neighbors: int = 5) -> tuple[Floats, Indices]:
        """The similarities, from 0 to 1, and the places of the nearest cases, nearest first."""
        check_is_fitted(self)
        queries = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        if not isinstance(n_neighbors, Integral) or not 1 <= n_neighbors <= len(self.labels_):
            raise ValueError(f"Ask for 1 to {len(self.labels_)} neighbours.")
        found = [self.index_.nearest(query, n_neighbors) for query in queries]
        return np.array([each[0] for each in found]), np.array([each[1] for each in found])

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        voters = min(_VOTERS if self.optimizer == "gradient" else 1, len(self.labels_))
        similarities, places = self.kneighbors(X, voters)
        chances = np.zeros((len(places), len(self.classes_)))
        cells = np.arange(len(places))[:, None], self.labels_[places]
        np.add.at(chances, cells, votes(similarities, self.index_.weights))
        return chances

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        chances = self.predict_proba(X)
        return np.asarray(self.classes_[chances.argmax(axis=1)])

    def trials_as_json(self) -> list[dict[str, Any]]:
        return [
            asdict(trial) | {"equivalent": trial.equivalent, "kept": trial is self.robust_trial_}
            for trial in self.trials_
        ]

    def _learn(self, cases: Floats, groups: Indices, scale: Scale, progress: Progress) -> Floats:
        if self.optimizer is None:
            return np.ones(len(self.groups_))
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        given = cases, self.labels_, groups, scale
        if self.optimizer == "gradient":
            if not self.penalty >= 0:
                raise ValueError("The penalty must be 0 or more.")
            return gradient.learn_weights(*given, self.penalty, rng, progress)
        ratios = self._ratios()
        trainer = genetic.Trainer(*given, GeneticAlgorithm(self.population, self.generations), rng)
        self.trials_ = trainer.trials(self.policy, ratios, self.level, progress)
        self.robust_trial_ = genetic.robust_trial(self.trials_)
        return np.array(self.robust_trial_.weights, dtype=float)

    def _ratios(self) -> list[float]:
        if self.policy not in genetic.POLICIES:
            raise ValueError(f"The policy must be one of: {', '.join(genetic.POLICIES)}.")
        needs_references = self.policy == "test_reference"
        if self.test_ratio == "sweep":
            return genetic.TEST_RATIOS[:-1] if needs_references else genetic.TEST_RATIOS
        if not isinstance(self.test_ratio, Real) or not 0 < float(self.test_ratio) <= 1:
            raise ValueError('The test ratio must be above 0 and at most 1, or "sweep".')
        if needs_references and self.test_ratio == 1:
            raise ValueError("A test ratio of 1 leaves no reference cases. Choose a lower one.")
        return [float(self.test_ratio)]
