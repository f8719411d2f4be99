"""Removal rates and mean times, by component type and by ATA chapter."""

from collections import defaultdict
from collections.abc import Mapping

from diagnostics.reliability import rates
from healthapp import wording
from healthapp.fleet.models import ComponentType
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Column, Figures, Section, Table, Text, Verdict
from healthapp.reports.kinds import standing
from healthapp.reports.kinds.estimates import estimate, percent
from healthapp.reports.kinds.reliability import levels, lives
from healthapp.reports.kinds.reliability.records import parts_by_type
from healthapp.reports.kinds.reliability.totals import Totals, totals_of
from healthapp.reports.scope import Scope

METHOD = (
    "Hours are those that the parts ran, on whichever aircraft they were: from logs, and from "
    "meter readings where logs are missing. MTBUR is hours over unscheduled removals, and MTBF "
    "hours over confirmed failures. The no-fault-found rate is among the unscheduled removals on "
    f"which the shop has reported. Small figures are {rates.CONFIDENCE:.0%} intervals. “Over” is "
    f"the {1 - rates.TAIL:.0%} lower bound where there was nothing to count. A dash means that no "
    "hours, or no shop reports, were recorded."
)


def facts(scope: Scope) -> list[tuple[str, str]]:
    return [standing.period(scope), standing.newest_data(scope)]


def sections(scope: Scope) -> list[Section]:
    parts = parts_by_type(scope)
    period = [scope.start.timestamp(), scope.end.timestamp()]
    totals = {kind: totals_of(group, period)[0] for kind, group in parts.items()}
    by_type = {kind: each for kind, each in totals.items() if each.parts}
    watched = levels.watch(scope, {kind: parts[kind] for kind in by_type})
    most_removed = sorted(by_type, key=lambda kind: -by_type[kind].unscheduled)
    types = [(_name(kind), by_type[kind]) for kind in most_removed]
    return [
        Section("Summary", _summary(by_type, watched)),
        Section("By component type", [_table("By type", "Type", types), Text(METHOD, "small")]),
        Section("By ATA chapter", [_table("By ATA chapter", "Chapter", _chapters(by_type))]),
        Section("Alert levels", levels.blocks(scope, watched)),
        Section("Life to failure (Weibull)", lives.blocks(parts)),
    ]


def _name(kind: ComponentType) -> Cell:
    return Cell(kind.name, link=("type", kind.pk), more={"code": kind.code})


def _chapters(by_type: Mapping[ComponentType, Totals]) -> list[tuple[Cell, Totals]]:
    kinds = defaultdict(list)
    for kind in by_type:
        kinds[_chapter(kind)].append(kind)
    return [
        (
            Cell(chapter, wording.some_of([kind.name for kind in own], 2)),
            sum((by_type[kind] for kind in own), Totals()),
        )
        for chapter, own in sorted(kinds.items())
    ]


def _chapter(kind: ComponentType) -> str:
    digits = "".join(filter(str.isdecimal, kind.code))
    return f"ATA {digits[:2].zfill(2)}" if digits else "No code"


def _summary(by_type: Mapping[ComponentType, Totals], watched: list[levels.Watched]) -> list[Block]:
    total = sum(by_type.values(), Totals())
    said = f"{wording.counted(total.unscheduled, 'unscheduled removal')} in "
    said += f"{total.hours:,.0f} component hours."
    if exceeded := [each.kind for each in watched if each.exceeded]:
        names = ", ".join(map(str, exceeded))
        verdict = Verdict(Cell("Above alert level", level="alarm"), f"{names}. In all, {said}")
    elif any(each.rate and each.level is not None for each in watched):
        verdict = Verdict(Cell("No alert level passed"), said)
    elif total.hours:
        said += " No type has both recent flying and the history that a level needs."
        verdict = Verdict(Cell("No level to judge by", level="unknown"), said)
    else:
        said = "No hours were recorded in this period, so there are no rates."
        verdict = Verdict(Cell("No flying", level="unknown"), said)
    figures = [
        ("Component hours", cells.number(total.hours)),
        ("Unscheduled removals", cells.number(total.unscheduled)),
        ("Scheduled removals", cells.number(total.scheduled)),
        ("Confirmed failures", cells.number(total.failures)),
        ("Awaiting the shop", cells.number(total.unscheduled - total.examined)),
    ]
    blocks: list[Block] = [verdict, Figures(figures)]
    if total.without_hours:
        caveat = (
            f"Unscheduled removals of parts with no recorded hours: {total.without_hours:,}. They "
            "are counted, so those rates read too high. Upload the logs or enter meter readings."
        )
        blocks.append(Text(caveat, "warning"))
    return blocks


def _table(name: str, first: str, groups: list[tuple[Cell, Totals]]) -> Table:
    columns = [
        Column(first, 2.7),
        Column("Parts", numeric=True),
        Column("Hours", numeric=True),
        Column("Unscheduled removals", 1.3, numeric=True),
        Column("Per 1,000 h", 1.25, numeric=True),
        Column("MTBUR, h", 1.45, numeric=True),
        Column("Confirmed failures", 1.1, numeric=True),
        Column("MTBF, h", 1.45, numeric=True),
        Column("No fault found", 1.15, numeric=True),
    ]
    rows = [
        [
            label,
            cells.number(each.parts),
            cells.number(each.hours, 1),
            cells.number(each.unscheduled),
            estimate(rates.per_thousand_hours(each.unscheduled, each.hours)),
            estimate(rates.mean_time_between(each.unscheduled, each.hours)),
            cells.number(each.failures),
            estimate(rates.mean_time_between(each.failures, each.hours)),
            estimate(rates.share(each.no_fault_found, each.examined), percent),
        ]
        for label, each in groups
    ]
    return Table(name, columns, rows, "No part has hours or removals in this period.")
