"""Keeping what was sent, byte for byte."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from django.core.files.storage import default_storage

from healthapp import storage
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


def _store(name: str, stream: IO[bytes], written: list[str]) -> File:
    stream.seek(0)
    sha256 = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[arg-type]
    size = stream.seek(0, 2)
    stream.seek(0)
    stored_as = File.objects.filter(sha256=sha256).values_list("stored_as", flat=True).first()
    if stored_as is None:
        unique = uuid.uuid4().hex
        stored_as = storage.store(f"originals/{unique[0]}/{unique}", stream)
        written.append(stored_as)
    shown = "".join(character for character in name if character.isprintable())[-255:]
    return File(name=shown or "unnamed", stored_as=stored_as, sha256=sha256, size=size)
