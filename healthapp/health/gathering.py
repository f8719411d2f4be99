"""Gathers findings into alerts, and keeps each open alert's zone and counts up to date."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Case, OuterRef, QuerySet, Subquery, When
from django.utils import timezone

from diagnostics.flight.positions import family_of
from healthapp.fleet.models import BaselineReset, Component, Zone
from healthapp.health.checks import checks_of
from healthapp.health.findings import live, parameters_in, problem_of, severity
from healthapp.health.models import Alert, AlertEvent, Finding, Kind
from healthapp.recordings.models import Observation, Recording

REPEATS_WITHIN = 5  # flights, for a small deviation to open an alert
CLEARS_AFTER = 10  # clean flights, for an acknowledged notify alert
MOST_CLEAN_FLIGHTS = 50  # beyond this they are not counted


def worst_zone_first(field: str = "zone") -> Case:
    """An expression to order by."""
    return Case(*(When(**{field: zone}, then=-severity(zone)) for zone in Zone))


def with_worst_zone(recordings: QuerySet[Recording]) -> QuerySet[Recording]:
    """Adds `worst_zone`, of each one's findings."""
    worst = live().filter(recording=OuterRef("pk")).order_by(worst_zone_first()).values("zone")
    return recordings.annotate(worst_zone=Subquery(worst[:1]))


def open_alerts() -> QuerySet[Alert]:
    return Alert.objects.filter(closed_at=None)


def gather_alerts(component: Component, since: float) -> None:
    """Hold the component's lock."""
    alerts = {problem_of(each.condition): each for each in component.alerts.filter(closed_at=None)}
    recent = _flights(component).filter(order__lt=since).reverse()
    start = min(recent.values_list("order", flat=True)[:REPEATS_WITHIN], default=since)
    loose = live().filter(component=component, alert=None, order__gte=start)
    by_problem = defaultdict(list)
    for finding in loose.reverse():
        by_problem[problem_of(finding.condition)].append(finding)

    for problem, found in by_problem.items():
        if problem not in alerts and _worth_an_alert(component, found):
            alerts[problem] = _open(component, found)
        if problem in alerts:
            conditions = {finding.condition for finding in found}
            loose.filter(condition__in=conditions).update(alert=alerts[problem])

    touched = component.findings.filter(order__gte=start).values_list("alert", flat=True)
    touched_ids = set(touched.order_by().distinct())
    latest = list(_flights(component).reverse()[:MOST_CLEAN_FLIGHTS]) if alerts else []
    for alert in alerts.values():
        if alert.pk in touched_ids:
            _follow_findings(alert, component)
        _count_clean_flights(alert, latest)
        alert.save()
        close_if_over(alert)


def reopen(alert: Alert) -> Alert:
    """Returns the alert that now has its findings: itself, or a later one for the same problem."""
    component, problem = alert.component, problem_of(alert.condition)
    others = open_alerts().filter(component=component)
    holder = next((each for each in others if problem_of(each.condition) == problem), alert)
    if holder is alert:
        alert.closed_at, alert.outcome, alert.acknowledged_at = None, "", None
    else:
        alert.outcome = Alert.Outcome.SUPERSEDED
        live().filter(alert=alert).update(alert=holder)
    alert.save()  # first, or its own closing would count as a repair
    _follow_findings(holder, component)
    _count_clean_flights(holder, list(_flights(component).reverse()[:MOST_CLEAN_FLIGHTS]))
    holder.save()
    return holder


def close_if_over(alert: Alert) -> None:
    """Only a notify alert closes by itself."""
    if alert.zone != Zone.NOTIFY:
        return
    if not alert.supported:
        alert.outcome = Alert.Outcome.SUPERSEDED
    elif alert.acknowledged_at and alert.clean_flights >= CLEARS_AFTER:
        alert.outcome = Alert.Outcome.CLEARED
    else:
        return
    alert.closed_at = timezone.now()
    alert.save(update_fields=["outcome", "closed_at"])
    alert.events.create(act=AlertEvent.Act.CLOSED, text=alert.get_outcome_display())


def _flights(component: Component) -> QuerySet[Observation]:
    return Observation.objects.filter(component=component, counted=True, ground_run=False)


def _occurs(component: Component, orders: Sequence[float], times: int, within: int) -> bool:
    """Whether `times` of these flights lie among any `within` flights in a row."""
    distinct = sorted(set(orders))
    if len(distinct) < times:
        return False
    span = _flights(component).filter(order__range=(distinct[0], distinct[-1]))
    flown = list(span.values_list("order", flat=True))
    places = [bisect_left(flown, order) for order in distinct]
    return any(
        last - first < within for first, last in zip(places, places[times - 1 :], strict=False)
    )


def _worth_an_alert(component: Component, found: Sequence[Finding]) -> bool:
    if not all(finding.must_repeat for finding in found):
        return True
    return _occurs(component, [finding.order for finding in found], 2, REPEATS_WITHIN)


def _open(component: Component, found: Sequence[Finding]) -> Alert:
    worst = max(found, key=lambda finding: severity(finding.zone))
    alert = Alert.objects.create(
        component=component,
        condition=worst.condition,
        kind=worst.kind,
        zone=worst.zone,
        message=worst.message,
    )
    alert.events.create(act=AlertEvent.Act.OPENED)
    return alert


def _follow_findings(alert: Alert, component: Component) -> None:
    found = live().filter(alert=alert)
    # Of a flight's deviation and trend, the trend says since when.
    worst = found.order_by(worst_zone_first(), "-order", "-kind").first()
    zone = "safe"
    if worst:
        last = found.order_by("-order", "-offset")[0]
        in_flight = found.filter(observation__ground_run=False).order_by()
        orders = list(in_flight.values_list("order", flat=True).distinct())
        alert.escalated_by_count = _escalates(component, worst, last, orders)
        zone = Zone.ALARM if alert.escalated_by_count else worst.zone
        alert.flights, alert.last_finding, alert.last_seen = len(orders), last, last.start
        alert.predates_repair = _predates_repair(alert, last)
        if severity(zone) >= severity(alert.zone):
            alert.message = worst.message
    if severity(zone) > severity(alert.zone):
        alert.zone, alert.acknowledged_at = zone, None
        alert.events.create(act=AlertEvent.Act.ESCALATED, text=alert.get_zone_display())
    if alert.supported and zone != alert.zone and alert.zone != Zone.NOTIFY:
        alert.events.create(act=AlertEvent.Act.UNSUPPORTED)
    alert.supported = zone == alert.zone


def _escalates(component: Component, worst: Finding, last: Finding, orders: list[float]) -> bool:
    """Counts turn a limit's notify into an alarm, and never into a red line."""
    if worst.kind != Kind.LIMIT or worst.zone != Zone.NOTIFY or last.bound is None:
        return False
    return _occurs(component, orders, last.bound.escalate_after, last.bound.escalate_window)


def _predates_repair(alert: Alert, last: Finding) -> bool:
    if last.start is None:
        return False
    repaired = (Alert.Outcome.FAULT_CONFIRMED, Alert.Outcome.ALREADY_REPAIRED)
    closed = Alert.objects.filter(
        component=alert.component_id, condition=alert.condition, outcome__in=repaired
    )
    repairs = BaselineReset.objects.filter(component=alert.component_id, time__gt=last.start)
    names = parameters_in(alert.condition)
    concerned = {*names, *map(family_of, names)}
    scopes = repairs.exclude(kind=BaselineReset.Kind.ACCEPTED).values_list("parameters", flat=True)
    # The day of closing may be long after the repair. Its last occurrence was surely before it.
    return (
        any(not scope or concerned.intersection(scope) for scope in scopes)
        or closed.filter(last_seen__gte=last.start).exists()
    )


def _count_clean_flights(alert: Alert, latest: Sequence[Observation]) -> None:
    if last := alert.last_finding:
        alert.clean_flights = sum(
            each.order > last.order and was_looked_for(last, each) for each in latest
        )


def _has(observation: Observation, name: str) -> bool:
    return any(key.partition(".")[0] == name for key in observation.values)


def was_looked_for(last: Finding, observation: Observation) -> bool:
    """Whether a later observation would have shown the finding's problem, had it been there."""
    names = [name for name in parameters_in(last.condition) if _has(last.observation, name)]
    checks = checks_of(observation)
    evaluated = {check.rule: check.evaluated for check in checks}
    # A graver finding on the same reading stands in for a lesser one, which is then not absent.
    hidden = not set(names).isdisjoint(observation.flagged)
    if last.kind == Kind.LIMIT:
        applied = evaluated.get(last.rule, False)
        hidden &= any(check.occurrences for check in checks if check.rule == last.rule)
    else:
        alike = observation.source == last.observation.source
        applied = alike and evaluated.get(last.rule, evaluated.get(last.kind, True))
        hidden &= last.kind in (Kind.DEVIATION, Kind.TREND)
    return applied and not hidden and all(_has(observation, name) for name in names)
