"""Keeping what was sent, byte for byte."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404

from diagnostics.readers import limits
from healthapp import storage
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.recordings.models import File

Source = tuple[str, IO[bytes]]


@contextmanager
def stored(sources: Iterable[Source]) -> Iterator[list[File]]:
    """Unsaved rows for files that are now safely stored. If the block fails, none is left."""
    files: list[File] = []
    written: list[str] = []
    try:
        for name, stream in sources:
            files.append(_store(name, stream, written))
        yield files
    except BaseException:
        # A commit can go through even though its connection was lost.
        kept = File.objects.filter(sha256__in=[file.sha256 for file in files])
        for name in set(written) - set(kept.values_list("stored_as", flat=True)):
            default_storage.delete(name)
        raise


def refused(name: str, cause: str) -> File:
    """An unsaved row for a file that could not be kept."""
    name = _shown(name)
    return File(name=name, size=0, outcome=File.Outcome.FAILED, message=f"{name}: {cause}")


def _store(name: str, stream: IO[bytes], written: list[str]) -> File:
    size = stream.seek(0, 2)
    if size > limits.FILE_BYTES:
        return refused(name, f"It is over the limit of {limits.in_words(limits.FILE_BYTES)}.")
    stream.seek(0)
    sha256 = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    stream.seek(0)
    same = File.objects.filter(sha256=sha256).order_by()
    stored_as = same.values_list("stored_as", flat=True).first()
    if stored_as is None:
        unique = uuid.uuid4().hex
        stored_as = storage.store(f"originals/{unique[0]}/{unique}", stream)
        written.append(stored_as)
    return File(name=_shown(name), stored_as=stored_as, sha256=sha256, size=size)


def _shown(name: str) -> str:
    return "".join(character for character in name if character.isprintable())[-255:] or "unnamed"


def download_original(user: User, file: File) -> FileResponse:
    """It may hold positions, so each download is in the audit trail."""
    if not file.stored_as:
        raise Http404("This file was not kept.")
    audit.record(user, "downloaded", file)
    return FileResponse(
        default_storage.open(file.stored_as),
        as_attachment=True,
        filename=file.name.rpartition("/")[2],
        content_type="application/octet-stream",
    )
