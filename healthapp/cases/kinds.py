"""Weights for comparing cases, as a kind of model in the common workflow."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from django import forms

from diagnostics.arrays import Floats
from diagnostics.cases.identification import CaseBase
from diagnostics.cases.similarity import Scale, as_columns, column_owners
from diagnostics.progress import Progress
from healthapp.cases import catalogue
from healthapp.cases.cases import confirmed
from healthapp.cases.matrix import Matrix
from healthapp.cases.models import FailureMode, Feature
from healthapp.learning.checks import FEWEST_ROWS
from healthapp.learning.data import Answers, Data, Input
from healthapp.learning.kind import Kind, State
from healthapp.learning.models import LabelSource, Version


class Settings(forms.Form):
    optimizer = forms.ChoiceField(
        label="Learn the weights by",
        initial="gradient",
        choices=[
            ("gradient", "Gradient, with a vote among the nearest cases"),
            ("ga", "The genetic algorithm of Xu, Zhang and Chen"),
            ("equal", "Nothing: keep them equal"),
        ],
    )
    sharing = forms.ChoiceField(
        label="One weight for",
        initial="usual",
        choices=[
            ("usual", "Each feature by gradient; each group by the genetic algorithm"),
            ("feature", "Each feature"),
            ("group", "Each group of the catalogue"),
        ],
    )
    policy = forms.ChoiceField(
        label="Training policy",
        initial="mixed",
        choices=[
            ("mixed", "Mixed: the next up to a test ratio of 0.5, and the last above it"),
            ("test_reference", "Test cases against reference cases"),
            ("leave_one_out", "Leave one out, within the test cases"),
        ],
        help_text="This and the next two are for the genetic algorithm only.",
    )
    test_ratio = forms.FloatField(
        required=False,
        min_value=0.05,
        max_value=1,
        help_text="Leave it empty to try every ratio from 0.05 to 1, and keep the robust weights.",
    )
    level = forms.IntegerField(
        label="Accuracy that counts as effective (%)", initial=70, min_value=0, max_value=100
    )


@dataclass(frozen=True)
class Fitted:
    base: CaseBase
    grades: list[str]  # the names of its modes
    weights: Floats  # of each feature
    state: State


class CaseWeights(Kind):
    name = "cases"
    title = "Confirmed failure cases"
    method = "Case-based reasoning with learned weights"
    summary = (
        "Ten or more confirmed cases. It learns which features tell failure modes apart, for "
        "“Identify a failure”."
    )
    question = "How did this part fail?"
    label_sources = (LabelSource.OWN,)
    settings_form = Settings
    weighs_doubt = True

    def gather(self, version: Version) -> Data:
        cases = confirmed(version.model.component_type)
        matrix, names = Matrix.of(cases), FailureMode.objects.in_bulk()
        counts = Counter(matrix.modes.tolist())
        notes = []
        if alone := [str(names[mode]) for mode, count in counts.items() if count == 1]:
            notes.append(
                f"Modes with only one confirmed case: {', '.join(alone)}. They can be retrieved, "
                "but nothing is learned or scored for them. Confirm a second case of each."
            )
        if sum(count > 1 for count in counts.values()) < 2 or len(matrix.ids) < FEWEST_ROWS:
            need = (
                f"Training needs {FEWEST_ROWS} confirmed cases, with two modes that have two or "
                f"more each. Confirmed now: {len(matrix.ids)}."
            )
            raise ValueError(" ".join([need, *notes]))
        if not matrix.features:
            raise ValueError("No confirmed case has any feature. Say what was seen in each.")
        return Data.of(
            [
                Input(each.key, each.name, each.unit, tuple(each.categories))
                for each in matrix.features
            ],
            matrix.values,
            labels=[names[mode].name for mode in matrix.modes.tolist()],
            ids=matrix.ids,
            groups=matrix.ids,
            notes=tuple(notes),
            simulated=cases.filter(simulated=True).exists(),
        )

    def fit(self, data: Data, version: Version, progress: Progress, part: int) -> State:
        from diagnostics.cases.classifier import CaseBasedClassifier

        settings, counts = version.settings, [len(each.categories) for each in data.inputs]
        optimizer = None if settings["optimizer"] == "equal" else settings["optimizer"]
        features = catalogue.entries(Feature)
        groups = _groups([features[name] for name in data.names], settings["sharing"], optimizer)
        titles = list(dict.fromkeys(groups))
        places = np.array([titles.index(group) for group in groups])
        model = CaseBasedClassifier(
            places[column_owners(counts)],
            optimizer,
            policy=settings["policy"],
            test_ratio=settings["test_ratio"] or "sweep",
            level=settings["level"] / 100,
            random_state=version.seed,
        ).fit(as_columns(data.values, counts), data.labels, progress)
        return {
            "values": data.values,
            "modes": data.labels,
            "counts": counts,
            "feature_ids": [features[name].pk for name in data.names],
            "weights": model.weights_[places],
            "groups": groups,
            "by_vote": optimizer == "gradient",
            "trials": model.trials_as_json(),
        }

    def load(self, state: State) -> Fitted:
        values, weights = (np.asarray(state[name], dtype=float) for name in ("values", "weights"))
        counts, modes = [int(count) for count in state["counts"]], np.asarray(state["modes"], str)
        if (
            values.shape != (len(modes), len(counts))
            or weights.shape != (len(counts),)
            or not len(state["groups"]) == len(state["feature_ids"]) == len(counts)
            or not values.size
            or not all(0 <= count <= 200 for count in counts)
            or not (np.isfinite(weights) & (weights > 0)).all()
        ):
            raise ValueError("The cases and weights in this model do not fit together.")
        figures = ("test_ratio", "training_accuracy", "validated_accuracy")
        trials = [
            {"effective": False, **trial} | {name: float(trial[name]) for name in figures}
            for trial in state["trials"]
        ]
        grades, places = np.unique(modes, return_inverse=True)
        is_tick = Scale.of(values).ticked & (np.array(counts) == 0)
        base = CaseBase(values, counts, is_tick, places)
        return Fitted(base, grades.tolist(), weights, state | {"trials": trials})

    def answer(self, fitted: Fitted, data: Data) -> Answers:
        """As “Identify a failure” answers: a case for which that offers no mode has no verdict."""
        beliefs = np.zeros((len(data), len(fitted.grades)))
        for row, query in zip(beliefs, data.values, strict=True):
            found = fitted.base.identify(query, fitted.weights, bool(fitted.state["by_vote"]))
            for place, each in enumerate(found.candidates):
                row[each.mode] = place == 0 if each.share is None else each.share
        return Answers(fitted.grades, beliefs)

    def details(self, fitted: Fitted, training: Data, held_out: Data) -> dict[str, Any]:
        state, weights = fitted.state, fitted.weights.tolist()
        features = zip(state["feature_ids"], training.names, state["groups"], weights, strict=True)
        return {
            "by_vote": bool(state["by_vote"]),
            "weights": [
                {"feature": int(pk), "key": key, "group": str(group), "weight": weight}
                for pk, key, group, weight in features
            ],
            "trials": fitted.state["trials"],
        }


def _groups(features: list[Feature], sharing: str, optimizer: str | None) -> list[str]:
    """The title of what each feature shares its weight with."""
    groups = [feature.get_group_display() for feature in features]
    # One weight for everything would be no weights at all.
    usual = sharing == "usual" and optimizer == "ga" and len(set(groups)) > 1
    return groups if usual or sharing == "group" else [feature.name for feature in features]


KIND = CaseWeights()
