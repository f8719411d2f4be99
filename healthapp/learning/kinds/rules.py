"""IF-THEN rules, learned by sequential covering. A manager may edit them."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from django import forms
from django.core.exceptions import ValidationError

from diagnostics import units
from diagnostics.progress import Progress
from healthapp.accounts.rights import Right
from healthapp.learning.data import Answers, Data, Input
from healthapp.learning.kind import Kind, State
from healthapp.learning.models import Verdict, Version

if TYPE_CHECKING:
    from diagnostics.rules.classifier import RuleSetClassifier
    from diagnostics.rules.rule import Rule, Score

MOST_RULES = 200
MOST_CONDITIONS = 12
DIGITS = 6
OPERATORS = {"<=": "≤", ">": ">", "=": "is", "!=": "is not"}
_SAY_NOTHING_ALONE = ("yes", "no", "true", "false", "0", "1")


class Settings(forms.Form):
    pruning = forms.FloatField(
        initial=1.0,
        min_value=0,
        max_value=100,
        help_text="More gives fewer and shorter rules. Less fits rare cases, and noise too.",
    )
    max_conditions = forms.IntegerField(
        label="Most conditions in a rule", initial=6, min_value=1, max_value=MOST_CONDITIONS
    )


class Rules(Kind):
    name = "rules"
    title = "IF-THEN rules"
    method = "Sequential covering"
    summary = (
        "Readings labelled sound or faulty. It finds short rules that anyone can read, and a "
        "manager can edit."
    )
    settings_form = Settings
    cross_validates = True
    weighs_doubt = True
    edit_right = Right.APPROVE

    def fit(self, data: Data, version: Version, progress: Progress, part: int) -> State:
        from diagnostics.rules.classifier import RuleSetClassifier

        # With a good grade as the default, the rules say what calls for maintenance.
        good = Counter(label for label in data.labels.tolist() if label not in version.attention)
        default = max(good, key=good.__getitem__, default=None)
        model = RuleSetClassifier(default=default, categorical=data.categorical, **version.settings)
        model.fit(data.cells(), data.labels, feature_names=data.names, progress=progress)
        return model.to_json()

    def load(self, state: State) -> "RuleSetClassifier":
        from diagnostics.rules.classifier import RuleSetClassifier

        return RuleSetClassifier.from_json(state)

    def answer(self, fitted: "RuleSetClassifier", data: Data) -> Answers:
        return Answers(fitted.classes_.tolist(), fitted.predict_beliefs(data.cells())[0])

    def explain(self, fitted: "RuleSetClassifier", data: Data) -> list[list[str]]:
        premises = [_premise(rule, data.inputs) for rule in fitted.rules_]
        reasons = []
        for values, place in zip(data.values, fitted.apply(data.cells()).tolist(), strict=True):
            rule = fitted.rules_[place]
            right = f"{rule.score.decided_correctly:,} of {rule.score.decided:,} training rows"
            if not rule.conditions:
                reasons.append([f"No rule applies. The default was right on {right}."])
                continue
            tested = dict.fromkeys(data.names.index(each.name) for each in rule.conditions)
            readings = [
                f"{data.inputs[each].label} was {say_exactly(data.inputs[each], values[each])}."
                for each in tested
                if not data.inputs[each].categories
            ]
            applies = f"Rule {place + 1} applies: {premises[place]}."
            reasons.append([" ".join([applies, *readings]), f"It was right on {right}."])
        return reasons

    def headline(self, fitted: "RuleSetClassifier", verdict: Verdict) -> str:
        said = conclusion(verdict.version, verdict.grade)
        belief = f", with {verdict.beliefs[verdict.grade]:.0%} belief" if verdict.attention else ""
        return f"{said[0].upper()}{said[1:]}{belief}"

    def details(
        self, fitted: "RuleSetClassifier", training: Data, held_out: Data
    ) -> dict[str, Any]:
        tested = (
            fitted.score_rules(held_out.cells(), held_out.labels)
            if len(held_out)
            else [None] * len(fitted.rules_)
        )
        return {
            "grades": fitted.classes_.tolist(),
            "rules": [
                {
                    "text": str(rule),
                    "conditions": [asdict(condition) for condition in rule.conditions],
                    "conclusion": rule.conclusion,
                    "enabled": rule.enabled,
                    "training": _figures(rule.score),
                    "held_out": score and _figures(score),
                }
                for rule, score in zip(fitted.rules_, tested, strict=True)
            ],
        }

    def edit(self, version: Version, fitted: Any, changes: Any, training: Data | None) -> State:
        """`changes` is {"rules": [...]}: the whole list, shaped as in `details`."""
        assert training is not None
        edited = fitted.with_rules(_read_rules(changes), training.cells(), training.labels)
        if edited.rules_ == fitted.rules_:
            raise ValidationError("Nothing has changed, so there is no new version.")
        return dict(edited.to_json())


def conclusion(version: Version, grade: str) -> str:
    """A good grade is never worded as a release."""
    if grade not in version.attention:
        return "no rule calls for maintenance"
    called = "maintenance is called for"
    if version.label_column:
        return f"{called} ({version.label_column} = {grade})"
    return called if grade.casefold() in _SAY_NOTHING_ALONE else f"{called} ({grade})"


def say_condition(condition: dict[str, Any], inputs: list[Input]) -> str:
    column = next(each for each in inputs if each.name == condition["name"])
    shown = say_exactly(column, condition["value"])
    return f"{column.label} {OPERATORS[condition['operator']]} {shown}"


def say_exactly(column: Input, value: Any) -> str:
    """With more digits than its unit usually gets, or a reading could look equal to an edge."""
    return value if isinstance(value, str) else units.quantity(value, column.unit, DIGITS)


def _premise(rule: "Rule", inputs: list[Input]) -> str:
    return " AND ".join(say_condition(asdict(each), inputs) for each in rule.conditions)


def _figures(score: "Score") -> dict[str, float]:
    accuracy = score.accuracy if score.covered else np.nan
    return asdict(score) | {"coverage": score.coverage, "accuracy": accuracy}


def _read_rules(changes: Any) -> list["Rule"]:
    from diagnostics.rules.rule import Rule

    try:
        rules = [Rule.from_json(each | {"score": {}}) for each in changes["rules"]]
    except (KeyError, TypeError) as error:
        raise ValidationError(
            "Give “rules”: a list in which each has “conditions” and a “conclusion”. A condition "
            "has a “name”, an “operator” and a “value”."
        ) from error
    if len(rules) > MOST_RULES or any(len(rule.conditions) > MOST_CONDITIONS for rule in rules):
        raise ValidationError(f"The limit is {MOST_RULES} rules of {MOST_CONDITIONS} conditions.")
    return rules


KIND = Rules()
