"""Zips of a whole card. Entries are handed over as streams, and never written under their names."""

import io
import re
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from diagnostics.readers import limits
from diagnostics.readers.results import Unreadable
from diagnostics.readers.workbook import ZIP_SIGNATURE

_END_RECORD = b"PK\x05\x06"
_DIRECTORY_BYTES = limits.ARCHIVE_FILES * 500
# Office and OpenDocument files are zips too.
_DOCUMENT_PARTS = ("[Content_Types].xml", "xl/workbook.xml", "META-INF/manifest.xml")
_LITTER = {
    *("__macosx", "thumbs.db", "desktop.ini", "system volume information", "$recycle.bin"),
    *("lost.dir", "found.000"),
}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error),
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError),
)


def is_archive(path: Path) -> bool:
    """True for a damaged zip too, so that `unpack` can say what is wrong with it."""
    with path.open("rb") as file:
        if file.read(4) not in (ZIP_SIGNATURE, _END_RECORD):
            return False
        try:
            with _open_zip(file) as archive:
                return not _is_document(archive)
        except Unreadable:
            return True


def unpack(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file's name within the zip, and its bytes. Zips within it are unpacked too.

    Raises Unreadable before the first file if the zip is past a limit. The stream of a file that is
    damaged, encrypted or too large raises it when read, and the others are still good.
    """
    with ExitStack() as stack:
        listing = _Listing(stack, path.stat().st_size)
        listing.add(stack.enter_context(path.open("rb")), folder="", depth=1)
        if not listing.entries:
            raise Unreadable("The zip holds no files.")
        for name, archive, entry in listing.entries:
            with io.BufferedReader(_EntryStream(archive, entry)) as stream:
                yield name, stream


def _is_document(archive: zipfile.ZipFile) -> bool:
    return not set(_DOCUMENT_PARTS).isdisjoint(archive.namelist())


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    # Opening a zip loads its whole directory, so its size is checked first, in the end record.
    file.seek(max(file.seek(0, io.SEEK_END) - (1 << 16) - 22, 0))
    record = file.read().rpartition(_END_RECORD)[2]
    if len(record) >= 18 and _DIRECTORY_BYTES < int.from_bytes(record[8:12], "little") < 2**32 - 1:
        raise _too_many_files()
    try:
        return zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise Unreadable("The zip is damaged or incomplete, and cannot be opened.") from error


def _too_many_files() -> Unreadable:
    return Unreadable(f"The zip holds more than the limit of {limits.ARCHIVE_FILES:,} files.")


class _Listing:
    """The files of a zip and of the zips within it, counted against one set of limits."""

    def __init__(self, stack: ExitStack, packed_size: int) -> None:
        self.entries: list[tuple[str, zipfile.ZipFile, zipfile.ZipInfo]] = []
        self._stack = stack
        self._count = self._size = 0
        self._credible_size = max(packed_size * limits.ARCHIVE_RATIO, 100 * limits.MEGABYTE)

    def add(self, file: IO[bytes], folder: str, depth: int) -> None:
        archive = self._stack.enter_context(_open_zip(file))
        named = [(name, entry) for entry in archive.infolist() if (name := _safe_name(entry))]
        self._count += len(named)
        self._size += sum(entry.file_size for _, entry in named)
        self._check_limits(depth)
        for name, entry in named:
            inner = self._inner_zip(archive, entry) if name.lower().endswith(".zip") else None
            if inner is None:
                self.entries.append((folder + name, archive, entry))
            else:
                self.add(inner, f"{folder}{name}/", depth + 1)

    def _check_limits(self, depth: int) -> None:
        if depth > limits.ARCHIVE_DEPTH:
            raise Unreadable(f"Zips are nested more than {limits.ARCHIVE_DEPTH} deep.")
        if self._count > limits.ARCHIVE_FILES:
            raise _too_many_files()
        if self._size > limits.ARCHIVE_UNPACKED_BYTES:
            size = limits.in_words(limits.ARCHIVE_UNPACKED_BYTES)
            raise Unreadable(f"The zip unpacks to more than the limit of {size}.")
        if self._size > self._credible_size:
            raise Unreadable(
                f"The zip unpacks to over {limits.ARCHIVE_RATIO} times its size, as no logs do."
            )

    def _inner_zip(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes] | None:
        """None if it cannot be opened: it is then passed on as a file, to get its own message."""
        copy = self._stack.enter_context(tempfile.SpooledTemporaryFile(64 * 1024))  # noqa: SIM115
        try:
            with _EntryStream(archive, entry) as stream:
                shutil.copyfileobj(stream, copy)
        except Unreadable:
            return None
        return copy if zipfile.is_zipfile(copy) else None


def _safe_name(entry: zipfile.ZipInfo) -> str:
    """A relative name that stays in its folder. Blank for a folder, and for a system's litter."""
    name = re.sub(r"^[A-Za-z]:|[\x00-\x1f\x7f]", "", entry.filename).replace("\\", "/")
    parts = [part for part in name.split("/") if part.strip(". ")]
    is_litter = any(part.startswith((".", "~$")) or part.lower() in _LITTER for part in parts)
    return "" if name.endswith("/") or is_litter else "/".join(parts)


class _EntryStream(io.RawIOBase):
    """One file's bytes, with every fault as Unreadable. Zipfile stops at the size it declares."""

    def __init__(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
        self._archive, self._entry = archive, entry
        self._source: IO[bytes] | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._source is None:
            self._check()
        try:
            self._source = self._source or self._archive.open(self._entry)
            data = self._source.read(len(buffer))
        except _DAMAGE as error:
            raise Unreadable("The file is damaged within its zip.") from error
        buffer[: len(data)] = data
        return len(data)

    def _check(self) -> None:
        if self._entry.flag_bits & 1:
            raise Unreadable("The file is encrypted. Send a zip without a password.")
        # The other methods unpack a whole chunk at once, however large it turns out to be.
        if self._entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("The file is packed by an unusual method. Zip it with Deflate.")
        if self._entry.file_size > limits.FILE_BYTES:
            raise Unreadable(f"The file is over the limit of {limits.in_words(limits.FILE_BYTES)}.")

    def close(self) -> None:
        if self._source is not None:
            self._source.close()
        super().close()
