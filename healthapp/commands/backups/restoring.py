"""Loading a backup, made on either database by this version or an earlier one."""

import json
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from django.core.management.base import CommandError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.utils import timezone

from healthapp.commands.applied_migrations import Migration, open_store, refuse_newer
from healthapp.commands.backups.tables import Table, load, tables_after
from healthapp.commands.backups.writing import FORMAT, MANIFEST, write_backup
from healthapp.commands.schema import upgrade
from healthapp.jobs.claims import release
from healthapp.jobs.models import Job, Worker
from healthapp.storage import store

# What these hold comes by itself, with nobody having used the installation.
SELF_FILLED = {"jobs_worker", "django_content_type", "auth_permission", "django_session"}


def restore_backup(path: Path, replace: bool) -> Path | None:
    """Returns where the replaced contents were backed up to, if there were any."""
    try:
        archive = ZipFile(path)
    except BadZipFile:
        raise CommandError(f"{path} is not an AeroVitals backup, or it is cut short.") from None
    with archive:
        migrations = _check(archive)
        kept = _keep_present_contents(replace)
        tables = _make_schema(migrations)
        _restore_files(archive)
        _restore_tables(archive, tables)
    upgrade(keep_copy=False)
    if connection.vendor == "postgresql":  # or lists are slow until autovacuum comes round
        connection.cursor().execute("VACUUM ANALYZE")
    Worker.objects.all().delete()
    for job in Job.objects.filter(state=Job.State.RUNNING):
        release(job)
    return kept


def _check(archive: ZipFile) -> list[Migration]:
    """Reads the whole backup before anything is changed, and returns its migrations."""
    if MANIFEST not in archive.namelist():
        raise CommandError(f"{archive.filename} is not an AeroVitals backup.")
    try:
        intact = archive.testzip() is None
        for name in archive.namelist():
            validate_file_name(name.removeprefix("files/"), allow_relative_path=True)
    except (zlib.error, EOFError, SuspiciousFileOperation):
        intact = False
    if not intact:
        raise CommandError(f"{archive.filename} is damaged. Nothing was changed.")
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise CommandError("This backup is from a newer version of AeroVitals.")
    if (needed := manifest.get("needs_file")) and not default_storage.exists(needed):
        raise CommandError(
            "This backup holds only the database, and its stored files are not here. "
            "Restore it with the data folder or the bucket that it was made beside."
        )
    migrations = [(app, name) for app, name in manifest["migrations"]]
    refuse_newer(open_store().loader, migrations, "This backup")
    return migrations


def _present_tables() -> list[Table]:
    loader = open_store().loader
    return tables_after(loader, sorted(loader.applied_migrations))


def _keep_present_contents(replace: bool) -> Path | None:
    tables = [table for table in _present_tables() if table._meta.db_table not in SELF_FILLED]
    if not any(table._base_manager.exists() for table in tables):
        return None
    if not replace:
        raise CommandError(
            "This installation already holds data. Restore into an empty one, or add --replace, "
            "which backs up what is here and then replaces it."
        )
    kept = settings.DATA_DIR / "backups" / f"before-restore-{timezone.now():%Y%m%dT%H%M%S.%f}.zip"
    kept.parent.mkdir(exist_ok=True)
    write_backup(kept)
    return kept


def _make_schema(migrations: list[Migration]) -> list[Table]:
    """Gives the database the tables that the backup was made from."""
    executor = open_store()
    if set(executor.loader.applied_migrations) - set(migrations):
        present = _present_tables()
        with connection.schema_editor() as editor:
            for table in present:
                name = editor.quote_name(table._meta.db_table)
                editor.execute(editor.sql_delete_table % {"table": name})
            executor.recorder.flush()
        executor = open_store()
    latest_of_each_app = dict(sorted(migrations))
    executor.migrate(list(latest_of_each_app.items()))
    return _present_tables()


def _restore_files(archive: ZipFile) -> None:
    for entry in archive.namelist():
        if entry.startswith("files/"):
            name = entry.removeprefix("files/")
            default_storage.delete(name)
            with archive.open(entry) as source:
                store(name, source)


@transaction.atomic
def _restore_tables(archive: ZipFile, tables: list[Table]) -> None:
    names = [table._meta.db_table for table in tables]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), names))
    for table, name in zip(tables, names, strict=True):
        with archive.open(f"tables/{name}.jsonl") as source:
            load(table, source)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
