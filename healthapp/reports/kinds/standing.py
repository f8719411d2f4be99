"""How things stand now: statuses and open alerts, as several kinds of report show them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q, QuerySet

from healthapp import wording
from healthapp.fleet.models import Aircraft, Component, Status, worst_first
from healthapp.health.gathering import open_alerts, worst_zone_first
from healthapp.health.models import Alert
from healthapp.reports import cells
from healthapp.reports.document import Cell, Column, Figures, Table, Verdict
from healthapp.reports.scope import Scope

_ATTENTION = (Status.INSPECT, Status.SERVICE, Status.WATCH)
_NOUNS = {"log": "flight", "table": "reading", "capture": "capture"}


def alerts_in(scope: Scope) -> QuerySet[Alert]:
    return (
        open_alerts()
        .filter(component__in=scope.components())
        .select_related("component__aircraft", "last_finding__observation", "assigned_to")
        .defer(*(f"last_finding__observation__{name}" for name in ("values", "detail", "memory")))
        .order_by(worst_zone_first(), "-supported", "-last_finding__order", "id")
    )


def closed_alerts_in(scope: Scope) -> QuerySet[Alert]:
    """A part whose fault was confirmed has often left the aircraft, or been retired."""
    closed = Alert.objects.exclude(closed_at=None)
    if scope.is_fleet:
        return closed
    seen_on_it = Q(last_finding__aircraft=scope.aircraft) if scope.aircraft else Q()
    return closed.filter(Q(component__in=scope.components()) | seen_on_it)


def aircraft_in(scope: Scope) -> list[Aircraft]:
    return list(scope.fleet().order_by(worst_first(), "registration"))


def reason(scope: Scope, record: Aircraft | Component) -> str:
    known = getattr(record, "last_known_status", "") if record.status == Status.UNKNOWN else ""
    return scope.say(record.status_reason) + (f" Last known status: {known}." if known else "")


def reason_cell(scope: Scope, record: Aircraft | Component) -> Cell:
    return Cell(reason(scope, record), "Limits unconfirmed" * record.limits_unconfirmed)


def fleet_verdict(scope: Scope, fleet: Sequence[Aircraft]) -> Verdict:
    """Parts that are not installed count too: an alert stays with its part."""
    counts = Counter(each.status for each in fleet)
    loose = list(
        scope.components()
        .filter(aircraft=None, status__in=_ATTENTION)
        .values_list("status", flat=True)
    )
    needing = sum(counts[each] for each in _ATTENTION)
    said = [
        f"{needing:,} of {len(fleet):,} aircraft {'has' if needing == 1 else 'have'} open alerts."
    ]
    if not fleet:
        said = ["There are no aircraft."]
    if counts[Status.UNKNOWN]:
        said.append(f"The status of {counts[Status.UNKNOWN]:,} is unknown.")
    if loose:
        said.append(f"Alerts are open on {wording.counted(len(loose), 'uninstalled part')}.")
    worst = min({*counts, *loose}, key=Status.values.index, default=Status.UNKNOWN)
    return Verdict(cells.status(worst), " ".join(said))


def status_figures(fleet: Sequence[Aircraft]) -> Figures:
    counts = Counter(each.status for each in fleet)
    return Figures(
        [
            (label, Cell(f"{counts[name]:,}", level=cells.status(name).level, value=counts[name]))
            for name, label in Status.choices
        ]
    )


def alert_text(scope: Scope, alert: Alert) -> Cell:
    causes = alert.last_finding.causes if alert.last_finding else []
    notes = [
        not alert.supported and "The data no longer supports this alert.",
        alert.escalated_by_count and "Raised to an alarm because it keeps occurring.",
        alert.predates_repair and "It predates the last repair.",
        causes and f"Check first: {'. '.join(each.rstrip('.') for each in causes)}.",
    ]
    detail = " ".join(str(note) for note in notes if note)
    return Cell(scope.say(alert.message), detail, link=("alert", alert.pk))


def alerts_table(scope: Scope, alerts: Sequence[Alert]) -> Table:
    columns = [
        Column("Zone"),
        Column("Component", 1.25 if scope.is_fleet else 1),
        Column("What was seen", 5),
        Column("Last seen", 1.25),
    ]
    rows = [
        [
            replace(cells.zone(alert.zone), detail=str(alert), more={"alert": alert.pk}),
            cells.component(alert.component, scope.is_fleet),
            alert_text(scope, alert),
            _course(alert),
        ]
        for alert in alerts
    ]
    return Table("Open alerts", columns, rows, "No alert is open.")


def _course(alert: Alert) -> Cell:
    handling = "Acknowledged" if alert.acknowledged_at else "Not acknowledged"
    handling += f", with {alert.assigned_to}" if alert.assigned_to else ""
    last = alert.last_finding.observation if alert.last_finding else None
    seen = f"On {wording.counted(alert.flights, _NOUNS[last.source] if last else 'flight')}"
    seen += f"\n{alert.clean_flights:,} clean since" if alert.clean_flights else ""
    more = {"flights": alert.flights, "clean since": alert.clean_flights, "handling": handling}
    undated = last and not alert.last_seen and last.cycle is not None
    when = Cell(str(last)) if undated else cells.day(alert.last_seen)
    return replace(when, detail=f"{seen}\n{handling}", more=more)


def period(scope: Scope) -> tuple[str, str]:
    last = scope.end - scope.end.resolution
    return "Period", f"{wording.day(scope.start)} to {wording.day(last)}"


def newest_data(scope: Scope) -> tuple[str, str]:
    dated = scope.components().exclude(data_date=None).order_by("-data_date")
    newest = dated.values_list("data_date", flat=True).first()
    return "Newest data", wording.day(newest) if newest else "None yet"
