"""Adding jobs to the queue, and ending them from outside."""

import logging
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from healthapp.jobs.models import Job
from healthapp.jobs.registry import find_runner

logger = logging.getLogger(__name__)


def enqueue(name: str, /, *, key: str = "", user: Any = None, **arguments: Any) -> Job:
    """Adds a job, in the caller's transaction. The arguments must be JSON values.

    Jobs with one key never run at once, and a queued one absorbs its later repeats.
    """
    if key:
        for twin in Job.objects.filter(key=key, state=Job.State.QUEUED, name=name):
            # The write locks the row, so the twin cannot start before the caller has committed.
            still_queued = Job.objects.filter(pk=twin.pk, state=Job.State.QUEUED)
            if twin.arguments == arguments and still_queued.update(key=key):
                return twin
    runner = find_runner(name)
    job = Job.objects.create(
        name=name, key=key, user=user, arguments=arguments, long=bool(runner and runner.long)
    )
    announce(job.pk)
    return job


def queue_due_tries(rows: QuerySet[Any], now: datetime, queue: Callable[[int], None]) -> None:
    """Calls `queue` for each row whose `next_try_at` has come, once even if two ticks overlap."""
    due = rows.filter(next_try_at__lte=now)
    for pk in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            if due.filter(pk=pk).update(next_try_at=None):
                queue(pk)


def cancel(job: Job) -> None:
    """Ends a job at once. If it is running it can commit nothing more, and stops when it can."""
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    if not abandon(job, active, Job.State.CANCELLED, "Cancelled."):
        raise ValidationError("This job has already ended.")
    job.refresh_from_db()


def retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if not ended.update(
        state=Job.State.QUEUED, lost_tries=0, progress=0, message="", finished_at=None
    ):
        raise ValidationError("Only a failed or cancelled job can be tried again.")
    announce(job.pk)
    job.refresh_from_db()


@transaction.atomic
def abandon(job: Job, row: QuerySet[Job], state: Job.State, message: str) -> bool:
    """Ends the job without a result if `row` still matches it, and tells the job's owner."""
    if not row.update(state=state, message=message, finished_at=timezone.now()):
        return False
    runner = find_runner(job.name)
    if runner and runner.on_failure:
        try:
            with transaction.atomic():
                runner.on_failure(message, **job.arguments)
        except Exception as error:
            if is_transient(error):
                raise
            logger.exception("Could not record the failure of %s", job)
    return True


def is_transient(error: BaseException) -> bool:
    """Whether the fault lies with a connection or a lock, so that another try may succeed."""
    return isinstance(error, OperationalError | InterfaceError)


def announce(job_id: int) -> None:
    """Tells the broker of a job after the commit. Embedded workers read the table themselves."""
    if settings.BROKER_URL:
        from healthapp.jobs.broker import send

        transaction.on_commit(lambda: send(job_id))
