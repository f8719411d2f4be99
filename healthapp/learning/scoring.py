"""Scores a version on held-out rows, beside a plain baseline and the approved version."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from healthapp.learning import answering, archive, gathering
from healthapp.learning.data import Answers, Data, Floats, Mask
from healthapp.learning.models import LabelSource, Version

BASELINE = "Random forest (baseline)"
_BASELINE_ROWS = 10_000
_PLOTTED_POINTS = 1500


def score(version: Version, data: Data, tests: Sequence[tuple[Any, Mask]]) -> dict[str, Any]:
    """Each test is a fitted model, and the rows that it never saw.

    Returns {split, training_rows, held_out_rows, contenders}, and with a score {confusion, points}.
    Each contender has a `name` and the figures of `measure`. This version is the first.
    """
    scores: dict[str, Any] = {
        "split": data.split,
        "training_rows": int((data.labelled & ~data.held_out).sum()),
        "held_out_rows": int((data.labelled & data.held_out).sum()),
        "contenders": [],
    }
    if not any(data.labelled[rows].any() for _, rows in tests):
        return scores | {"split": f"{data.split} There is no score."}
    if not data.held_out.any():
        scores["split"] += " " + _cross_validation(data, [rows for _, rows in tests])
    held_out = data.take(np.concatenate([np.flatnonzero(rows) for _, rows in tests]))
    answers = Answers.of_folds(
        [answering.answer(version, fitted, data.take(rows)) for fitted, rows in tests]
    )
    baseline = Answers.of_folds(
        [_baseline(version, data.take(~rows), data.take(rows)) for _, rows in tests]
    )
    scores["contenders"] = [
        {"name": f"Version {version.number}", **measure(answers, held_out, version)},
        {"name": BASELINE, **measure(baseline, held_out, version)},
        *_approved(version, held_out),
    ]
    if answers.grades:
        scores["confusion"] = _confusion(answers, held_out, version)
    if answers.values is not None:
        points = np.column_stack([held_out.targets, answers.values])
        points = points[~np.isnan(points).any(axis=1)]
        scores["points"] = points[:: len(points) // _PLOTTED_POINTS + 1].round(4).tolist()
    return scores


def _cross_validation(data: Data, folds: Sequence[Mask]) -> str:
    said = f"The score comes from training {len(folds)} more times, each without the"
    if any(np.isin(data.groups[rows], data.groups[~rows]).any() for rows in folds):
        return f"{said} rows that it was then tested on. Expect worse on other components."
    return f"{said} components that it was then tested on."


def measure(answers: Answers, data: Data, version: Version) -> dict[str, Any]:
    """A fault that gets no verdict counts as missed."""
    decisions, known = answering.decide(answers, version), data.labelled
    if version.model.method.predicts_life:
        faulty = data.targets <= version.horizon
    else:
        faulty = np.isin(data.labels, version.attention)
    figures: dict[str, Any] = {
        "rows": int(known.sum()),
        "no_verdict": int((known & ~decisions.decided).sum()),
        "faults": int((known & faulty).sum()),
        "missed_faults": int((known & faulty & ~decisions.attention).sum()),
        "healthy": int((known & ~faulty).sum()),
        "false_alarms": int((known & ~faulty & decisions.attention).sum()),
    }
    if answers.grades:
        right = decisions.grades == data.labels
        figures["accuracy"] = float(right[known].mean())
        # Each grade counts alike, and few rows pull towards a half (Laplace's rule).
        by_grade = [right[data.labels == grade] for grade in np.unique(data.labels[known])]
        figures["reliability"] = float(np.mean([(r.sum() + 1) / (len(r) + 2) for r in by_grade]))
    if answers.values is not None and (both := ~np.isnan(answers.values - data.targets)).any():
        truth = data.targets[both]
        figures["rmse"] = float(np.sqrt(np.mean((answers.values[both] - truth) ** 2)))
        if answers.intervals is not None and version.model.method.predicts_life:
            low, high = answers.intervals[both].T
            figures["coverage"] = float(np.mean((low <= truth) & (truth <= high)))
    return figures


def _baseline(version: Version, training: Data, held_out: Data) -> Answers:
    """A forest on the single rows, with the age where life is asked for."""
    life = version.model.method.predicts_life

    def table(data: Data) -> Floats:
        return np.column_stack([data.values, data.ages]) if life else data.values

    def forest(kind: Any, rows: Data, truth: Any) -> Any:
        share = min(_BASELINE_ROWS / len(rows), 1.0)
        options = {"max_samples": share if share < 1 else None, "random_state": version.seed}
        return kind(n_estimators=50, max_features="sqrt", **options).fit(table(rows), truth)

    values = None
    if len(rows := training.take(~np.isnan(training.targets))):
        values = forest(RandomForestRegressor, rows, rows.targets).predict(table(held_out))
    if life:
        assert values is not None
        return Answers.numbers(values)
    rows = training.take(training.labels != "")
    classifier = forest(RandomForestClassifier, rows, rows.labels)
    return Answers(classifier.classes_.tolist(), classifier.predict_proba(table(held_out)), values)


def _approved(version: Version, held_out: Data) -> list[dict[str, Any]]:
    """The approved version, on those of the rows that it has not learned from."""
    approved = version.model.approved
    if approved is None:
        return []
    name = f"Version {approved.number} (approved then)"
    theirs = archive.data_of(approved)
    learned = theirs.take(theirs.labelled & ~theirs.held_out)
    if np.isin(theirs.groups[theirs.held_out], learned.groups).any():  # it held out rows, not parts
        unseen = ~np.isin(held_out.ids, learned.ids)
    else:
        unseen = ~np.isin(held_out.groups, learned.groups)
    stored_here = (
        version.origin != Version.Origin.IMPORTED and version.label_source != LabelSource.OWN
    )
    rows = _as_seen_by(approved, held_out.take(unseen), stored_here)
    if rows is None:
        return [{"name": name, "note": "It needs parameters that this version leaves out."}]
    if not rows.labelled.any():
        return [{"name": name, "note": "It was trained on all of these, so it has no fair score."}]
    answers = answering.answer(approved, archive.fitted(approved), rows)
    return [{"name": name, **measure(answers, rows, version)}]


def _as_seen_by(other: Version, data: Data, stored_here: bool) -> Data | None:
    """The same rows with another version's inputs, from the observations where they lack some."""
    inputs = answering.inputs_of(other)
    if {each.name for each in inputs} <= set(data.names):
        cells = data.cells()[:, [data.names.index(each.name) for each in inputs]].tolist()
    elif stored_here:
        stored = dict(
            gathering.usable()
            .filter(component__in=set(data.groups.tolist()))
            .values_list("id", "values")
        )
        cells = [[stored.get(pk, {}).get(each.name) for each in inputs] for pk in data.ids.tolist()]
    else:
        return None
    columns = [
        gathering.encoded([row[place] for row in cells], each) for place, each in enumerate(inputs)
    ]
    return replace(data, inputs=inputs, values=np.column_stack(columns))


def _confusion(answers: Answers, data: Data, version: Version) -> dict[str, Any]:
    """A row for each true grade. The last column counts those with no verdict."""
    said = answering.decide(answers, version).grades
    grades = version.in_order({*answers.grades, *data.labels[data.labelled].tolist()})
    counts = [
        [int(((data.labels == truth) & (said == grade)).sum()) for grade in [*grades, ""]]
        for truth in grades
    ]
    return {"grades": grades, "counts": counts}
