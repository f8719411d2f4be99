"""Judges one row of a trend table, or readings typed into a form, by the same bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from diagnostics.bounds import Bound, Check, Parameter
from diagnostics.findings import Finding
from diagnostics.flight.clock import Clock
from diagnostics.flight.engine_states import build_states
from diagnostics.flight.limits import judge
from diagnostics.flight.recording import system_states
from diagnostics.flight.view import View

# Readings are written down in steady flight. Which phase it was stays unknown.
_HOLD = ("running", "settled", "at_power", "steady", "airborne")
_DO_NOT_HOLD = ("starting", "stopping", "on_ground", "manoeuvring", "aerobatic")


def assess_row(
    values: Mapping[str, float | str],
    parameters: Sequence[Parameter],
    bounds: Sequence[Bound],
    of_a_landing: bool = False,
) -> tuple[list[Finding], list[Check]]:
    """Values are in each parameter's unit. A row has no duration, so one reading is enough."""
    if not bounds:
        return [], []
    numbers = {
        name: value
        for name, value in values.items()
        if not isinstance(value, str) and np.isfinite(value)
    }
    by_name = {parameter.name: parameter for parameter in parameters}
    categories = {
        name: [value.strip()]
        for name, value in values.items()
        if isinstance(value, str) and _is_category(by_name.get(name), value)
    }
    columns = {
        name: np.array([value], dtype=np.float32)
        for name, value in (numbers | dict.fromkeys(categories, 0.0)).items()
    }
    states = {word: np.array([word in _HOLD]) for word in _HOLD + _DO_NOT_HOLD}
    if of_a_landing:
        states["landing"] = np.array([True])
    seen = View(
        clock=Clock(np.zeros(1)),
        columns=columns,
        units={},
        states=states | system_states(columns, 1) | build_states(columns, 1),
        parameters=by_name,
        categories=categories,
    )
    verdicts = [judge(seen, replace(bound, seconds=0.0), timed=False) for bound in bounds]
    return [found for findings, _ in verdicts for found in findings], [c for _, c in verdicts]


def _is_category(parameter: Parameter | None, word: str) -> bool:
    """Any other word is no reading, and must not pass as a safe one."""
    known = parameter.categories if parameter else ()
    return word.strip().casefold() in (category.casefold() for category in known)
