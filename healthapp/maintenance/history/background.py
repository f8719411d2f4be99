"""A history spreadsheet that is too long for one transaction is imported by a job."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from django.core.files.storage import default_storage
from django.db import transaction

from healthapp import storage
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.jobs.models import Job
from healthapp.jobs.queue import enqueue
from healthapp.jobs.running import Refused, Run
from healthapp.maintenance.history.importing import Imported, import_rows, import_whole
from healthapp.maintenance.history.sheet import read_rows

ROWS_AT_ONCE = 300  # in one transaction, for which SQLite's other writers wait at most 20 s
_PAUSE_SECONDS = 0.002  # SQLite's waiting writers poll, and must sometimes find the lock free
_STEPS_PER_ROW = 4


def start_import(user: User | None, data: bytes, name: str, date_order: str = "") -> Imported | Job:
    """A short file is imported now, whole or not at all. A longer one is checked, and queued."""
    rows, unread = read_rows(data, name, date_order)
    if len(rows) <= ROWS_AT_ONCE:
        return import_whole(user, rows, unread)
    stored_as = storage.store(f"history/{uuid.uuid4().hex}", data)
    about = {"stored_as": stored_as, "name": name, "date_order": date_order}
    with transaction.atomic():
        job = enqueue("import_history", key="history", user=user, **about)
        audit.record(user, "started", job, file=name, rows=len(rows))
    return job


def import_stored(run: Run, stored_as: str, name: str, date_order: str) -> None:
    """Each step is committed by itself. Another try finds what is there, and adds the rest."""
    with default_storage.open(stored_as) as file:
        rows, unread = read_rows(file.read(), name, date_order)
    steps = count()

    @contextmanager
    def step() -> Iterator[None]:
        run.progress(next(steps) / (_STEPS_PER_ROW * len(rows)))
        time.sleep(_PAUSE_SECONDS)
        with run.commit():
            yield

    added, problems = import_rows(run.job.user, rows, unread, step)
    if problems:
        advice = "The other rows are imported. Correct these, and send the whole file again."
        raise Refused(" ".join(["Some rows have faults.", advice, *problems]))
    with run.finish(str(added)):
        pass
