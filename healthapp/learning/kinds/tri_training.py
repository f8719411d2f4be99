"""Learning from a few labelled rows and many unlabelled ones."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from django import forms

from diagnostics.progress import Progress, stage
from healthapp.learning.data import Answers, Data, Floats
from healthapp.learning.holdout import folds
from healthapp.learning.kind import Kind, State
from healthapp.learning.models import Version

if TYPE_CHECKING:
    from diagnostics.tri_training.classifier import TriTrainingClassifier

FOLDS = 3
MOST_UNLABELLED = 10_000
_INPUTS_TOLD = 3
ALONE, TAUGHT = "labelled_only", "tri_training"


class Settings(forms.Form):
    confidence = forms.FloatField(
        initial=0.9,
        min_value=0,
        max_value=1,
        help_text="How well a proposed label must fit its neighbours. 0 takes every one on which "
        "two learners agree.",
    )
    patience = forms.IntegerField(
        initial=4,
        min_value=1,
        max_value=20,
        help_text="Training stops once the error has failed to fall this many times.",
    )
    bound_noise = forms.BooleanField(
        label="Limit the rows of each round, as the paper does",
        initial=False,
        required=False,
        help_text="With few labels this lets hardly any rows in.",
    )


@dataclass(frozen=True)
class Fitted:
    both: dict[str, "TriTrainingClassifier"]
    trial: dict[str, int]  # of the labelled training rows: how many, and each one's errors
    added: int

    @property
    def kept(self) -> str:
        return TAUGHT if self.trial[TAUGHT] < self.trial[ALONE] else ALONE

    @property
    def classifier(self) -> "TriTrainingClassifier":
        return self.both[self.kept]


class TriTraining(Kind):
    name = "tri_training"
    title = "Learn from a few labels"
    method = "Tri-training with cut edge weight confidence"
    summary = (
        "Many vibration captures or readings, of which only some have a label. It learns from "
        "the rest too, and shows which to label next."
    )
    settings_form = Settings
    takes_unlabelled = True

    def fit(self, data: Data, version: Version, progress: Progress, part: int) -> State:
        """The choice between the two is made within the training rows, so the score stays fair."""
        from diagnostics.tri_training.storage import to_arrays

        unlabelled = np.flatnonzero(data.labels == "")
        spare = np.random.default_rng(version.seed).permutation(unlabelled)[MOST_UNLABELLED:]
        data = data.take(np.delete(np.arange(len(data)), spare))
        trial = {"rows": 0, ALONE: 0, TAUGHT: 0}
        for number, tested in enumerate(folds(data, FOLDS) if len(unlabelled) else []):
            step = stage(progress, number / (FOLDS + 1), (number + 1) / (FOLDS + 1))
            rows = data.take(tested & (data.labels != ""))
            trial["rows"] += len(rows)
            for name, classifier in _fit_both(data.take(~tested), version, step).items():
                trial[name] += _errors(classifier, rows)
        both = _fit_both(data, version, stage(progress, FOLDS / (FOLDS + 1), 1))
        state: State = {"trial": trial, "added": round(both[TAUGHT].n_added_.mean())}
        for name, classifier in both.items():
            state |= {f"{name}_{key}": array for key, array in to_arrays(classifier).items()}
        return state

    def load(self, state: State) -> Fitted:
        from diagnostics.tri_training.storage import from_arrays

        both = {
            name: from_arrays({key.removeprefix(f"{name}_"): state[key] for key in state})
            for name in (ALONE, TAUGHT)
        }
        trial = {key: int(state["trial"][key]) for key in ("rows", ALONE, TAUGHT)}
        return Fitted(both, trial, int(state["added"]))

    def answer(self, fitted: Fitted, data: Data) -> Answers:
        classifier = fitted.classifier
        return Answers(classifier.classes_.tolist(), classifier.predict_proba(table_of(data)))

    def explain(self, fitted: Fitted, data: Data) -> list[list[str]]:
        rows = zip(data.values, _leaned_on(fitted, data), votes_on(fitted, data), strict=True)
        explained = []
        for values, weights, votes in rows:
            readings = [
                f"{data.inputs[place].label} ({data.inputs[place].say(values[place])})"
                for place in np.argsort(-weights, kind="stable")[:_INPUTS_TOLD]
                if weights[place] > 0
            ]
            said = [f"It rests most on: {'; '.join(readings)}."] if readings else []
            if len(set(votes)) > 1:
                said.append(f"It is a close call: the learners said {', '.join(sorted(votes))}.")
            explained.append(said)
        return explained

    def details(self, fitted: Fitted, training: Data, held_out: Data) -> dict[str, Any]:
        rows = held_out.take(held_out.labels != "")
        errors = {name: _errors(classifier, rows) for name, classifier in fitted.both.items()}
        return {
            "kept": fitted.kept,
            "labelled": int((training.labels != "").sum()),
            "unlabelled": int((training.labels == "").sum()),
            "added": fitted.added,
            "trial_errors": fitted.trial,
            "held_out_errors": {"rows": len(rows), **errors},
        }


def table_of(data: Data) -> Any:
    """A category becomes a column for each of its values."""
    columns = [
        values[:, None] == np.arange(len(each.categories)) if each.categories else values[:, None]
        for each, values in zip(data.inputs, data.values.T, strict=True)
    ]
    return np.hstack(columns).astype(float)


def votes_on(fitted: Fitted, data: Data) -> list[list[str]]:
    return list(fitted.both[TAUGHT].predict_each(table_of(data)).tolist())


def _leaned_on(fitted: Fitted, data: Data) -> Floats:
    """(rows, inputs): the belief that the winning grade loses when an input is left out."""
    beliefs = fitted.classifier.predict_proba(table_of(data))
    winners, losses = (np.arange(len(data)), beliefs.argmax(axis=1)), []
    for place in range(len(data.inputs)):
        values = np.where(np.arange(len(data.inputs)) == place, np.nan, data.values)
        without = fitted.classifier.predict_proba(table_of(replace(data, values=values)))
        losses.append((beliefs - without)[winners])
    return np.column_stack(losses)


def _fit_both(data: Data, version: Version, progress: Progress) -> dict[str, Any]:
    from diagnostics.tri_training.classifier import TriTrainingClassifier

    labels = data.labels.astype(object)
    labels[data.labels == ""] = -1
    options = {**version.settings, "random_state": version.seed}
    return {
        ALONE: TriTrainingClassifier(max_rounds=0, **options).fit(table_of(data), labels),
        TAUGHT: TriTrainingClassifier(**options).fit(table_of(data), labels, progress),
    }


def _errors(classifier: "TriTrainingClassifier", rows: Data) -> int:
    return int((classifier.predict(table_of(rows)) != rows.labels).sum()) if len(rows) else 0


KIND = TriTraining()
