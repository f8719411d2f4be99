"""The latest period's removal rate, against a level set by the periods before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from diagnostics.reliability import rates
from healthapp import wording
from healthapp.fleet.models import ComponentType
from healthapp.palette import SERIES_COLOURS, ZONE_COLOURS
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Chart, Charts, Column, Table, Text
from healthapp.reports.kinds.estimates import estimate, rounded
from healthapp.reports.kinds.reliability.records import Part
from healthapp.reports.kinds.reliability.totals import Totals, totals_of
from healthapp.reports.output import drawing
from healthapp.reports.scope import Scope

EARLIER_PERIODS = 12
MOST_CHARTS = 8
# In a small fleet most periods have no removal, so any one removal would pass the level.
FEWEST_REMOVALS = 2


@dataclass(frozen=True)
class Watched:
    kind: ComponentType
    periods: Sequence[Totals]  # the latest is last

    @property
    def level(self) -> float | None:
        return rates.alert_level([(each.unscheduled, each.hours) for each in self.periods[:-1]])

    @property
    def rate(self) -> rates.Estimate | None:
        return rates.per_thousand_hours(self.periods[-1].unscheduled, self.periods[-1].hours)

    @property
    def above(self) -> bool:
        return bool(self.rate and self.level is not None and (self.rate.value or 0) > self.level)

    @property
    def exceeded(self) -> bool:
        return self.above and self.periods[-1].unscheduled >= FEWEST_REMOVALS


def _edges(scope: Scope) -> list[datetime]:
    """A report on a month or a quarter is compared as a whole; any other, by its last 30 days."""
    length = scope.end - scope.start
    if not 28 <= length.days <= 92:
        length = timedelta(days=30)
    return [scope.end - length * back for back in range(EARLIER_PERIODS + 1, -1, -1)]


def watch(scope: Scope, parts: Mapping[ComponentType, Sequence[Part]]) -> list[Watched]:
    edges = [each.timestamp() for each in _edges(scope)]
    watched = [Watched(kind, totals_of(group, edges)) for kind, group in parts.items()]
    return sorted(watched, key=lambda each: (not each.exceeded, not each.above))


def blocks(scope: Scope, watched: Sequence[Watched]) -> list[Block]:
    edges = _edges(scope)
    method = (
        f"Unscheduled removals per 1,000 hours from {wording.day(edges[-2])} to the period's end. "
        f"The level is the mean plus {rates.DEVIATIONS} standard deviations of the "
        f"{EARLIER_PERIODS} periods of that length before, leaving out those with no flying. It "
        f"needs {rates.FEWEST_PERIODS} such periods, and an alert needs {FEWEST_REMOVALS} removals."
    )
    columns = [
        Column("Type", 2),
        *(Column(title, 1, numeric=True) for title in ("Hours", "Removals", "Per 1,000 h")),
        *(Column(title, 1, numeric=True) for title in ("Alert level", "Earlier periods")),
        Column("State", 1.6),
    ]
    rows = [
        [
            Cell(each.kind.name),
            cells.number(each.periods[-1].hours, 1),
            cells.number(each.periods[-1].unscheduled),
            estimate(each.rate),
            cells.NOTHING if each.level is None else Cell(rounded(each.level), value=each.level),
            cells.number(sum(period.hours > 0 for period in each.periods[:-1])),
            _state(each),
        ]
        for each in watched
    ]
    removed = [each for each in watched if any(p.unscheduled and p.hours for p in each.periods)]
    charts = [_chart(each, edges) for each in removed[:MOST_CHARTS]]
    table = Table("Alert levels", columns, rows, "No part has hours or removals in this period.")
    return [Text(method), table, *([Charts(charts, across=2)] if charts else [])]


def _state(watched: Watched) -> Cell:
    if watched.rate is None:
        return Cell("No flying")
    if watched.level is None:
        return Cell("Too little history")
    if watched.exceeded:
        return Cell("Above the level", level="alarm")
    return Cell("Above, on one removal" if watched.above else "Within the level")


def _chart(watched: Watched, edges: Any) -> Chart:
    heights = [1000 * p.unscheduled / p.hours if p.hours else np.nan for p in watched.periods]
    legend = [("Rate", SERIES_COLOURS[0])]
    if watched.level is not None:
        legend.append(("Alert level", ZONE_COLOURS["alarm"]))

    def draw(axes: Axes) -> None:
        width = 0.85 * (edges[1] - edges[0])
        axes.bar(edges[:-1], heights, width, align="edge", color=SERIES_COLOURS[0])
        if watched.level is not None:
            axes.axhline(watched.level, color=ZONE_COLOURS["alarm"], ls="--")
        axes.set_xlim(edges[0], edges[-1])
        drawing.date_axis(axes)

    return Chart(f"{watched.kind}, per 1,000 h", drawing.svg_of(draw, drawing.HALF), legend)
