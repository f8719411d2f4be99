"""Stored files: whole and on disk once `store` returns, in a folder or an S3 bucket."""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

CHUNK_BYTES = 2**20
DRAFT_PREFIX = ".draft-"
POSTGRESQL_DISK_FULL = "53100"
LEFTOVER_SECONDS = 24 * 3600


class StorageFull(OSError):
    def __init__(self) -> None:
        super().__init__("The server's disk is full. Ask an admin to free space, then try again.")


def is_disk_full(error: BaseException) -> bool:
    cause = error.__cause__  # Django wraps the errors of database drivers.
    return (
        isinstance(error, StorageFull)
        or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "pgcode", None) == POSTGRESQL_DISK_FULL
    )


def store(name: str, source: IO[bytes] | bytes) -> str:
    """Stores a file and returns its name, which differs from `name` if that was taken."""
    content = ContentFile(source) if isinstance(source, bytes) else File(source)
    try:
        return default_storage.save(name, content)
    except OSError as error:
        if is_disk_full(error):
            raise StorageFull from error
        raise


@contextmanager
def local_path(name: str) -> Iterator[Path]:
    """A path to read a stored file at: its own, or that of a temporary copy."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with (
        default_storage.open(name) as stored,
        tempfile.NamedTemporaryFile(
            suffix=Path(name).suffix, dir=settings.FILE_UPLOAD_TEMP_DIR
        ) as copy,
    ):
        shutil.copyfileobj(stored, copy, CHUNK_BYTES)
        copy.flush()
        yield Path(copy.name)


def stored_names(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files) if not name.startswith(DRAFT_PREFIX))
    for name in sorted(folders):
        yield from stored_names(f"{folder}{name}/")


def remove_leftovers() -> None:
    """Removes the temporary files of processes that were killed."""
    drafts = Path(settings.MEDIA_ROOT).glob(f"{DRAFT_PREFIX}*")
    for path in [*drafts, *Path(settings.FILE_UPLOAD_TEMP_DIR).rglob("*")]:
        with suppress(FileNotFoundError):
            # Not by the time of modification: XlsxWriter dates the parts that it is packing 1980.
            if path.is_file() and path.stat().st_ctime < time.time() - LEFTOVER_SECONDS:
                path.unlink()


class DurableFileStorage(FileSystemStorage):
    """Django's own storage writes in place and does not flush, so a crash can leave half a file."""

    def _save(self, name: str, content: "File[Any]") -> str:
        folder = Path(self.path(name)).parent
        _make_folder(folder)
        with tempfile.NamedTemporaryFile(prefix=DRAFT_PREFIX, dir=self.location) as draft:
            for chunk in content.chunks(CHUNK_BYTES):
                draft.write(chunk)
            draft.flush()
            os.fsync(draft.fileno())
            while True:
                try:
                    os.link(draft.name, self.path(name))
                    break
                except FileExistsError:
                    name = self.get_available_name(name)
        flush(folder)
        return name


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush(folder.parent)


def flush(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
