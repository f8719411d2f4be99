"""Which flights, trends and findings a health report shows."""

from collections.abc import Sequence

from healthapp import wording
from healthapp.fleet.models import Component
from healthapp.health.findings import live, severity
from healthapp.health.gathering import worst_zone_first
from healthapp.health.models import Alert, Finding, Kind
from healthapp.health.traces import Panel, panels_of
from healthapp.health.trends import Trend, trend_of
from healthapp.recordings.models import LOG_KINDS, Recording
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Charts, Column, Section, Table, Text
from healthapp.reports.kinds.health.charts import flight_chart, trend_chart
from healthapp.reports.scope import Scope

MOST_FLIGHTS = 4
MOST_PANELS = 3
MOST_TRENDS = 6  # for each component
MOST_FINDINGS = 40
# What a mechanic looks at first, where nothing stands out.
USUAL = ("egt", "cht", "itt", "oil_pressure", "oil_temperature", "fuel_flow", "voltage")


def sections(scope: Scope, parts: Sequence[Component], alerts: Sequence[Alert]) -> list[Section]:
    alerts = [each for each in alerts if each.component in parts]
    behind = _flights_behind(alerts)
    return [
        Section(
            "The flights behind the alerts" if behind else "The latest flight",
            _flights(scope, parts, behind or _latest_flight(scope, parts)),
        ),
        Section("Trends", _trends(scope, parts, alerts)),
        Section("Findings", [] if scope.is_fleet else _findings(scope)),
    ]


def _flights_behind(alerts: Sequence[Alert]) -> list[Recording]:
    """Each alert's worst flight, and the others on which it passed an alarm or a red line."""
    found = live().filter(recording__kind__in=LOG_KINDS, kind__in=[Kind.LIMIT, Kind.SENSOR])
    found = found.order_by(worst_zone_first(), "-order")
    worst = [found.filter(alert=alert).first() for alert in alerts[: 3 * MOST_FLIGHTS]]
    grave = found.filter(alert__in=alerts).exclude(zone="notify")[: 3 * MOST_FLIGHTS]
    ranked = sorted(filter(None, [*worst, *grave]), key=lambda each: -severity(each.zone))
    chosen = list(dict.fromkeys(each.recording_id for each in ranked))[:MOST_FLIGHTS]
    return [Recording.objects.get(pk=pk) for pk in chosen]


def _latest_flight(scope: Scope, parts: Sequence[Component]) -> list[Recording]:
    flights = Recording.objects.filter(
        counted=True, kind=Recording.Kind.FLIGHT, observations__component__in=parts
    )
    return [] if scope.is_fleet else list(flights[:1])


def _usual_first(name: str) -> int:
    return USUAL.index(name) if name in USUAL else len(USUAL)


def _panel_rank(panel: Panel) -> tuple[int, bool, int]:
    worst = max((severity(each.zone) for each in panel.findings), default=0)
    return -worst, bool(panel.parameter.derivation), _usual_first(panel.parameter.name)


def _flights(scope: Scope, parts: Sequence[Component], flights: Sequence[Recording]) -> list[Block]:
    blocks: list[Block] = []
    for flight in flights:
        panels = [each for each in panels_of(flight, scope.units) if each.component in parts]
        panels.sort(key=_panel_rank)
        shown = [each for each in panels if each.findings] or panels
        if shown:
            title = f"{flight.aircraft}: {flight.get_kind_display().lower()} of "
            title += f"{wording.when(flight.start) if flight.start else 'unknown date'}"
            blocks += [
                Text(f"{title} ({flight.file.name})", "heading"),
                Charts([flight_chart(each) for each in shown[:MOST_PANELS]]),
            ]
    key = (
        "Zones are shaded while their bound applies. A bar along the top marks a finding, and the "
        "line that it is about is drawn heavier. Grey dots are readings that sensor screening "
        "left out."
    )
    return [*blocks, Text(key, "small")] if blocks else []


def _trends_of(part: Component, alerts: Sequence[Alert], most: int) -> list[Trend]:
    first = trend_of(part)
    flagged = {
        name.rpartition(".")[2]
        for alert in alerts
        if alert.component_id == part.pk and alert.last_finding
        for name in alert.last_finding.parameters
    }
    flagged |= {name.rstrip("0123456789") for name in flagged}
    choices = sorted(
        first.parameters,
        key=lambda each: (each.name not in flagged, -severity(each.zone), _usual_first(each.name)),
    )
    trends = [
        first if each.name == first.parameter.name else trend_of(part, each.name)
        for each in choices[:most]
    ]
    return [each for each in trends if any(len(line.points) > 1 for line in each.lines)]


def _trends(scope: Scope, parts: Sequence[Component], alerts: Sequence[Alert]) -> list[Block]:
    alerted = {alert.component_id for alert in alerts}
    charts = []
    for part in parts:
        most = MOST_TRENDS if scope.component or part.position.startswith("engine") else 2
        if scope.is_fleet:
            most = int(part.pk in alerted)
        name = cells.component(part, scope.is_fleet).text
        trends = _trends_of(part, alerts, most) if most else []
        charts += [trend_chart(name, trend, scope.units) for trend in trends]
    key = (
        "One point for each flight, cycle or capture. A point with a finding has its zone's shape "
        "and colour. The blue band is what was expected from the part's own history."
    )
    return [Charts(charts, across=2), Text(key, "small")] if charts else []


def _findings(scope: Scope) -> list[Block]:
    found = live().filter(component__in=scope.components())
    total = found.count()
    shown = found.select_related("component", "observation", "bound", "model_version")
    shown = shown.defer("observation__detail", "observation__values", "observation__memory")
    columns = [
        Column("Zone"),
        Column("When"),
        Column("Component", 1),
        Column("Finding", 4.2),
        Column("Found by", 1.4),
    ]
    rows = [
        [
            cells.zone(each.zone),
            _moment(each),
            Cell(each.component.name),
            Cell(scope.say(each.message), link=("finding", each.pk)),
            _source(each),
        ]
        for each in shown.order_by(worst_zone_first(), "-order", "offset")[:MOST_FINDINGS]
    ]
    more = [Text(f"The {len(rows)} worst and latest of {total:,}.")] * (total > len(rows))
    return [*more, Table("Findings", columns, rows)] if rows else []


def _moment(finding: Finding) -> Cell:
    if finding.start is None:
        return Cell(str(finding.observation))
    day, _, time = wording.when(finding.start).partition(", ")
    return Cell(day, time, value=finding.start, more={"seconds": round(finding.seconds)})


def _source(finding: Finding) -> Cell:
    if finding.bound:
        return Cell(finding.bound.name, f"Bound, version {finding.bound.version}")
    if finding.model_version:
        return Cell("Model", f"Version {finding.model_version.number}")
    return Cell(f"{finding.get_kind_display()} check")
