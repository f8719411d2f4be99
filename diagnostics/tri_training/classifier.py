"""Tri-training with cut edge weight confidence (Qin, Zhang and Wang, 2016)."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from diagnostics.arrays import Floats, Indices
from diagnostics.progress import Progress
from diagnostics.tri_training.rounds import NO_LABEL, Round, Rounds


def small_network() -> MLPClassifier:
    """The default learner: one hidden layer, which trains in milliseconds."""
    return MLPClassifier((16,), activation="tanh", solver="lbfgs", alpha=0.3, max_iter=80)


class TriTrainingClassifier(ClassifierMixin, BaseEstimator):
    """Three learners that label rows for each other, and vote. Unlabelled rows have `y == -1`.

    Columns are standardised, and an unknown value (NaN) stands at its column's mean.

    Parameters
    ----------
    estimator : any scikit-learn classifier; by default a small neural network.
    n_neighbors : the labelled rows next to a row, by which a label proposed for it is judged.
    confidence : the cut edge weight confidence that a label needs. 0 gives plain tri-training.
    patience : rounds in which the error may fail to fall: the paper's suspect principle.
    max_rounds : with 0 the learners see the labelled rows alone.
    bound_noise : whether to limit each round's rows by Zhou and Li's rule, as the paper does.
        With few labels it lets hardly any rows in.

    Attributes
    ----------
    estimators_ : the three learners, trained on all labelled rows and those of the best round.
    committee_ : the three of the best round, each on its bootstrap sample. They differ more.
    errors_ : (rounds + 1,) error on the labelled rows that were out of the bag.
    shares_ : (rounds,) share of the unlabelled rows that was on offer.
    best_round_ : index into `errors_`.
    n_added_ : (3,) unlabelled rows that each learner was given.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_neighbors: int = 3,
        confidence: float = 0.9,
        patience: int = 4,
        max_rounds: int = 20,
        bound_noise: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors
        self.confidence = confidence
        self.patience = patience
        self.max_rounds = max_rounds
        self.bound_noise = bound_noise
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress | None = None) -> Self:
        """`progress` is called with the fraction done, and may raise to stop the training."""
        if min(self.n_neighbors, self.patience, self.max_rounds + 1) < 1:
            raise ValueError(
                "n_neighbors and patience must be 1 or more, and max_rounds 0 or more."
            )
        if not 0 <= self.confidence <= 1:
            raise ValueError("confidence must be from 0 to 1.")
        rows, targets = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        # A list of words and -1 becomes an array of words.
        known = targets != (str(NO_LABEL) if targets.dtype.kind == "U" else NO_LABEL)
        given = np.array(targets[known].tolist())
        check_classification_targets(given)
        self.classes_, labels = np.unique(given, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(
                f"The labelled rows hold {len(self.classes_)} class, and two or more are needed. "
                "Label some rows of another."
            )
        present = np.ma.masked_invalid(rows)
        self.mean_ = present.mean(axis=0).filled(0)
        deviation = present.std(axis=0).filled(0)
        self.scale_ = np.where(deviation > 1e-12 * np.abs(self.mean_), deviation, np.inf)
        if self.estimator is not None and get_tags(self.estimator).input_tags.positive_only:
            self.mean_[:] = 0  # it takes counts, which must not turn negative
        rows = self._standardised(rows)

        random = check_random_state(self.random_state)
        train = partial(self._train, random)
        history: list[Round] = []
        self.best_round_, self.n_added_ = 0, np.zeros(3, np.intp)
        if known.all() or not self.max_rounds:
            self.committee_ = self.estimators_ = [train(rows[known], labels) for _ in range(3)]
        else:
            settings = self.n_neighbors, self.confidence, self.bound_noise
            rounds = Rounds(train, rows[known], labels, rows[~known], *settings, random)
            self.best_round_, history = self._play(rounds, progress), rounds.history
            lessons = history[self.best_round_].lessons
            self.estimators_ = [rounds.taught(slice(None), lesson) for lesson in lessons]
            self.committee_ = history[self.best_round_].learners
            self.n_added_ = (lessons != NO_LABEL).sum(axis=1)
        self.errors_ = np.array([played.error for played in history])
        self.shares_ = np.array([played.share for played in history[1:]])
        if progress:
            progress(1.0)
        return self

    def predict_each(self, X: ArrayLike) -> NDArray[Any]:
        """What each of the committee says: (rows, 3). A label teaches most where they differ."""
        rows = self._checked(X)
        return self.classes_[np.array([learner.predict(rows) for learner in self.committee_]).T]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Shares of the vote, with the learners' mean probability as a fourth, casting vote."""
        rows = self._checked(X)
        one_vote = np.eye(len(self.classes_))
        votes = [one_vote[learner.predict(rows)] for learner in self.estimators_]
        chances = votes
        if hasattr(self.estimators_[0], "predict_proba"):
            chances = [learner.predict_proba(rows) for learner in self.estimators_]
        return (np.sum(votes, axis=0) + np.mean(chances, axis=0)) / 4

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def _play(self, rounds: Rounds, progress: Progress | None) -> int:
        """Returns the best round: of equals the latest, which has seen the most rows."""
        best = failures = 0
        for number in range(1, self.max_rounds + 1):
            if progress:
                progress(max(number / (self.max_rounds + 1), failures / self.patience))
            lowest, error = rounds.history[best].error, rounds.play().error
            best = number if error <= lowest else best
            failures += error >= lowest
            if failures == self.patience:
                break
        return best

    def _train(self, random: np.random.RandomState, rows: Floats, labels: Indices) -> Any:
        learner = small_network() if self.estimator is None else clone(self.estimator)
        seeds = [name for name in learner.get_params() if name.endswith("random_state")]
        learner.set_params(**{name: random.randint(2**31 - 1) for name in seeds})
        with warnings.catch_warnings():  # stopping early is meant: it keeps the learners apart
            warnings.simplefilter("ignore", ConvergenceWarning)
            return learner.fit(rows, labels)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        return self._standardised(rows)

    def _standardised(self, rows: Floats) -> Floats:
        return np.nan_to_num((rows - self.mean_) / self.scale_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
