"""The ER rule classifier: a table of evidence for each parameter."""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from django import forms
from django.core.exceptions import ValidationError

from diagnostics import units
from diagnostics.progress import Progress
from healthapp.learning.data import Answers, Data, Floats, Input
from healthapp.learning.kind import Kind, State
from healthapp.learning.models import Version

if TYPE_CHECKING:
    from diagnostics.evidence.classifier import ERRuleClassifier

OPTIMISERS = {
    "auto": "Try all three on a small sample, and use the best",
    "ga": "Genetic algorithm (GA)",
    "pso": "Particle swarm (PSO)",
    "soa": "Seeker optimisation (SOA)",
    "none": "None: the tables as counted",
}
_SHARES_SHOWN = 4
_LEAST_SHARE = 0.005


def expert_lines(text: str) -> dict[str, tuple[list[float], str]]:
    """Reads lines such as `egt: 600, 700, 800 °C` into each name's numbers and unit."""
    found = {}
    for line in filter(str.strip, text.splitlines()):
        name, _, rest = line.rpartition(":")
        *words, last = [word.strip() for word in rest.replace("−", "-").split(",")]
        last, _, spelling = last.partition(" ")
        unit = units.parse_unit(spelling) if spelling else ""
        try:
            numbers = [float(word) for word in [*words, last]]
        except ValueError:
            numbers = [math.nan]
        if not name.strip() or unit is None or not all(map(math.isfinite, numbers)):
            raise ValidationError(
                f"“{line.strip()}” is not a parameter's name, a colon, and numbers with commas "
                "between them. Write decimals with a point."
            )
        if name.strip().casefold() in found:
            raise ValidationError(f"{name.strip()} is there twice.")
        found[name.strip().casefold()] = numbers, unit
    return found


def _expert_field(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=help_text,
        initial="",
        required=False,
        max_length=20_000,
        validators=[expert_lines],  # type: ignore[list-item]
        widget=forms.Textarea({"rows": 3}),
    )


class Settings(forms.Form):
    optimizer = forms.ChoiceField(label="Optimiser", initial="auto", choices=OPTIMISERS)
    objective = forms.ChoiceField(
        label="What it optimises",
        initial="brier",
        choices={"brier": "Beliefs close to the truth (Brier score)", "accuracy": "Accuracy"},
    )
    n_referential = forms.IntegerField(
        label="Referential values for each parameter", initial=6, min_value=2, max_value=20
    )
    referential_values = _expert_field(
        "An expert's referential values",
        "A line for each parameter, such as “t50: 1390, 1410, 1440”. They are kept as typed. "
        "End the line with a unit if it is not the parameter's own.",
    )
    weights = _expert_field(
        "An expert's weights",
        "From 0 to 1, such as “t50: 0.8”, or one for each referential value. They are kept too.",
    )


class ERRule(Kind):
    name = "er_rule"
    title = "Weighed evidence"
    method = "ER rule classifier"
    summary = (
        "Readings labelled sound or faulty, where no single one tells. It adds up many weak "
        "signs, and shows the share of each."
    )
    settings_form = Settings
    cross_validates = True
    weighs_doubt = True
    reasons_in_a_finding = 1

    def fit(self, data: Data, version: Version, progress: Progress, part: int) -> State:
        from diagnostics.evidence.classifier import ERRuleClassifier

        settings = version.settings
        values = _by_input(settings["referential_values"], data.inputs)
        weights = _by_input(settings["weights"], data.inputs)
        model = ERRuleClassifier(
            settings["n_referential"],
            None if settings["optimizer"] == "none" else settings["optimizer"],
            objective=settings["objective"],
            referential_values={each.name: _in_own_unit(each, *values[each]) for each in values},
            weights={each.name: weights[each][0] for each in weights},
            categorical=data.categorical,
            random_state=version.seed,
        )
        model.fit(data.cells(), data.labels, feature_names=data.names, progress=progress)
        return model.to_json()

    def load(self, state: State) -> "ERRuleClassifier":
        from diagnostics.evidence.classifier import ERRuleClassifier

        return ERRuleClassifier.from_json(state)

    def answer(self, fitted: "ERRuleClassifier", data: Data) -> Answers:
        return Answers(fitted.classes_.tolist(), fitted.predict_beliefs(data.cells())[0])

    def explain(self, fitted: "ERRuleClassifier", data: Data) -> list[list[str]]:
        cells = data.cells()
        rows = zip(fitted.predict(cells), fitted.evidence_shares(cells), data.values, strict=True)
        return [
            _side(f"Share of the evidence for “{grade}”", shares, values, data.inputs)
            + _side("Against", -shares, values, data.inputs)
            for grade, shares, values in rows
        ]

    def details(self, fitted: "ERRuleClassifier", training: Data, held_out: Data) -> dict[str, Any]:
        shares = np.abs(fitted.evidence_shares(training.cells())).mean(axis=0)
        return {
            "grades": fitted.classes_.tolist(),
            "optimizer": fitted.optimizer_,
            "trials": [asdict(trial) for trial in fitted.trials_],
            "reliability_method": fitted.reliability_method_,
            "parameters": [
                {
                    "name": column.name,
                    "label": column.label,
                    "unit": column.unit,
                    "reliability": fitted.reliabilities_[place],
                    "share": shares[place],
                    "evidence": [
                        {"value": value, "weight": weight, "beliefs": beliefs}
                        for value, weight, beliefs in zip(
                            fitted.columns_[place].categories or fitted.referential_values_[place],
                            fitted.weights_[place],
                            fitted.evidence_[place],
                            strict=True,
                        )
                    ],
                }
                for place, column in enumerate(training.inputs)
            ],
        }


def _by_input(text: str, inputs: list[Input]) -> dict[Input, tuple[list[float], str]]:
    known = {name.casefold(): each for each in inputs for name in (each.label, each.name)}
    lines = expert_lines(text)
    if unknown := [name for name in lines if name not in known]:
        names = ", ".join(each.name for each in inputs)
        raise ValueError(f"“{unknown[0]}” is not an input of this model. Use one of: {names}.")
    return {known[name]: line for name, line in lines.items()}


def _in_own_unit(column: Input, numbers: list[float], unit: str) -> list[float]:
    values = [units.convert(number, unit or column.unit, column.unit) for number in numbers]
    if not column.categories and (max(values) <= column.low or min(values) >= column.high):
        low, high = (units.format_quantity(end, column.unit) for end in (column.low, column.high))
        raise ValueError(
            f"The referential values of {column.label} miss its rows, which run from {low} to "
            f"{high}. Correct them, or end their line with their unit."
        )
    return values


def _side(opening: str, shares: Floats, values: Floats, inputs: list[Input]) -> list[str]:
    """A sentence on the parameters whose share is positive, the largest first."""
    places = [place for place in np.argsort(-shares).tolist() if shares[place] >= _LEAST_SHARE]
    said = [
        f"{inputs[place].label} {shares[place]:.0%} ({inputs[place].say(values[place])})"
        for place in places[:_SHARES_SHOWN]
    ]
    if others := places[_SHARES_SHOWN:]:
        said.append(f"{shares[others].sum():.0%} from {len(others)} more")
    return [f"{opening}: {'; '.join(said)}."] if said else []


KIND = ERRule()
