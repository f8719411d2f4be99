"""From a kind's answers to verdicts: doubt about the inputs, and what calls for attention."""

from collections.abc import Collection
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from healthapp.learning import archive
from healthapp.learning.data import Answers, Data, Floats, Input, Mask
from healthapp.learning.models import Verdict, Version

# Unless more belief than this is assigned, there is no verdict.
LEAST_BELIEF = 0.5


@dataclass(frozen=True)
class Decisions:
    decided: Mask
    attention: Mask
    grades: NDArray[np.str_]  # "" for none
    urgency: Floats


def inputs_of(version: Version) -> list[Input]:
    return [Input.from_json(each) for each in version.inputs]


def decide_grades(grades: list[str], beliefs: Floats, attention: Collection[str]) -> Decisions:
    """Belief that is split between two faults still calls for attention, and so does a tie."""
    bad = np.isin(grades, list(attention))
    worry, assigned = beliefs[:, bad].sum(axis=1), beliefs.sum(axis=1)
    decided = assigned > LEAST_BELIEF + 1e-9
    calls = decided & (worry >= assigned - worry)
    best = np.where(bad == calls[:, None], beliefs, -1).argmax(axis=1)
    return Decisions(decided, calls, np.where(decided, np.array(grades)[best], ""), worry)


def decide(answers: Answers, version: Version) -> Decisions:
    if answers.grades:
        return decide_grades(answers.grades, answers.beliefs, version.attention)
    assert answers.values is not None
    low = answers.values if answers.intervals is None else answers.intervals[:, 0]
    decided = ~np.isnan(answers.values)
    # A component with no answer may be anywhere, so it ranks with those at the horizon.
    urgency = -np.where(decided, answers.values, version.horizon)
    return Decisions(decided, decided & (low <= version.horizon), np.full(len(low), ""), urgency)


def strangeness(data: Data) -> Floats:
    """(rows, inputs), from 0 near the range that the model knows to 1 far outside it."""
    from diagnostics import inputs

    columns = [
        inputs.Column(each.name, each.categories, each.low, each.high) for each in data.inputs
    ]
    return inputs.strangeness(data.values, columns)


def answer(version: Version, fitted: Any, data: Data) -> Answers:
    """The kind's answers, with no more belief than the inputs can support."""
    kind = version.model.method
    answers = kind.answer(fitted, data)
    if kind.weighs_doubt:
        return answers
    support = (1 - np.isnan(data.values).mean(axis=1)) * (1 - strangeness(data).max(axis=1))
    assigned = np.maximum(answers.beliefs.sum(axis=1), 1e-12)
    answers = replace(answers, beliefs=answers.beliefs * np.minimum(support / assigned, 1)[:, None])
    if answers.values is None:
        return answers
    support = np.where(support > LEAST_BELIEF, support, np.nan)
    values, intervals = np.where(np.isnan(support), np.nan, answers.values), answers.intervals
    if intervals is not None and kind.predicts_life:
        intervals = np.maximum(
            values[:, None] + (intervals - values[:, None]) / support[:, None], 0
        )
    return replace(answers, values=values, intervals=intervals)


def verdicts_on(version: Version, data: Data, wanted: Mask | None = None) -> list[Verdict]:
    """A verdict for each row, or each that is wanted. They are not saved."""
    kind, fitted = version.model.method, archive.fitted(version)
    answers, reasons = answer(version, fitted, data), kind.explain(fitted, data)
    decided, attention, grades, urgency = (a.tolist() for a in astuple(decide(answers, version)))
    strange, verdicts = strangeness(data), []
    far_out = (strange.max(axis=1) >= 1 - LEAST_BELIEF) & ~np.array(decided)
    if far_out.any():
        far_out &= _worrying_at_the_edge(version, fitted, data)
    doubtful = ((strange > 0) | np.isnan(data.values)).sum(axis=1).tolist()
    for row in range(len(data)) if wanted is None else np.flatnonzero(wanted).tolist():
        doubts = _doubts(data, row, strange[row]) if doubtful[row] else []
        if far_out[row]:
            doubts.insert(1, "On the nearest values that it knows, the model calls for attention.")
        verdict = Verdict(
            model=version.model,
            version=version,
            observation_id=int(data.ids[row]),
            decided=decided[row],
            attention=attention[row],
            far_out=bool(far_out[row]),
            urgency=urgency[row],
            grade=grades[row],
            beliefs=dict(zip(answers.grades, answers.beliefs[row].round(4).tolist(), strict=True)),
            reasons=[*reasons[row], *doubts] if decided[row] else doubts or reasons[row],
        )
        if verdict.decided and answers.values is not None:
            verdict.value = float(answers.values[row])
            if answers.intervals is not None:
                verdict.low, verdict.high = answers.intervals[row].tolist()
        verdict.headline = kind.headline(fitted, verdict) if verdict.decided else "No verdict"
        verdicts.append(verdict)
    return verdicts


def _worrying_at_the_edge(version: Version, fitted: Any, data: Data) -> Mask:
    """A landing harder than any in training is worth a look. A day colder than any is not."""
    low, high = np.array([(each.low, each.high) for each in data.inputs]).T
    numeric = [not each.categories for each in data.inputs]
    nearest = replace(data, values=np.where(numeric, data.values.clip(low, high), data.values))
    return decide(answer(version, fitted, nearest), version).attention


def _doubts(data: Data, row: int, strange: Floats) -> list[str]:
    doubts, values = [], data.values[row]
    for place in np.argsort(-strange, kind="stable")[:3]:
        column = data.inputs[place]
        if strange[place] > 0 and column.categories:
            doubts.append(f"{column.label} has a value that the model has never seen.")
        elif strange[place] > 0:
            doubts.append(
                f"{column.label} is {column.say(values[place])}, well outside the "
                f"{column.say(column.low)} to {column.say(column.high)} that the model knows."
            )
    if missing := [data.inputs[place].label for place in np.flatnonzero(np.isnan(values))]:
        doubts.append(f"Missing: {', '.join(missing)}.")
    return doubts
