"""What a worker does with a message, and how jobs come to have one."""

import threading

from django.conf import settings
from django.db import close_old_connections

from healthapp.jobs import broker
from healthapp.jobs.claims import claim, lose, ready
from healthapp.jobs.leases import holding
from healthapp.jobs.models import Job
from healthapp.jobs.running import execute
from healthapp.jobs.threads import repeat
from healthapp.processes import end_child, start_child

FEED_SECONDS = 0.05
FEED_JOBS = 8  # Ahead of need, so that a slot that comes free never waits for a poll.


def deliver(job_id: int, worker: str) -> None:
    close_old_connections()
    job = claim(job_id, worker, settings.JOB_LEASE_SECONDS)
    if job is None:
        return
    with holding(job):
        if job.lost_tries:
            _execute_apart(job)
        else:
            execute(job, shared=True)
    if settings.BROKER_URL:
        _send_what_waited_for(job)


def _execute_apart(job: Job) -> None:
    """The job may be what killed its last worker, so this time it takes no other with it."""
    child = start_child("run_job", str(job.pk), str(job.attempt))
    try:
        child.wait()
    finally:
        end_child(child)
    lose(job, "its worker stopped")  # Does nothing if the child saw the job to its end.


def _send_what_waited_for(job: Job) -> None:
    waiting = [ready().filter(key=job.key).first()] if job.key else []
    waiting += [ready().filter(long=True).first()] if job.long else []
    for other in filter(None, waiting):
        broker.send(other.pk)


def resend_lost() -> None:
    """Makes up the broker's shortfall, oldest first. A message too many does no harm."""
    job_ids = list(ready().values_list("pk", flat=True))
    waiting = broker.waiting_messages() if job_ids else None
    if waiting is not None:
        for job_id in job_ids[: max(len(job_ids) - waiting, 0)]:
            if not broker.send(job_id):
                return


class Feeder:
    """Feeds an embedded worker's in-memory broker from the job table."""

    def __init__(self) -> None:
        self.share = 0  # This worker's number among those of `up`.
        self._sent: set[int] = set()
        self._wake = threading.Event()

    def start(self) -> None:
        self._wake = repeat(self.feed, FEED_SECONDS)

    def feed(self) -> None:
        sent = set(self._sent)
        if len(sent) > settings.WORKER_SLOTS or not Job.objects.filter(state="queued").exists():
            return
        workers = settings.WORKER_PROCESSES
        oldest = ready().exclude(pk__in=sent).values_list("pk", flat=True)[: FEED_JOBS * workers]
        # Workers that all began with the same job would lose most of their claims.
        for job_id in sorted(oldest, key=lambda pk: pk % workers != self.share)[:FEED_JOBS]:
            self._sent.add(job_id)
            broker.send(job_id)

    def handled(self, job_id: int) -> None:
        self._sent.discard(job_id)
        self._wake.set()
