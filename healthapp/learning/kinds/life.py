"""Remaining life, with an interval, learned from components that failed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from django import forms
from numpy.typing import NDArray

from diagnostics import units
from diagnostics.progress import Progress
from healthapp.learning import checks, gathering
from healthapp.learning.answering import LEAST_BELIEF
from healthapp.learning.data import Answers, Data, Floats, Input
from healthapp.learning.kind import Kind, State
from healthapp.learning.models import LabelSource, Verdict, Version

if TYPE_CHECKING:
    from diagnostics.life.regressor import RemainingLifeRegressor

COVERAGE = 0.9
# These say how a part was run, not how it is.
USUAL_CONDITIONS = (
    *("setting1", "setting2", "setting3"),
    *("altitude", "airspeed", "outside_air_temperature"),
)
_MOVES_SHOWN = 3
_LEAST_MOVE = 1.2  # deviations of a channel's noise, which a mean of ten rows rarely moves by luck


class Settings(forms.Form):
    max_life = forms.IntegerField(
        label="Longest life to tell",
        initial=125,
        min_value=10,
        max_value=10_000,
        help_text="In flights or cycles: about how long before a failure the wear begins to "
        "show. A longer life is shown as this “or more”.",
    )
    conditions = forms.CharField(
        label="Operating conditions",
        initial="",
        required=False,
        max_length=2000,
        help_text="The parameters that say how it was run, not how it is, with commas between "
        "them. Left empty, they are any settings, altitude, airspeed and outside air temperature.",
    )


class Life(Kind):
    name = "life"
    title = "Remaining life"
    method = "Networks on health indices, with conformal intervals"
    summary = (
        "The histories of five or more components that failed. It tells how many flights or "
        "cycles the others have left."
    )
    question = "How much life is left?"
    label_sources = (LabelSource.FAILURES,)
    settings_form = Settings
    takes_categories = False
    takes_unlabelled = True
    predicts_life = True
    weighs_doubt = True

    def gather(self, version: Version) -> Data:
        from diagnostics.life.regressor import SHORTEST_HISTORY

        cap = version.settings["max_life"]
        if version.horizon >= cap:
            raise ValueError(
                f"The planning horizon, {version.horizon}, must be shorter than the longest life "
                f"to tell, {cap}. Change one of them."
            )
        data = gathering.labelled_data(version)
        sizes = np.bincount(data.runs)
        notes = []
        if short := int(((sizes > 0) & (sizes < SHORTEST_HISTORY)).sum()):
            notes.append(f"Histories of fewer than {SHORTEST_HISTORY} rows left out: {short:,}.")
        data = replace(data, targets=np.minimum(data.targets, cap), notes=(*data.notes, *notes))
        return checks.fit_to_learn_from(data.take(sizes[data.runs] >= SHORTEST_HISTORY), version)

    def fit(self, data: Data, version: Version, progress: Progress, part: int) -> State:
        from diagnostics.life.regressor import FEWEST_FAILURES, RemainingLifeRegressor

        cap = version.settings["max_life"]
        failed = data.labelled[np.unique(data.runs, return_index=True)[1]].tolist()
        if sum(failed) < FEWEST_FAILURES:
            raise ValueError(
                f"Only {sum(failed)} failures are left once some are held out, and training needs "
                f"{FEWEST_FAILURES}. Record more failures, or hold out fewer."
            )
        conditions = _conditions(version, data.inputs)
        model = RemainingLifeRegressor(cap, conditions, random_state=version.seed)
        model.fit([each for each, _ in _by_cycle(data, cap)], failed=failed, progress=progress)
        return model.to_json() | model.to_arrays()

    def load(self, state: State) -> "RemainingLifeRegressor":
        from diagnostics.life.regressor import RemainingLifeRegressor

        return RemainingLifeRegressor.from_json(state, state)

    def answer(self, fitted: "RemainingLifeRegressor", data: Data) -> Answers:
        from diagnostics.life.intervals import NEAR_CAP

        life, low, high, support = _forecast(fitted, data, "life", "low", "high", "support")
        life[life >= NEAR_CAP * fitted.max_life] = fitted.max_life
        life[support <= LEAST_BELIEF] = np.nan
        return Answers.numbers(life, np.column_stack([low, high]))

    def explain(self, fitted: "RemainingLifeRegressor", data: Data) -> list[list[str]]:
        rows = zip(*_forecast(fitted, data, "change", "change_in_noise", "support"), strict=True)
        return [_reasons(change, size, support, data.inputs) for change, size, support in rows]

    def headline(self, fitted: "RemainingLifeRegressor", verdict: Verdict) -> str:
        life, low, high = (
            say_life(each, fitted.max_life) for each in (verdict.value, verdict.low, verdict.high)
        )
        if verdict.value == fitted.max_life:
            return f"{life} cycles left (at the low end, {low})"
        left = "cycle left" if life == "1" else "cycles left"
        return f"About {life} {left} ({COVERAGE:.0%} interval: {low} to {high})"

    def details(
        self, fitted: "RemainingLifeRegressor", training: Data, held_out: Data
    ) -> dict[str, Any]:
        failures = len(np.unique(training.runs[training.labelled]))
        shares = fitted.signal_shares()
        return {
            "max_life": fitted.max_life,
            "coverage": COVERAGE,
            "failures": failures,
            "others": len(np.unique(training.runs)) - failures,
            "conditions": [training.inputs[place].label for place in fitted.condition_columns_],
            "regimes": len(fitted.indices_.regimes),
            "channels": [
                {"name": each.name, "label": each.label, "share": share}
                for share, each in sorted(
                    zip(shares.tolist(), training.inputs, strict=True), key=lambda pair: -pair[0]
                )
                if share >= 0.005
            ],
        }


def say_life(cycles: float | None, cap: float) -> str:
    if cycles is None:
        return "unknown"
    return f"{cap:,.0f} or more" if cycles >= cap - 0.5 else f"{cycles:,.0f}"


def _conditions(version: Version, inputs: list[Input]) -> list[int]:
    typed = {name.strip().casefold() for name in version.settings["conditions"].split(",")} - {""}
    if not typed:
        return [i for i, each in enumerate(inputs) if each.name.split(".")[0] in USUAL_CONDITIONS]
    spellings = [{each.name.casefold(), each.label.casefold()} for each in inputs]
    if unknown := typed.difference(map(str.casefold, version.parameters), *spellings):
        raise ValueError(
            f"The condition “{min(unknown)}” is not among the model's parameters. Add it there, "
            f"or use one of: {', '.join(version.parameters)}."
        )
    return [place for place, names in enumerate(spellings) if names & typed]


def _by_cycle(data: Data, cap: float) -> Iterator[tuple[Floats, NDArray[np.intp]]]:
    """Each history with a row for every cycle, recorded or not, and where its own rows are."""
    ages = np.split(data.ages, np.flatnonzero(np.diff(data.runs)) + 1)
    for values, age in zip(data.histories(), ages, strict=False):
        # A longer gap than the cap tells no more, and one mistyped cycle must not fill the memory.
        places = np.diff(age, prepend=age[0]).clip(1, cap).cumsum().astype(np.intp) - 1
        history = np.full((places[-1] + 1, values.shape[1]), np.nan)
        history[places] = values
        yield history, places


def _forecast(fitted: "RemainingLifeRegressor", data: Data, *fields: str) -> list[Floats]:
    """These fields of `Forecast`, with a row for each row of `data`."""
    runs = [
        (fitted.forecast(history, COVERAGE), places)
        for history, places in _by_cycle(data, fitted.max_life)
    ]
    return [np.concatenate([getattr(run, name)[rows] for run, rows in runs]) for name in fields]


def _reasons(change: Floats, in_noise: Floats, support: float, inputs: list[Input]) -> list[str]:
    sizes, moves = np.nan_to_num(np.abs(in_noise)), []
    for place in np.argsort(-sizes)[:_MOVES_SHOWN]:
        if sizes[place] >= _LEAST_MOVE:
            unit = units.difference_unit(inputs[place].unit)
            amount = units.quantity(abs(change[place]), unit, digits=2)
            moves.append(f"{inputs[place].label} {'up' if change[place] > 0 else 'down'} {amount}")
    doubt = "Recent rows are incomplete, or unlike those that the model learned from"
    if support <= LEAST_BELIEF:
        return [f"{doubt}."]
    return [
        f"Since its early life: {'; '.join(moves)}."
        if moves
        else "No parameter has moved clearly since its early life.",
        *([f"{doubt}, so the interval is wider."] if support < 0.95 else []),
    ]


KIND = Life()
