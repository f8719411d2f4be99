"""What people do with alerts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.reassessment import lock_component
from healthapp.health import baselines, gathering
from healthapp.health.gathering import close_if_over
from healthapp.health.models import Alert, AlertEvent
from healthapp.health.status import refresh_component

MAX_TEXT_LENGTH = 5_000


def acknowledge(user: User | None, alert: Alert) -> None:
    with _changing(alert):
        if alert.acknowledged_at is None:
            alert.acknowledged_at = timezone.now()
            alert.save(update_fields=["acknowledged_at"])
            _note(user, alert, AlertEvent.Act.ACKNOWLEDGED)
            close_if_over(alert)


def assign(user: User | None, alert: Alert, assignee: User | None) -> None:
    if assignee and not assignee.has_access:
        raise ValidationError({"assignee": f"{assignee} has no access."})
    with _changing(alert):
        alert.assigned_to = assignee
        alert.save(update_fields=["assigned_to"])
        _note(user, alert, AlertEvent.Act.ASSIGNED, f"To {assignee or 'nobody'}.")


@transaction.atomic
def comment(user: User | None, alert: Alert, text: str) -> None:
    if not text.strip():
        raise ValidationError({"text": "Write a comment."})
    _note(user, alert, AlertEvent.Act.COMMENTED, text.strip())


def close(
    user: User | None, alert: Alert, outcome: str, reason: str, accept_as_normal: bool = False
) -> None:
    """Covers the findings that it has now. `accept_as_normal` also resets their baseline."""
    if outcome not in dict(Alert.HUMAN_OUTCOMES):
        choices = ", ".join(dict(Alert.HUMAN_OUTCOMES))
        raise ValidationError({"outcome": f"Choose one of: {choices}."})
    if not reason.strip():
        raise ValidationError({"reason": "Say why it can be closed."})
    if accept_as_normal and outcome != Alert.Outcome.NO_FAULT_FOUND:
        raise ValidationError("The baseline can be reset only where no fault was found.")
    with _changing(alert):
        alert.outcome, alert.closed_at = outcome, timezone.now()
        alert.save(update_fields=["outcome", "closed_at"])
        text = f"{alert.get_outcome_display()}. {reason.strip()}"
        _note(user, alert, AlertEvent.Act.CLOSED, text)
        if accept_as_normal:
            baselines.accept_alert(user, alert, reason.strip())


@transaction.atomic
def close_many(user: User | None, alerts: Iterable[Alert], outcome: str, reason: str) -> None:
    """All or none, as after loading old logs."""
    in_lock_order = sorted(set(alerts), key=lambda each: (each.component.aircraft_id or 0, each.pk))
    if not in_lock_order:
        raise ValidationError("Choose at least one open alert.")
    for alert in in_lock_order:
        close(user, alert, outcome, reason)


@transaction.atomic
def reopen(user: User | None, alert: Alert, reason: str) -> Alert:
    """Returns the alert that has its findings now, which is a later one if that is open."""
    if not reason.strip():
        raise ValidationError({"reason": "Say why it should not have been closed."})
    lock_component(alert.component)
    alert.refresh_from_db()
    if not alert.closed_by_a_person:
        raise ValidationError("Only an alert that a person closed can be opened again.")
    holder, reason = gathering.reopen(alert), reason.strip()
    if holder is alert:
        _note(user, alert, AlertEvent.Act.OPENED, reason)
    else:
        _note(user, alert, AlertEvent.Act.COMMENTED, f"Its findings joined {holder}. {reason}")
        _note(user, holder, AlertEvent.Act.COMMENTED, f"It took the findings of {alert}. {reason}")
    if not baselines.take_back_acceptance(user, alert):  # or a replay brings its findings back
        close_if_over(holder)
    refresh_component(alert.component)
    return holder


@contextmanager
def _changing(alert: Alert) -> Iterator[None]:
    with transaction.atomic():
        component = alert.component
        lock_component(component)
        alert.refresh_from_db()
        if alert.closed_at:
            raise ValidationError(f"{alert} is closed already.")
        yield
        if alert.closed_at:
            refresh_component(component)


def _note(user: User | None, alert: Alert, act: AlertEvent.Act, text: str = "") -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise ValidationError(f"Keep it to {MAX_TEXT_LENGTH:,} characters.")
    alert.events.create(act=act, user=user, text=text)
    audit.record(user, act.value, alert, **({"text": text} if text else {}))
