"""What an alert mail says."""

from collections import Counter
from collections.abc import Sequence
from email.utils import make_msgid
from urllib.parse import urlsplit

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import Truncator

from diagnostics import units
from healthapp.accounts.models import User
from healthapp.fleet.models import Zone
from healthapp.health.findings import severity
from healthapp.health.models import Alert, AlertEvent
from healthapp.maintenance.models import AlertMail
from healthapp.wording import one_line

MOST_LISTED = 30


def compose(user: User, events: Sequence[AlertEvent]) -> AlertMail:
    """One mail for all of them, worst first."""
    opened = {event.alert_id for event in events if event.act == AlertEvent.Act.OPENED}
    alerts = sorted({each.alert for each in events}, key=lambda a: (-severity(a.zone), a.pk))
    entries = [
        {
            "alert": alert,
            "where": _where(alert),
            "escalated": alert.pk not in opened,
            "message": units.render(alert.message, user.preferred_units),
        }
        for alert in alerts[:MOST_LISTED]
    ]
    context = {"entries": entries, "more": len(alerts) - len(entries), "site": settings.SITE_URL}
    return AlertMail(
        user=user,
        subject=Truncator(one_line(_subject(alerts))).chars(200)[:200],
        body=render_to_string("maintenance/alert_mail.txt", context),
        message_id=make_msgid(domain=urlsplit(settings.SITE_URL).hostname),
        next_try_at=timezone.now(),
    )


def _subject(alerts: Sequence[Alert]) -> str:
    if len(alerts) == 1:
        return f"AeroVitals: {alerts[0].get_zone_display()} on {_where(alerts[0])}"
    zones = Counter(alert.zone for alert in alerts)
    counts = ", ".join(f"{count} {Zone(zone).label.lower()}" for zone, count in zones.items())
    hosts = {str(alert.component.aircraft or alert.component) for alert in alerts}
    return f"AeroVitals: {len(alerts)} alerts{f' on {min(hosts)}' * (len(hosts) == 1)}: {counts}"


def _where(alert: Alert) -> str:
    part = alert.component
    return one_line(f"{part.aircraft or ''} {part}{' (simulated)' * part.simulated}")
