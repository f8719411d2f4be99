"""Checks what a classifier is given, and turns numbers, categories and unknowns into one array."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from diagnostics.arrays import Floats, Indices

FEWEST_ROWS = 6
MOST_CATEGORIES = 200
_UNKNOWN = frozenset({"", "?", "nan", "none", "<na>"})
# Beyond the training range, in widths of that range: where doubt begins, and where it is whole.
_NEAR, _FAR = 0.25, 1.0


@dataclass(frozen=True)
class Column:
    """One input as training saw it. A category is encoded as its place in `categories`."""

    name: str
    categories: tuple[str, ...]  # none for a number
    low: float
    high: float

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        categories = tuple(map(str, data["categories"]))
        return cls(str(data["name"]), categories, float(data["low"]), float(data["high"]))


@dataclass(frozen=True)
class Training:
    columns: list[Column]
    values: Floats  # (rows, columns), NaN where unknown
    classes: NDArray[Any]
    labels: Indices  # each row's place in `classes`


def read_training(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    names: Sequence[str] | None,
    categorical: Sequence[int],
) -> Training:
    """A column of text is a category, as are pandas' own and those listed in `categorical`."""
    _require_labels(y)
    dtypes = getattr(X, "dtypes", ())
    categorical = [*categorical, *(i for i, dtype in enumerate(dtypes) if str(dtype) == "category")]
    cells, target = validate_data(estimator, _as_table(X), y, dtype=None, ensure_all_finite=False)
    check_classification_targets(target)
    classes, labels = np.unique(target, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"Every row has the label “{classes[0]}”, and one class teaches nothing. "
            "Add rows with another label."
        )
    if len(cells) < FEWEST_ROWS:
        raise ValueError(f"{len(cells)} rows are too few. Label at least {FEWEST_ROWS}.")
    if names is None:
        names = getattr(estimator, "feature_names_in_", [f"x{i}" for i in range(cells.shape[1])])
    if len(names) != cells.shape[1]:
        raise ValueError(f"Give one name for each of the {cells.shape[1]} columns.")
    unranged = [
        Column(str(name), _categories(cells[:, i], name, i in categorical), 0.0, 0.0)
        for i, name in enumerate(names)
    ]
    values = _encode(cells, unranged)
    lows, highs = known_range(values).tolist()
    columns = [
        Column(column.name, column.categories, low, high)
        for column, low, high in zip(unranged, lows, highs, strict=True)
    ]
    _report_constant(columns)
    return Training(columns, values, classes, labels)


def read_rows(estimator: Any, X: ArrayLike) -> Floats:
    """Encodes rows as the estimator's `columns_` say. A category never seen becomes −1."""
    check_is_fitted(estimator)
    cells = validate_data(estimator, _as_table(X), reset=False, dtype=None, ensure_all_finite=False)
    return _encode(cells, estimator.columns_)


def known_range(values: Floats) -> Floats:
    """(2, columns): the lowest and highest of each column, or 0 where none is known."""
    return np.nan_to_num([end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax)])


def beyond_range(values: Floats, low: Floats, high: Floats) -> Floats:
    """For each value, from 0 near the training range, or unknown, to 1 far outside it."""
    # A column that never varied has no width to go by, and no model leans on it.
    beyond = np.maximum(low - values, values - high) / np.where(high > low, high - low, np.inf)
    return np.fmin(np.fmax((beyond - _NEAR) / (_FAR - _NEAR), 0), 1)


def strangeness(values: Floats, columns: Sequence[Column]) -> Floats:
    """`beyond_range` for numbers, and 1 for a category never seen."""
    strange = beyond_range(values, *np.array([(column.low, column.high) for column in columns]).T)
    for index, column in enumerate(columns):
        if column.categories:
            strange[:, index] = values[:, index] < 0
    return strange


def is_unknown(cell: object) -> bool:
    return _text(cell) is None


def _require_labels(y: Any) -> None:
    labels = np.asarray(y)
    if labels.ndim == 1 and labels.dtype.kind == "O":
        for row, label in enumerate(labels.tolist(), 1):
            if not isinstance(label, str) and is_unknown(label):
                raise ValueError(f"Row {row} has no label. Label it, or leave it out.")


def _as_table(X: Any) -> Any:
    # NumPy would turn the numbers of a list that also holds text into text.
    return np.array(X, dtype=object) if isinstance(X, list | tuple) else X


def _text(cell: object) -> str | None:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = str(cell).strip()
    # "None" is a fair name for a category, unlike Python's None.
    unknown = text.lower() in _UNKNOWN and not (isinstance(cell, str) and text.lower() == "none")
    return None if unknown else text


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _categories(cells: NDArray[Any], name: str, declared: bool) -> tuple[str, ...]:
    if cells.dtype.kind in "biuf" and not declared:
        return ()
    cell_list = cells.tolist()
    if not declared and not any(isinstance(cell, str) for cell in cell_list):
        return ()
    texts = {text for text in map(_text, cell_list) if text is not None}
    # With a number among them, the column is one of numbers, and encoding names the stray text.
    if not declared and any(map(_is_number, texts)):
        return ()
    if len(texts) > MOST_CATEGORIES:
        raise ValueError(
            f"{name} has {len(texts)} different values, and a category may have "
            f"{MOST_CATEGORIES}. Leave it out if it is a name or a serial number."
        )
    # One that is declared but empty must still take text later, so it gets a value of its own.
    return tuple(sorted(texts)) or ("?",) * declared


def _encode(cells: NDArray[Any], columns: Sequence[Column]) -> Floats:
    if cells.dtype.kind in "biuf" and not any(column.categories for column in columns):
        values = np.require(cells, float, ["C", "W"])
    else:
        values = np.column_stack([_encode_one(cells[:, i], c) for i, c in enumerate(columns)])
    if np.isinf(values).any():
        name = columns[np.isinf(values).any(axis=0).argmax()].name
        raise ValueError(f"{name} holds an infinite value. Correct it, or leave it empty.")
    return values


def _encode_one(cells: NDArray[Any], column: Column) -> Floats:
    if column.categories:
        codes: dict[str | None, float] = {text: i for i, text in enumerate(column.categories)}
        codes[None] = np.nan
        return np.array([codes.get(_text(cell), -1) for cell in cells.tolist()], dtype=float)
    try:
        return np.array([np.nan if _text(c) is None else float(c) for c in cells.tolist()])
    except (TypeError, ValueError):
        row = next(i for i, cell in enumerate(cells) if not _is_number(_text(cell) or "0"))
        raise ValueError(
            f"{column.name} holds numbers, but row {row + 1} has the text “{cells[row]}”. "
            "Correct it, leave it empty, or declare the column a category."
        ) from None


def _report_constant(columns: Sequence[Column]) -> None:
    constant = [column.name for column in columns if column.low == column.high]
    if len(constant) == len(columns):
        raise ValueError("Every column is constant or empty. Choose columns that vary.")
    if constant:
        message = f"Constant or empty, and so ignored: {', '.join(constant)}. Leave them out."
        warnings.warn(message, stacklevel=4)
