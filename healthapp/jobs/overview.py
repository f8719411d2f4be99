"""How the installation itself is doing, for admins."""

import shutil
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.db.models import Count

from healthapp.capacity import room_for_uploads
from healthapp.jobs.models import Job, Worker
from healthapp.jobs.presence import SCHEDULER, live_workers

LOW_ROOM_BYTES = 2**30
_DATABASE_SIZE = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
    "postgresql": "SELECT pg_database_size(current_database())",
}


@dataclass(frozen=True)
class Overview:
    problems: list[str]
    workers: list[Worker]
    last_tick: datetime | None
    queued: int
    running: int
    failed: int
    queued_since: datetime | None
    database: str
    database_bytes: int
    broker: str
    file_storage: str
    disk_bytes: int
    free_bytes: int


def overview() -> Overview:
    alive = list(live_workers().order_by("name"))
    workers = [worker for worker in alive if worker.name != SCHEDULER]
    unfinished = Job.objects.filter(state__in=[*Job.ACTIVE, Job.State.FAILED])
    counts = dict(unfinished.values_list("state").annotate(Count("pk")))
    queued = Job.objects.filter(state=Job.State.QUEUED).order_by("pk")
    disk = shutil.disk_usage(settings.DATA_DIR)
    return Overview(
        problems=_problems(has_worker=bool(workers), has_scheduler=len(alive) > len(workers)),
        workers=workers,
        last_tick=Worker.objects.filter(name=SCHEDULER).values_list("seen_at", flat=True).first(),
        queued=counts.get(Job.State.QUEUED, 0),
        running=counts.get(Job.State.RUNNING, 0),
        failed=counts.get(Job.State.FAILED, 0),
        queued_since=queued.values_list("created_at", flat=True).first(),
        database=connection.display_name,
        database_bytes=_database_bytes(),
        broker="Redis" if settings.BROKER_URL else "Embedded",
        file_storage="S3 bucket" if settings.S3_BUCKET else "Data folder",
        disk_bytes=disk.total,
        free_bytes=disk.free,
    )


def _problems(has_worker: bool, has_scheduler: bool) -> list[str]:
    problems = []
    if not has_worker:
        problems.append("No worker is running, so nothing is being imported or assessed.")
    elif not has_scheduler:
        problems.append(
            "The scheduler is not running, or cannot reach the broker. "
            "Scheduled reports are not being sent, and lost jobs are not being recovered."
        )
    if room_for_uploads() < LOW_ROOM_BYTES:
        problems.append("The disk has less than 1 GB left for uploads.")
    return problems


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute(_DATABASE_SIZE[connection.vendor])
        return int(cursor.fetchone()[0])
