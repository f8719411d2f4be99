"""Checks the histories that a caller gives."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from diagnostics.arrays import Floats
from diagnostics.inputs import is_unknown


def read_histories(histories: Sequence[ArrayLike], columns: int | None = None) -> list[Floats]:
    """Each as (cycles, columns), with as many columns as the first unless `columns` says."""
    arrays = []
    histories = list(histories.values()) if isinstance(histories, Mapping) else histories
    for number, history in enumerate(histories, 1):
        try:
            array = _numbers(history)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"History {number} must be a table of numbers ({error}). Correct the cell, or "
                "make it NaN."
            ) from None
        if array.ndim != 2 or not array.size:
            raise ValueError(
                f"History {number} must have a row for each cycle and a column for each channel. "
                "Give a list of such arrays, one for each part."
            )
        columns = columns or array.shape[1]
        if array.shape[1] != columns:
            raise ValueError(f"History {number} has {array.shape[1]} columns. Give it {columns}.")
        if np.isinf(array).any():
            raise ValueError(f"History {number} holds an infinite value. Correct it, or use NaN.")
        arrays.append(array)
    return arrays


def _numbers(history: ArrayLike) -> Floats:
    cells = np.asarray(history)
    if cells.dtype.kind == "O":  # None, or pandas' own unknown
        cells = np.where(np.frompyfunc(is_unknown, 1, 1)(cells).astype(bool), np.nan, cells)
    return cells.astype(float, copy=False)
