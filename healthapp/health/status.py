"""A component's status, with its reason, and its aircraft's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from diagnostics.flight.positions import is_engine
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.models import Aircraft, Bound, Component, Status, Zone, worst_first
from healthapp.fleet.reassessment import lock_component
from healthapp.health.checks import checks_of
from healthapp.health.findings import condition_of
from healthapp.health.gathering import open_alerts, worst_zone_first
from healthapp.health.models import Alert, Kind
from healthapp.learning import verdicts
from healthapp.recordings.captures.bearings import bearings
from healthapp.recordings.models import Observation

STATUS_OF_ZONE = {Zone.NOTIFY: Status.WATCH, Zone.ALARM: Status.SERVICE, Zone.AUTO: Status.INSPECT}
MOST_OBSERVATIONS = 30  # looked through for one on which each red line was checked


@dataclass(frozen=True)
class _Standing:
    status: Status
    reason: str
    until: datetime | None = None  # when a healthy status runs out
    monitored: bool = True
    was_healthy: bool = False  # as of its last data, where that is too old


def refresh_component(component: Component, now: datetime | None = None) -> None:
    """Hold the component's lock."""
    bounds = bounds_of(component)
    counted = component.observations.filter(counted=True).defer("values", "memory")
    if bearings().filter(pk=component.pk).exists():
        # Its aircraft's flights add to its hours, and say nothing of its state.
        counted = counted.exclude(source=Observation.Source.LOG, values={})
    latest = list(counted.reverse()[:MOST_OBSERVATIONS])
    standing = _by_alerts(component) or _by_checks(component, bounds, latest, now or timezone.now())
    known = {} if standing.status == Status.UNKNOWN else {"last_known_status": standing.status}
    if standing.was_healthy and not component.last_known_status:
        known = {"last_known_status": Status.HEALTHY}
    Component.objects.filter(pk=component.pk).update(
        status=standing.status,
        status_reason=standing.reason,
        healthy_until=standing.until,
        monitored=standing.monitored,
        data_date=max((observation.data_date for observation in latest), default=None),
        limits_unconfirmed=any(bound.confirmed_at is None for bound in bounds),
        **known,
    )
    if component.aircraft_id:
        refresh_aircraft(component.aircraft_id)


@transaction.atomic
def refresh_at_once(components: Iterable[Component]) -> None:
    """For a page that is about to show these few, sooner than a job could get to them."""
    for component in components:
        lock_component(component)
        refresh_component(component)


def refresh_aircraft(aircraft_id: int) -> None:
    """Hold the aircraft's lock.

    A part that its recorder never sees would keep it unknown for ever, and so hide the day on
    which its data does run out. Such parts are named in its reason instead.
    """
    every = list(Component.objects.filter(aircraft=aircraft_id).order_by(worst_first(), "id"))
    parts = [part for part in every if part.monitored] or every
    dates = [part.data_date for part in parts if part.data_date]
    if not dates:
        reason = "No data yet." if parts else "It has no components yet."
    elif parts[0].status == Status.HEALTHY:
        unseen = ", ".join(str(part) for part in every if not part.monitored)
        reason = f"No open alerts. Not monitored: {unseen}." if unseen else "No open alerts."
    else:
        reason = f"{parts[0]}: {parts[0].status_reason}"
    Aircraft.objects.filter(pk=aircraft_id).update(
        status=parts[0].status if parts else Status.UNKNOWN,
        status_reason=reason,
        data_date=max(dates, default=None),
        limits_unconfirmed=any(part.limits_unconfirmed for part in parts),
    )


def _by_alerts(component: Component) -> _Standing | None:
    alerts = open_alerts().filter(component=component)
    worst = alerts.order_by(worst_zone_first(), "-supported", "-last_seen", "id").first()
    if worst is None:
        return None
    worst = _about_life(component, alerts.filter(zone=worst.zone, supported=True)) or worst
    note = "" if worst.supported else " The data no longer supports this alert."
    if worst.supported and worst.escalated_by_count:
        note = f" It has occurred on {worst.flights} flights."
    return _Standing(STATUS_OF_ZONE[Zone(worst.zone)], worst.message + note)


def _about_life(component: Component, alerts: QuerySet[Alert]) -> Alert | None:
    """How long a part has left says more than the drifts that it comes from."""
    by_models = {alert.condition: alert for alert in alerts.filter(kind=Kind.MODEL)}
    for opinion in verdicts.latest(component) if by_models else []:
        finding = opinion.finding()
        if finding and opinion.attention and opinion.verdicts[0].model.method.predicts_life:
            return by_models.get(condition_of(finding))
    return None


def _by_checks(
    component: Component, bounds: Sequence[Bound], latest: Sequence[Observation], now: datetime
) -> _Standing:
    if not latest:
        return _Standing(Status.UNKNOWN, "No data yet.")
    if _is_out_of_sight(component, bounds, latest):
        reason = "Not monitored: its aircraft's logs have nothing to judge it by."
        return _Standing(Status.UNKNOWN, reason, monitored=False)
    days = component.component_type.stale_days
    life = timedelta(days=days)
    fresh = [each for each in latest if each.data_date + life > now]
    flown = [each for each in fresh if not each.ground_run]
    if not fresh:
        last = max(each.data_date for each in latest)
        was_healthy = (
            days > 0 and _by_checks(component, bounds, latest, last).status == Status.HEALTHY
        )
        reason = f"No data in the last {days} days."
        return _Standing(Status.UNKNOWN, reason, was_healthy=was_healthy)
    if not flown:
        reason = "Its recent data is all from the ground, and only a flight can show it healthy."
        return _Standing(Status.UNKNOWN, reason)

    checked, unchecked = _coverage(fresh)
    red_lines = [bound.name for bound in bounds if bound.has_red_line]
    for name in red_lines:
        if name in unchecked and name not in checked:
            return _Standing(Status.UNKNOWN, f"“{name}” was not evaluated. {unchecked[name]}")
    if not _judged(component, bounds, flown):
        if flown[0].source == Observation.Source.CAPTURE:
            reason = checks_of(flown[0])[0].reason
            return _Standing(Status.UNKNOWN, f"Its last capture gave no diagnosis. {reason}")
        if bounds:
            return _Standing(Status.UNKNOWN, "None of its bounds could be evaluated on its data.")
        return _Standing(Status.UNKNOWN, "It has no limits yet. A manager can enter them.")
    dates = [checked[name] for name in red_lines if name in checked and name in unchecked]
    oldest = min([*dates, max(each.data_date for each in flown)])
    return _Standing(Status.HEALTHY, "No open alerts.", oldest + life)


def _is_out_of_sight(
    component: Component, bounds: Sequence[Bound], latest: Sequence[Observation]
) -> bool:
    """As a landing gear is to an engine monitor. An engine with no data is always a gap."""
    if is_engine(component.position) or any(
        each.source != Observation.Source.LOG for each in latest
    ):
        return False
    if bounds:
        names = {bound.name for bound in bounds}
        unseen = all(
            names <= {check.rule for check in checks_of(each) if not check.has_data}
            for each in latest
        )
    else:
        rows = Observation.objects.filter(pk__in=[each.pk for each in latest])
        unseen = not rows.exclude(values={}).exists()
    return unseen and not verdicts.latest(component)


def _coverage(observations: Sequence[Observation]) -> tuple[dict[str, datetime], dict[str, str]]:
    """When each rule was last evaluated, and why not where it had data and was not."""
    checked: dict[str, datetime] = {}
    unchecked: dict[str, str] = {}
    for observation in observations:
        for check in checks_of(observation):
            if check.evaluated:
                checked.setdefault(check.rule, observation.data_date)
            elif check.has_data and check.applies and not observation.ground_run:
                unchecked.setdefault(check.rule, check.reason)
    return checked, unchecked


def _judged(component: Component, bounds: Sequence[Bound], flown: Sequence[Observation]) -> bool:
    """By a bound, a capture's own diagnosis or a model. Being like itself is not enough."""
    names = {bound.name for bound in bounds}
    return any(
        check.evaluated and (check.rule in names or each.source == Observation.Source.CAPTURE)
        for each in flown
        for check in checks_of(each)
    ) or any(opinion.decided for opinion in verdicts.latest(component))
