"""Trying a long change on SQLite without holding up its other writers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections, transaction


@contextmanager
def on_a_copy() -> Iterator[None]:
    """Meanwhile, this thread reads and writes a copy of the database, which is then deleted."""
    real = connections[DEFAULT_DB_ALIAS]
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        copy = real.copy()
        copy.settings_dict["NAME"] = str(Path(folder) / "rehearsal.sqlite3")
        with real.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [copy.settings_dict["NAME"]])
        connections[DEFAULT_DB_ALIAS] = copy
        try:
            with transaction.atomic():
                yield
                transaction.set_rollback(True)  # so that nothing that waits for a commit happens
        finally:
            connections[DEFAULT_DB_ALIAS] = real
            copy.close()
