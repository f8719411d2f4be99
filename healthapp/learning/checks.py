"""Refuses rows that nothing can be learned from, and says what to do about it."""

from dataclasses import replace

import numpy as np

from healthapp.learning.data import Data, Input
from healthapp.learning.models import LabelSource, Version

FEWEST_ROWS = 10
FEWEST_FAILURES = 5
MOST_GRADES = 50

_HOW_TO_LABEL: dict[str, str] = {
    LabelSource.MARKS: "Label more observations with this model's grades.",
    LabelSource.COLUMN: "Upload more rows that have the label column filled in.",
    LabelSource.FAILURES: "Record more failures, or that a batch ran to failure.",
    LabelSource.OWN: "Add more records.",
}


def fit_to_learn_from(data: Data, version: Version) -> Data:
    """The same rows without their constant columns, or a ValueError."""
    if version.model.method.predicts_life:
        require_failures(data)
    else:
        require_rows(data, version)
        require_grades(data, version)
    for column in (data.inputs[place] for place in data.categorical):
        if not version.model.method.takes_categories:
            raise ValueError(
                f"{column.label} is a category, and this method takes only numbers. Leave it out."
            )
    return without_constants(data)


def require_rows(data: Data, version: Version) -> None:
    if not len(data):
        raise ValueError(
            "No observation holds any of the chosen parameters. Upload data for this component "
            "type, or choose other parameters."
        )
    if (count := int(data.labelled.sum())) < FEWEST_ROWS:
        raise ValueError(
            f"Too few rows have a label: {count}, and training needs at least {FEWEST_ROWS}. "
            + _HOW_TO_LABEL[version.label_source]
        )


def require_two_grades(data: Data, version: Version) -> list[str]:
    grades: list[str] = np.unique(data.labels[data.labels != ""]).tolist()
    if len(grades) == 1:
        raise ValueError(
            f"Every labelled row is “{grades[0]}”, and one class teaches nothing. "
            + _HOW_TO_LABEL[version.label_source]
        )
    return grades


def require_grades(data: Data, version: Version) -> None:
    grades = require_two_grades(data, version)
    if len(grades) > MOST_GRADES:
        raise ValueError(
            f"The labels have {len(grades)} different values, and the limit is {MOST_GRADES}. "
            "Choose a column of grades, not one of measurements."
        )
    if version.attention and not set(version.attention) & set(grades):
        raise ValueError(
            f"No row has a grade that calls for attention ({', '.join(version.attention)}). "
            f"The rows have: {', '.join(grades)}. Label some faults, or change those grades."
        )
    if set(grades) <= set(version.attention):
        raise ValueError("Every labelled row calls for attention. Label some healthy rows too.")


def require_failures(data: Data) -> None:
    if (count := len(np.unique(data.groups[data.labelled]))) < FEWEST_FAILURES:
        raise ValueError(
            f"Too few components have a recorded failure: {count}, and training needs at least "
            f"{FEWEST_FAILURES}. " + _HOW_TO_LABEL[LabelSource.FAILURES]
        )


def without_constants(data: Data) -> Data:
    varies = np.array([each.low < each.high for each in with_ranges(data.take(data.labelled))])
    if not varies.any():
        raise ValueError("Every parameter is constant or empty. Choose parameters that vary.")
    if varies.all():
        return data
    constant = ", ".join(
        each.label for each, kept in zip(data.inputs, varies, strict=True) if not kept
    )
    return replace(
        data,
        inputs=[each for each, kept in zip(data.inputs, varies, strict=True) if kept],
        values=np.ascontiguousarray(data.values[:, varies]),
        notes=(
            *data.notes,
            f"Constant or empty, and so left out: {constant}. If they should vary, check the data.",
        ),
    )


def with_ranges(data: Data) -> list[Input]:
    lows, highs = (
        np.nan_to_num(end.reduce(data.values, initial=np.nan)).tolist()
        for end in (np.fmin, np.fmax)
    )
    return [
        replace(each, low=low, high=high)
        for each, low, high in zip(data.inputs, lows, highs, strict=True)
    ]
