"""The ER rule classifier before optimisation: from the rows, and from what an expert sets."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from diagnostics.arrays import Floats
from diagnostics.evidence.tables import Tables, infer, tabulate
from diagnostics.inputs import Column, Training

MOST_REFERENTIAL = 50
# If no attribute classifies this share of the rows directly, their counts say too little.
_FEWEST_DIRECT = 0.1


def by_place(settings: Mapping[Any, Any] | None, columns: Sequence[Column]) -> dict[int, Floats]:
    """An expert's numbers, which come keyed by a column's name or place."""
    names = [column.name for column in columns]
    placed = {}
    for key, numbers in (settings or {}).items():
        if key not in names and key not in range(len(names)):
            raise ValueError(f"There is no input “{key}”. Use one of: {', '.join(names)}.")
        placed[names.index(key) if key in names else key] = np.array(numbers, float, ndmin=1)
    return placed


def initial_tables(
    training: Training,
    n_referential: int,
    expert_values: Mapping[int, Floats],
    expert_weights: Mapping[int, Floats],
    smoothing: float,
) -> tuple[Tables, str]:
    """The tables, and how their reliabilities were found: "overlap" or "accuracy"."""
    lists = [
        _referential_values(column, n_referential, expert_values.get(place))
        for place, column in enumerate(training.columns)
    ]
    counts = np.array([len(values) for values in lists])
    shape = (len(lists), counts.max())
    tables = Tables(
        counts,
        np.array([np.pad(values, (0, shape[1] - len(values)), "edge") for values in lists]),
        np.ones(shape),
        np.zeros((*shape, len(training.classes))),
        np.zeros(len(lists)),
    )
    tabulate(tables, training.values, training.labels, smoothing)
    merit, method = _directly_classified(training), "overlap"
    if merit.max() < _FEWEST_DIRECT * len(training.labels):
        merit, method = _accuracy_over_chance(tables, training), "accuracy"
    merit = np.where(counts > 1, merit if merit.max() > 0 else 1.0, 0.0)
    tables.reliabilities[:] = merit / (merit.max() or 1)
    tables.weights[:] = tables.reliabilities[:, None]
    for place, weights in expert_weights.items():
        if len(weights) not in (1, counts[place]) or not ((weights >= 0) & (weights <= 1)).all():
            raise ValueError(
                f"Give {training.columns[place].name} one weight from 0 to 1, or one for each of "
                f"its {counts[place]} referential values."
            )
        tables.weights[place, : counts[place]] = weights
    return tables, method


def _referential_values(column: Column, count: int, expert: Floats | None) -> Floats:
    if expert is not None:
        if column.categories:
            raise ValueError(f"{column.name} is a category, so it takes no referential values.")
        rising = np.isfinite(expert).all() and (np.diff(expert) > 0).all()
        if not 2 <= len(expert) <= MOST_REFERENTIAL or not rising:
            raise ValueError(
                f"Give {column.name} 2 to {MOST_REFERENTIAL} referential values, in rising order."
            )
        return expert
    if column.categories:
        return np.arange(len(column.categories), dtype=float)
    return np.linspace(column.low, column.high, count if column.high > column.low else 1)


def _directly_classified(training: Training) -> Floats:
    """For each attribute, the rows whose value lies in the range of one class alone."""
    values = training.values
    inside = np.zeros(values.shape, dtype=int)
    for label in range(len(training.classes)):
        own = values[training.labels == label]
        within = (values >= np.fmin.reduce(own)) & (values <= np.fmax.reduce(own))
        for place, column in enumerate(training.columns):
            if column.categories:  # these have no order, and so no range
                within[:, place] = np.isin(values[:, place], own[:, place])
        inside += within
    return (inside == 1).sum(axis=0, dtype=float)


def _accuracy_over_chance(tables: Tables, training: Training) -> Floats:
    """By how much each attribute's table alone beats guessing, with all classes counted alike."""
    classes, sizes = len(training.classes), np.bincount(training.labels)
    combined, merit = np.empty((len(training.labels), classes)), np.zeros(len(tables.counts))
    for place in range(len(merit)):
        alone = tables._replace(counts=np.where(np.arange(len(merit)) == place, tables.counts, 0))
        infer(alone, training.values, combined)
        right = combined.argmax(axis=1) == training.labels
        merit[place] = (np.bincount(training.labels, right) / sizes).mean() - 1 / classes
    return merit.clip(min=0)
