"""Tables in one look, and columns for the things that every table shows."""

from datetime import date, datetime
from typing import Any

import django_tables2 as tables
from django.db.models import Model

from diagnostics import units
from healthapp.pages.shared import display
from healthapp.pages.shared.links import link_to

NUMBER = {"cell": {"class": "number"}}  # as a column's `attrs`
NOWRAP = {"td": {"class": "text-nowrap"}}
NAME = {"td": {"class": "name"}}  # on one line, except on a narrow screen
FILE_NAME = {"td": {"class": "file-name"}}


class LinkColumn(tables.Column):
    """Links to the related record in this column, or else to the row's own record."""

    def render(self, value: Any, record: Model) -> str:
        return link_to(value) if isinstance(value, Model) else link_to(record, value)


class StatusColumn(tables.Column):
    def render(self, value: str) -> str:
        return display.status_badge(value.lower())  # a field with choices gives its label


class ZoneColumn(tables.Column):
    def render(self, value: str) -> str:
        return display.zone_badge(value.split()[0].lower())


class _ShortColumn(tables.Column):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"attrs": NOWRAP, **options})


class DayColumn(_ShortColumn):
    def render(self, value: date) -> str:
        return display.day(value)


class WhenColumn(_ShortColumn):
    def render(self, value: datetime) -> str:
        return display.when(value)


class DurationColumn(_ShortColumn):
    def render(self, value: float) -> str:
        return display.duration(value)


class MessageColumn(tables.Column):
    """A stored message, in the reader's units."""

    def render(self, value: str, table: tables.Table) -> str:
        return units.render(value, table.request.user.preferred_units)
