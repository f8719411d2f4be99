"""Samples and observations as tables, in the reader's units."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import QuerySet

from diagnostics import units
from healthapp.recordings.models import Observation, Recording
from healthapp.recordings.sample_files import load_samples
from healthapp.recordings.values import describe_values
from healthapp.spreadsheets import Sheet

_ROWS_AT_ONCE = 5_000


def samples_sheet(recording: Recording, preferred: Mapping[str, str]) -> Sheet:
    samples, start = load_samples(recording.samples), recording.start
    held = {name: samples.units.get(name, "") for name in samples.columns}

    def cells(name: str, part: slice) -> list[Any]:
        column = samples.columns[name][part]
        if words := samples.categories.get(name):
            return [None if np.isnan(index) else words[int(index)] for index in column]
        # Seven digits are all that the stored float32 has.
        shown = _shown(column.astype(float), held[name], preferred)
        return [float(f"{value:.7g}") for value in shown.tolist()]

    def rows() -> Iterator[tuple[Any, ...]]:
        for first in range(0, len(samples.time), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            seconds = samples.time[part].tolist()
            times = [start + timedelta(seconds=each) for each in seconds] if start else seconds
            yield from zip(times, *(cells(name, part) for name in held), strict=True)

    titles = [_title(name, unit, preferred) for name, unit in held.items()]
    return ["time" if start else "time [s]", *titles], rows()


def observations_sheet(observations: QuerySet[Observation], preferred: Mapping[str, str]) -> Sheet:
    observations = observations.order_by("component", "order", "id")
    names: set[str] = set()
    for values in observations.values_list("values", flat=True).iterator():
        names.update(values)
    held = {name: each.unit for name, each in describe_values(sorted(names)).items()}
    leading = {
        "aircraft": "recording__aircraft__registration",
        "component": "component__name",
        "serial number": "component__serial_number",
        "file": "recording__file__name",
        "time": "time",
        "cycle": "cycle",
        "hours": "hours",
        "label": "label",
    }
    rows = (
        [*first, *(_shown(values.get(name), unit, preferred) for name, unit in held.items())]
        for values, *first in observations.values_list("values", *leading.values()).iterator()
    )
    return [*leading, *(_title(name, unit, preferred) for name, unit in held.items())], rows


def _title(name: str, unit: str, preferred: Mapping[str, str]) -> str:
    return f"{name} [{units.symbol(units.shown_unit(unit, preferred))}]" if unit else name


def _shown(value: Any, unit: str, preferred: Mapping[str, str]) -> Any:
    if value is None or isinstance(value, str):
        return value
    return units.convert(value, unit, units.shown_unit(unit, preferred))
