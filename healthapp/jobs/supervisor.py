"""Keeps the workers of `up` running."""

import hashlib
import logging
import socket
import time
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from healthapp.jobs.claims import lose, release
from healthapp.jobs.models import Job, Worker
from healthapp.jobs.threads import attempt
from healthapp.processes import end_child, start_child

GRACE_SECONDS = 3

logger = logging.getLogger(__name__)


def worker_pool() -> str:
    """An in-memory broker exists in one process only, and SQLite's locks do not survive a fork."""
    return "prefork" if settings.BROKER_URL and connection.vendor != "sqlite" else "threads"


def worker_count() -> int:
    """Threads take turns on one core for most of an import, so they are spread over processes."""
    return settings.WORKER_PROCESSES if worker_pool() == "threads" else 1


def worker_name(number: int) -> str:
    return f"up{number + 1}{_suffix()}"


@cache
def _suffix() -> str:
    folder = hashlib.sha256(bytes(settings.DATA_DIR)).hexdigest()[:8]
    return f"-{folder}@{socket.gethostname()}"


class Supervisor:
    def __init__(self) -> None:
        self._release_jobs()
        self._workers = [_Worker(number) for number in range(worker_count())]

    def check(self) -> None:
        for worker in self._workers:
            worker.check()

    def stop(self) -> None:
        for worker in self._workers:
            worker.child.terminate()
        attempt(self._wait_for_jobs)
        for worker in self._workers:
            end_child(worker.child)
        attempt(self._release_jobs)
        connection.close()

    def _running(self) -> QuerySet[Job]:
        return Job.objects.filter(state=Job.State.RUNNING, worker__endswith=_suffix())

    def _wait_for_jobs(self) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        while self._running().exists() and time.monotonic() < deadline:
            time.sleep(0.05)

    def _release_jobs(self) -> None:
        """A data folder has one `up`, so these are orphans, and need not wait for their leases."""
        for job in self._running():
            release(job)
        Worker.objects.filter(name__endswith=_suffix()).delete()


class _Worker:
    def __init__(self, number: int) -> None:
        self._name = worker_name(number)
        self._command = ["supervised_worker", str(number)]
        self.child = start_child(*self._command)

    def check(self) -> None:
        if self.child.poll() is not None:
            logger.error("A worker ended with status %s; restarting it", self.child.returncode)
        elif worker_pool() == "threads" and self._overrunning().exists():
            logger.error("A job ran past its time limit; restarting its worker")
        else:
            return
        end_child(self.child)
        attempt(self._lose_jobs)
        self.child = start_child(*self._command)

    def _running(self) -> QuerySet[Job]:
        return Job.objects.filter(state=Job.State.RUNNING, worker=self._name)

    def _overrunning(self) -> QuerySet[Job]:
        limit = timedelta(seconds=settings.JOB_TIME_LIMIT_SECONDS)
        return self._running().filter(started_at__lt=timezone.now() - limit)

    def _lose_jobs(self) -> None:
        overrunning = set(self._overrunning())
        for job in self._running():
            lose(job, "it ran past the time limit" if job in overrunning else "its worker stopped")
