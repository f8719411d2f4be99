"""Recording, correcting and voiding the work that was done."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from diagnostics.flight.positions import is_engine
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows
from healthapp.fleet import saving
from healthapp.fleet.models import Component
from healthapp.fleet.reassessment import lock_component
from healthapp.health import alerts as alert_services
from healthapp.health.baselines import last_undated_cycle
from healthapp.health.models import Alert
from healthapp.maintenance import moves, resets
from healthapp.maintenance.due.store import note_change
from healthapp.maintenance.failures import follow_failures
from healthapp.maintenance.intervals import intervals_of
from healthapp.maintenance.meters.readings import add_reading, checked_time, take_back
from healthapp.maintenance.models import OWN_METER, Action, Interval
from healthapp.maintenance.places import Places
from healthapp.maintenance.rights import require_right

_ON_THE_METER = ("time", "meter", "hours", "cycles")


def standing() -> QuerySet[Action]:
    return Action.objects.filter(voided_at=None)


def worked_on(**work: Any) -> Exists:
    """For a query of alerts: whether work was recorded for one, and it has not occurred since."""
    since = Q(alerts__last_seen=None) | Q(time__gte=OuterRef("last_seen"))
    return Exists(standing().filter(since, alerts=OuterRef("pk"), **work))


def in_words(action: Action) -> str:
    """As the reason for closing its alerts."""
    order = f", work order {action.work_order}" if action.work_order else ""
    return f"{action}{order}. {action.description}"[: alert_services.MAX_TEXT_LENGTH - 100].strip()


def linkable_alerts(component: Component) -> QuerySet[Alert]:
    """Its own, and its carriers': a cylinder is replaced for an alert on its engine."""
    carriers = component.installations.exclude(parent=None).values_list("parent", flat=True)
    return Alert.objects.filter(component__in=[component.pk, *carriers])


def usual_meter(component: Component, time: datetime) -> str:
    stay = Places([component.pk]).at(component.pk, time)
    if stay is None:
        return OWN_METER
    return stay.position if is_engine(stay.position) else "airframe"


@transaction.atomic
def record(
    user: User | None,
    component: Component,
    kind: str,
    time: datetime | None = None,
    *,
    alerts: Sequence[Alert] = (),
    intervals: Sequence[Interval] = (),
    close_as: str = "",
    serial_number: str = "",
    hours_since_new: float | None = None,
    cycles_since_new: int | None = None,
    **fields: Any,
) -> Action:
    """A replacement fits `replacement`, or else the part with `serial_number`, added if new."""
    action = Action(
        component=component, kind=kind, time=checked_time(time), recorded_by=user, **fields
    )
    require_right(user, action)
    lock_component(component)
    action.meter = action.meter or usual_meter(component, action.time)
    if action.after_cycle is None:
        action.after_cycle = last_undated_cycle(component)
    fitted = {"hours": hours_since_new, "cycles": cycles_since_new}
    has_total = any(value is not None for value in fitted.values())
    if kind != Action.Kind.REPLACEMENT and (action.replacement or serial_number or has_total):
        raise ValidationError("Only a replacement fits another part.")
    _complete(action, alerts, intervals)
    if kind in Action.TAKING_OFF:
        moves.take_off(user, action)
    if kind == Action.Kind.REPLACEMENT:
        moves.fit(user, action, serial_number.strip())
    saving.add(user, action, time=action.time, work_order=action.work_order)
    action.alerts.set(alerts)
    action.intervals.set(intervals)
    _read_meter(user, action)
    if has_total:
        _give_total(user, action, **fitted)
    _follow(user, action)
    if close_as:
        _close_alerts(user, action, close_as)
    return action


@transaction.atomic
def correct(user: User | None, action: Action, **fields: Any) -> None:
    """What follows from the entry is corrected too. The audit trail keeps what it said before."""
    _open_for_change(user, action)
    links = {name: fields.pop(name) for name in ("alerts", "intervals") if name in fields}
    if "time" in fields:
        fields["time"] = checked_time(fields["time"])
    draft = Action.objects.get(pk=action.pk)
    for name, value in fields.items():
        setattr(draft, name, value)
    require_right(user, draft)
    alerts = links.get("alerts", list(action.alerts.all()))
    added = set(links.get("intervals", ())) - set(action.intervals.all())
    _complete(draft, alerts, list(added))

    fields |= {"aircraft": draft.aircraft, "parameters": draft.parameters}
    on_the_meter = [name for name in _ON_THE_METER if getattr(action, name) != getattr(draft, name)]
    saving.change(user, action, "corrected", **fields)
    for name, rows in links.items():
        before = set(getattr(action, name).all())
        if before != set(rows):
            getattr(action, name).set(rows)
            sides = [", ".join(sorted(map(str, side))) for side in (before, rows)]
            audit.record(user, "corrected", action, **{name: sides})
    moves.follow_correction(user, action)
    if on_the_meter:
        _read_meter_again(user, action)
    _follow(user, action)


@transaction.atomic
def void(user: User | None, action: Action, reason: str) -> None:
    """Takes back all that followed from it. The entry stays, marked void."""
    _open_for_change(user, action)
    if not reason.strip():
        raise ValidationError({"reason": "Say what was wrong with it."})
    if len(reason) > 500:
        raise ValidationError({"reason": "Keep it to 500 characters."})
    saving.change(user, action, "voided", voided_at=timezone.now(), void_reason=reason.strip())
    moves.undo(user, action)
    for reading in action.readings.filter(voided_at=None):
        take_back(user, reading)
    _follow(user, action)
    note = f"{action} was voided: {action.void_reason}"
    closed_for_it = set(_closed_for(action))
    for alert in action.alerts.all():
        if alert in closed_for_it and alert.closed_by_a_person:
            alert_services.reopen(user, alert, note)
        else:
            alert_services.comment(user, alert, note)


def _closed_for(action: Action) -> QuerySet[Alert]:
    """The alerts whose closing rests on it alone. An inspection does not stand in for a repair."""
    as_good = set(Action.Kind) - {Action.Kind.INSPECTION} | {action.kind}
    closed = action.alerts.filter(~worked_on(kind__in=as_good), closed_at__gte=action.recorded_at)
    return closed.exclude(outcome=Alert.Outcome.LIMIT_WAS_WRONG)


def _open_for_change(user: User | None, action: Action) -> None:
    require_right(user, action)
    lock_component(action.component)
    follow_failures(user, [action.component_id])  # takes over an edit of its installation
    action.refresh_from_db()
    if action.voided_at:
        raise ValidationError("This entry is void.")


def _complete(action: Action, alerts: Sequence[Alert], intervals: Sequence[Interval]) -> None:
    """Checks an entry, and adds where the part was and which parameters the work concerns."""
    component, taken_off = action.component, action.kind in Action.TAKING_OFF
    if action.hours is not None:
        saving.require_number("hours", action.hours)
    saving.validate(action)
    if taken_off and not action.removal:
        raise ValidationError({"removal": "Say whether the removal was scheduled."})
    if not taken_off and (action.removal or action.failure_confirmed is not None):
        raise ValidationError(
            "Only a removal or a replacement is scheduled, or confirms a failure."
        )
    if action.part_renewed and action.kind != Action.Kind.REPAIR:
        raise ValidationError({"part_renewed": "This is for a repair."})
    if alerts and (foreign := set(alerts) - set(linkable_alerts(component))):
        raise ValidationError({"alerts": f"{foreign.pop()} is not about {component}."})
    if intervals and (others := set(intervals) - set(intervals_of(component))):
        raise ValidationError({"intervals": f"“{others.pop()}” does not apply to {component}."})
    if not (taken_off and action.pk):  # a correction moves the installation along with it
        stay = Places([component.pk]).at(component.pk, action.time)
        action.aircraft_id = stay.aircraft_id if stay else None
    action.parameters = resets.concerned(action, alerts)


def _read_meter(user: User | None, action: Action) -> None:
    if action.hours is None and action.cycles is None:
        return
    own = action.meter == OWN_METER
    if not own and action.aircraft is None:
        raise ValidationError({"meter": "It was on no aircraft then. Give the part's own total."})
    aircraft, part = (None, action.component) if own else (action.aircraft, None)
    figures: dict[str, Any] = {"hours": action.hours, "cycles": action.cycles}
    add_reading(user, aircraft, part, action.meter, action.time, action=action, **figures)


def _give_total(user: User | None, action: Action, hours: Any, cycles: Any) -> None:
    part = action.replacement
    try:
        add_reading(user, None, part, "", action.time, action=action, hours=hours, cycles=cycles)
    except ValidationError as error:
        raise ValidationError({"hours_since_new": error.messages}) from None


def _read_meter_again(user: User | None, action: Action) -> None:
    for reading in action.readings.filter(voided_at=None):
        take_back(user, reading)
        if reading.of_part_fitted:
            _give_total(user, action, reading.hours, reading.cycles)
    _read_meter(user, action)


def _follow(user: User | None, action: Action) -> None:
    resets.follow(user, action)
    if action.kind in Action.TAKING_OFF:
        follow_failures(user, [action.component_id])
    note_change(Component.objects.filter(pk__in=[action.component_id, action.replacement_id or 0]))


def _close_alerts(user: User | None, action: Action, outcome: str) -> None:
    if user and not allows(user, Right.CLOSE_ALERTS):
        raise PermissionDenied("Only a manager closes alerts.")
    still_open = list(action.alerts.filter(closed_at=None))
    if not still_open:
        raise ValidationError({"close_as": "None of the alerts that you chose is open."})
    alert_services.close_many(user, still_open, outcome, in_words(action))
