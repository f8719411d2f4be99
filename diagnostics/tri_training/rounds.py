"""The rounds of tri-training, in which any two learners label rows for the third."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.tri_training.cut_edges import cut_edge_confidence

NO_LABEL = -1
FIRST_SHARE, LEAST_SHARE = 0.5, 0.1


@dataclass(frozen=True)
class Round:
    """`lessons` is (3, unlabelled rows): the label that each learner was given, or NO_LABEL."""

    error: float
    share: float
    lessons: Indices
    learners: list[Any]


class NoiseBound:
    """Zhou and Li's limit: a learner's new rows must bring fewer wrong labels than its last."""

    def __init__(self) -> None:
        self.error, self.count = 0.5, 0

    def allows(self, error: float, offered: int) -> int:
        """How many of the rows on offer may be taken, when that share of them is wrong."""
        if error >= self.error:
            return 0
        least = error / (self.error - error)
        self.count = self.count or math.floor(least + 1)
        if self.count >= offered:
            return 0
        if error * offered >= self.error * self.count:
            if self.count <= least:
                return 0
            offered = math.ceil(self.error * self.count / error - 1)
        self.error, self.count = error, offered
        return offered


class Rounds:
    """Three learners on bootstrap samples. The rows left out of each keep its error honest."""

    def __init__(
        self,
        train: Callable[[Floats, Indices], Any],
        labelled: Floats,
        labels: Indices,
        unlabelled: Floats,
        n_neighbors: int,
        confidence: float,
        bound_noise: bool,
        random: np.random.RandomState,
    ) -> None:
        self.train, self.random, self.confidence = train, random, confidence
        self.labelled, self.labels, self.unlabelled = labelled, labels, unlabelled
        self.bounds = [NoiseBound() for _ in range(3)] if bound_noise else []
        # Drawn class by class, so that every learner knows every class.
        members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        self.bags = [
            np.concatenate([random.choice(rows, len(rows)) for rows in members]) for _ in range(3)
        ]
        self.left_out = np.array([~np.isin(np.arange(len(labels)), bag) for bag in self.bags])
        graph = NearestNeighbors(n_neighbors=min(n_neighbors, len(labels))).fit(labelled)
        self.distances, neighbours = graph.kneighbors(unlabelled)
        self.neighbour_labels = labels[neighbours]
        self.history: list[Round] = []
        self._learn(np.full((3, len(unlabelled)), NO_LABEL), FIRST_SHARE)

    def play(self) -> Round:
        """One more round. More rows are on offer after the error fell, and fewer after it rose."""
        last = self.history[-1]
        share = last.share
        if len(self.history) > 1:
            share = float(np.clip(share * self.history[-2].error / last.error, LEAST_SHARE, 1))
        offered = self.random.random_sample(len(self.unlabelled)) < share
        lessons = last.lessons.copy()
        for pupil in range(3):
            guess = self.guesses[pupil - 1]
            agreed = offered & (guess == self.guesses[pupil - 2]) & self._is_confident(guess)
            taken = self.random.permutation(np.flatnonzero(agreed))
            if self.bounds:
                taken = taken[: self.bounds[pupil].allows(self._teachers_error(pupil), len(taken))]
                lessons[pupil] = NO_LABEL if len(taken) else lessons[pupil]
            else:  # a row keeps its label until it is next on offer
                lessons[pupil, offered] = NO_LABEL
            lessons[pupil, taken] = guess[taken]
        return self._learn(lessons, share)

    def taught(self, rows: Indices | slice, lesson: Indices) -> Any:
        """A learner trained on those labelled rows, and on the rows that `lesson` labels."""
        given = lesson != NO_LABEL
        return self.train(
            np.vstack([self.labelled[rows], self.unlabelled[given]]),
            np.concatenate([self.labels[rows], lesson[given]]),
        )

    def _learn(self, lessons: Indices, share: float) -> Round:
        learners = [self.taught(*pair) for pair in zip(self.bags, lessons, strict=True)]
        self.answers = np.array([learner.predict(self.labelled) for learner in learners])
        self.guesses = np.array([learner.predict(self.unlabelled) for learner in learners])
        error = _error((self.answers != self.labels)[self.left_out])
        self.history.append(Round(error, share, lessons, learners))
        return self.history[-1]

    def _is_confident(self, guess: Indices) -> Mask:
        shares = np.bincount(self.labels) / len(self.labels)
        confidence = cut_edge_confidence(guess, self.neighbour_labels, self.distances, shares)
        # In a class that holds most rows, not even unanimous neighbours reach the threshold.
        uncut = (self.neighbour_labels == guess[:, None]).all(axis=1)
        return uncut | (confidence >= self.confidence)

    def _teachers_error(self, pupil: int) -> float:
        one, other = pupil - 1, pupil - 2
        fair = self.left_out[one] & self.left_out[other]
        agreed = fair & (self.answers[one] == self.answers[other])
        return _error((self.answers[one] != self.labels)[agreed])


def _error(wrong: Mask) -> float:
    """Never 0, which a few rows cannot show."""
    return float((wrong.sum() + 0.5) / (len(wrong) + 1))
