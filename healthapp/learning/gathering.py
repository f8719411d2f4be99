"""Turns observations into rows for a model, with their labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from healthapp.learning.data import Data, Floats, Input
from healthapp.learning.inputs import describe
from healthapp.learning.models import LabelSource, Model, Version
from healthapp.recordings.models import Observation

MOST_ROWS = 500_000
MOST_CATEGORIES = 200
HEALTHY, FAILING = "healthy", "failing"  # the grades that recorded failures give


class Row(NamedTuple):
    id: int
    component_id: int
    cycle: int | None
    label: str
    values: dict[str, Any]


def usable() -> QuerySet[Observation]:
    """A ground run says too little to be compared with flights."""
    return Observation.objects.filter(counted=True, ground_run=False)


def observations_for(learner: Model | Version) -> QuerySet[Observation]:
    """Those that it learns from."""
    model = learner.model if isinstance(learner, Version) else learner
    found = usable().filter(component__component_type=model.component_type_id)
    return found.filter(component__batch=learner.batch) if learner.batch else found


def rows_of(observations: QuerySet[Observation]) -> Iterable[Row]:
    ordered = observations.order_by("component_id", "order", "id").values_list(*Row._fields)
    return map(Row._make, ordered.iterator(5000))


def unlabelled_data(rows: Sequence[Row], inputs: list[Input]) -> Data:
    """Without the rows that hold none of the inputs."""
    kept, runs, ages = [], [], []
    run, age, previous = 0, 0, None
    for row in rows:
        if previous and (
            previous.component_id != row.component_id or previous.label == Observation.FAILED
        ):
            run, age = run + 1, 0
        previous = row
        if any(row.values.get(each.name) is not None for each in inputs):
            age += 1
            kept.append(row)
            runs.append(run)
            ages.append(age if row.cycle is None else row.cycle)
    columns = [encoded([row.values.get(each.name) for row in kept], each) for each in inputs]
    return Data.of(
        inputs,
        np.column_stack(columns),
        groups=[row.component_id for row in kept],
        ids=[row.id for row in kept],
        runs=runs,
        ages=ages,
    )


def labelled_data(version: Version, inputs: list[Input] | None = None) -> Data:
    """Every row of the model's components, with the labels that its definition asks for."""
    observations = observations_for(version)
    if observations.count() > MOST_ROWS:
        raise ValueError(
            f"This type has more than {MOST_ROWS:,} observations, which is the limit for training. "
            "Choose a batch of components to learn from."
        )
    wanted = {*version.parameters, version.label_column}
    rows = [
        row._replace(values={name: row.values[name] for name in wanted & row.values.keys()})
        for row in rows_of(observations)
    ]
    inputs = [
        _with_categories(each, rows, bool(inputs))
        for each in inputs or describe(version.parameters)
    ]
    data = replace(
        unlabelled_data(rows, inputs),
        simulated=observations.filter(
            Q(component__simulated=True) | Q(recording__simulated=True)
        ).exists(),
    )
    if version.label_source == LabelSource.FAILURES:
        return _labelled_by_failures(data, rows, version)
    by_id = {row.id: row for row in rows}
    kept = [by_id[pk] for pk in data.ids.tolist()]
    if version.label_source == LabelSource.COLUMN:
        cells = [row.values.get(version.label_column) for row in kept]
        targets = encoded(cells, Input(version.label_column, ""))
        return replace(data, labels=_graded(cells, version), targets=targets)
    # Other models' marks, and the mark of a failure, are not this model's grades.
    labels = _graded([row.label for row in kept], version)
    return replace(data, labels=np.where(np.isin(labels, version.grades), labels, ""))


def _text(cell: object) -> str:
    return "" if cell is None else f"{cell:g}" if isinstance(cell, float) else str(cell).strip()


def encoded(cells: Sequence[Any], column: Input) -> Floats:
    if column.categories:
        codes = {name.casefold(): float(place) for place, name in enumerate(column.categories)}
        codes[""] = np.nan
        return np.array([codes.get(_text(cell).casefold(), -1) for cell in cells], dtype=float)
    if str in map(type, cells):
        cells = [None if isinstance(cell, str) else cell for cell in cells]
    return np.array(cells, dtype=float)


def _with_categories(column: Input, rows: Sequence[Row], settled: bool) -> Input:
    """A column of nothing but text is a category, unless the model has `settled` what it is."""
    given = [row for row in rows if _text(row.values.get(column.name))]
    texts = [row for row in given if isinstance(row.values[column.name], str)]
    if not column.categories and texts and (settled or len(texts) < len(given)):
        stray = Observation.objects.select_related("component").get(pk=texts[0].id)
        raise ValueError(
            f"{column.label} holds numbers, but {stray.component} has the text "
            f"“{texts[0].values[column.name]}” at {stray}. Correct that row and upload it again, "
            "or leave the parameter out."
        )
    if settled or not (texts or column.categories):
        return column
    seen = sorted({_text(row.values[column.name]) for row in given})
    categories = _spellings([*column.categories, *seen]).values()
    if len(categories) > MOST_CATEGORIES:
        raise ValueError(
            f"{column.label} has {len(categories)} different values, and a category may have "
            f"{MOST_CATEGORIES}. Leave it out if it is a name or a serial number."
        )
    return replace(column, categories=tuple(categories))


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    """The first spelling of each text, by its lower case."""
    found: dict[str, str] = {}
    for text in texts:
        found.setdefault(text.casefold(), text)
    return found


def _graded(cells: Sequence[Any], version: Version) -> Any:
    texts = [_text(cell)[:100] for cell in cells]
    spellings = _spellings([*version.grades, *version.attention, *texts])
    return np.array([spellings[text.casefold()] for text in texts], dtype=str)


def _labelled_by_failures(data: Data, rows: Sequence[Row], version: Version) -> Data:
    """A part that has not failed was healthy until a horizon ago. Of the rest, nothing is known."""
    if not len(data):
        return data
    # The row that is marked may itself hold none of the inputs, so look at all of them.
    failed, kept, last = set(), set(data.ids.tolist()), None
    for row in rows:
        last = row if row.id in kept else last
        if row.label == Observation.FAILED and last and last.component_id == row.component_id:
            failed.add(last.id)
    ends = np.searchsorted(data.runs, data.runs, side="right") - 1
    left, fails = data.ages[ends] - data.ages, np.isin(data.ids[ends], list(failed))
    if version.model.method.predicts_life:
        return replace(data, targets=np.where(fails, left, np.nan))
    return replace(
        data, labels=np.where(left > version.horizon, HEALTHY, np.where(fails, FAILING, ""))
    )
