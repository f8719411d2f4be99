"""Brings the database to this version's schema, with a copy of it to go back to."""

import fcntl
import logging
from pathlib import Path

from django.conf import settings
from django.core.management.base import CommandError
from django.db import OperationalError, connection
from django.utils import timezone

from healthapp.commands.applied_migrations import open_store
from healthapp.commands.backups.writing import write_backup

logger = logging.getLogger(__name__)


def upgrade(keep_copy: bool = True) -> None:
    with (settings.DATA_DIR / "upgrade.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = open_store()
        targets = executor.loader.graph.leaf_nodes()
        if executor.migration_plan(targets):
            if keep_copy and executor.loader.applied_migrations:
                _keep_copy()
            executor.migrate(targets)


def _keep_copy() -> None:
    """Stored files are left out, as no migration changes them."""
    name = f"before-upgrade-{timezone.now():%Y%m%dT%H%M%S.%f}"
    on_sqlite = connection.vendor == "sqlite"
    path = settings.DATA_DIR / "backups" / f"{name}.{'sqlite3' if on_sqlite else 'zip'}"
    try:
        path.parent.mkdir(exist_ok=True)
        if on_sqlite:
            _copy_sqlite(path)
        else:
            write_backup(path, with_files=False)
    except (OSError, OperationalError) as error:
        raise CommandError(f"Nothing was upgraded, as no backup could be made: {error}") from error
    logger.info("Copied the database to %s before upgrading it", path)


def _copy_sqlite(path: Path) -> None:
    draft = path.with_name("unfinished")
    draft.unlink(missing_ok=True)
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft)])
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)  # or it would keep a full disk full
