"""A history spreadsheet that is too long for a request is imported by a job."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import connection, transaction

from healthapp import storage
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.jobs.models import Job
from healthapp.jobs.queue import enqueue
from healthapp.jobs.running import Refused, Run
from healthapp.maintenance.history.importing import Imported, import_rows, import_whole
from healthapp.maintenance.history.rehearsal import on_a_copy
from healthapp.maintenance.history.sheet import Row, read_rows

ROWS_AT_ONCE = 300  # in one transaction, for which SQLite's other writers wait at most 20 s
_PAUSE_SECONDS = 0.002  # SQLite's waiting writers poll, and must sometimes find the lock free
_STEPS_PER_ROW = 4


def start_import(user: User | None, data: bytes, name: str, date_order: str = "") -> Imported | Job:
    """A short file is imported now, and a longer one is queued."""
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
    """A fault in any row imports nothing."""
    with default_storage.open(stored_as) as file:
        rows, unread = read_rows(file.read(), name, date_order)
    try:
        if connection.vendor == "sqlite":
            run.progress(0, "Checking every row.")
            with on_a_copy():
                import_whole(run.job.user, rows, unread)
            _import_in_steps(run, rows, unread)
        else:
            with transaction.atomic():
                added = import_whole(run.job.user, rows, unread)
                with run.finish(str(added)):
                    pass
    except ValidationError as error:
        raise Refused(" ".join(["Nothing was imported.", *error.messages])) from None


def _import_in_steps(run: Run, rows: list[Row], unread: list[str]) -> None:
    """Each step is committed by itself. Another try finds what is there, and adds the rest."""
    steps = count()

    @contextmanager
    def step() -> Iterator[None]:
        run.progress(next(steps) / (_STEPS_PER_ROW * len(rows)), "Importing.")
        time.sleep(_PAUSE_SECONDS)
        with run.commit():
            yield

    added, problems = import_rows(run.job.user, rows, unread, step)
    if problems:
        advice = "The other rows are imported. Correct these, and send the whole file again."
        raise Refused(" ".join(["The fleet was changed during the import.", advice, *problems]))
    with run.finish(str(added)):
        pass
