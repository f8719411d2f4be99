from dataclasses import replace
from typing import Any

import numpy as np
from django import forms

from diagnostics.arrays import Floats
from diagnostics.belief_rules.rules import Rules
from diagnostics.progress import Progress
from diagnostics.readers.numbers import is_number
from healthapp.accounts.rights import Right
from healthapp.learning import checks, gathering
from healthapp.learning.data import Answers, Data, Input
from healthapp.learning.kind import Kind, State
from healthapp.learning.kinds.belief_rules.drafting import drafted, written
from healthapp.learning.kinds.belief_rules.rule_base import RuleBase
from healthapp.learning.models import LabelSource, Verdict, Version

_RULES_TOLD = 3
_RULES_TRACED = 64


class Settings(forms.Form):
    optimizer = forms.ChoiceField(
        label="Optimiser",
        choices=[("gradient", "Gradient (quick)"), ("p-cma-es", "P-CMA-ES (as published)")],
        initial="gradient",
    )
    min_activation_rate = forms.FloatField(
        label="Activation-rate threshold",
        min_value=0,
        max_value=1,
        initial=0.0,
        help_text="A rule with this share of all activations, or less, stays exactly as written.",
    )
    penalty = forms.FloatField(
        label="Trust in the written rules",
        min_value=0,
        max_value=1e6,
        initial=10.0,
        help_text="More keeps the rules nearer to what was written. 0 follows the data alone.",
    )
    belief_weight = forms.FloatField(
        label="Weight on getting the grade right",
        min_value=0,
        max_value=10,
        initial=0.03,
        help_text="With 0 only the expected utility is fitted, and the beliefs may mislead.",
    )
    n_partitions = forms.IntegerField(
        label="Parts",
        min_value=1,
        max_value=32,
        initial=1,
        help_text="Each part of the rows is trained by its own job, and the answers are averaged.",
    )
    move_referential_values = forms.BooleanField(
        label="Let the inner referential values move", required=False, initial=False
    )


class BeliefRules(Kind):
    name = "belief_rules"
    title = "Expert's rules"
    method = "Belief rule base"
    summary = (
        "An engineer's knowledge, and few or no failures. You write rules, starting from the "
        "limits already set. Data can refine them later."
    )
    settings_form = Settings
    written_by_hand = True
    takes_unlabelled = True  # to know the range of ordinary readings
    edit_right = Right.TRAIN

    def edit(self, version: Version, fitted: Any, changes: Any, training: Data | None) -> State:
        return drafted(version.model, changes).state()

    def gather(self, version: Version) -> Data:
        """Each row gets both a grade and a utility, whichever of them it came with."""
        base = self._written(version)
        data = gathering.labelled_data(version, base.inputs)
        utilities = base.expert.utilities
        targets = data.targets.copy()
        for grade, utility in zip(base.grades, utilities, strict=True):
            targets[data.labels == grade] = utility
        if version.label_source == LabelSource.COLUMN:
            for stray in data.labels[np.isnan(targets) & (data.labels != "")][:1]:
                raise ValueError(
                    f"{version.label_column} holds “{stray}”, which is neither a number nor one "
                    f"of the grades ({', '.join(base.grades)}). Correct it, or add that grade."
                )
        nearest = np.array(base.grades)[np.abs(targets[:, None] - utilities).argmin(axis=1)]
        data = replace(data, targets=targets, labels=np.where(np.isnan(targets), "", nearest))
        if version.origin == Version.Origin.TRAINED:
            checks.require_rows(data, version)
            checks.require_two_grades(data, version)
        return data

    def parts(self, version: Version) -> int:
        return int(version.settings["n_partitions"])

    def fit(self, data: Data, version: Version, progress: Progress, part: int) -> State:
        from diagnostics.belief_rules.training import Training, train_part

        base, settings = self._written(version), dict(version.settings)
        data = data.take(data.labelled)
        if self.parts(version) > len(data):
            raise ValueError(f"There are only {len(data)} training rows. Use fewer parts.")
        numeric = [place for place, each in enumerate(base.inputs) if not each.categories]
        movable = numeric if settings.pop("move_referential_values") else []
        training = Training(**settings, movable=movable, seed=version.seed)
        trained = train_part(base.expert, _known(data), data.targets, training, part, progress)
        return replace(base, trained=[trained], threshold=training.min_activation_rate).state()

    def join(self, states: list[State]) -> State:
        return states[0] | {"trained": [part for state in states for part in state["trained"]]}

    def load(self, state: State) -> RuleBase:
        return RuleBase.from_state(state)

    def trusted_inputs(self, fitted: RuleBase, inputs: list[Input]) -> list[Input]:
        """An outer referential value also speaks for what lies beyond it, by the span again."""
        trusted = []
        for column, axis in zip(inputs, fitted.expert.referential_values, strict=True):
            seen = (column.low, column.high) if column.low < column.high else ()
            ends = (float(axis[0] - np.ptp(axis)), float(axis[-1] + np.ptp(axis)), *seen)
            trusted.append(replace(column, low=min(ends), high=max(ends)))
        return trusted

    def answer(self, fitted: RuleBase, data: Data) -> Answers:
        from diagnostics.belief_rules.inference import expected_utility, utility_range
        from diagnostics.belief_rules.training import infer_together

        beliefs, utilities = infer_together(fitted.parts, _known(data)), fitted.expert.utilities
        values = expected_utility(beliefs, utilities)
        return Answers(fitted.grades, beliefs, values, utility_range(beliefs, utilities))

    def explain(self, fitted: RuleBase, data: Data) -> list[list[str]]:
        from diagnostics.belief_rules.inference import activation_weights

        rules = fitted.rules
        premises, explained = fitted.premises(rules), []
        for values, row in zip(data.values, _known(data), strict=True):
            readings = zip(fitted.inputs, values, strict=True)
            sentences = [", ".join(f"{each.label} is {each.say(v)}" for each, v in readings) + "."]
            weights = activation_weights(rules, row)
            for rule in np.argsort(-weights, kind="stable")[:_RULES_TOLD]:
                if weights[rule] >= 0.05 or len(sentences) == 1:
                    text = _worded(fitted, premises[rule], rules.beliefs[rule])
                    sentences.append(f"Rule {rule + 1} counts for {weights[rule]:.0%}: {text}.")
            explained.append(sentences)
        return explained

    def headline(self, fitted: RuleBase, verdict: Verdict) -> str:
        if not is_number(verdict.grade):
            return super().headline(fitted, verdict)
        assert verdict.value is not None
        belief = verdict.beliefs[verdict.grade]
        return f"About {verdict.value:.3g} ({belief:.0%} belief in the grade {verdict.grade})"

    def trace(self, fitted: RuleBase, data: Data) -> dict[str, Any]:
        from diagnostics.belief_rules.inference import activation_weights

        rules = fitted.rules
        weights, values = activation_weights(rules, _known(data)[0]), fitted.named_values(rules)
        fired = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist()
        positions = rules.positions()
        return {
            "activated_rules": [
                {
                    "rule": rule + 1,
                    "weight": float(weights[rule]),
                    "values": [axis[i] for axis, i in zip(values, positions[rule], strict=True)],
                    "beliefs": rules.beliefs[rule].tolist(),
                }
                for rule in fired[:_RULES_TRACED]
            ]
        }

    def details(self, fitted: RuleBase, training: Data, held_out: Data) -> dict[str, Any]:
        from diagnostics.belief_rules.inference import activation_counts
        from diagnostics.belief_rules.training import rates

        def error(base: RuleBase, data: Data) -> float | None:
            data = data.take(data.labelled)
            values = self.answer(base, data).values
            assert values is not None
            return float(np.mean((values - data.targets) ** 2)) if len(data) else None

        def table(rules: Rules) -> dict[str, Any]:
            return rules.as_lists() | {"referential_values": fitted.named_values(rules)}

        used = training.take(training.labelled) if fitted.trained else training
        untrained = replace(fitted, trained=[])
        return {
            "expert": table(fitted.expert),
            "trained": table(fitted.rules) if fitted.trained else None,
            "activation_rates": rates(activation_counts(fitted.expert, _known(used))),
            "threshold": fitted.threshold,
            "mean_squared_error": {
                name: {"before": error(untrained, rows), "after": error(fitted, rows)}
                for name, rows in (("training", training), ("held_out", held_out))
            },
        }

    def _written(self, version: Version) -> RuleBase:
        source = version.parent if version.origin == Version.Origin.TRAINED else version
        assert source
        return written(source)


def _known(data: Data) -> Floats:
    """No rule speaks of a category that was never seen, so it counts as missing."""
    values = np.array(data.values, order="C")
    for place in data.categorical:
        values[values[:, place] < 0, place] = np.nan
    return values


def _worded(base: RuleBase, premise: list[str], beliefs: Floats) -> str:
    conditions = (
        f"{each.label} is {word}" for each, word in zip(base.inputs, premise, strict=True)
    )
    held = [
        f"{grade} ({b:.0%})" for grade, b in zip(base.grades, beliefs, strict=True) if b >= 0.005
    ]
    return f"IF {' AND '.join(conditions)} THEN {', '.join(held) or 'no opinion'}"
