"""Brings the database to this version's schema, and refuses one from a later version."""

import fcntl
import logging
from collections.abc import Iterable

from django.conf import settings
from django.core.management.base import CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

Migration = tuple[str, str]

logger = logging.getLogger(__name__)


def upgrade() -> None:
    with (settings.DATA_DIR / "upgrade.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = open_store()
        targets = executor.loader.graph.leaf_nodes()
        if executor.migration_plan(targets):
            if executor.loader.applied_migrations and connection.vendor == "sqlite":
                _keep_copy()
            executor.migrate(targets)


def open_store() -> MigrationExecutor:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise CommandError(f"The database cannot be opened: {error}") from error
    refuse_newer(executor.loader, executor.loader.applied_migrations, "This database")
    return executor


def refuse_newer(loader: MigrationLoader, migrations: Iterable[Migration], what: str) -> None:
    if unknown := sorted(set(migrations) - set(loader.disk_migrations)):
        raise CommandError(
            f"{what} is from a newer version of AeroVitals: this one does not know the migration "
            f"{'.'.join(unknown[0])}. Nothing was changed. Install that version or a later one."
        )


def _keep_copy() -> None:
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(exist_ok=True)
    path = folder / f"before-upgrade-{timezone.now():%Y%m%dT%H%M%S.%f}.sqlite3"
    draft = folder / "unfinished"
    draft.unlink(missing_ok=True)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(draft)])
    draft.rename(path)
    logger.info("Copied the database to %s before upgrading it", path)
