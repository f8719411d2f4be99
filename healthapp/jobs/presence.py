"""Which workers are alive, and whether the tick is coming round."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from healthapp.jobs.models import Worker

SCHEDULER = "scheduler"  # The tick reports under this name, with no slots.
FORGET_AFTER = timedelta(days=1)


def report_alive(name: str, slots: int) -> None:
    now = timezone.now()
    fields = {"slots": slots, "seen_at": now}
    if not Worker.objects.filter(name=name).update(**fields):
        Worker.objects.get_or_create(name=name, defaults={**fields, "started_at": now})
        Worker.objects.filter(seen_at__lt=now - FORGET_AFTER).delete()


def live_workers() -> QuerySet[Worker]:
    lease = timedelta(seconds=settings.JOB_LEASE_SECONDS)
    return Worker.objects.filter(seen_at__gte=timezone.now() - lease)
