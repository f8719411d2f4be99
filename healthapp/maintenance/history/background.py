"""A history spreadsheet that is too long for a request is imported by a job."""

import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
# SQLite's waiting writers poll, and must often find the lock free.
_WORK_SECONDS, _PAUSE_SECONDS = 0.1, 0.02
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
            run.progress(0, "Importing. Other changes to its aircraft wait until it ends.")
            with transaction.atomic():
                added = import_whole(run.job.user, rows, unread)
                with run.finish(str(added)):
                    pass
    except ValidationError as error:
        raise Refused(" ".join(["Nothing was imported.", *error.messages])) from None


def _import_in_steps(run: Run, rows: list[Row], unread: list[str]) -> None:
    """A few steps are committed at a time. Another try finds what is there, and adds the rest."""
    steps, batch, batch_ends = count(), ExitStack(), 0.0

    @contextmanager
    def step() -> Iterator[None]:
        nonlocal batch_ends
        done = next(steps) / (_STEPS_PER_ROW * len(rows))
        if time.monotonic() > batch_ends:
            batch.close()
            run.progress(done, "Importing. Cancelling now keeps what has been added.")
            time.sleep(_PAUSE_SECONDS)
            batch.enter_context(run.commit())
            batch_ends = time.monotonic() + _WORK_SECONDS
        with transaction.atomic():
            yield

    with batch:
        added, problems = import_rows(run.job.user, rows, unread, step)
    if problems:
        advice = "The other rows are imported. Correct these, and send the whole file again."
        raise Refused(" ".join(["The fleet was changed during the import.", advice, *problems]))
    with run.finish(str(added)):
        pass
