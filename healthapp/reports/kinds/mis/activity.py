"""What the fleet flew and what was found, in a period and in the one before."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db.models import Case, Count, Q, QuerySet, Sum, When
from django.utils.text import capfirst
from matplotlib.axes import Axes

from diagnostics.catalogue import label
from healthapp.fleet.models import Zone
from healthapp.health.findings import live
from healthapp.health.models import Finding
from healthapp.palette import SERIES_COLOURS, ZONE_COLOURS
from healthapp.recordings.models import LOG_KINDS, Recording
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Chart, Charts, Column, Table, Text
from healthapp.reports.output import drawing
from healthapp.reports.scope import Scope

MOST_BARS = 45
USE = {
    "flights": Count("id", filter=Q(kind=Recording.Kind.FLIGHT)),
    "airborne": Sum("airborne_hours", default=0),
    "running": Sum("running_hours", default=0),
    "landed": Sum("landings", default=0),
}
ZONE_COUNTS = {zone: Count("id", filter=Q(zone=zone)) for zone in Zone.values}
ZONE_COLUMNS = [Column(title, 1, numeric=True) for title in Zone.labels]


def logs_in(scope: Scope) -> QuerySet[Recording]:
    logs = Recording.objects.filter(scope.during("time"), counted=True, kind__in=LOG_KINDS)
    return (logs.filter(aircraft=scope.aircraft) if scope.aircraft else logs).order_by()


def _findings(scope: Scope) -> QuerySet[Finding]:
    return (live().filter(aircraft=scope.aircraft) if scope.aircraft else live()).order_by()


def findings_in(scope: Scope) -> Any:
    """A log with no clock counts from its upload. A row with no date is in no period."""
    of_log = When(recording__kind__in=LOG_KINDS, then="recording__time")
    found = _findings(scope).annotate(moment=Case(of_log, default="observation__time"))
    return found.filter(scope.during("moment"))


def _figures(scope: Scope) -> dict[str, Cell]:
    use, found = logs_in(scope).aggregate(**USE), findings_in(scope).aggregate(**ZONE_COUNTS)
    in_logs = findings_in(scope).filter(recording__kind__in=LOG_KINDS).count()
    rate = 100 * in_logs / use["running"] if use["running"] else None
    return {
        "Flights": cells.number(use["flights"]),
        "Hours airborne": cells.number(use["airborne"], 1),
        "Hours with an engine running": cells.number(use["running"], 1),
        "Landings": cells.number(use["landed"]),
        **{f"Findings: {title}": cells.number(found[zone]) for zone, title in Zone.choices},
        "Findings in logs, per 100 running hours": cells.number(rate, 1),
    }


def use_blocks(scope: Scope) -> list[Block]:
    now = _figures(scope)
    before = _figures(
        replace(scope, start=scope.start - (scope.end - scope.start), end=scope.start)
    )
    columns = [Column("From logs and readings", 2)]
    columns += [
        Column(each, 1, numeric=True) for each in ("This period", "The one before", "Change")
    ]
    rows = [[Cell(name), now[name], before[name], _change(now[name], before[name])] for name in now]
    return [Table("Use", columns, rows), *_charts(scope)]


def _change(now: Cell, before: Cell) -> Cell:
    if not before.value or now == cells.NOTHING:
        return cells.NOTHING
    change = now.value / before.value - 1
    return Cell(f"{change:+.0%}".replace("-", "−"), value=change)


def zone_blocks(scope: Scope) -> list[Block]:
    names = ("component__component_type__name", "kind", "rule")
    counts = (
        findings_in(scope)
        .values(*names)
        .annotate(**ZONE_COUNTS, parts=Count("component", distinct=True))
    )
    worst = list(counts.order_by(*(f"-{zone}" for zone in reversed(Zone.values)), *names))
    columns = [Column("Component type", 1.7), Column("Rule", 2.2), Column("Parts", numeric=True)]
    rows = [
        [
            Cell(row[names[0]]),
            Cell(_rule_in_words(row["rule"]), more={"kind": row["kind"]}),
            cells.number(row["parts"]),
            *(cells.count_in(zone, row[zone]) for zone in Zone.values),
        ]
        for row in worst
    ]
    blocks: list[Block] = [
        Table("Occurrences", [*columns, *ZONE_COLUMNS], rows, "Nothing was found in the period.")
    ]
    undated = _findings(scope).filter(observation__time=None).exclude(recording__kind__in=LOG_KINDS)
    if count := undated.count():
        blocks.append(Text(f"Findings on rows with no date are left out: {count:,}.", "small"))
    return blocks


def _rule_in_words(rule: str) -> str:
    """A bound has a name already. A built-in rule has one such as `egt_oscillation`."""
    first, underscore, rest = rule.partition("_")
    return f"{label(first)} {rest.replace('_', ' ')}" if underscore else str(capfirst(rule))


def _charts(scope: Scope) -> list[Block]:
    flown = list(logs_in(scope).values_list("time", "airborne_hours"))
    found = list(findings_in(scope).values_list("moment", "zone"))
    days = (scope.end - scope.start).days + 1
    if days < 3 or not (flown or found):
        return []
    step = next((each for each in (1, 7, 30) if days <= each * MOST_BARS), 365)
    first = scope.start.replace(hour=0, minute=0, second=0, microsecond=0)
    starts: Any = [first + timedelta(days=day) for day in range(0, days + 1, step)]

    def summed(amounts: Sequence[tuple[datetime, float]]) -> list[float]:
        totals = [0.0] * len(starts)
        for moment, amount in amounts:
            totals[(moment - first).days // step] += amount
        return totals

    def bars(axes: Axes, stacks: Sequence[tuple[str, list[float]]]) -> None:
        below = np.zeros(len(starts))
        for colour, heights in stacks:
            axes.bar(starts, heights, 0.8 * step, below, align="edge", color=colour)
            below = below + heights
        axes.set_ylim(0, max(1.05 * below.max(), 1))
        drawing.whole_numbers(axes.yaxis)
        drawing.date_axis(axes)

    hours = [(SERIES_COLOURS[0], summed(flown))]
    zones = [
        (ZONE_COLOURS[zone], summed([(moment, 1) for moment, its in found if its == zone]))
        for zone in reversed(Zone.values)
    ]
    per = "a day" if step == 1 else f"per {step} days"
    legend = [(zone.capitalize(), ZONE_COLOURS[zone]) for zone in Zone.values]
    charts = [
        Chart(f"Hours airborne {per}", drawing.svg_of(lambda a: bars(a, hours), drawing.HALF)),
        Chart(f"Findings {per}", drawing.svg_of(lambda a: bars(a, zones), drawing.HALF), legend),
    ]
    return [Charts(charts, across=2)]
