"""Keeps one worker running for `up`."""

import hashlib
import logging
import socket
import time
from datetime import timedelta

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


class Supervisor:
    """A data folder has one `up`, so jobs under this worker's name that no child of ours is
    running are known to be orphans, and need not wait for their leases to run out."""

    def __init__(self) -> None:
        folder = hashlib.sha256(bytes(settings.DATA_DIR)).hexdigest()[:8]
        self.name = f"up-{folder}@{socket.gethostname()}"
        self._release_jobs()
        self._start_worker()

    def check(self) -> None:
        if self._child.poll() is not None:
            logger.error("The worker ended with status %s; restarting it", self._child.returncode)
        elif worker_pool() == "threads" and self._overrunning().exists():
            logger.error("A job ran past its time limit; restarting the worker")
        else:
            return
        end_child(self._child)
        attempt(self._lose_jobs)
        self._start_worker()

    def stop(self) -> None:
        self._child.terminate()
        attempt(self._wait_for_jobs)
        end_child(self._child)
        attempt(self._release_jobs)
        connection.close()

    def _start_worker(self) -> None:
        self._child = start_child("supervised_worker", self.name)

    def _running(self) -> QuerySet[Job]:
        return Job.objects.filter(state=Job.State.RUNNING, worker=self.name)

    def _overrunning(self) -> QuerySet[Job]:
        limit = timedelta(seconds=settings.JOB_TIME_LIMIT_SECONDS)
        return self._running().filter(started_at__lt=timezone.now() - limit)

    def _wait_for_jobs(self) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        while self._running().exists() and time.monotonic() < deadline:
            time.sleep(0.05)

    def _lose_jobs(self) -> None:
        overrunning = set(self._overrunning())
        for job in self._running():
            lose(job, "it ran past the time limit" if job in overrunning else "its worker stopped")

    def _release_jobs(self) -> None:
        for job in self._running():
            release(job)
        Worker.objects.filter(name=self.name).delete()
