"""Status and reasons first, then the evidence, and last what it was all judged by."""

from collections.abc import Sequence

from django.db.models import Count, Min, Q, Sum

from healthapp import wording
from healthapp.fleet.models import Component, Status, worst_first
from healthapp.health.models import Alert
from healthapp.learning import verdicts
from healthapp.recordings.models import Observation, Recording
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Column, Section, Table, Text, Verdict
from healthapp.reports.kinds import standing
from healthapp.reports.kinds.health import evidence, judging
from healthapp.reports.scope import Scope

# A report on more components than this charts and counts only the worst.
MOST_IN_DETAIL = 12
MOST_CLOSED_ALERTS = 20


def facts(scope: Scope) -> list[tuple[str, str]]:
    if scope.is_fleet:
        size = f"{scope.fleet().count():,} aircraft, "
        size += wording.counted(scope.components().count(), "component")
        return [("Covers", size), standing.newest_data(scope)]
    observations = Observation.objects.filter(counted=True, component__in=scope.components())
    first = observations.aggregate(first=Min("time"))["first"]
    newest = standing.newest_data(scope)[1]
    dates = ("Data", f"{wording.day(first)} to {newest}" if first else newest)
    if part := scope.component:
        use = observations.aggregate(number=Count("id"), hours=Sum("hours"))
        hours = f", {use['hours']:,.1f} h" if use["hours"] else ""
        return [
            ("Type", str(part.component_type)),
            ("Serial number", part.serial_number or "Not entered"),
            dates,
            ("Judged", wording.counted(use["number"], "observation") + hours),
        ]
    assert scope.aircraft
    use = scope.aircraft.recordings.filter(counted=True).aggregate(
        flights=Count("id", filter=Q(kind=Recording.Kind.FLIGHT)),
        runs=Count("id", filter=Q(kind=Recording.Kind.GROUND_RUN)),
    )
    logs = [wording.counted(use["flights"], "flight"), wording.counted(use["runs"], "ground run")]
    return [dates, ("Logs", ", ".join(logs))]


def sections(scope: Scope) -> list[Section]:
    parts = list(
        scope.components()
        .select_related("component_type", "aircraft")
        .order_by(worst_first(), "aircraft__registration", "id")
    )
    alerts = list(standing.alerts_in(scope))
    detailed = [each for each in parts if each.data_date]
    if scope.is_fleet:
        detailed = detailed[:MOST_IN_DETAIL]
    status = _fleet_status(scope, parts) if scope.is_fleet else _own_status(scope, parts)
    found = [
        Section("Status", status),
        Section("Open alerts", [standing.alerts_table(scope, alerts)]),
        Section("Model verdicts", _opinions(scope, detailed)),
        *evidence.sections(scope, detailed, alerts),
        *judging.sections(scope, parts, detailed),
        Section("Alerts closed most recently", _closed(scope)),
    ]
    return [section for section in found if section.blocks]


def _own_status(scope: Scope, parts: Sequence[Component]) -> list[Block]:
    record = parts[0] if scope.component else scope.fleet().get()
    blocks: list[Block] = [Verdict(cells.status(record.status), standing.reason(scope, record))]
    if not scope.component:
        blocks.append(_components(scope, parts))
    if record.limits_unconfirmed:
        caveat = (
            "Not every limit has been confirmed against the manufacturer's manual. "
            "“Bounds used” shows which."
        )
        blocks.append(Text(caveat, "warning"))
    return blocks


def _fleet_status(scope: Scope, parts: Sequence[Component]) -> list[Block]:
    fleet = standing.aircraft_in(scope)
    columns = [Column("Status"), Column("Aircraft", 1), Column("Why", 6), Column("Latest data")]
    rows = [
        [
            cells.status(each.status),
            cells.aircraft(each),
            standing.reason_cell(scope, each),
            cells.day(each.data_date),
        ]
        for each in fleet
    ]
    blocks: list[Block] = [
        standing.fleet_verdict(scope, fleet),
        standing.status_figures(fleet),
        Table("Aircraft", columns, rows, "There are no aircraft."),
    ]
    if unknown := [each for each in parts if each.status == Status.UNKNOWN]:
        blocks += [
            Text("Components whose status is unknown", "heading"),
            _components(scope, unknown),
        ]
    if sum(bool(each.data_date) for each in parts) > MOST_IN_DETAIL:
        caveat = (
            f"Verdicts, charts, counts and gaps below are for the {MOST_IN_DETAIL} components in "
            "the worst state. An aircraft's own report has them for each of its components."
        )
        blocks.append(Text(caveat, "small"))
    return blocks


def _components(scope: Scope, parts: Sequence[Component]) -> Table:
    columns = [Column("Status"), Column("Component", 1), Column("Why", 3.6), Column("Latest data")]
    rows = [
        [
            cells.status(each.status),
            cells.component(each, scope.is_fleet),
            Cell(standing.reason(scope, each)),
            cells.day(each.data_date),
        ]
        for each in parts
    ]
    return Table("Components", columns, rows, "It has no components yet.")


def _opinions(scope: Scope, parts: Sequence[Component]) -> list[Block]:
    latest = verdicts.latest_of([each.pk for each in parts])
    columns = [Column("Component", 1), Column("Question", 1.3), Column("Verdict, and why", 4)]
    rows = [
        [
            cells.component(part, scope.is_fleet),
            Cell(opinion.question, str(opinion.verdicts[0].observation)),
            Cell(scope.say(opinion.headline), scope.say("\n".join(opinion.lines()))),
        ]
        for part in parts
        for opinion in latest.get(part.pk, [])
    ]
    return [Table("Model verdicts", columns, rows)] if rows else []


def _closed(scope: Scope) -> list[Block]:
    closed = standing.closed_alerts_in(scope).exclude(outcome=Alert.Outcome.SUPERSEDED)
    closed = closed.select_related("component__aircraft")
    columns = [
        Column("Zone"),
        Column("Component", 1),
        Column("What was seen", 4),
        Column("Outcome", 1.2),
        Column("Closed"),
    ]
    rows = [
        [
            cells.zone(alert.zone),
            cells.component(alert.component, scope.is_fleet),
            Cell(scope.say(alert.message), link=("alert", alert.pk)),
            Cell(alert.get_outcome_display()),
            cells.day(alert.closed_at),
        ]
        for alert in closed.order_by("-closed_at", "-id")[:MOST_CLOSED_ALERTS]
    ]
    return [Table("Closed alerts", columns, rows)] if rows else []
