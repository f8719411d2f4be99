"""Making a backup while the system is in use."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.storage import default_storage
from django.core.management.base import CommandError
from django.utils import timezone

from healthapp.commands.applied_migrations import open_store
from healthapp.commands.backups.tables import dump, snapshot, tables_after
from healthapp.storage import CHUNK_BYTES, flush, stored_names

FORMAT = 1
MANIFEST = "aerovitals-backup.json"


def write_backup(path: Path, with_files: bool = True) -> tuple[int, int]:
    """Returns the numbers of rows and files. The backup appears at `path` whole or not at all."""
    loader = open_store().loader
    migrations = sorted(loader.applied_migrations)
    if not migrations:
        raise CommandError("There is nothing to back up: this installation has never been run.")
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=path.parent) as folder:
        draft = Path(folder) / path.name
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            rows = 0
            with snapshot():
                for table in tables_after(loader, migrations):
                    entry = f"tables/{table._meta.db_table}.jsonl"
                    with archive.open(entry, "w", force_zip64=True) as target:
                        rows += dump(table, target)
            # A file is stored before the row that names it, so the files are copied second.
            files = len(list(_copy_files(archive))) if with_files else 0
            manifest = {"format": FORMAT, "made": str(timezone.now()), "migrations": migrations}
            if not with_files:  # one of them, by which a restore knows that the others are there
                # Not a model's: the parts of a training are deleted when it ends.
                lasting = (name for name in stored_names() if not name.startswith("models/"))
                manifest["needs_file"] = next(lasting, "")
            archive.writestr(MANIFEST, json.dumps(manifest))
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    return rows, files


def _copy_files(archive: ZipFile) -> Iterator[str]:
    for name in stored_names():
        with (
            suppress(FileNotFoundError),  # Deleted since it was listed.
            default_storage.open(name) as source,
            archive.open(f"files/{name}", "w", force_zip64=True) as target,
        ):
            shutil.copyfileobj(source, target, CHUNK_BYTES)
            yield name
