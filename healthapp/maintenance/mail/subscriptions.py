"""Who is told of which alerts."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Aircraft, Zone
from healthapp.health.findings import severity
from healthapp.health.models import AlertEvent
from healthapp.maintenance.models import RAISING, Announcement, Notice, Subscription

OLDEST_NEWS = timedelta(days=7)
BATCH = 1_000


@transaction.atomic
def subscribe(user: User, zone: str, aircraft: Sequence[Aircraft] = ()) -> Subscription:
    """To alerts from this zone up, from now on. With no aircraft, to the whole fleet's."""
    if zone not in Zone.values:
        raise ValidationError({"zone": f"Choose one of: {', '.join(Zone.values)}."})
    if not user.email:
        raise ValidationError("Your account has no email address. Add one there first.")
    subscription, _ = Subscription.objects.update_or_create(user=user, defaults={"zone": zone})
    subscription.aircraft.set(aircraft)
    audit.record(user, "subscribed", subscription, zone=zone, aircraft=list(aircraft))
    return subscription


@transaction.atomic
def unsubscribe(user: User) -> None:
    for subscription in Subscription.objects.filter(user=user):
        audit.record(user, "unsubscribed", subscription)
        subscription.delete()
    Notice.objects.filter(user=user).delete()


def give_notices() -> None:
    """Once for each event: of two ticks, only one can write its announcement."""
    readers = User.objects.approved().exclude(email="")
    subscriptions = list(Subscription.objects.filter(user__in=readers).prefetch_related("aircraft"))
    if not subscriptions:
        return
    since = max(min(each.since for each in subscriptions), timezone.now() - OLDEST_NEWS)
    fresh = AlertEvent.objects.filter(act__in=RAISING, time__gte=since, announcement=None)
    events = list(fresh.select_related("alert__component")[:BATCH])
    if not events:
        return
    notices = []
    for each in subscriptions:
        chosen = {aircraft.pk for aircraft in each.aircraft.all()}
        notices += [
            Notice(user_id=each.user_id, event=event)
            for event in events
            if event.time >= each.since
            and severity(event.alert.zone) >= severity(each.zone)
            and (not chosen or event.alert.component.aircraft_id in chosen)
        ]
    try:
        with transaction.atomic():
            Announcement.objects.bulk_create(Announcement(event=event) for event in events)
            Notice.objects.bulk_create(notices)
    except IntegrityError:
        return
