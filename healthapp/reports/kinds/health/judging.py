"""What each rule counted, what it could not judge, and the bounds that were in force."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.text import capfirst

from healthapp import wording
from healthapp.fleet.bound_words import zone_in_words
from healthapp.fleet.bounds import bounds_of, in_force
from healthapp.fleet.conditions import written_condition
from healthapp.fleet.models import Bound, Component, Zone
from healthapp.health.tally import MOST_OBSERVATIONS, RuleTally, latest_observations, tally
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Column, Section, Table, Text
from healthapp.reports.scope import Scope


def sections(
    scope: Scope, parts: Sequence[Component], detailed: Sequence[Component]
) -> list[Section]:
    counts: list[Block] = []
    gaps, judged = [], False
    for part in detailed:
        observations = latest_observations(part)
        tallies = tally(observations, bounds_of(part))
        name = cells.component(part, scope.is_fleet)
        last = "last " * (len(observations) == MOST_OBSERVATIONS)
        about = f"{name.text}, in its {last}{wording.counted(len(observations), 'observation')}"
        shown = [each for each in tallies if each.evaluated]
        if scope.is_fleet:  # where rows of zeros would run to pages
            shown = [each for each in shown if each.occurrences.total()]
        if shown:
            counts.append(_counts(about, shown))
        judged |= any(each.evaluated for each in tallies)
        gaps += _gaps(scope, name, tallies)
    gaps += [
        [cells.component(part), Cell("All"), cells.NOTHING, Cell("No data yet.")]
        for part in parts
        if not (part.data_date or scope.is_fleet)
    ]
    columns = [
        Column("Component", 1),
        Column("Bound or check", 2),
        Column("Missed", numeric=True),
        Column("Why, most recently", 3),
    ]
    not_evaluated: list[Block] = [
        *[Text("What could not be checked is not known to be healthy.")] * bool(gaps),
        Table("Not evaluated", columns, gaps, "Every bound that applies was evaluated."),
    ]
    return [
        Section("Occurrences per zone", counts),
        Section("Not evaluated", not_evaluated if gaps or judged else []),
        Section("Bounds used", _bounds(scope, parts)),
    ]


def _counts(about: str, tallies: Sequence[RuleTally]) -> Table:
    columns = [
        Column("Bound", 3),
        Column("Evaluated on", 1, numeric=True),
        *(Column(label, 1.4, numeric=True) for label in Zone.labels),
    ]
    rows = [
        [Cell(each.rule), cells.number(each.evaluated), *(_count(*zone) for zone in each.zones)]
        for each in tallies
    ]
    return Table("Occurrences", columns, rows, about=about)


def _count(zone: str, count: int, seconds: float) -> Cell:
    if not (count and seconds):
        return cells.count_in(zone, count)
    text = f"{count:,}, for {wording.duration(seconds)}"
    return Cell(text, level=zone, value=count, more={"seconds": round(seconds)})


def _gaps(scope: Scope, name: Cell, tallies: Sequence[RuleTally]) -> list[list[Cell]]:
    alike: dict[tuple[str, int, str], list[str]] = {}
    for each in tallies:
        if each.applies and (each.not_evaluated or not each.evaluated):
            missed = f"{each.not_evaluated:,} of {each.not_evaluated + each.evaluated:,}"
            key = (missed if each.bound else "The latest", each.not_evaluated, each.reason)
            alike.setdefault(key, []).append(str(capfirst(each.rule)))
    return [
        [
            Cell(name.text, link=name.link),
            Cell("; ".join(rules)),
            Cell(missed, value=number) if number else Cell("All"),
            Cell(scope.say(reason) or "No data has been judged by it yet."),
        ]
        for (missed, number, reason), rules in alike.items()
    ]


def _bounds(scope: Scope, parts: Sequence[Component]) -> list[Block]:
    if not scope.is_fleet:
        groups = [(str(part), bounds_of(part)) for part in sorted(parts, key=lambda part: part.pk)]
    else:
        types = {part.component_type_id for part in parts}
        found = in_force().filter(
            Q(component=None, allocation__component_type__in=types)
            | Q(component__in=scope.components())
        )
        by_type: dict[str, list[Bound]] = {}
        for bound in found.select_related("allocation__component_type", "component__aircraft"):
            by_type.setdefault(str(bound.allocation.component_type), []).append(bound)
        groups = list(by_type.items())
    return [block for about, bounds in groups if bounds for block in _table(scope, about, bounds)]


def _table(scope: Scope, about: str, bounds: Sequence[Bound]) -> list[Block]:
    bounds = sorted(bounds, key=lambda each: (each.allocation_id, each.name, each.pk))
    columns = [
        Column("Bound, and when it applies", 2.8),
        *(Column(label, 1.25) for label in Zone.labels),
        Column("Version", numeric=True),
        Column("Confirmed"),
        Column("Source", numeric=True),
    ]
    written = [*(each.source for each in bounds), *map(_confirmation, bounds)]
    notes = {text: f"[{n}]" for n, text in enumerate(dict.fromkeys(filter(None, written)), 1)}
    rows = [
        [
            _name(scope, bound),
            *(_edges(scope, bound, zone) for zone in Zone.values),
            cells.number(bound.version),
            Cell(f"Yes {notes[by]}", value=by) if by else Cell("Unconfirmed"),
            Cell(notes[bound.source], value=bound.source) if bound.source else cells.NOTHING,
        ]
        for bound, by in zip(bounds, map(_confirmation, bounds), strict=True)
    ]
    table = Table("Bounds", columns, rows, about=about)
    listed = "\n".join(f"{mark} {text}" for text, mark in notes.items())
    return [table, Text(listed, "small")] if notes else [table]


def _name(scope: Scope, bound: Bound) -> Cell:
    terms = [
        written_condition(bound.condition, scope.units).replace("_", " ") or "always",
        bound.seconds and f"for {wording.duration(bound.seconds)}",
        bound.component and f"only on {cells.component(bound.component, True).text}",
    ]
    detail = ", ".join(str(each) for each in terms if each)
    return Cell(bound.name, detail, link=("bound", bound.pk))


def _edges(scope: Scope, bound: Bound, zone: str) -> Cell:
    lines = [" ".join(each).strip() for each in zone_in_words(bound, zone, scope.units)]
    return Cell("\n".join(lines)) if lines else cells.NOTHING


def _confirmation(bound: Bound) -> str:
    if bound.confirmed_at is None:
        return ""
    by = f" by {bound.confirmed_by}" if bound.confirmed_by else ""
    return f"Confirmed{by} on {wording.day(bound.confirmed_at)} against: {bound.manual_revision}"
