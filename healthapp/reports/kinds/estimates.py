"""A figure with its interval, as a cell."""

from collections.abc import Callable

from diagnostics.reliability.rates import Estimate
from diagnostics.units import format_number
from healthapp.reports import cells
from healthapp.reports.document import Cell


def rounded(value: float) -> str:
    return format_number(value, digits=3)


def percent(value: float) -> str:
    return f"{value:.0%}"


def estimate(figure: Estimate | None, written: Callable[[float], str] = rounded) -> Cell:
    if figure is None:
        return cells.NOTHING
    ends = {"lower end": figure.low, "upper end": figure.high}
    if figure.value is None or figure.high is None:
        return Cell(f"over {written(figure.low)}", value="", more=ends)
    interval = f"{written(figure.low)} to {written(figure.high)}"
    return Cell(written(figure.value), interval, value=figure.value, more=ends)
