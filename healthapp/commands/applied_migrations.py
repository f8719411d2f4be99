"""Which migrations the database has had. One from a later version is refused."""

from collections.abc import Iterable

from django.core.management.base import CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

Migration = tuple[str, str]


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
