"""A worker renews the leases of its jobs; a job whose lease runs out has lost its worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from healthapp.jobs.claims import current_attempt, lose
from healthapp.jobs.models import Job
from healthapp.jobs.threads import repeat

_held: dict[tuple[int, int], Job] = {}
# The other workers of this `up`. Only each itself can tell a late renewal from a lost job.
siblings: set[str] = set()


@contextmanager
def holding(job: Job) -> Iterator[None]:
    _start_renewing()
    _held[job.pk, job.attempt] = job
    try:
        yield
    finally:
        del _held[job.pk, job.attempt]


@cache
def _start_renewing() -> None:
    repeat(renew_leases, settings.TICK_SECONDS)


def renew_leases() -> None:
    for job in list(_held.values()):
        with transaction.atomic():
            # A row that its own job has locked must not hold up the others.
            if current_attempt(job).select_for_update(skip_locked=True).first():
                until = timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
                current_attempt(job).update(lease_until=until)


def recover_expired() -> None:
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    for job in expired.exclude(worker__in=siblings):
        # Sleep or a long SQLite transaction delays renewals, but what runs here is plainly alive.
        if (job.pk, job.attempt) not in _held:
            with transaction.atomic():
                if expired.filter(pk=job.pk).select_for_update(skip_locked=True).first():
                    lose(job, "its worker stopped")
