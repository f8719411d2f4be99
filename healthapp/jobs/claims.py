"""Taking a job from the queue, and giving it back when its try is lost."""

import logging
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from healthapp.jobs.models import Job, Worker
from healthapp.jobs.presence import live_workers
from healthapp.jobs.queue import abandon, announce

MAX_TRIES = 3

logger = logging.getLogger(__name__)


def startable() -> QuerySet[Job]:
    """Queued jobs whose key is free and has no older job waiting for it, oldest first."""
    ahead = Job.objects.filter(key=OuterRef("key"), state__in=Job.ACTIVE).filter(
        Q(state=Job.State.RUNNING) | Q(pk__lt=OuterRef("pk"))
    )
    return Job.objects.filter(Q(key="") | ~Exists(ahead), state=Job.State.QUEUED).order_by("pk")


def room_for_long_jobs() -> int:
    slots = live_workers().aggregate(slots=Sum("slots"))["slots"] or 1
    return max(1, slots - 1) - Job.objects.filter(state=Job.State.RUNNING, long=True).count()


def ready() -> QuerySet[Job]:
    """The startable jobs that a free worker may take now."""
    return startable() if room_for_long_jobs() > 0 else startable().filter(long=False)


def claim(job_id: int, worker: str, lease_seconds: float) -> Job | None:
    """Starts an attempt, unless the job is taken, has ended, or must wait for another."""
    now = timezone.now()
    try:
        with transaction.atomic():
            job = startable().select_for_update().filter(pk=job_id).first()
            if job is None or (job.long and not _take_long_slot()):
                return None
            job.state, job.worker, job.started_at = Job.State.RUNNING, worker, now
            job.attempt += 1
            job.lease_until = now + timedelta(seconds=lease_seconds)
            job.save(update_fields=["state", "worker", "started_at", "attempt", "lease_until"])
    except IntegrityError:  # A job with the same key has only just started.
        return None
    return job


def _take_long_slot() -> bool:
    # The locks make workers count the running long jobs one after another.
    list(Worker.objects.select_for_update().order_by("pk"))
    return room_for_long_jobs() > 0


def current_attempt(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt is the one that counts."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)


def release(job: Job) -> None:
    """Queues again a job that was stopped through no fault of its own."""
    if current_attempt(job).update(state=Job.State.QUEUED):
        announce(job.pk)


def lose(job: Job, cause: str) -> None:
    """Counts a lost try: the job is queued again, or fails if that was its last."""
    row = current_attempt(job)
    if job.lost_tries + 1 >= MAX_TRIES:
        if abandon(job, row, Job.State.FAILED, f"Gave up after {MAX_TRIES} tries: {cause}."):
            logger.error("Gave up on %s: %s", job, cause)
    elif row.update(state=Job.State.QUEUED, lost_tries=F("lost_tries") + 1):
        logger.warning("Will try %s again: %s", job, cause)
        announce(job.pk)
