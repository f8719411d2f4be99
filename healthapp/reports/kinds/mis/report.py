"""Fleet status, use, findings, alerts and data coverage, for those who manage the fleet."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Count, Q

from diagnostics.reliability import rates
from diagnostics.reliability.usage import within
from healthapp.fleet.models import Aircraft, Status, Zone
from healthapp.health.gathering import open_alerts
from healthapp.health.models import Alert
from healthapp.maintenance.meters.loading import Meters
from healthapp.recordings.models import File
from healthapp.recordings.uploads import visible_files
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Column, Section, Table, Text
from healthapp.reports.kinds import standing
from healthapp.reports.kinds.estimates import estimate, percent
from healthapp.reports.kinds.mis import activity
from healthapp.reports.kinds.unlogged import meter_for, spells_of
from healthapp.reports.scope import Scope

AGES = {7: "Up to 7 days", 30: "8 to 30 days", 90: "31 to 90 days"}
OLDER = "Over 90 days"
Use = Mapping[int, Mapping[str, Any]]  # by aircraft


def facts(scope: Scope) -> list[tuple[str, str]]:
    return [standing.period(scope), standing.newest_data(scope)]


def sections(scope: Scope) -> list[Section]:
    fleet = standing.aircraft_in(scope)
    logs = activity.logs_in(scope).values("aircraft").annotate(**activity.USE)
    use = {row["aircraft"]: row for row in logs}
    unlogged = _unlogged(scope, fleet)
    status: list[Block] = [standing.fleet_verdict(scope, fleet), standing.status_figures(fleet)]
    return [
        Section("Fleet status at issue", status),
        Section("Use and findings", activity.use_blocks(scope)),
        Section("Occurrences by zone", activity.zone_blocks(scope)),
        Section("Open alerts by age", [_ages(scope)]),
        Section("Alerts closed in the period", _outcomes(scope)),
        Section("Data coverage", [_coverage(scope, fleet, use, unlogged)]),
        Section("By aircraft", [_aircraft(scope, fleet, use, unlogged)]),
    ]


def _unlogged(scope: Scope, fleet: Sequence[Aircraft]) -> dict[int, float]:
    """For the aircraft whose meter has been read at least twice."""
    meters = Meters([each.pk for each in fleet])
    period = scope.start.timestamp(), scope.end.timestamp()
    return {
        each.pk: float(within(spells_of(meter), *period)[:, 2].sum())
        for each in fleet
        if len((meter := meter_for(meters, each.pk)).marks) > 1
    }


def _ages(scope: Scope) -> Table:
    counts: Counter[tuple[str, str]] = Counter()
    alerts = open_alerts().filter(component__in=scope.components())
    for opened, zone, seen in alerts.values_list("opened_at", "zone", "acknowledged_at"):
        days = (scope.now - opened).days
        age = next((label for most, label in AGES.items() if days <= most), OLDER)
        counts[age, zone] += 1
        counts[age, "unseen"] += seen is None
    columns = [
        Column("Open for", 1.6),
        *activity.ZONE_COLUMNS,
        Column("Not acknowledged", 1, numeric=True),
    ]
    rows = [
        [
            Cell(age),
            *(cells.count_in(zone, counts[age, zone]) for zone in Zone.values),
            cells.number(counts[age, "unseen"]),
        ]
        for age in (*AGES.values(), OLDER)
    ]
    return Table("Alerts by age", columns, rows)


def _outcomes(scope: Scope) -> list[Block]:
    closed = standing.closed_alerts_in(scope).filter(scope.during("closed_at"))
    counts = Counter(closed.values_list("outcome", flat=True))
    by_people = sum(counts[name] for name, _ in Alert.HUMAN_OUTCOMES)
    confirmed = counts[Alert.Outcome.FAULT_CONFIRMED]
    columns = [Column("Outcome", 2), *(Column(t, 1, numeric=True) for t in ("Alerts", "Share"))]
    rows = [
        [Cell(label), cells.number(counts[name]), cells.share(counts[name], by_people)]
        for name, label in Alert.HUMAN_OUTCOMES
    ]
    by_itself = counts.total() - by_people
    said = "People closed no alert."
    if by_people:
        share = estimate(rates.share(confirmed, by_people), percent)
        said = (
            f"A fault was confirmed in {confirmed:,} of the {by_people:,} that people closed: "
            f"{share.text} ({rates.CONFIDENCE:.0%} interval {share.detail})."
        )
    if repaired := counts[Alert.Outcome.ALREADY_REPAIRED]:
        said += f" Of the rest, {repaired:,} were about faults that had already been repaired."
    if by_itself:
        said += f" Closed without a person: {by_itself:,}."
    return [Text(said), *([Table("Alert outcomes", columns, rows)] if by_people else [])]


def _coverage(
    scope: Scope, fleet: Sequence[Aircraft], use: Use, unlogged: Mapping[int, float]
) -> Table:
    parts = scope.components().aggregate(
        all=Count("id"), known=Count("id", filter=~Q(status=Status.UNKNOWN))
    )
    files = visible_files().filter(scope.during("created_at"))
    if scope.aircraft:
        files = files.filter(upload__aircraft=scope.aircraft)
    unread = (File.Outcome.FAILED, File.Outcome.NEEDS_INPUT, File.Outcome.PENDING)
    logged = sum(use[pk]["running"] for pk in unlogged if pk in use)
    confirmed = sum(bool(each.data_date) and not each.limits_unconfirmed for each in fleet)
    measures = [
        ("Aircraft with a log in the period", sum(each.pk in use for each in fleet), len(fleet)),
        ("Hours that logs hold, where a meter is read", logged, logged + sum(unlogged.values())),
        ("Components whose status is known", parts["known"], parts["all"]),
        ("Aircraft with data, and limits confirmed against the manual", confirmed, len(fleet)),
        ("Files that could be read", files.exclude(outcome__in=unread).count(), files.count()),
    ]
    columns = [Column("Measure", 4)]
    columns += [Column(title, 1, numeric=True) for title in ("Number", "Out of", "Share")]
    rows = [
        [Cell(name), cells.number(part), cells.number(whole), cells.share(part, whole)]
        for name, part, whole in measures
    ]
    return Table("Data coverage", columns, rows)


def _aircraft(
    scope: Scope, fleet: Sequence[Aircraft], use: Use, unlogged: Mapping[int, float]
) -> Table:
    findings = activity.findings_in(scope).values("aircraft").annotate(**activity.ZONE_COUNTS)
    found: Use = {row["aircraft"]: row for row in findings}
    alerts = Counter(open_alerts().values_list("component__aircraft", flat=True))
    titles = ["Flights", "Hours airborne", "Hours not in logs", "Landings"]
    titles += [*(zone.capitalize() for zone in Zone.values), "Open alerts"]
    columns = [Column("Status"), Column("Aircraft", 1.6)]
    columns += [*(Column(title, 1, numeric=True) for title in titles), Column("Latest data")]
    rows = [
        [
            cells.status(each.status),
            cells.aircraft(each),
            cells.number(use.get(each.pk, {}).get("flights", 0)),
            cells.number(use.get(each.pk, {}).get("airborne", 0), 1),
            cells.number(unlogged.get(each.pk), 1),
            cells.number(use.get(each.pk, {}).get("landed", 0)),
            *(cells.count_in(zone, found.get(each.pk, {}).get(zone, 0)) for zone in Zone.values),
            cells.number(alerts[each.pk]),
            cells.day(each.data_date),
        ]
        for each in fleet
    ]
    return Table("By aircraft", columns, rows, "There are no aircraft.")
