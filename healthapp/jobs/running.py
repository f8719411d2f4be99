"""Running one attempt at a job, so that its effects are committed once or not at all."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from healthapp.jobs.claims import claim, current_attempt, lose, startable
from healthapp.jobs.models import Job
from healthapp.jobs.queue import abandon, is_transient
from healthapp.jobs.registry import find_runner
from healthapp.logs import current_job
from healthapp.storage import StorageFull, is_disk_full

logger = logging.getLogger(__name__)


class Refused(Exception):
    """Fails the job at once, with a message for its user."""


class Superseded(BaseException):
    """The job was cancelled or given to another worker. `except Exception` lets this through."""


class Run:
    """What a runner may do with the attempt that it is part of."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.finished = False
        self._reported_at = -float("inf")

    def progress(self, fraction: float, message: str = "") -> None:
        """Reports progress, and raises if the job was cancelled. Cheap enough for a loop."""
        if (
            abs(fraction - self.job.progress) >= 0.01
            or message not in ("", self.job.message)
            or time.monotonic() - self._reported_at > 0.5
        ):
            self._update(progress=min(max(fraction, 0), 1), message=message or self.job.message)
            self._reported_at = time.monotonic()

    @contextmanager
    def commit(self) -> Iterator[None]:
        """A transaction that goes through only if this attempt is still the current one."""
        with transaction.atomic():
            yield
            renewed = timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
            self._update(lease_until=max(renewed, self.job.lease_until or renewed))

    @contextmanager
    def finish(self, message: str = "") -> Iterator[None]:
        """As `commit`, and marks the job succeeded in the same transaction."""
        with transaction.atomic():
            yield
            self._update(
                state=Job.State.SUCCEEDED, progress=1, message=message, finished_at=timezone.now()
            )
        self.finished = True

    def _update(self, **fields: Any) -> None:
        if not current_attempt(self.job).update(**fields):
            raise Superseded
        for name, value in fields.items():
            setattr(self.job, name, value)


def execute(job: Job, strict: bool = False, shared: bool = False) -> None:
    """Runs a claimed job and records how it ended. If `strict`, a runner's bug is raised.

    In a process `shared` with other jobs, an unexpected error may be their doing, as when two
    threads import one library at once, so the job is given another try.
    """
    token = current_job.set(str(job))
    started = time.monotonic()
    try:
        _call_runner(job)
        logger.info("Succeeded in %.2f s", time.monotonic() - started)
    except Superseded:
        logger.info("Stopped: it was cancelled, or given to another worker")
    except Refused as error:
        logger.warning("Failed: %s", error)
        abandon(job, current_attempt(job), Job.State.FAILED, str(error))
    except Exception as error:
        if strict and not is_disk_full(error):
            raise
        logger.exception("Failed")
        _record_error(job, error, shared)
    finally:
        current_job.reset(token)


def _call_runner(job: Job) -> None:
    runner = find_runner(job.name)
    if runner is None:
        raise Refused(f"This version of AeroVitals has no job named {job.name}.")
    run = Run(job)
    runner.function(run, **job.arguments)
    if not run.finished:
        with run.finish():
            pass


def _record_error(job: Job, error: Exception, shared: bool) -> None:
    if is_disk_full(error):
        abandon(job, current_attempt(job), Job.State.FAILED, str(StorageFull()))
    elif is_transient(error):
        if not connection.in_atomic_block:
            connection.close()
        lose(job, "the database could not be used")
    elif shared:
        lose(job, f"an unexpected {type(error).__name__}")
    else:
        # The error's own text may hold paths or addresses, so only the log gets it.
        message = f"An unexpected {type(error).__name__} stopped {job}. The server's log has more."
        abandon(job, current_attempt(job), Job.State.FAILED, message)


def run_pending(strict: bool = False) -> None:
    """Runs queued jobs in this thread, oldest first, until none is left that can start."""
    while job_id := startable().values_list("pk", flat=True).first():
        job = claim(job_id, "inline", settings.JOB_TIME_LIMIT_SECONDS)
        if job is None:
            return
        execute(job, strict)
