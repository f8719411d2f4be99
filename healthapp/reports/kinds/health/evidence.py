"""Which flights, trends and findings a health report shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from diagnostics.catalogue import family
from diagnostics.flight.positions import is_engine
from healthapp import wording
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.models import Component
from healthapp.health.findings import live, parameters_in, severity
from healthapp.health.gathering import worst_zone_first
from healthapp.health.models import Alert, Finding, Kind
from healthapp.health.traces import Panel, panels_of
from healthapp.health.trends import Trend, trend_of
from healthapp.recordings.captures.curves import curves_of
from healthapp.recordings.captures.queries import captures
from healthapp.recordings.models import LOG_KINDS, Observation, Recording
from healthapp.reports import cells
from healthapp.reports.document import Block, Cell, Charts, Column, Section, Table, Text
from healthapp.reports.kinds.health.charts import envelope_chart, flight_chart, trend_chart
from healthapp.reports.scope import Scope

MOST_FLIGHTS = 4
MOST_PANELS = 3
MOST_TRENDS = 6  # for each component
MOST_FINDINGS = 40
MOST_REPEATS = 2
# What a mechanic looks at first, where nothing stands out.
USUAL = ("egt", "cht", "itt", "oil_pressure", "oil_temperature", "fuel_flow", "voltage")


def sections(scope: Scope, parts: Sequence[Component], alerts: Sequence[Alert]) -> list[Section]:
    alerts = [each for each in alerts if each.component in parts]
    behind = _flights_behind(alerts)
    return [
        Section(
            "The flights behind the alerts" if behind else "The latest flight",
            _flights(scope, parts, behind or _latest_flight(scope, parts), bool(behind)),
        ),
        Section("The latest captures", _captures(scope, parts)),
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


def _flights(
    scope: Scope, parts: Sequence[Component], flights: Sequence[Recording], alerted: bool
) -> list[Block]:
    blocks: list[Block] = []
    for flight in flights:
        panels = [each for each in panels_of(flight, scope.units) if each.component in parts]
        panels.sort(key=_panel_rank)
        flagged = [each for each in panels if each.findings]
        shown = flagged if alerted and flagged else panels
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


def _trends_of(part: Component, alerts: Sequence[Alert]) -> Iterator[Trend]:
    """What has an alert, the worst first, then what is usually watched or has a bound."""
    first = trend_of(part)
    names = [each.name for each in first.parameters]
    flagged = [
        family(column, names)
        for alert in alerts
        if alert.component_id == part.pk and alert.last_finding
        for column in parameters_in(alert.condition) or alert.last_finding.parameters
    ]
    watched = {each.allocation.parameter.name for each in bounds_of(part)} or set(names)
    if is_engine(part.position) and set(names) & set(USUAL):
        watched = set(USUAL)
    others = sorted((name for name in names if name in watched), key=_usual_first)
    for name in dict.fromkeys(name for name in (*flagged, *others) if name in names):
        trend = first if name == first.parameter.name else trend_of(part, name)
        if (view := _judged_view(trend, alerts, part)) != trend.statistic:
            trend = trend_of(part, name, view)
        if any(len(line.points) > 1 for line in trend.lines):
            yield trend


def _judged_view(trend: Trend, alerts: Sequence[Alert], part: Component) -> str:
    """The statistic that shows what a bound saw, where that matters more than the cruise."""
    wanted = ["landing"] * any(bound.condition == "landing" for bound in trend.bounds)
    for alert in alerts:
        last = alert.last_finding
        if alert.component_id == part.pk and last and last.value is not None:
            for bound in (each for each in trend.bounds if each.name == last.rule):
                above = bound.upper and last.value >= min(bound.upper.values())
                wanted.append("max" if above else trend.statistic)
    offered = [each.name for each in trend.statistics]
    return next((each for each in wanted if each in offered), trend.statistic)


def _trends(scope: Scope, parts: Sequence[Component], alerts: Sequence[Alert]) -> list[Block]:
    alerted = {alert.component_id for alert in alerts}
    charts = []
    for part in parts:
        if part.pk in alerted or not scope.is_fleet:
            name = cells.component(part, scope.is_fleet).text
            trends = islice(_trends_of(part, alerts), 1 if scope.is_fleet else MOST_TRENDS)
            charts += [trend_chart(name, trend, scope.units) for trend in trends]
    key = (
        "One point for each flight, cycle or capture. A point with a finding has its zone's shape "
        "and colour. Dashed lines are bounds, and the blue band is what was expected from the "
        "part's own history."
    )
    return [Charts(charts, across=2), Text(key, "small")] if charts else []


def _captures(scope: Scope, parts: Sequence[Component]) -> list[Block]:
    charts = []
    for part in parts:
        capture = captures().filter(component=part).first()
        envelope = curves_of(capture).get("envelope") if capture else None
        if capture and envelope is not None and envelope.size:
            name = f"{cells.component(part, scope.is_fleet).text} ({capture.recording.file.name})"
            charts.append(envelope_chart(name, envelope, capture.detail["diagnosis"]))
    key = "A fault shows as peaks on its own dashed lines: its frequency, and multiples of it."
    return [Charts(charts[:MOST_FLIGHTS]), Text(key, "small")] if charts else []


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
    seen: Counter[tuple[int, str]] = Counter()
    rows = []
    for each in shown.order_by(worst_zone_first(), "-order", "offset")[: 50 * MOST_FINDINGS]:
        seen[each.component_id, each.condition] += 1
        if each.zone != "notify" or seen[each.component_id, each.condition] <= MOST_REPEATS:
            said = Cell(scope.say(each.message), link=("recording", each.recording_id))
            name = Cell(each.component.name)
            rows.append([cells.zone(each.zone), _moment(each), name, said, _source(each)])
    del rows[MOST_FINDINGS:]
    chosen = (
        f"{len(rows)} of {total:,}: the worst and latest, with at most {MOST_REPEATS} of each "
        "notify condition."
    )
    return [*[Text(chosen)] * (total > len(rows)), Table("Findings", columns, rows)] if rows else []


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
    if finding.kind == Kind.MODEL and finding.observation.source == Observation.Source.CAPTURE:
        return Cell("Envelope spectrum")
    return Cell(f"{finding.get_kind_display()} check")
