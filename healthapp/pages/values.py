"""An observation's values, laid out for reading."""

from collections.abc import Mapping
from typing import Any, Self

import django_tables2 as tables
from django.db.models import QuerySet

from diagnostics import units
from diagnostics.bounds import Parameter
from diagnostics.flight.key_values import STATISTICS
from healthapp.pages.shared import display
from healthapp.pages.shared.tables import NUMBER, LinkColumn
from healthapp.recordings.models import Observation
from healthapp.recordings.values import describe_values

MOST_COLUMNS = 30


def shown_value(value: float | str | None, unit: str, preferred: Mapping[str, str]) -> str:
    if value is None:
        return display.NOTHING
    return value if isinstance(value, str) else units.format_quantity(value, unit, preferred)


def key_value_grid(values: Mapping[str, float], preferred: Mapping[str, str]) -> dict[str, Any]:
    """A row for each parameter, and a column for each statistic that any of them has."""
    statistics = [each for each in STATISTICS if any(name.endswith(f".{each}") for name in values)]
    columns = describe_values(sorted({name.partition(".")[0] for name in values}))
    rows = {
        parameter.label: [
            shown_value(values.get(f"{column}.{statistic}"), parameter.unit, preferred)
            for statistic in statistics
        ]
        for column, parameter in columns.items()
    }
    return {"header": [STATISTICS[each].capitalize() for each in statistics], "rows": rows.items()}


class _ValueColumn(tables.Column):
    def __init__(self, name: str, parameter: Parameter, preferred: Mapping[str, str]) -> None:
        super().__init__(parameter.label, empty_values=(), attrs=NUMBER)
        self.shown = name, parameter.unit, preferred

    def render(self, record: Observation) -> str:
        name, unit, preferred = self.shown
        return shown_value(record.values.get(name), unit, preferred)


class ObservationTable(tables.Table):
    """Rows of a trend table, with a column for each value."""

    component = LinkColumn(attrs={"td": {"class": "text-nowrap"}})
    order = tables.Column("When", attrs={"td": {"class": "text-nowrap"}})

    class Meta:
        orderable = False

    @classmethod
    def of(cls, rows: QuerySet[Observation], preferred: Mapping[str, str], **options: Any) -> Self:
        names = {name for values in rows.values_list("values", flat=True)[:50] for name in values}
        held = describe_values(sorted(names)[:MOST_COLUMNS]).items()
        columns: list[tuple[str, tables.Column]] = [
            (f"value{index}", _ValueColumn(name, parameter, preferred))
            for index, (name, parameter) in enumerate(held)
        ]
        columns.append(("label", tables.Column("Label")))
        return cls(rows.defer("detail", "memory"), extra_columns=columns, **options)

    def render_order(self, record: Observation) -> str:
        return display.when(record.time) if record.time else str(record)
