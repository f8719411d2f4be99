"""Parameters that are worked out from recorded ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from diagnostics.flight.clock import Clock, Values
from diagnostics.units import difference_unit

RATE_SECONDS = 20.0


@dataclass(frozen=True)
class Derivation:
    """`compute` takes the sources' columns as rows. It gives a row for each, or one for all."""

    label: str
    compute: Callable[[Values, Clock], Values]
    unit: Callable[[str], str]
    per_column: bool = False
    least_columns: int = 1


def sibling_difference(rows: Values) -> Values:
    """Each row less the median of the others, where at least two others are known."""
    ordered = _sorted_down_columns(rows)
    count = len(rows)
    result = rows - _median_of_others(rows, ordered, count)
    if np.isnan(ordered[-1]).any():
        known = (rows == rows).sum(axis=0)
        result[:, known < 3] = np.nan
        for present in range(3, count):
            if len(at := (known == present).nonzero()[0]):
                some = rows[:, at]
                result[:, at] = some - _median_of_others(some, ordered[:, at], present)
    return result


def _sorted_down_columns(rows: Values) -> Values:
    """Sorts with unknowns last. For a few long rows, exchanges beat `np.sort` tenfold."""
    if len(rows) > 12:
        return np.sort(rows, axis=0)
    ordered = list(rows)
    for last in range(1, len(ordered)):
        for at in range(last, 0, -1):
            low, high = ordered[at - 1], ordered[at]
            ordered[at - 1], ordered[at] = np.fmin(low, high), np.maximum(low, high)
    return np.array(ordered)


def _median_of_others(rows: Values, ordered: Values, count: int) -> Values:
    def ranked(rank: int) -> Values:
        """The value of this rank once the row's own is taken out."""
        return np.where(rows > ordered[rank], ordered[rank], ordered[rank + 1])

    if count % 2 == 0:
        return ranked(count // 2 - 1)
    return (ranked(count // 2 - 1) + ranked(count // 2)) / 2


def _spread(rows: Values, _: Clock) -> Values:
    spread = np.fmax.reduce(rows) - np.fmin.reduce(rows)
    return np.where((rows == rows).sum(axis=0) > 1, spread, np.nan)


def _rate(rows: Values, clock: Clock) -> Values:
    earlier = clock.earlier(RATE_SECONDS)
    seconds = clock.time - clock.time[earlier]
    usable = (seconds >= RATE_SECONDS) & (seconds <= RATE_SECONDS + 3 * clock.interval + 10)
    minutes = np.where(usable, seconds / 60, np.nan).astype(np.float32)
    return (rows - rows[:, earlier]) / minutes


def _mean(rows: Values, _: Clock) -> Values:
    count = (rows == rows).sum(axis=0, dtype=np.float32)
    return np.nansum(rows, axis=0) / np.where(count > 0, count, np.nan)


def _per_minute(unit: str) -> str:
    return f"{difference_unit(unit) or 1}/minute"


DERIVATIONS: dict[str, Derivation] = {
    "sibling_difference": Derivation(
        "Difference from the median of its siblings",
        lambda rows, _: sibling_difference(rows),
        difference_unit,
        per_column=True,
        least_columns=3,
    ),
    "spread": Derivation("Highest less lowest", _spread, difference_unit, least_columns=2),
    "rate": Derivation("Rate of change, per minute", _rate, _per_minute, per_column=True),
    "difference": Derivation(
        "The first less the second",
        lambda rows, _: rows[0] - rows[1],
        difference_unit,
        least_columns=2,
    ),
    "highest": Derivation("Highest", lambda rows, _: np.fmax.reduce(rows), str),
    "lowest": Derivation("Lowest", lambda rows, _: np.fmin.reduce(rows), str),
    "mean": Derivation("Mean", _mean, str),
}


def derived_unit(derivation: str, source_units: Sequence[str]) -> str:
    """The unit that a derived parameter has by nature."""
    return DERIVATIONS[derivation].unit(source_units[0])
